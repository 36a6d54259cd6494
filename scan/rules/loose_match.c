/* loose-name-match: a partial comparison with a grant's entry, or a name that changes between its
 * check and its use. */
#include <ctype.h>
#include <string.h>

#include "scan/facts/assume.h"
#include "scan/facts/caller.h"
#include "scan/facts/carry.h"
#include "scan/facts/checks.h"
#include "scan/facts/gate.h"
#include "scan/facts/lists.h"
#include "scan/rules/rules.h"

#define ADDRESSES "origin host hostname netloc domain email sender"

enum { SHORT_HELPER = 60 };

typedef struct match {
    const gf_node *at, *whole, *part; /* `part` need only occur in `whole` */
    const char *how;
} match;

/* The collection that `node` is one entry of, in a loop. */
static const gf_node *collection_of(const gf_node *node)
{
    const gf_variable *variable = gf_variable_of(gf_node_root(gf_unwrap(node)));
    GF_EACH_USE (use, variable && variable->storage == GF_LOCAL ? variable->uses : NULL)
        if (gf_node_is(gf_node_binder(use), GF_LOOP))
            return gf_node_child(gf_node_binder(use), GF_AS_VALUE);
    return NULL;
}

static bool is_text(const gf_node *node, unsigned depth)
{
    const gf_variable *variable = gf_variable_of(node);
    if (gf_node_calls(node, "getenv join strip lower read read_text str") ||
        gf_node_is(node, GF_STRING))
        return true;
    if (gf_node_calls(node, "get"))
        return gf_node_named(gf_call_receiver(node), "environ") ||
               gf_node_is(gf_call_argument(node, 1, NULL), GF_STRING);
    if (gf_node_is(node, GF_INDEX))
        return gf_node_named(node + 1, "environ");
    if (variable == NULL || depth > 2)
        return false;
    if (gf_last_value(node) != NULL)
        return is_text(gf_last_value(node), depth + 1);
    const gf_node *declared =
        gf_parameter_of(node) ? variable->definition : gf_node_binder(variable->uses);
    return gf_node_named(gf_node_child(declared, GF_AS_TYPE), "str") ||
           is_text(variable->value, depth + 1);
}

/* Whether the function also compares the lengths, or looks at the byte after the match. */
static bool checks_the_end(const gf_node *call, const gf_node *length)
{
    GF_EACH_NODE (each, gf_function_of(call)->node) {
        const gf_node *parent = gf_node_parent(each);
        if (gf_node_within(each, call) || !gf_node_same(each, length))
            continue;
        if ((parent->kind == GF_INDEX && parent->role != GF_AS_TARGET) ||
            ((parent->op == GF_OP_EQUAL || parent->op == GF_OP_UNEQUAL) &&
             !gf_node_is_literal(gf_node_second(parent))))
            return true;
    }
    return false;
}

static match match_in_c(const gf_node *call)
{
    const gf_node *first = gf_node_second(call), *second = gf_node_next(first);
    const gf_node *length = gf_node_next(second);
    if (gf_node_named(call, "strstr strcasestr"))
        return (match){call, first, second, "substring"};
    const gf_node *size = gf_last_value(length) ? gf_last_value(length) : length;
    /* `strncmp(name, "admin", 5)` leaves out the end of the word. */
    const char *word = gf_node_is(second, GF_STRING) ? gf_node_text(second) : "";
    if (*word && gf_node_named(call, "strncmp strncasecmp") &&
        isalpha((unsigned char)word[strlen(word) - 1]) &&
        gf_known_literal(size).number == (long)strlen(word))
        return (match){call, first, second, "prefix"};
    bool fixed = gf_node_is(size, GF_NUMBER) || (gf_node_tags(size) & GF_CAPITALS) ||
                 (size && size->op == GF_OP_PLUS) || gf_node_named(gf_node_first(size), "sizeof");
    if (!gf_node_named(call, "strncmp strncasecmp memcmp") || length == NULL || fixed ||
        checks_the_end(call, length))
        return (match){0};
    return (match){call, first, second, "prefix"};
}

static bool names_one(const gf_node *node)
{
    const gf_node *value = gf_unwrap(gf_last_value(node));
    return !(gf_label_tags(node) & (GF_PLURAL | GF_CAPITALS)) && !gf_node_is_literal(node) &&
           !gf_node_is(value, GF_COLLECTION) && !gf_node_is(value, GF_COMPREHENSION);
}

