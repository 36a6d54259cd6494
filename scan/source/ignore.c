#include "scan/source/ignore.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "scan/source/read.h"

void gf_ignores_add(gf_ignores *ignores, const char *folder, const char *line)
{
    gf_ignore_pattern pattern = {.base = strlen(folder) + 1, .negated = *line == '!'};
    line += pattern.negated;
    size_t size = strlen(line);
    while (size > 1 && line[size - 1] == ' ' && line[size - 2] != '\\')
        size--;
    pattern.folders_only = size > 0 && line[size - 1] == '/';
    size -= pattern.folders_only;
    if (size == 0 || *line == '#')
        return;
    pattern.anchored = memchr(line, '/', size) != NULL;
    int slash = *line == '/';
    pattern.glob = gf_format("%.*s", (int)size - slash, line + slash);
    GF_PUSH(ignores, pattern);
}

void gf_ignores_load(gf_ignores *ignores, const char *folder, const char *name)
{
    char *path = gf_format("%s/%s", folder, name), *rest = NULL;
    gf_text text = {0};
    gf_error unread;
    if (gf_source_read(path, GF_SOURCE_PYTHON, &text, &unread) == GF_SOURCE_READ && text.size > 0)
        for (char *line = strtok_r(text.data, "\n", &rest); line;
             line = strtok_r(NULL, "\n", &rest))
            gf_ignores_add(ignores, folder, line);
    gf_text_clear(&text);
    free(path);
}

/* fnmatch() lacks `**`: match up to the first one, then try the rest at each depth. */
static bool glob_matches(const char *glob, const char *path)
{
    const char *stars = strstr(glob, "/**");
    if (strncmp(glob, "**/", 3) == 0) {
        const char *slash = strchr(path, '/');
        while (strncmp(glob + 3, "**/", 3) == 0)
            glob += 3;
        return glob_matches(glob + 3, path) || (slash && glob_matches(glob, slash + 1));
    }
    if (stars == NULL || (stars[3] != '/' && stars[3] != '\0'))
        return strcmp(glob, "**") == 0 || fnmatch(glob, path, FNM_PATHNAME) == 0;

    char *head = gf_format("%.*s", (int)(stars - glob), glob);
    const char *rest = fnmatch(head, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0 ? path : NULL;
    for (const char *part = head; part != NULL && rest != NULL; part = strchr(part + 1, '/'))
        rest = strchr(rest + 1, '/');
    free(head);
    return rest != NULL && glob_matches(stars + 1, rest + 1);
}

bool gf_ignores_match(const gf_ignores *ignores, const char *path)
{
    size_t size = strlen(path);
    bool folder = path[size - 1] == '/', ignored = false;
    char *bare = gf_format("%.*s", (int)size - folder, path);
    for (size_t i = ignores->count; i-- > 0;) {
        const gf_ignore_pattern *pattern = &ignores->items[i];
        const char *subject = pattern->anchored ? bare + pattern->base : strrchr(bare, '/') + 1;
        if ((folder || !pattern->folders_only) && glob_matches(pattern->glob, subject)) {
            ignored = !pattern->negated;
            break;
        }
    }
    free(bare);
    return ignored;
}

void gf_ignores_cut(gf_ignores *ignores, size_t count)
{
    while (ignores->count > count)
        free(ignores->items[--ignores->count].glob);
    if (count == 0) {
        free(ignores->items);
        *ignores = (gf_ignores){0};
    }
}
