/* A module's table of symbols. */
#include <stdlib.h>

#include "scan/ir/code.h"

static gf_symbol **slot_of(const gf_module *module, const void *owner, const gf_name *name)
{
    size_t index = name->hash + (uintptr_t)owner / sizeof(void *) * 31;
    for (;; index++) {
        gf_symbol **slot = &module->table[index & (module->table_size - 1)];
        if (*slot == NULL || ((*slot)->owner == owner && (*slot)->name == name))
            return slot;
    }
}

static void grow_table(gf_module *module)
{
    gf_symbol **old = module->table;
    size_t old_size = module->table_size;
    module->table_size = old_size ? old_size * 2 : 64;
    module->table = gf_alloc(module->table_size, sizeof *module->table);
    for (size_t i = 0; i < old_size; i++)
        if (old[i] != NULL)
            *slot_of(module, old[i]->owner, old[i]->name) = old[i];
    free(old);
}

gf_symbol *gf_module_find(const gf_module *module, const void *owner, const gf_name *name)
{
    return module->table && name ? *slot_of(module, owner, name) : NULL;
}

gf_symbol *gf_module_declare(gf_module *module, const void *owner, gf_name *name,
                             gf_storage storage)
{
    if (module->symbol_count * 2 >= module->table_size)
        grow_table(module);
    gf_symbol **slot = slot_of(module, owner, name);
    if (*slot == NULL) {
        *slot = gf_arena_alloc(&module->arena, 1, sizeof **slot);
        **slot = (gf_symbol){.owner = owner, .name = name, .module = module, .storage = storage};
        module->symbol_count++;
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
    free(module->reexports.items);
    free(module);
}