/* `name.split("__")[-1]`, which drops whose name it is. */
static bool is_last_part(const gf_node *node)
{
    return gf_node_is(node, GF_INDEX) && gf_node_calls(node + 1, "split rsplit rpartition") &&
           gf_known_literal(gf_node_second(node)).number == -1 &&
           !gf_node_named(gf_node_second(node + 1), "@ .");
}

/* Whether a caller is let in by the match, and turned away without it. */
static bool opens_gate(const gf_node *test)
{
    const gf_node *decision = gf_decision_of(test), *function = gf_function_of(test)->node;
    bool gates = gf_node_is(decision, GF_IF) && gf_turns_away(gf_node_second(decision));
    /* A search that acts on a match, with the refusal after it. */
    if (!gates && gf_node_is(decision, GF_IF) &&
        gf_node_is(gf_exit_of(gf_node_second(decision)), GF_RETURN) &&
        gf_turns_away(gf_node_next(gf_node_above(decision, GF_LOOP))))
        return true;
    if (!gates && function->function->gate != GF_TRUE_ALLOWS)
        return false;
    /* C's comparisons answer 0 for a match. */
    return gf_node_in_c(test)
               ? !gates || gf_node_named(test, "strstr strcasestr") != gf_is_affirmed(test)
               : gf_verdict_when(test) == GF_ALLOWS;
}

/* `if name not in names: refuse`, which is loose if `names` is one string. */
static bool searches_names(const gf_node *test)
{
    const gf_node *names = gf_container_of(test),
                  *body = gf_node_child(gf_decision_of(test), GF_AS_BODY);
    if (names == NULL || !((gf_label_tags(names) & GF_PLURAL) || gf_node_calls(names, "join")))
        return false;
    return opens_gate(test) || (test->op == GF_OP_NOT_IN && (gf_node_tags(test + 1) & GF_SESSION) &&
                                gf_node_is(gf_exit_of(body), GF_RETURN));
}

static match match_at(const gf_node *node)
{
    const gf_node *container = gf_container_of(node), *argument = gf_node_second(node);
    if (container != NULL && is_last_part(node + 1) && gf_is_grant(container))
        return (match){node, gf_node_root(node + 1), container, "its last part"};
    if (container != NULL && gf_node_calls(node + 1, "basename") && gf_is_grant(container) &&
        (gf_label_tags(container) & GF_TOOL))
        return (match){node, gf_node_second(node + 1), container, "its last part"};
    if (container != NULL) {
        bool entry_in_name =
            gf_is_grant(collection_of(node + 1)) && names_one(container) &&
            (is_text(container, 0) || (gf_label_tags(container) & (GF_TOOL | GF_LABEL)) ||
             gf_node_named(container, ADDRESSES));
        bool name_in_entry = container->kind == GF_NAME && gf_is_grant(collection_of(container)) &&
                             !gf_node_named(container, "network net subnet cidr") &&
                             gf_node_above(node, GF_COMPREHENSION) && names_one(container) &&
                             (gf_label_tags(node + 1) & (GF_TOOL | GF_LABEL | GF_SESSION));
        bool grants = gf_is_grant(container) || searches_names(node) ||
                      (gf_node_is(gf_call_argument(container, 0, NULL), GF_STRING) &&
                       gf_node_named(gf_call_argument(container, 0, NULL), "scope scp"));
        return entry_in_name || name_in_entry || (grants && is_text(container, 0))
                   ? (match){node, container, node + 1, "substring"}
                   : (match){0};
    }
    /* `name[:len(entry)] == entry` */
    const gf_node *cut = node->op == GF_OP_EQUAL && node[1].kind == GF_INDEX
                             ? gf_node_find(gf_node_second(node + 1), GF_CALL)
                             : NULL;
    if (gf_node_calls(cut, "len") && gf_node_same(gf_node_second(cut), argument))
        return (match){node, node + 2, argument, "prefix"};
    if (gf_node_calls(node, "startswith endswith") && gf_call_receiver(node))
        return (match){node, gf_call_receiver(node), argument,
                       gf_node_named(node, "startswith") ? "prefix" : "suffix"};
    if (gf_node_calls(node, "find") && gf_is_grant(gf_call_receiver(node)) &&
        gf_known_literal(gf_node_next(node)).kind == GF_A_NUMBER)
        return (match){node, gf_call_receiver(node), argument, "substring"};
    if (gf_node_calls(node, "match search") && gf_node_means(gf_call_receiver(node), "re"))
        return (match){node, gf_node_next(argument), argument, "an unanchored pattern"};
    const gf_variable *pattern =
        gf_node_calls(node, "match search") ? gf_variable_of(gf_call_receiver(node)) : NULL;
    if (pattern && gf_node_calls(pattern->value, "compile") &&
        gf_node_calls(gf_node_second(pattern->value), "join") &&
        gf_node_find(gf_node_second(gf_node_second(pattern->value)), GF_STRING) == NULL)
        return (match){node, argument, gf_node_second(pattern->value), "an unanchored pattern"};
    return gf_node_calls(node, "strstr strcasestr strncmp strncasecmp memcmp") ? match_in_c(node)
                                                                               : (match){0};
}

