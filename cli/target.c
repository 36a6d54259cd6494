#include "cli/target.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/command.h"

static char *canonical(const char *target, const char *home)
{
    gf_target_name name = gf_target_split(target, home, NULL);
    if (!name.bundled && strcmp(name.program, GF_TARGET_MCP) != 0)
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
    char *sources = NULL;
    if (name.word_is_path && gf_path_is_folder(name.word))
        sources = gf_strdup(name.word);
    else if (gf_target_is_python_file(&name) && access(name.program, F_OK) == 0)
        sources = gf_path_folder(name.program);
    gf_target_name_clear(&name);
    return sources;
}

bool gf_command_takes_target(const gf_command *command)
{
    const char *operands = command->operands ? command->operands : "";
    return strncmp(operands + (*operands == '['), "TARGET", strlen("TARGET")) == 0;
}
