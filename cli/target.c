#include "cli/target.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/command.h"

static bool is_bundled(const char *program, const char *home)
{
    char *folder = gf_format("%s/targets/%s", home, program);
    bool bundled = strpbrk(program, "/.") == NULL && gf_path_is_folder(folder);
    free(folder);
    return bundled;
}

gf_target_name gf_target_split(const char *target, const char *home, const char *folder)
{
    const char *adapter = strstr(target, ".py:");
    size_t size = adapter ? (size_t)(adapter - target) + strlen(".py") : strcspn(target, ":");
    gf_target_name name = {.program = gf_format("%.*s", (int)size, target)};
    name.bundled = is_bundled(name.program, home);
    if (!name.bundled && adapter == NULL) {
        gf_string_replace(&name.program, gf_path_join(folder, target));
        return name;
    }
    if (!name.bundled)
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
    char *target = name.word ? gf_format("%s:%s", name.program, name.word) : NULL;
    if (target != NULL)
        gf_string_replace(&name.program, target);
    free(name.word);
    return name.program;
}

static char *canonical(const char *target, const char *home)
{
    gf_target_name name = gf_target_split(target, home, NULL);
    if (!name.bundled)
        gf_string_replace(&name.program, gf_path_absolute(name.program));
    if (name.word_is_path)
        gf_string_replace(&name.word, gf_path_absolute(name.word));
    return gf_target_join(name);
}

bool gf_target_same(const char *left, const char *right, const char *home)
{
    char *one = canonical(left, home), *other = canonical(right, home);
    bool same = strcmp(one, other) == 0;
    free(one);
    free(other);
    return same;
}

char *gf_target_sources(const char *target, const char *home)
{
    gf_target_name name = gf_target_split(target, home, NULL);
    const char *extension = strrchr(name.program, '.');
    char *sources = NULL;
    if (name.word_is_path && gf_path_is_folder(name.word))
        sources = gf_strdup(name.word);
    else if (extension && strcmp(extension, ".py") == 0 && access(name.program, F_OK) == 0)
        sources = gf_path_folder(name.program);
    free(gf_target_join(name));
    return sources;
}

bool gf_command_takes_target(const gf_command *command)
{
    const char *operands = command->operands ? command->operands : "";
    return strncmp(operands + (*operands == '['), "TARGET", strlen("TARGET")) == 0;
}
