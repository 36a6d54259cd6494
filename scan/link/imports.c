/* Which file and symbol each import means. */
#include <stdlib.h>
#include <string.h>

#include "scan/link/project.h"

enum { MAX_PARTS = 8, MAX_HOPS = 8 };

struct gf_importable {
    gf_module *module;
    size_t root; /* the length of the path's start that would have to be on sys.path */
    struct gf_importable *next;
};

/* The path without its suffix, or without the name of a file that stands for its folder. */
static gf_bytes stem_of(const gf_module *module)
{
    const char *path = module->file.path, *base = strrchr(path, '/'), *dot = strrchr(base, '.');
    const char *end = gf_is_one_of(base, "/__init__.py /index.ts /index.js") ? base
                      : dot                                                  ? dot
                                                                             : strchr(base, '\0');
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

static void index_modules(gf_project *project)
{
    for (size_t i = 0; i < project->modules.count; i++)
        if (project->modules.items[i]->file.language != GF_SOURCE_C)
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

static gf_module *find_dotted(gf_project *project, const gf_module *importer, gf_bytes dotted)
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

/* "./a/b.js", which may also mean b.ts or b/index.ts. A package's name means no scanned file. */
static gf_module *find_file(gf_project *project, const gf_module *importer, gf_bytes specifier)
{
    if (specifier.size == 0 || specifier.data[0] != '.')
        return NULL;
    gf_text path = {0};
    char *parts = gf_format("%s/../%.*s", importer->file.path, (int)specifier.size, specifier.data),
         *rest = NULL;
    gf_source_language language;
    if (gf_language_of(parts, &language))
        *strrchr(parts, '.') = '\0';
    for (const char *part = strtok_r(parts, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        if (strcmp(part, "..") == 0)
            while (path.size > 0 && path.data[--path.size] != '/')
                continue;
        else if (strcmp(part, ".") != 0 && (*rest != '\0' || strcmp(part, "index") != 0))
            gf_text_printf(&path, "/%s", part);
    }
    const gf_name *name = gf_lexicon_intern(project->names, gf_text_bytes(&path));
    gf_text_clear(&path);
    free(parts);
    return name->modules ? name->modules->module : NULL;
}

static gf_symbol *exported(const gf_module *module, const gf_name *name, int hops)
{
    gf_symbol *symbol = gf_module_find(module, NULL, name);
    for (size_t i = 0; symbol == NULL && hops > 0 && i < module->reexports.count; i++)
        if (module->reexports.items[i]->target != NULL)
            symbol = exported(module->reexports.items[i]->target->module, name, hops - 1);
    return symbol;
}

static gf_symbol *find_import(gf_project *project, const gf_module *importer, const char *path)
{
    const char *colon = strrchr(path, ':'), *dot = strrchr(path, '.'), *last = colon ? colon : dot;
    gf_module *module = colon
                            ? find_file(project, importer, (gf_bytes){path, (size_t)(colon - path)})
                            : find_dotted(project, importer, gf_bytes_of(path));
    if (module != NULL && (colon == NULL || colon[1] == '\0'))
        return &module->self;
    if (colon == NULL && dot != NULL)
        module = find_dotted(
            project, importer,
            (gf_bytes){path, (size_t)(dot - path) + (strspn(path, ".") > (size_t)(dot - path))});
    return module ? exported(module, gf_lexicon_intern(project->names, gf_bytes_of(last + 1)), 3)
                  : NULL;
}

/* `export * from` comes first, since other imports pass through it. */
static void link_reexports(gf_project *project, gf_module *module)
{
    for (size_t i = 0; i < module->reexports.count; i++)
        module->reexports.items[i]->target =
            find_import(project, module, module->reexports.items[i]->path->text);
}

static void link_symbols(gf_project *project, gf_module *module)
{
    for (size_t i = 0; i < module->table_size; i++) {
        gf_symbol *symbol = module->table[i], *target = NULL;
        if (symbol != NULL && symbol->path != NULL && symbol->target == NULL)
            target = find_import(project, module, symbol->path->text);
        else if (symbol && module->semantics->shares_externals && !symbol->owner &&
                 !symbol->is_private)
            target = symbol->name->external;
        if (target != NULL && target != symbol)
            symbol->target = target;
    }
}

static void list_externals(gf_module *module)
{
    for (size_t i = 0; module->semantics->shares_externals && i < module->table_size; i++) {
        gf_symbol *symbol = module->table[i];
        if (symbol && symbol->is_defined && !symbol->is_private && !symbol->owner &&
            (symbol->name->external == NULL ||
             (symbol->function && !symbol->name->external->function)))
            symbol->name->external = symbol;
    }
}

/* `import a.b` binds `a`, and then `a.b` is a member of it. */
static void link_to_package(gf_project *project, gf_module *module)
{
    gf_bytes stem = stem_of(module);
    const char *slash = memrchr(stem.data, '/', stem.size);
    if (slash == NULL || !module->semantics->binds_by_assigning)
        return;
    size_t size = (size_t)(slash - stem.data);
    const struct gf_importable *package =
        gf_lexicon_intern(project->names, (gf_bytes){stem.data, size})->modules;
    gf_name *name = gf_lexicon_intern(project->names, (gf_bytes){slash + 1, stem.size - size - 1});
    if (package != NULL && gf_module_find(package->module, NULL, name) == NULL)
        gf_module_declare(package->module, NULL, name, GF_GLOBAL)->target = &module->self;
}

void gf_project_import(gf_project *project)
{
    index_modules(project);
    for (size_t i = 0; i < project->modules.count; i++) {
        list_externals(project->modules.items[i]);
        link_to_package(project, project->modules.items[i]);
        link_reexports(project, project->modules.items[i]);
    }
    gf_project_each(project, link_symbols);
}

gf_symbol *gf_symbol_target(const gf_symbol *symbol)
{
    for (int hops = 0; symbol != NULL && symbol->target != NULL && hops < MAX_HOPS; hops++)
        symbol = symbol->target;
    return (gf_symbol *)symbol;
}

static gf_symbol *inherited(const gf_symbol *class, const gf_name *name, int hops)
{
    if (class == NULL || class->bases == NULL || hops == 0)
        return NULL;
    gf_symbol *member = gf_module_find(class->module, class, name);
    for (size_t i = 0; member == NULL && i < GF_MAX_BASES; i++)
        member = inherited(gf_symbol_target(class->bases[i]), name, hops - 1);
    return member;
}

gf_symbol *gf_symbol_member(const gf_symbol *holder, const gf_name *name)
{
    if (holder != NULL && holder->is_module)
        return gf_symbol_target(exported(holder->module, name, 3));
    return inherited(holder, name, 5);
}
