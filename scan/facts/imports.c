#include "scan/facts/imports.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PARTS = 8 };

struct gf_importable {
    gf_module *module;
    size_t root; /* the length of the path's start that would have to be on sys.path */
    struct gf_importable *next;
};

/* The path without ".py" or "/__init__.py". */
static gf_bytes stem_of(const gf_module *module)
{
    const char *path = module->file.path, *base = strrchr(path, '/'), *dot = strrchr(base, '.');
    const char *end = strcmp(base, "/__init__.py") == 0 ? base : dot ? dot : strchr(base, '\0');
    return (gf_bytes){path, (size_t)(end - path)};
}

static void list(gf_project *project, gf_module *module, gf_bytes key, size_t root)
{
    gf_name *name = gf_lexicon_intern(project->names, key);
    struct gf_importable *entry = gf_arena_alloc(&project->arena, 1, sizeof *entry);
    *entry = (struct gf_importable){module, root, name->modules};
    name->modules = entry;
}

static void list_dotted_names(gf_project *project, gf_module *module)
{
    gf_bytes stem = stem_of(module);
    char *dotted = gf_format("%.*s", (int)stem.size, stem.data), *slash = NULL;
    for (int parts = 0; parts < MAX_PARTS && (slash = strrchr(dotted, '/')) != NULL; parts++) {
        size_t root = (size_t)(slash - dotted);
        /* A package's own folder is not on sys.path. */
        if (gf_lexicon_intern(project->names, (gf_bytes){stem.data, root})->modules == NULL)
            list(project, module, gf_bytes_of(slash + 1), root + 1);
        *slash = '.';
    }
    free(dotted);
}

void gf_imports_index(gf_project *project)
{
    for (size_t i = 0; i < project->modules.count; i++)
        if (project->modules.items[i]->file.language == GF_SOURCE_PYTHON)
            list(project, project->modules.items[i], stem_of(project->modules.items[i]), 0);
    for (size_t i = 0; i < project->modules.count; i++)
        if (project->modules.items[i]->file.language == GF_SOURCE_PYTHON)
            list_dotted_names(project, project->modules.items[i]);
}

static gf_module *find_relative(gf_project *project, const gf_module *importer, gf_bytes dotted)
{
    size_t dots = 0, size = strlen(importer->file.path);
    for (; dots < dotted.size && dotted.data[dots] == '.'; dots++)
        while (size > 0 && importer->file.path[--size] != '/')
            continue;
    gf_text path = {0};
    gf_text_printf(&path, "%.*s%s", (int)size, importer->file.path, dots < dotted.size ? "/" : "");
    gf_text_replace(&path, (gf_bytes){dotted.data + dots, dotted.size - dots}, ".", "/");
    const gf_name *name = gf_lexicon_intern(project->names, gf_text_bytes(&path));
    gf_text_clear(&path);
    return name->modules ? name->modules->module : NULL;
}

gf_module *gf_imports_find(gf_project *project, const gf_module *importer, gf_bytes dotted)
{
    if (dotted.size > 0 && dotted.data[0] == '.')
        return find_relative(project, importer, dotted);
    const struct gf_importable *first = gf_lexicon_intern(project->names, dotted)->modules;
    const struct gf_importable *best = NULL;
    for (const struct gf_importable *each = first; each != NULL; each = each->next)
        if (each->module != importer && (best == NULL || each->root > best->root) &&
            strncmp(each->module->file.path, importer->file.path, each->root) == 0)
            best = each;
    /* Under src/, say. A lone json.py elsewhere is unlikely to be what `import json` means. */
    if (best == NULL && first != NULL && first->next == NULL &&
        (memchr(dotted.data, '.', dotted.size) || strstr(first->module->file.path, "/__init__.")))
        best = first;
    return best ? best->module : NULL;
}
