#include "scan/syntax/tree.h"

#include <string.h>

const gf_node *gf_node_second(const gf_node *node)
{
    return gf_node_next(gf_node_first(node));
}

const gf_node *gf_node_child(const gf_node *node, gf_role role)
{
    GF_EACH_CHILD (child, node)
        if (child->role == role)
            return child;
    return NULL;
}

const gf_node *gf_node_above(const gf_node *node, gf_kind kind)
{
    while ((node = gf_node_parent(node)) != NULL && node->kind != kind)
        if (node->kind == GF_FUNCTION)
            return NULL;
    return node;
}

const gf_node *gf_node_statement(const gf_node *node)
{
    for (const gf_node *parent = NULL; (parent = gf_node_parent(node)) != NULL; node = parent) {
        bool branch = node->role == GF_AS_BODY || node->role == GF_AS_ELSE;
        if (parent->kind == GF_BLOCK || parent->kind == GF_MODULE || parent->kind == GF_CASE ||
            parent->kind == GF_ANCHOR ||
            (branch && (parent->kind == GF_IF || parent->kind == GF_LOOP)))
            break;
    }
    return node;
}

bool gf_node_within(const gf_node *node, const gf_node *ancestor)
{
    /* The two may lie in different files' arrays. */
    return node && ancestor &&
           (uintptr_t)node - (uintptr_t)ancestor < ancestor->size * sizeof(gf_node);
}

const gf_node *gf_node_find(const gf_node *node, gf_kind kind)
{
    GF_EACH_NODE (each, node)
        if (each->kind == kind)
            return each;
    return NULL;
}

bool gf_node_same(const gf_node *left, const gf_node *right)
{
    if (left == NULL || right == NULL || left->size != right->size)
        return false;
    for (size_t i = 0; i < left->size; i++)
        if (left[i].kind != right[i].kind || left[i].name != right[i].name ||
            left[i].op != right[i].op)
            return false;
    return true;
}

bool gf_node_mentions(const gf_node *code, const gf_node *expression)
{
    GF_EACH_NODE (each, code)
        if (gf_node_same(each, expression))
            return true;
    return false;
}

const gf_node *gf_node_root(const gf_node *node)
{
    while (gf_node_is(node, GF_FIELD) || gf_node_is(node, GF_INDEX) || gf_node_is(node, GF_CALL))
        node = gf_node_first(node);
    return node;
}

static const gf_name *name_of(const gf_node *node)
{
    if (gf_node_is(node, GF_CALL))
        node = gf_node_first(node);
    return node ? node->name : NULL;
}

const char *gf_node_text(const gf_node *node)
{
    const gf_name *name = name_of(node);
    return name ? name->text : "";
}

gf_tags gf_node_tags(const gf_node *node)
{
    const gf_name *name = name_of(node);
    return name ? name->tags : 0;
}

gf_tags gf_node_all_tags(const gf_node *node)
{
    gf_tags tags = 0;
    GF_EACH_NODE (each, node)
        tags |= each->name ? each->name->tags : 0;
    return tags;
}

bool gf_node_named(const gf_node *node, const char *choices)
{
    return gf_is_one_of(gf_node_text(node), choices);
}

bool gf_node_calls(const gf_node *node, const char *choices)
{
    return gf_node_is(node, GF_CALL) && gf_node_named(node, choices);
}

const gf_node *gf_call_argument(const gf_node *call, unsigned position, const char *keyword)
{
    unsigned seen = 0;
    GF_EACH_CHILD (child, call) {
        if (child->role != GF_AS_ARGUMENT)
            continue;
        if (child->kind != GF_KEYWORD && seen++ == position)
            return child;
        if (child->kind == GF_KEYWORD && keyword && gf_node_named(child, keyword))
            return gf_node_first(child);
    }
    return NULL;
}

const gf_node *gf_call_receiver(const gf_node *call)
{
    const gf_node *callee = gf_node_is(call, GF_CALL) ? gf_node_first(call) : NULL;
    return gf_node_is(callee, GF_FIELD) ? gf_node_first(callee) : NULL;
}

bool gf_node_is_literal(const gf_node *node)
{
    if (gf_node_is(node, GF_BINARY) && node->size == 2)
        return node[1].kind == GF_NUMBER;
    return gf_node_is_empty(node) || (node && node->kind >= GF_STRING && node->size == 1);
}

bool gf_node_is_empty(const gf_node *node)
{
    switch (node ? node->kind : GF_OTHER) {
    case GF_NONE:
        return true;
    case GF_NUMBER:
        return gf_node_named(node, "0 0.0 0u 0U 0L");
    case GF_STRING:
        return node->size == 1 && (*gf_node_text(node) == '\0' || gf_node_named(node, "\\0"));
    case GF_COLLECTION:
        return node->size == 1;
    case GF_CALL:
        return node->size == 2 && gf_node_named(node, "set frozenset list tuple dict");
    default:
        return false;
    }
}

void gf_node_spell(const gf_node *node, gf_text *text)
{
    const gf_node *first = gf_node_first(node);
    if (gf_node_is(node, GF_FIELD)) {
        gf_node_spell(first, text);
        gf_text_printf(text, "%s%s", node->flags & GF_DEREFERENCED ? "->" : ".",
                       gf_node_text(node));
    } else if (gf_node_is(node, GF_INDEX)) {
        gf_node_spell(first, text);
        gf_text_add(text, "[");
        gf_node_spell(gf_node_next(first), text);
        gf_text_add(text, "]");
    } else if (gf_node_is(node, GF_CALL)) {
        gf_node_spell(first, text);
        gf_text_add(text, "()");
    } else if (gf_node_is(node, GF_STRING)) {
        gf_text_printf(text, "\"%s\"", gf_node_text(node));
    } else {
        gf_text_add(text, node && node->name ? node->name->text : "(...)");
    }
}