/* `entry + "/"`, `entry[:-1]` after a test for "*", or an entry that is called a prefix. */
static bool is_meant_to_be_partial(const match *found)
{
    const gf_node *part = gf_last_value(found->part) ? gf_last_value(found->part) : found->part;
    if (gf_node_calls(part, "join"))
        return false;
    if (gf_node_find(part, GF_STRING) && !gf_is_grant(part))
        return true;
    gf_tags tags = gf_node_all_tags(found->part) | gf_label_tags(collection_of(found->part));
    if ((tags & GF_PATTERN) && (!gf_is_grant(collection_of(found->part)) ||
                                (gf_label_tags(collection_of(found->part)) & GF_PATTERN)))
        return true;
    GF_EACH_NODE (each, gf_function_of(found->at)->node)
        if (each->kind == GF_STRING && strchr(gf_node_text(each), '*') &&
            !gf_container_of(gf_node_parent(each)) &&
            (gf_node_in_c(each) || gf_node_parent(each)->kind == GF_CALL))
            return true;
    return part->op == GF_OP_PLUS;
}

static bool is_from_tool_names(const gf_node *entry)
{
    const gf_node *list = collection_of(entry);
    return gf_node_is(list, GF_FIELD) && gf_parameter_of(list + 1) && gf_list_names_tools(list);
}

static bool is_from_grant(const gf_node *side)
{
    if (gf_node_in_c(side))
        return gf_tags_name_grant(gf_flow_tags(side) & ~GF_SELECT);
    const gf_node *value = gf_last_value(side) ? gf_last_value(side) : side;
    if (gf_node_calls(value, "join"))
        return gf_tags_name_grant(gf_node_all_tags(gf_node_second(value)));
    return gf_is_grant(collection_of(side)) || gf_is_callers_list(collection_of(side)) ||
           (gf_is_grant(side) && ((gf_label_tags(side) & (GF_PLURAL | GF_ALLOW)) != 0));
}

static void report(gf_suspects *suspects, gf_level level, const match *found)
{
    gf_suspect_add(suspects, (gf_claim){level, found->at, found->part, NULL},
                   "`%s` is matched against `%s` by %s, so other names pass too",
                   gf_spelled(suspects, found->whole), gf_spelled(suspects, found->part),
                   found->how);
}

/* `"admin" in claims["scope"]`, where that is one string of many words. */
static void check_word_in_text(gf_suspects *suspects, const match *found)
{
    const char *word = gf_node_text(found->part);
    const gf_node *function = gf_function_of(found->at)->node;
    bool names_rank = gf_node_in_c(function) && (gf_node_tags(found->part) & (GF_AUTH | GF_GRANT));
    if (isalpha((unsigned char)*word) && !strpbrk(word, " =") &&
        (names_rank || (strcmp(found->how, "substring") == 0 &&
                        (gf_label_tags(found->whole) & (GF_GRANT | GF_AUTH | GF_PLURAL)))) &&
        (opens_gate(found->at) || (gf_is_check(function) && !gf_is_inverted(function))))
        report(suspects, GF_LIKELY, found);
}

