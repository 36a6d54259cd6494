/* What each name means where it stands. */
#include <string.h>

#include "scan/ir/builder.h"

static gf_local **bucket_of(gf_file_builder *file, const gf_name *name)
{
    return &file->buckets[name->hash % GF_LOCAL_BUCKETS];
}

gf_local *gf_local_declare(gf_builder *builder, gf_name *name)
{
    gf_file_builder *file = builder->file;
    gf_local *local = gf_arena_alloc(&file->scratch, 1, sizeof *local);
    *local = (gf_local){.name = name, .owner = builder};
    if (name != NULL) {
        local->shadowed = *bucket_of(file, name);
        local->earlier = file->latest;
        file->latest = *bucket_of(file, name) = local;
    }
    return local;
}

gf_local *gf_local_find(const gf_builder *builder, const gf_name *name)
{
    gf_local *local = name ? *bucket_of(builder->file, name) : NULL;
    while (local != NULL && local->name != name)
        local = local->shadowed;
    return local;
}

void gf_scope_close(gf_builder *builder, const gf_local *latest)
{
    for (gf_file_builder *file = builder->file; file->latest != latest;
         file->latest = file->latest->earlier)
        *bucket_of(file, file->latest->name) = file->latest->shadowed;
}

gf_symbol *gf_scope_global(gf_builder *builder, gf_name *name)
{
    return gf_module_declare(builder->file->module, NULL, name, GF_GLOBAL);
}

gf_symbol *gf_scope_member(gf_builder *builder, gf_symbol *class, gf_name *name)
{
    gf_symbol *member = gf_module_declare(builder->file->module, class, name, GF_MEMBER);
    member->holder = class;
    return member;
}

static gf_symbol *own_symbol(gf_local *local, gf_storage storage)
{
    gf_module *module = local->owner->file->module;
    if (local->symbol == NULL) {
        local->symbol = gf_arena_alloc(&module->arena, 1, sizeof *local->symbol);
        *local->symbol = (gf_symbol){.owner = local->owner->function,
                                     .name = local->name,
                                     .module = module,
                                     .storage = storage,
                                     .type = local->self_of,
                                     .is_self = local->self_of != NULL,
                                     .is_defined = true,
                                     .is_private = true};
    }
    return local->symbol;
}

static gf_value *access_symbol(gf_builder *builder, gf_symbol *symbol, gf_value *stored)
{
    gf_value *value = gf_emit(builder, stored ? GF_IR_STORE : GF_IR_LOAD, stored != NULL, &stored);
    value->symbol = symbol;
    value->name = symbol->name;
    symbol->is_defined |= stored != NULL;
    return value;
}

gf_value *gf_local_load(gf_builder *builder, gf_local *local)
{
    if (local->in_memory || local->owner != builder)
        return access_symbol(builder, own_symbol(local, GF_CAPTURED), NULL);
    gf_draft *draft = (gf_draft *)gf_emit(builder, GF_IR_LOAD, 0, NULL);
    draft->local = local;
    draft->replacement = local->first; /* unless another assignment turns up */
    return &draft->value;
}

void gf_local_store(gf_builder *builder, gf_local *local, gf_value *value)
{
    local->in_memory |= local->owner != builder;
    if (local->in_memory) {
        access_symbol(builder, own_symbol(local, GF_CAPTURED), value);
        return;
    }
    /* A handler sees the variables as they are at the end of a block that raised. */
    if (builder->block != NULL && builder->block->on_error != NULL)
        gf_builder_enter(builder, gf_builder_block(builder));
    ((gf_draft *)GF_EMIT(builder, GF_IR_STORE, value))->local = local;
    if (local->assignments++ == 0)
        local->first = value;
}

gf_value *gf_scope_load(gf_builder *builder, gf_name *name)
{
    gf_local *local = gf_local_find(builder, name);
    if (local != NULL)
        return gf_local_load(builder, local);
    gf_symbol *member =
        builder->class ? gf_module_find(builder->file->module, builder->class, name) : NULL;
    return access_symbol(builder, member ? member : gf_scope_global(builder, name), NULL);
}

void gf_scope_store(gf_builder *builder, gf_name *name, gf_value *value)
{
    gf_local *local = builder->class ? NULL : gf_local_find(builder, name);
    if (local != NULL)
        gf_local_store(builder, local, value);
    else
        access_symbol(builder,
                      builder->class ? gf_scope_member(builder, builder->class, name)
                                     : gf_scope_global(builder, name),
                      value);
}

