#include "cli/target.h"

#include <string.h>

#include "harness/support/memory.h"
#include "reports/path.h"

static bool is_adapter(const char *target)
{
    size_t size = strlen(target);
    return size > 3 && strcmp(target + size - 3, ".py") == 0;
}

const char *gf_target_path(const char *target)
{
    size_t size = strcspn(target, ":/");
    if (size == strlen("gateway") && target[size] != '/' && strncmp(target, "gateway", size) == 0)
        return NULL;
    return target[size] == ':' ? target + size + 1 : target;
}

char *gf_target_at(const char *target, const char *path)
{
    return gf_format("%.*s%s", (int)(gf_target_path(target) - target), target, path);
}

char *gf_target_sources(const char *target)
{
    const char *path = gf_target_path(target);
    if (path != target)
        return gf_strdup(path);
    return is_adapter(target) ? gf_path_folder(target) : NULL;
}