static void check_match(gf_suspects *suspects, const match *found)
{
    if (found->whole == NULL || found->part == NULL)
        return;
    if (gf_node_is_literal(found->part)) {
        check_word_in_text(suspects, found);
        return;
    }
    const gf_node *function = gf_function_of(found->at)->node;
    gf_tags tags = gf_node_all_tags(found->at) | gf_label_tags(collection_of(found->part));
    /* Names that start with what was typed are a search, unless a check rests on them. */
    bool searches =
        !gf_node_in_c(function) && !gf_is_check(function) && collection_of(found->whole) &&
        gf_node_is(gf_decision_of(found->at), GF_COMPREHENSION) && gf_node_is(found->at, GF_CALL);
    bool acted_on = gf_node_in_c(function) || gf_is_check(function) ||
                    gf_verdict_when(found->at) != GF_UNDECIDED ||
                    gf_node_is(gf_node_statement(found->at), GF_ASSIGN) || (tags & GF_TOOL);
    bool granted = acted_on && (is_from_grant(found->part) || is_from_tool_names(found->part) ||
                                (!searches && is_from_grant(found->whole) &&
                                 (!collection_of(found->whole) || gf_is_check(function) ||
                                  gf_verdict_when(found->at) == GF_ALLOWS)));
    bool decides = gf_is_check(function) && !gf_is_inverted(function) &&
                   (tags & (GF_TOOL | GF_SESSION | GF_SECRET | GF_LABEL)) &&
                   (gf_node_in_c(function) || gf_verdict_when(found->at) == GF_ALLOWS);
    decides |= (collection_of(found->part) || gf_node_in_c(function)) && opens_gate(found->at);
    decides |=
        collection_of(found->part) && gf_verdict_when(found->at) == GF_ALLOWS &&
        gf_node_is(gf_exit_of(gf_node_child(gf_decision_of(found->at), GF_AS_BODY)), GF_RAISE) &&
        gf_node_named(found->whole, ADDRESSES);
    decides |= searches_names(found->at);
    /* `if not command.startswith(HARMLESS): ask` */
    decides |= (gf_node_tags(found->whole) & GF_TOOL) &&
               (gf_node_tags(found->part) & GF_CAPITALS) && !gf_is_affirmed(found->at) &&
               gf_node_is(gf_decision_of(found->at), GF_IF) &&
               (gf_node_all_tags(gf_node_second(gf_decision_of(found->at))) & (GF_AUTH | GF_DENY));
    /* A helper that a check asks whether a name is in a list. */
    GF_EACH_USE (call,
                 gf_node_calls(found->at, "strstr") && (gf_node_tags(found->whole) & GF_PLURAL)
                     ? function->function->calls
                     : NULL)
        decides |= gf_is_check(gf_function_of(call)->node) || gf_decides(function);
    /* `if name.startswith(entry): granted.append(tool)` */
    const gf_node *branch = gf_node_above(found->at, GF_IF),
                  *kept = gf_node_first(gf_node_second(branch));
    decides |=
        (tags & GF_TOOL) && collection_of(found->part) && gf_node_calls(kept, "append add") &&
        gf_node_within(found->at, gf_node_first(branch)) && gf_is_grant(gf_call_receiver(kept));
    if (!(granted || decides) || (tags & GF_DENY) || is_meant_to_be_partial(found))
        return;
    gf_level level = (tags & (GF_LOCATION | GF_TOOL)) == GF_LOCATION ? GF_POSSIBLE
                     : granted && decides                            ? GF_CERTAIN
                                                                     : GF_LIKELY;
    report(suspects, level, found);
}

static bool rewrites(const gf_node *call, const gf_variable *name)
{
    if (gf_node_calls(call, "lower upper casefold strip lstrip rstrip replace removeprefix "
                            "removesuffix split rsplit partition rpartition"))
        return gf_variable_of(gf_node_root(call)) == name;
    /* A helper that looks up another spelling of what it is given. */
    const gf_node *helper =
        gf_node_is(call, GF_CALL) && call->function ? call->function->node : NULL;
    GF_EACH_NODE (each, helper && helper->size < SHORT_HELPER ? helper : NULL) {
        const gf_node *parameter = gf_node_calls(each, "lower upper casefold strip replace")
                                       ? gf_parameter_of(gf_call_receiver(each))
                                       : NULL;
        if (parameter && gf_variable_of(gf_argument_for(call, parameter)) == name)
            return true;
    }
    if (!gf_node_is(call, GF_CALL) || !(gf_node_all_tags(call + 1) & GF_REWRITE))
        return false;
    GF_EACH_CHILD (argument, call)
        if (gf_variable_of(argument) == name)
            return true;
    return false;
}

