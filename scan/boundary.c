#include "scan/boundary.h"

#include <stdlib.h>
#include <string.h>

typedef struct ranked {
    const char *path;
    size_t mentions;
} ranked;

static size_t count_mentions(const gf_module *module)
{
    size_t count = 0;
    GF_EACH_NODE (node, module->syntax.nodes) {
        if (node->kind != GF_NAME && node->kind != GF_FIELD && node->kind != GF_FUNCTION)
            continue;
        gf_tags tags = gf_node_tags(node);
        count += gf_tags_name_grant(tags) || (tags & GF_TOOL && tags & (GF_DISPATCH | GF_ALLOW));
    }
    return count;
}

static int by_mentions(const void *left, const void *right)
{
    const ranked *one = left, *other = right;
    if (one->mentions != other->mentions)
        return one->mentions > other->mentions ? -1 : 1;
    return strcmp(one->path, other->path);
}

void gf_project_boundary(const gf_project *project, gf_strings *paths)
{
    size_t count = project->modules.count;
    ranked *files = gf_alloc(count, sizeof *files);
    for (size_t i = 0; i < count; i++) {
        const gf_module *module = project->modules.items[i];
        files[i] = (ranked){module->file.shown, count_mentions(module)};
    }
    qsort(files, count, sizeof *files, by_mentions);
    for (size_t i = 0; i < count && files[i].mentions > 0; i++)
        GF_PUSH(paths, gf_strdup(files[i].path));
    free(files);
}
