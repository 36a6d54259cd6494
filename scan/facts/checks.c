#include "scan/facts/checks.h"

#include <string.h>

#include "scan/facts/assume.h"

enum { MAX_ALIASES = 4 };

static bool starts_with_word(const gf_node *node, const char *words)
{
    const char *text = gf_node_text(node);
    char first[16] = "";
    text += strspn(text, "_");
    memcpy(first, text, strnlen(text, sizeof first - 1));
    first[strcspn(first, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ")] = '\0';
    return gf_is_one_of(first, words);
}

/* `can_view(user, page)` */
static bool is_told_who(const gf_node *node)
{
    GF_EACH_CHILD (child, node)
        if (child->role == GF_AS_ARGUMENT && (gf_node_tags(child) & GF_SESSION))
            return true;
    return false;
}

static gf_gate gate_of(const gf_node *node)
{
    bool has_function = gf_node_is(node, GF_CALL) || gf_node_is(node, GF_FUNCTION);
    return has_function && node->function ? node->function->gate : GF_NO_GATE;
}

bool gf_is_check(const gf_node *node)
{
    return gate_of(node) != GF_NO_GATE || gf_is_named_check(node);
}

bool gf_is_named_check(const gf_node *node)
{
    gf_tags tags = gf_node_tags(node);
    /* `acl.require()` and `user.can()` */
    if (tags & (GF_VERIFY | GF_ASK))
        tags |= gf_node_named(node, "can may allows permits") ? GF_AUTH
                : gf_node_named(node, "check require enforce verify evaluate")
                    ? gf_node_tags(gf_call_receiver(node)) & (GF_AUTH | GF_GRANT)
                    : 0;
    if ((tags & GF_NOISE) || !(tags & (GF_VERIFY | GF_ASK | GF_ALLOW | GF_SAFE)) ||
        starts_with_word(node, "get set load save add remove build make list parse format send "
                               "show render update create register clear reset refresh cmd test"))
        return false;
    /* A step that is told nothing, and is about some path, checks no caller. */
    if (node->kind == GF_CALL && node->size == 2 && (tags & GF_LOCATION))
        return false;
    if (tags & GF_VERIFY)
        return (tags & (GF_AUTH | GF_GRANT | GF_ALLOW | GF_SECRET | GF_DENY)) != 0;
    if (tags & GF_ASK)
        return (tags & (GF_AUTH | GF_GRANT | GF_ALLOW | GF_DENY)) ||
               (starts_with_word(node, "can") &&
                ((tags & (GF_DISPATCH | GF_TOOL)) || is_told_who(node))) ||
               (tags & (GF_SAFE | GF_SECRET)) == (GF_SAFE | GF_SECRET) ||
               (tags & (GF_SAFE | GF_TOOL)) == (GF_SAFE | GF_TOOL) ||
               (tags & (GF_SESSION | GF_DISPATCH)) == (GF_SESSION | GF_DISPATCH);
    return !(tags & GF_PLURAL) &&
           ((tags & GF_ALLOW) || ((tags & GF_SAFE) && (tags & (GF_AUTH | GF_GRANT))));
}

bool gf_is_inverted(const gf_node *node)
{
    gf_tags tags = gf_node_tags(node);
    if (gate_of(node) != GF_NO_GATE && !gf_is_named_check(node))
        return gate_of(node) == GF_TRUE_REFUSES;
    return ((tags & GF_DENY) && !(tags & GF_ALLOW)) || starts_with_word(node, "needs requires");
}

bool gf_speaks_of_refusal(const gf_node *code)
{
    GF_EACH_NODE (each, code)
        if ((gf_node_tags(each) & GF_DENY) ||
            (each->kind == GF_NUMBER && gf_node_named(each, "401 403 4401 4403 1008")))
            return true;
    return false;
}

static bool gates_a_caller(const gf_function *function)
{
    GF_EACH_USE (call, function->calls) {
        const gf_node *decision = gf_decision_of(call);
        if (gf_node_is(decision, GF_IF) && gf_node_parent(call) == decision + 1 &&
            decision[1].kind == GF_NOT &&
            gf_speaks_of_refusal(gf_exit_of(gf_node_second(decision))))
            return true;
    }
    return false;
}

/* `return ACCESS_DENIED`, or `return reply["allow"]` */
static bool answers_in_verdicts(const gf_node *answer)
{
    GF_EACH_NODE (each, gf_node_is(answer, GF_CALL) ? NULL : answer) {
        gf_tags tags = gf_node_tags(each);
        bool key = each->kind == GF_STRING && gf_node_parent(each)->kind == GF_INDEX;
        if (!(tags & GF_PLURAL) &&
            ((key && (tags & GF_ALLOW)) || (each->kind == GF_NAME && (tags & GF_CAPITALS) &&
                                            (tags & GF_DENY) && (tags & (GF_AUTH | GF_GRANT)))))
            return true;
    }
    return false;
}

bool gf_decides(const gf_node *function)
{
    if (gf_is_check(function) || gates_a_caller(function->function))
        return true;
    bool verifies = (gf_node_tags(function) & GF_VERIFY) && !gf_node_named(function, "ensure");
    if (verifies && (gf_node_tags(function) & GF_SESSION) && gf_node_in_c(function))
        return true;
    GF_EACH_NODE (each, function->kind == GF_FUNCTION ? function : NULL) {
        if (each->kind == GF_RETURN && answers_in_verdicts(gf_node_first(each)))
            return true;
        if (verifies &&
            ((each->kind == GF_RAISE && gf_speaks_of_refusal(each)) ||
             gf_is_grant(gf_container_of(each)) || gf_node_calls(each, "compare_digest")))
            return true;
    }
    return false;
}

static bool is_negative(const gf_node *value)
{
    if (value == NULL)
        return false;
    if (value->kind == GF_NUMBER)
        return *gf_node_text(value) == '-';
    return value->kind == GF_BINARY && value->op == GF_OP_MINUS && value->size == 2;
}

/* C has two conventions: 1 and 0, or 0 and a negative error. */
static bool zero_is_success(const gf_function *function)
{
    bool negative = false;
    GF_EACH_NODE (each, function->node) {
        const gf_node *value = each->kind == GF_RETURN ? gf_node_first(each) : NULL;
        if (gf_node_named(value, "1 true"))
            return false;
        negative |= is_negative(value) || gf_node_named(value, "EPERM EACCES") ||
                    (gf_node_is(value, GF_CHOICE) && is_negative(gf_node_child(value, GF_AS_ELSE)));
    }
    return negative;
}

static gf_verdict flip(gf_verdict verdict, bool flipped)
{
    return !flipped || verdict == GF_UNDECIDED ? verdict
           : verdict == GF_ALLOWS              ? GF_REFUSES
                                               : GF_ALLOWS;
}

/* `Decision(allowed=True)` and `{"allowed": True}` */
static gf_verdict verdict_of_record(const gf_node *record)
{
    GF_EACH_CHILD (child, record) {
        const gf_node *value = gf_node_child(child, GF_AS_VALUE);
        gf_tags tags = gf_node_tags(child->kind == GF_PAIR ? gf_node_first(child) : child);
        if (gf_node_is(value, GF_STRING) && gf_node_named(value, "allow permit approve"))
            return GF_ALLOWS;
        if ((gf_node_is(value, GF_TRUE) || gf_node_is(value, GF_FALSE)) &&
            (tags & (GF_ALLOW | GF_DENY | GF_SAFE)))
            return flip(value->kind == GF_TRUE ? GF_ALLOWS : GF_REFUSES, tags & GF_DENY);
    }
    const gf_node *first =
        record->kind == GF_CALL ? gf_call_argument(record, 0, NULL) : gf_node_first(record);
    return gf_node_is(first, GF_TRUE) || gf_node_is(first, GF_FALSE) ? gf_verdict_of(first)
                                                                     : GF_UNDECIDED;
}

static gf_verdict verdict_of_word(const gf_node *value)
{
    gf_tags tags = gf_node_tags(value);
    bool constant = value->kind == GF_STRING || value->kind == GF_CALL || (tags & GF_CAPITALS);
    if (!constant || (tags & GF_PLURAL) ||
        (value->kind == GF_CALL && value->function && gf_is_check(value) && value->size > 3))
        return GF_UNDECIDED;
    if (tags & (GF_DENY | GF_ERROR))
        return GF_REFUSES;
    if (value->kind == GF_STRING && gf_node_named(value, "approve"))
        return GF_ALLOWS;
    if (value->kind == GF_CALL)
        return gf_node_named(value, "allow Allow permit Permit") ? GF_ALLOWS : GF_UNDECIDED;
    return tags & (GF_ALLOW | GF_GRANT | GF_SAFE) ? GF_ALLOWS : GF_UNDECIDED;
}

gf_verdict gf_verdict_of(const gf_node *value)
{
    if (value == NULL)
        return GF_UNDECIDED;
    const gf_function *function = gf_function_of(value);
    bool inverted = gf_is_inverted(function->node), in_c = gf_node_in_c(value);
    if (value->kind == GF_TRUE || value->kind == GF_FALSE)
        return flip(value->kind == GF_TRUE ? GF_ALLOWS : GF_REFUSES, inverted);
    /* No objection. */
    if (!in_c && gate_of(function->node) == GF_TRUE_REFUSES &&
        (value->kind == GF_NONE || value->kind == GF_STRING))
        return gf_node_is_empty(value) ? GF_ALLOWS : GF_REFUSES;
    if (in_c && is_negative(value))
        return GF_REFUSES;
    if (in_c && value->kind == GF_NUMBER)
        return flip(gf_node_is_empty(value) ? GF_REFUSES : GF_ALLOWS,
                    inverted || zero_is_success(function));
    if (value->kind == GF_CALL || value->kind == GF_COLLECTION) {
        gf_verdict verdict = verdict_of_record(value);
        if (verdict != GF_UNDECIDED || gf_speaks_of_refusal(value))
            return verdict ? verdict : GF_REFUSES;
    }
    return verdict_of_word(value);
}

gf_verdict gf_verdict_at_exit(const gf_node *branch)
{
    const gf_node *exit = gf_exit_of(branch);
    if (exit == NULL)
        return GF_UNDECIDED;
    if (exit->kind == GF_RAISE || exit->kind == GF_CALL)
        return GF_REFUSES;
    if (exit->kind == GF_JUMP && !gf_node_named(exit, "break continue"))
        return gf_node_tags(exit) & (GF_DENY | GF_ERROR)    ? GF_REFUSES
               : gf_node_tags(exit) & (GF_ALLOW | GF_GRANT) ? GF_ALLOWS
                                                            : GF_UNDECIDED;
    gf_verdict verdict = gf_verdict_of(gf_node_first(exit));
    return verdict == GF_UNDECIDED && gf_speaks_of_refusal(branch) ? GF_REFUSES : verdict;
}

const gf_node *gf_unwrap(const gf_node *value)
{
    for (;;) {
        const gf_node *inner = NULL;
        if (value == NULL || value->size == 1)
            return value;
        if (gf_node_calls(value, "set frozenset list tuple sorted bool str dict"))
            inner = gf_node_second(value);
        else if (gf_node_calls(value, "strip split copy keys values items lower"))
            inner = gf_call_receiver(value);
        else if (gf_node_is(value, GF_OR) && gf_node_is_empty(gf_node_second(value)))
            inner = gf_node_first(value);
        else if (gf_node_is(value, GF_ASSIGN))
            inner = gf_node_child(value, GF_AS_TARGET);
        if (inner == NULL)
            return value;
        value = inner;
    }
}

gf_tags gf_label_tags(const gf_node *value)
{
    value = gf_unwrap(value);
    if (!gf_node_is(value, GF_INDEX) && !gf_node_calls(value, "get getenv getattr pop"))
        return gf_node_tags(value);
    const gf_node *key = gf_call_argument(value, gf_node_calls(value, "getattr"), NULL);
    if (gf_node_is(key, GF_STRING))
        return gf_node_tags(key) & ~GF_CAPITALS;
    return gf_label_tags(value->kind == GF_INDEX ? gf_node_first(value) : gf_call_receiver(value));
}

static bool is_passed_check(const gf_node *test)
{
    return gf_node_is(test, GF_CALL) && gf_is_check(test) && !gf_is_inverted(test) &&
           is_told_who(test);
}

static bool is_grant(const gf_node *value, unsigned depth)
{
    value = gf_unwrap(value);
    gf_tags tags = gf_label_tags(value);
    if (value == NULL || depth > MAX_ALIASES || (tags & (GF_DENY | GF_DEMAND)) ||
        value->kind == GF_STRING)
        return false;
    if (gf_tags_name_grant(tags))
        return true;
    if (value->kind == GF_OR || (value->kind == GF_BINARY && value->op == GF_OP_INTERSECT))
        return is_grant(gf_node_first(value), depth + 1) ||
               is_grant(gf_node_second(value), depth + 1);
    if (gf_node_calls(value, "join"))
        return is_grant(gf_node_second(value), depth + 1);
    if (gf_node_calls(value, "intersection"))
        return is_grant(gf_call_receiver(value), depth + 1) ||
               is_grant(gf_node_second(value), depth + 1);
    if (value->kind == GF_COMPREHENSION && is_passed_check(gf_node_child(value, GF_AS_TEST)))
        return true;
    if (value->kind == GF_COMPREHENSION)
        return is_grant(gf_node_child(gf_node_find(value, GF_LOOP), GF_AS_VALUE), depth + 1) ||
               (gf_container_of(gf_node_child(value, GF_AS_TEST)) &&
                gf_node_child(value, GF_AS_TEST)->op == GF_OP_IN &&
                is_grant(gf_container_of(gf_node_child(value, GF_AS_TEST)), depth + 1));
    /* `session.tools` */
    const gf_node *owner = gf_node_calls(value, "getattr") ? gf_node_second(value)
                           : gf_node_calls(value, "get")   ? gf_call_receiver(value)
                           : value->kind == GF_CALL        ? NULL
                                                           : gf_node_first(value);
    if ((tags & GF_TOOL) && (tags & GF_PLURAL) &&
        (gf_node_tags(owner) & (GF_SESSION | GF_GRANT | GF_AUTH | GF_SCOPE)))
        return true;
    /* What `parse_allowlist()` returns. */
    if (value->kind == GF_NAME && gf_node_is(gf_last_value(value), GF_COMPREHENSION) &&
        gf_node_above(value, GF_RETURN) &&
        (gf_node_tags(gf_function_of(value)->node) & GF_PLURAL) &&
        gf_tags_name_grant(gf_node_tags(gf_function_of(value)->node)))
        return true;
    const gf_variable *member = value->kind == GF_FIELD ? value->variable : NULL;
    return is_grant(member ? member->value : gf_last_value(value), depth + 1);
}

bool gf_is_grant(const gf_node *value)
{
    return is_grant(value, 0);
}

const gf_node *gf_container_of(const gf_node *node)
{
    bool member = gf_node_is(node, GF_BINARY) && (node->op == GF_OP_IN || node->op == GF_OP_NOT_IN);
    return member ? gf_node_second(node) : NULL;
}

const gf_node *gf_decision_of(const gf_node *node)
{
    for (const gf_node *statement = gf_node_statement(node); node != statement;
         node = gf_node_parent(node))
        if (node->role == GF_AS_TEST)
            return gf_node_parent(node);
    return NULL;
}

bool gf_is_affirmed(const gf_node *node)
{
    bool affirmed = true;
    for (const gf_node *statement = gf_node_statement(node); node != statement;
         node = gf_node_parent(node))
        affirmed ^= gf_node_is(gf_node_parent(node), GF_NOT);
    return affirmed;
}

gf_verdict gf_verdict_when(const gf_node *test)
{
    bool affirmed = gf_is_affirmed(test) == (test->op != GF_OP_NOT_IN);
    const gf_node *decision = gf_decision_of(test);
    if (gf_node_is(decision, GF_COMPREHENSION))
        return flip(GF_ALLOWS, !affirmed);
    if (decision == NULL)
        return gf_node_is(gf_node_statement(test), GF_RETURN)
                   ? flip(GF_ALLOWS, affirmed == gf_is_inverted(gf_function_of(test)->node))
                   : GF_UNDECIDED;
    const gf_node *body = gf_node_child(decision, GF_AS_BODY);
    gf_verdict verdict =
        decision->kind == GF_CHOICE ? gf_verdict_of(body) : gf_verdict_at_exit(body);
    if (verdict == GF_UNDECIDED)
        verdict = flip(gf_verdict_at_exit(gf_node_child(decision, GF_AS_ELSE)), true);
    return flip(verdict, !affirmed);
}

bool gf_is_wide(const gf_node *value)
{
    if (value == NULL || gf_node_is_empty(value))
        return false;
    /* Every bit: `~0u` */
    if ((value->kind == GF_BINARY && value->size == 2 && value->op == GF_OP_OTHER &&
         gf_node_is_empty(value + 1)) ||
        gf_node_named(value, "UINT_MAX UINT32_MAX UINT64_MAX 0xffffffff 0xFFFFFFFF 0xffffffffu "
                             "0xFFFFFFFFu"))
        return true;
    GF_EACH_NODE (each, value) {
        gf_tags tags = gf_node_tags(each);
        const gf_variable *variable = gf_variable_of(each);
        if ((tags & GF_DENY) ||
            (variable && (tags & GF_CAPITALS) && gf_node_is_empty(variable->value)))
            return false;
        if (each->kind == GF_KEYWORD)
            each += each->size - 1;
        else if ((tags & (GF_WIDE | GF_DEFAULT)) ||
                 (each->kind == GF_STRING && gf_node_named(each, "* ** .* / 0.0.0.0/0")) ||
                 (each->kind != GF_STRING && (tags & GF_CAPITALS) && (tags & GF_PLURAL)))
            return true;
    }
    return false;
}

bool gf_is_answer(const gf_node *name)
{
    gf_tags tags = gf_node_is(name, GF_NAME) ? gf_node_tags(name) : 0;
    return (tags & (GF_ALLOW | GF_SAFE)) && !(tags & (GF_DENY | GF_PLURAL | GF_COUNTED));
}

bool gf_sets_answer_to_yes(const gf_node *target)
{
    return gf_is_answer(target) && gf_known_literal(gf_value_for(target)).number == 1;
}