static const gf_node *rewrite_after(const gf_node *test, const gf_node *choice,
                                    const gf_variable *name)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, choice);
    const gf_node *found = NULL;
    for (size_t i = 0; i < origins.count; i++)
        if (origins.items[i] >= gf_node_end(test) && rewrites(origins.items[i], name))
            found = origins.items[i];
    gf_origins_clear(&origins);
    /* C rewrites in place. */
    for (const gf_node *each = gf_node_end(test); gf_node_in_c(test) && each < choice; each++)
        if (rewrites(each, name))
            found = each;
    return found;
}

static bool was_rewritten(const gf_node *name, const gf_node *rewrite)
{
    GF_EACH_NODE (step, rewrite) {
        bool done = step->kind != GF_CALL;
        GF_EACH_NODE (each, gf_last_value(name))
            done |= each->kind == GF_CALL && gf_node_named(each, gf_node_text(step));
        if (!done)
            return false;
    }
    return true;
}

static void check_order(gf_suspects *suspects, const gf_node *test, const gf_node *name)
{
    const gf_variable *variable = gf_variable_of(name);
    const gf_node *end = gf_node_end(gf_function_of(test)->node);
    if (variable == NULL || variable->storage != GF_LOCAL || gf_node_is_self(name))
        return;
    for (const gf_node *each = gf_node_end(gf_node_statement(test)); each < end; each++) {
        const gf_node *choice = gf_dispatch_at(each).choice;
        const gf_node *rewrite = choice ? rewrite_after(test, choice, variable) : NULL;
        const gf_node *finder = choice ? gf_node_parent(choice) : NULL;
        if (!rewrite && finder != each && rewrites(finder, variable) && !gf_last_value(name))
            rewrite = finder;
        /* To normalise twice changes nothing. */
        if (rewrite == NULL ||
            (gf_call_receiver(rewrite) && gf_variable_of(gf_node_root(rewrite)) == variable &&
             gf_node_named(rewrite, "lower upper casefold strip") && was_rewritten(name, rewrite)))
            continue;
        /* A whole name that was allowed is taken apart to route it. */
        if (gf_is_grant(gf_container_of(test)) &&
            gf_node_named(rewrite, "removeprefix split partition"))
            continue;
        for (const gf_node *again = rewrite; again < each; again++)
            if (gf_node_same(gf_container_of(again), gf_container_of(test)) ||
                (again->kind == GF_CALL && gf_is_check(again)))
                return;
        gf_finding *finding = gf_suspect_add(
            suspects, (gf_claim){GF_LIKELY, rewrite, name, variable},
            "`%s` is rewritten after its check, so the name that runs is not the one checked",
            gf_node_text(name));
        gf_relate(finding, test, "checked here");
        gf_relate(finding, each, "dispatched here");
        return;
    }
}

/* A deny-list that heeds case, before a look-up that does not. */
static void check_case(gf_suspects *suspects, const gf_node *test)
{
    GF_EACH_CHILD (name, test) {
        for (const gf_node *each = gf_node_end(test);
             gf_parameter_of(name) && each < gf_node_end(gf_function_of(test)->node); each++) {
            if (!gf_node_calls(each, "strcasecmp") || !gf_node_mentions(each, name) ||
                !(gf_node_all_tags(each) & GF_TOOL))
                continue;
            gf_finding *finding = gf_suspect_add(
                suspects, (gf_claim){GF_LIKELY, test, name, name->variable},
                "`%s` is checked with its case but looked up without, so another spelling passes",
                gf_node_text(name));
            gf_relate(finding, each, "looked up here");
            return;
        }
    }
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    match found = match_at(node);
    const gf_node *list = gf_container_of(node);
    if (found.at != NULL)
        check_match(suspects, &found);
    else if (gf_node_calls(node, "strcmp") && (gf_node_all_tags(node) & GF_DENY))
        check_case(suspects, node);
    else if (list && gf_decision_of(node) &&
             (gf_is_grant(list) || (gf_label_tags(list) & (GF_DENY | GF_AUTH)) ||
              gf_turns_away(gf_node_child(gf_decision_of(node), GF_AS_BODY))))
        check_order(suspects, node, node + 1);
    else if (gf_node_is(node, GF_CALL) && gf_is_check(node))
        GF_EACH_CHILD (argument, node)
            if (argument->kind == GF_NAME && (gf_node_tags(argument) & (GF_TOOL | GF_LABEL)))
                check_order(suspects, node, argument);
}

const gf_static_rule gf_rule_loose_match = {"loose-name-match",
                                            GF_KIND(GF_CALL) | GF_KIND(GF_BINARY), check};
