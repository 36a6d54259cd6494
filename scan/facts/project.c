#include "scan/facts/project.h"

#include <stdlib.h>
#include <string.h>

static gf_variable **slot_of(const gf_module *module, const void *owner, const gf_name *name)
{
    size_t index = name->hash + (uintptr_t)owner / sizeof(void *) * 31;
    for (;; index++) {
        gf_variable **slot = &module->table[index & (module->table_size - 1)];
        if (*slot == NULL || ((*slot)->owner == owner && (*slot)->name == name))
            return slot;
    }
}

static void grow_table(gf_module *module)
{
    gf_variable **old = module->table;
    size_t old_size = module->table_size;
    module->table_size = old_size ? old_size * 2 : 64;
    module->table = gf_alloc(module->table_size, sizeof *module->table);
    for (size_t i = 0; i < old_size; i++)
        if (old[i] != NULL)
            *slot_of(module, old[i]->owner, old[i]->name) = old[i];
    free(old);
}

gf_variable *gf_module_find(const gf_module *module, const void *owner, const gf_name *name)
{
    return module->table && name ? *slot_of(module, owner, name) : NULL;
}

gf_variable *gf_module_declare(gf_module *module, const void *owner, gf_name *name,
                               gf_storage storage)
{
    if (module->variable_count * 2 >= module->table_size)
        grow_table(module);
    gf_variable **slot = slot_of(module, owner, name);
    if (*slot == NULL) {
        *slot = gf_arena_alloc(&module->arena, 1, sizeof **slot);
        **slot = (gf_variable){.owner = owner, .name = name, .module = module, .storage = storage};
        module->variable_count++;
    }
    return *slot;
}

void gf_module_free(gf_module *module)
{
    gf_arena_clear(&module->arena);
    free(module->file.path);
    free(module->file.shown);
    gf_text_clear(&module->text);
    gf_syntax_clear(&module->syntax);
    free(module->table);
    free(module->functions.items);
    free(module);
}

gf_function *gf_function_of(const gf_node *node)
{
    while (node != NULL && node->kind != GF_FUNCTION && node->kind != GF_MODULE)
        node = gf_node_parent(node);
    return node ? node->function : NULL;
}

bool gf_node_in_c(const gf_node *node)
{
    return node && gf_function_of(node)->module->file.language == GF_SOURCE_C;
}

gf_variable *gf_variable_of(const gf_node *node)
{
    bool has_one =
        gf_node_is(node, GF_NAME) || gf_node_is(node, GF_FIELD) || gf_node_is(node, GF_PARAMETER);
    return has_one ? node->variable : NULL;
}

gf_function *gf_function_named(const gf_node *node)
{
    const gf_variable *variable = gf_variable_of(node);
    return variable && gf_node_is(variable->definition, GF_FUNCTION)
               ? variable->definition->function
               : NULL;
}

bool gf_node_is_self(const gf_node *node)
{
    const gf_variable *variable = gf_node_is(node, GF_FIELD) ? NULL : gf_variable_of(node);
    return variable && gf_node_is(variable->definition, GF_PARAMETER) &&
           strcmp(variable->name->text, *variable->name->text == 's' ? "self" : "cls") == 0;
}

static bool means(const gf_node *node, const char *path, size_t size)
{
    const char *text = gf_node_text(node);
    size_t length = strlen(text);
    if (gf_node_is(node, GF_FIELD))
        return size > length && path[size - length - 1] == '.' &&
               strncmp(path + size - length, text, length) == 0 &&
               means(gf_node_first(node), path, size - length - 1);
    if (!gf_node_is(node, GF_NAME))
        return false;
    if (node->variable && gf_node_is(node->variable->definition, GF_IMPORT))
        text = gf_node_text(gf_node_first(node->variable->definition));
    return strncmp(text, path, size) == 0 && text[size] == '\0';
}

bool gf_node_means(const gf_node *node, const char *path)
{
    return means(node, path, strlen(path));
}

const gf_node *gf_node_binder(const gf_node *node)
{
    while (gf_node_is(gf_node_parent(node), GF_COLLECTION))
        node = gf_node_parent(node);
    const gf_node *parent = gf_node_parent(node);
    bool binds = gf_node_is(parent, GF_ASSIGN) || gf_node_is(parent, GF_LOOP);
    return binds && node->role == GF_AS_TARGET ? parent : NULL;
}

bool gf_node_in_main_guard(const gf_node *node)
{
    while ((node = gf_node_above(node, GF_IF)) != NULL)
        if (gf_node_named(gf_node_find(gf_node_first(node), GF_NAME), "__name__"))
            return true;
    return false;
}
