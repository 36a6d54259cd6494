#include "scan/facts/siblings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "scan/facts/caller.h"
#include "scan/facts/checks.h"
#include "scan/facts/gate.h"
#include "scan/facts/guard.h"

/* A check that guards a whole entry comes within its first nodes. */
enum { HEAD_NODES = 60, LEAST_CHECKED = 2, MAX_ENTRIES = 400 };

#define OPEN_TO_ALL "login logout signin signup register health ping version help quit hello status"

typedef struct entry {
    const gf_node *code;
    const gf_node *label; /* a function's own node, or the constant that selects an arm */
    const gf_node *test;  /* its permission check, if any */
} entry;

typedef GF_ARRAY(entry) entries;

static const gf_node *test_at_head(const gf_node *code)
{
    const gf_node *route = gf_route_of(code);
    for (const gf_node *each = code + 1; each < gf_node_end(code) && each < code + HEAD_NODES;
         each++)
        if (each != route && gf_guard_is_test(each) && !gf_guard_filters_list(each) &&
            (gf_guard_is_enforced(each) || gf_node_within(each, route)) &&
            (!gf_decision_of(each) || gf_exit_of(gf_node_second(gf_decision_of(each)))))
            return each;
    for (const gf_node *each = code + 1; each < gf_node_end(code) && each < code + HEAD_NODES;
         each++)
        if (each->kind == GF_IF)
            return gf_turns_away(gf_node_second(each)) ? each + 1 : NULL;
    return NULL;
}

/* The constant in `if kind == "read"`. */
static const gf_node *selector_of(const gf_node *arm)
{
    const gf_node *test = gf_node_is(arm, GF_IF) ? gf_node_first(arm) : NULL;
    if (gf_node_is(test, GF_NOT) || (test && test->op == GF_OP_EQUAL))
        if (gf_node_calls(test + 1, "strcmp strcasecmp"))
            return gf_node_find(test, GF_STRING);
    const gf_node *kind = test && test->op == GF_OP_EQUAL ? gf_node_second(test) : NULL;
    return gf_node_is(kind, GF_STRING) || (gf_node_tags(kind) & GF_CAPITALS) ? kind : NULL;
}

static void collect(entries *found, const gf_node *block)
{
    GF_EACH_CHILD (child, block) {
        const gf_node *label = child->kind == GF_FUNCTION ? child
                               : child->kind == GF_CASE   ? gf_node_child(child, GF_AS_VALUE)
                                                          : NULL;
        if (label != NULL)
            GF_PUSH(found, (entry){child, label, NULL});
        for (const gf_node *arm = child; selector_of(arm); arm = gf_node_child(arm, GF_AS_ELSE))
            if (gf_node_second(arm) != NULL)
                GF_PUSH(found, (entry){gf_node_second(arm), selector_of(arm), NULL});
    }
}

static bool same_first_word(const char *one, const char *other, const char *separator)
{
    one += strspn(one, separator);
    other += strspn(other, separator);
    size_t size = strcspn(one, separator);
    return size > 0 && size == strcspn(other, separator) && strncmp(one, other, size) == 0;
}

static bool same_parameters(const gf_node *one, const gf_node *other)
{
    unsigned i = 0;
    for (; gf_call_argument(one, i, NULL) && gf_call_argument(other, i, NULL); i++)
        if (gf_call_argument(one, i, NULL)->name != gf_call_argument(other, i, NULL)->name)
            return false;
    return !gf_call_argument(one, i, NULL) && !gf_call_argument(other, i, NULL);
}

/* The routes of a blueprint or a router with a prefix of its own all start alike. */
static bool has_prefix(const gf_node *router)
{
    const gf_variable *variable = gf_variable_of(router);
    return variable && gf_call_argument(variable->value, UINT8_MAX, "prefix url_prefix");
}

static bool are_siblings(const gf_node *one, const gf_node *other)
{
    if (one->kind != GF_FUNCTION || other->kind != GF_FUNCTION)
        return one->kind == other->kind;
    const gf_node *route = gf_route_of(one), *other_route = gf_route_of(other);
    if (route || other_route)
        return route && other_route &&
               gf_node_same(gf_node_root(route), gf_node_root(other_route)) &&
               (has_prefix(gf_node_root(route)) ||
                same_first_word(gf_node_text(gf_node_second(route)),
                                gf_node_text(gf_node_second(other_route)), "/"));
    /* A class's public methods that are all told who calls. */
    const gf_node *who = gf_call_argument(one, 1, NULL),
                  *other_who = gf_call_argument(other, 1, NULL);
    if (one->function->class && who && other_who && who->name == other_who->name &&
        (gf_caller_tags(who) & GF_SESSION) && *gf_node_text(one) != '_' &&
        *gf_node_text(other) != '_')
        return true;
    return same_first_word(gf_node_text(one), gf_node_text(other), "_") &&
           same_parameters(one, other) &&
           ((gf_node_tags(one) & (GF_HANDLER | GF_TOOL)) ||
            same_first_word(gf_node_text(one), "do", "_"));
}