/* Calls `bind` for each name of a pattern. */
static void each_bound(gf_builder *builder, const gf_node *pattern, const gf_node *declaration,
                       void (*bind)(gf_builder *, gf_name *, const gf_node *))
{
    if (gf_node_is(pattern, GF_NAME) && pattern->name != NULL)
        bind(builder, pattern->name, declaration);
    else if (gf_node_is(pattern, GF_PAIR) || gf_node_is(pattern, GF_ASSIGN))
        each_bound(builder,
                   gf_node_child(pattern, pattern->kind == GF_PAIR ? GF_AS_VALUE : GF_AS_TARGET),
                   declaration, bind);
    else if (gf_node_is(pattern, GF_COLLECTION) || gf_node_is(pattern, GF_SPREAD))
        GF_EACH_CHILD (part, pattern)
            each_bound(builder, part, declaration, bind);
}

static void bind_new(gf_builder *builder, gf_name *name, const gf_node *declaration)
{
    unsigned flags = declaration ? declaration->flags : 0;
    bool at_top = gf_node_is(gf_node_parent(declaration), GF_MODULE);
    gf_symbol *symbol = at_top || (flags & GF_EXTERN) ? gf_scope_global(builder, name) : NULL;
    if (symbol == NULL) {
        gf_local *local = gf_local_declare(builder, name);
        local->in_memory = flags & GF_STATIC;
        symbol = local->in_memory ? own_symbol(local, GF_GLOBAL) : NULL;
    }
    if (symbol != NULL) {
        symbol->is_defined |= !(flags & GF_EXTERN);
        symbol->is_private |= (flags & GF_STATIC) != 0;
        symbol->per_thread = flags & GF_PER_THREAD ? GF_IR_THREAD_LOCAL : 0;
    }
}

/* Python: an assignment makes a variable of the function, once. */
static void bind_once(gf_builder *builder, gf_name *name, const gf_node *outer)
{
    const gf_local *known = gf_local_find(builder, name);
    if (known != NULL && known->owner == builder)
        return;
    gf_local *local = gf_local_declare(builder, name);
    if (outer == NULL)
        return;
    gf_local *shared = strcmp(gf_name_text(outer->name), "global") != 0 ? (gf_local *)known : NULL;
    if (shared != NULL)
        shared->in_memory = true;
    local->symbol = shared ? own_symbol(shared, GF_CAPTURED) : gf_scope_global(builder, name);
    local->in_memory = true;
}

void gf_scope_declare_pattern(gf_builder *builder, const gf_node *pattern)
{
    each_bound(builder, pattern, NULL, bind_new);
}

static void declare_assigned(gf_builder *builder, const gf_node *body)
{
    for (const gf_node *node = body; node < gf_node_end(body); node++) {
        const gf_node *parent = gf_node_parent(node);
        if (gf_node_is(parent, GF_OUTER))
            each_bound(builder, node, parent, bind_once);
        else if (node->role == GF_AS_TARGET &&
                 (parent->kind == GF_ASSIGN ||
                  (parent->kind == GF_LOOP &&
                   !gf_node_is(gf_node_parent(parent), GF_COMPREHENSION))))
            each_bound(builder, node, NULL, bind_once);
        else if (node->kind == GF_FUNCTION && node->name != NULL)
            bind_once(builder, node->name, NULL);
        if (node->kind == GF_FUNCTION || node->kind == GF_LAMBDA || node->kind == GF_CLASS)
            node += node->size - 1;
    }
}

static void declare_declared(gf_builder *builder, const gf_node *block)
{
    GF_EACH_CHILD (child, block) {
        if (child->kind == GF_CASE || child->kind == GF_ANCHOR)
            declare_declared(builder, child);
        else if (child->kind == GF_FUNCTION && child->name != NULL && block->kind != GF_MODULE)
            gf_local_declare(builder, child->name);
        else if (child->kind == GF_DECLARE)
            GF_EACH_CHILD (part, child)
                each_bound(builder, part, child, bind_new);
    }
}

void gf_scope_declare_all(gf_builder *builder, const gf_node *body)
{
    if (body == NULL || builder->class != NULL)
        return;
    if (!builder->file->module->semantics->binds_by_assigning)
        declare_declared(builder, body);
    else if (gf_node_is(gf_node_parent(body), GF_FUNCTION))
        declare_assigned(builder, body);
}
