#include "base/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

char *gf_path_join(const char *folder, const char *path)
{
    if (folder == NULL || *folder == '\0' || strcmp(folder, ".") == 0 || *path == '/')
        return gf_strdup(path);
    if (strcmp(path, ".") == 0)
        return gf_strdup(folder);
    return gf_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", path);
}

char *gf_path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash == NULL)
        return gf_strdup(".");
    return gf_format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

char *gf_path_absolute(const char *path)
{
    char *absolute = realpath(path, NULL);
    if (absolute != NULL || strcmp(path, ".") == 0)
        return absolute ? absolute : gf_strdup(path);
    const char *slash = strrchr(path, '/');
    char *folder = gf_path_folder(path), *above = gf_path_absolute(folder);
    const char *name = slash ? slash + 1 : path;
    if (strcmp(name, "..") == 0)
        absolute = gf_path_folder(above);
    else
        absolute = gf_path_join(above, *name == '\0' ? "." : name);
    free(above);
    free(folder);
    return absolute;
}

/* How much of two absolute paths is the same, in whole names. */
static size_t shared_length(const char *left, const char *right)
{
    size_t shared = 0;
    for (size_t i = 0;; i++) {
        if ((left[i] == '/' || left[i] == '\0') && (right[i] == '/' || right[i] == '\0'))
            shared = i;
        if (left[i] != right[i] || left[i] == '\0')
            return shared;
    }
}

bool gf_paths_within(const gf_strings *paths, const char *folder)
{
    for (size_t i = 0; i < paths->count; i++)
        if (!gf_path_within(paths->items[i], folder))
            return false;
    return true;
}

char *gf_path_from(const char *folder, const char *path)
{
    char *from = gf_path_absolute(folder), *to = gf_path_absolute(path);
    size_t shared = shared_length(from, to);
    gf_text way = {0};
    for (const char *at = from + shared; *at != '\0'; at++)
        if (at[0] == '/' && at[1] != '\0')
            gf_text_join(&way, "/", "..");
    if (to[shared] != '\0' && to[shared + 1] != '\0')
        gf_text_join(&way, "/", to + shared + 1);
    if (way.size == 0)
        gf_text_add(&way, ".");
    free(from);
    free(to);
    return gf_text_take(&way);
}

bool gf_path_within(const char *path, const char *folder)
{
    char *way = gf_path_from(folder, path);
    bool within = strcmp(way, "..") != 0 && strncmp(way, "../", 3) != 0;
    free(way);
    return within;
}

char *gf_path_repository(const char *path)
{
    char *folder = gf_path_absolute(path);
    for (char *slash = NULL; (slash = strrchr(folder, '/')) != NULL; *slash = '\0') {
        char *marker = gf_path_join(folder, ".git");
        bool found = access(marker, F_OK) == 0;
        free(marker);
        if (found)
            return folder;
    }
    free(folder);
    return NULL;
}

char *gf_path_from_top(const char *root, const char *path)
{
    char *file = gf_path_join(root, path), *repository = gf_path_repository(root ? root : ".");
    bool inside = repository != NULL && gf_path_within(file, repository);
    char *shown = inside ? gf_path_from(repository, file) : gf_strdup(path);
    free(repository);
    free(file);
    return shown;
}