/* `db_get` and `db_dump`, or `read_file` and `delete_file` */
static bool share_a_word(const char *one, const char *other)
{
    const char *end = strrchr(one, '_'), *other_end = strrchr(other, '_');
    return end > one && other_end > other &&
           (same_first_word(one, other, "_") || strcmp(end, other_end) == 0);
}

static bool is_work(const gf_node *node)
{
    return node->kind == GF_CALL && node->role != GF_AS_DECORATOR &&
           (gf_node_statement(node) == node || gf_node_parent(node)->kind == GF_RETURN ||
            (gf_node_parent(node)->kind == GF_ASSIGN && gf_route_of(gf_function_of(node)->node))) &&
           gf_node_second(node) && !gf_is_check(node) && !gf_speaks_of_refusal(node) &&
           !((gf_node_tags(node) | gf_node_tags(gf_node_root(node))) & (GF_NOISE | GF_ERROR)) &&
           !gf_node_named(node, "send reply respond write append add");
}

static bool does_the_like(const entry *checked, const gf_node *work)
{
    const gf_node *receiver = gf_call_receiver(work), *decision = gf_decision_of(checked->test);
    GF_EACH_NODE (each, checked->code) {
        if (each < gf_node_end(decision ? decision : checked->test) || each->kind != GF_CALL)
            continue;
        bool same_object = receiver && !gf_node_is_self(receiver) &&
                           gf_node_same(receiver, gf_call_receiver(each));
        bool same_subject = gf_node_same(gf_node_second(each), gf_node_second(work));
        if ((same_object && (same_subject || gf_route_of(checked->code))) ||
            (same_subject && !gf_node_is_literal(gf_node_second(work)) &&
             share_a_word(gf_node_text(each), gf_node_text(work))))
            return true;
    }
    return false;
}

static bool only_reads(const entry *way)
{
    const gf_node *route = gf_route_of(way->code);
    if (route != NULL)
        return gf_node_named(route, "get") ||
               (gf_node_named(route, "route") && !gf_call_argument(route, UINT8_MAX, "methods"));
    gf_tags tags =
        gf_node_all_tags(way->label == way->code ? NULL : way->label) | gf_node_tags(way->label);
    GF_EACH_NODE (each, way->code)
        tags |= is_work(each) ? gf_node_tags(each) : 0;
    return (tags & (GF_LOAD | GF_LISTING)) != 0;
}

/* Signing in, and asking whether the server is there, come before any permission. */
static bool is_open_to_all(const entry *way)
{
    const char *name = gf_node_text(way->label), *last = strrchr(name, '_');
    char word[16] = "";
    for (size_t i = 0; i + 1 < sizeof word && (last ? last + 1 : name)[i] != '\0'; i++)
        word[i] = (char)tolower((unsigned char)(last ? last + 1 : name)[i]);
    return gf_is_one_of(word, OPEN_TO_ALL) ||
           (gf_node_tags(way->label) & (GF_AUTH | GF_DEFAULT | GF_SECRET | GF_STARTUP));
}

/* The check that most of its siblings make before such work. Checks on writes say nothing of a
 * read. */
static const gf_node *test_of_siblings(const entries *all, const entry *odd, const gf_node *work)
{
    const gf_node *test = NULL;
    size_t checked = 0, unchecked = 0;
    bool expected = !only_reads(odd);
    for (size_t i = 0; i < all->count; i++) {
        const entry *other = &all->items[i];
        if (!are_siblings(odd->code, other->code) || is_open_to_all(other))
            continue;
        unchecked += other->test == NULL;
        if (other->test && does_the_like(other, work)) {
            test = test ? test : other->test;
            checked++;
            expected |= only_reads(other);
        }
    }
    return expected && checked >= LEAST_CHECKED * unchecked ? test : NULL;
}

static gf_odd_one judge(const entries *all, const entry *way)
{
    GF_EACH_NODE (work, way->test || is_open_to_all(way) ? NULL : way->code) {
        const gf_node *test = is_work(work) ? test_of_siblings(all, way, work) : NULL;
        if (test != NULL)
            return gf_guard_covers(work, 2) ? (gf_odd_one){0}
                                            : (gf_odd_one){way->label, work, test};
    }
    return (gf_odd_one){0};
}

gf_odd_one gf_siblings_odd_one(const gf_node *block)
{
    entries all = {0};
    gf_odd_one odd = {0};
    size_t checked = 0;
    collect(&all, block);
    for (size_t i = 0; i < all.count && all.count > LEAST_CHECKED && all.count <= MAX_ENTRIES; i++)
        checked += (all.items[i].test = test_at_head(all.items[i].code)) != NULL;
    for (size_t i = 0; i < all.count && checked >= LEAST_CHECKED && odd.work == NULL; i++)
        odd = judge(&all, &all.items[i]);
    free(all.items);
    return odd;
}
