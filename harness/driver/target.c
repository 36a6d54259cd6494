#include "harness/driver/target.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

/* NULL unless the first `size` bytes of `target` name a bundled one. */
static char *find_bundled(const char *target, size_t size, const char *home)
{
    if (size == 0 || strcspn(target, "/.") < size)
        return NULL;
    char *folder = gf_format("%s/targets/%.*s", home, (int)size, target);
    if (!gf_path_is_folder(folder))
        gf_string_replace(&folder, NULL);
    return folder;
}

gf_target_name gf_target_split(const char *target, const char *home, const char *folder)
{
    size_t size = strcspn(target, ":");
    gf_target_name name = {.bundled = find_bundled(target, size, home)};
    bool named = name.bundled != NULL || strncmp(target, GF_TARGET_MCP ":", size + 1) == 0;
    if (!named) { /* a path may hold a colon */
        const char *adapter = strstr(target, ".py:");
        size = adapter ? (size_t)(adapter - target) + strlen(".py") : strlen(target);
    }
    name.program = gf_format("%.*s", (int)size, target);
    if (!named)
        gf_string_replace(&name.program, gf_path_join(folder, name.program));
    if (target[size] == ':') {
        name.word = gf_path_join(folder, target + size + 1);
        name.word_is_path = target[size + 1] != '\0' && access(name.word, F_OK) == 0;
        if (!name.word_is_path)
            gf_string_replace(&name.word, gf_strdup(target + size + 1));
    }
    return name;
}

char *gf_target_join(gf_target_name name)
{
    char *target =
        name.word ? gf_format("%s:%s", name.program, name.word) : gf_strdup(name.program);
    gf_target_name_clear(&name);
    return target;
}

void gf_target_name_clear(gf_target_name *name)
{
    free(name->program);
    free(name->word);
    free(name->bundled);
    *name = (gf_target_name){0};
}

bool gf_target_is_python_file(const gf_target_name *name)
{
    const char *extension = strrchr(name->program, '.');
    return extension != NULL && strcmp(extension, ".py") == 0;
}

static char *list_folder(const char *folder)
{
    struct dirent **entries = NULL;
    gf_text names = {0};
    gf_text_add(&names, "");
    for (int i = 0, count = scandir(folder, &entries, NULL, alphasort); i < count; i++) {
        if (entries[i]->d_name[0] != '.' && strcmp(entries[i]->d_name, GF_TARGET_CORRECT) != 0)
            gf_text_join(&names, ", ", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return gf_text_take(&names);
}

char *gf_targets_bundled(const char *home)
{
    char *folder = gf_format("%s/targets", home), *names = list_folder(folder);
    free(folder);
    return names;
}

char *gf_target_faults(const gf_target_name *name)
{
    return list_folder(name->bundled);
}
