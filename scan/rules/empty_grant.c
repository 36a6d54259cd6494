/* empty-grant-widened: with its list empty, a function goes the way of a name that is on it. */
#include "scan/analysis/decision.h"
#include "scan/analysis/grant.h"
#include "scan/analysis/state.h"
#include "scan/analysis/trial.h"
#include "scan/rules/rules.h"

typedef struct widening {
    const gf_value *effect;
    const char *outcome;
    enum {
        DOUBTFUL,
        IF_OF_TOOLS, /* it is likely a fault if the list is named as a grant of tools */
        IF_GRANT,    /* or of callers */
        IF_RELATED,  /* or if it only may be one */
        DECIDES,     /* the list is seen to decide who is refused, whatever its name */
    } evidence;
} widening;

static unsigned returned_kinds(const gf_flow *paths)
{
    unsigned kinds = 0;
    GF_EACH_BLOCK (block, paths->function)
        if (gf_flow_reach(paths, block) && gf_value_is(gf_block_last(block), GF_IR_RETURN))
            kinds |= gf_flow_kinds(paths, gf_block_last(block)->operands[0]);
    return kinds;
}

static const gf_value *first_effect(const gf_block *block)
{
    GF_EACH_VALUE (value, block)
        if (value->op == GF_IR_CALL || value->op == GF_IR_YIELD || gf_value_is_write(value))
            return value;
    return NULL;
}

/* Whether what is looked for on the list has one of the labels. */
static bool asks_about(const gf_trial *each, gf_labels labels)
{
    for (uint32_t i = 0; each->member != NULL && i < each->member->count; i++) {
        const gf_value *sought = each->member->operands[i],
                       *base = gf_value_base(gf_value_plain(sought));
        const gf_value *holder = base->op == GF_IR_ITEM ? gf_value_base(base->operands[0]) : NULL;
        if (((gf_value_labels(sought) | gf_value_labels(base) | gf_value_labels(holder)) &
             labels) &&
            !gf_slice_reaches(sought, GF_VIA_PARTS, each->list))
            return true;
    }
    return false;
}

/* A test of one name against the list. A call may as well ask whether all on it are satisfied. */
static bool tests_membership(const gf_trial *each)
{
    const gf_value *member = each->member;
    if (member->op == GF_IR_CONTAINS)
        return gf_slice_reaches(member->operands[0], 0, each->list);
    if (member->op == GF_IR_EQUAL && !each->is_count)
        return member->operands[0]->op == GF_IR_ITEM || member->operands[1]->op == GF_IR_ITEM;
    return member->op != GF_IR_CALL || each->is_count;
}

/* Whether an empty list lets a caller go on only if some other test says so. */
static bool asks_again(const gf_trial *each)
{
    GF_EACH_BLOCK (block, each->function)
        if (gf_flow_reach(&each->empty, block) && !gf_flow_reach(&each->filled, block) &&
            block->next[1] != NULL &&
            gf_flow_kinds(&each->empty, gf_block_last(block)) == GF_IS_BOOLEAN &&
            (gf_slice_labels(gf_block_last(block), GF_VIA_OPERANDS, GF_WIDE) != NULL))
            return true;
    return false;
}

/* A refusal within a loop over the list is about an item, and with no item nothing is let in. */
static bool judges_items(const gf_trial *each, const gf_value *refusal)
{
    GF_EACH_BLOCK (block, each->function) {
        const gf_value *more = block->next[1] ? gf_block_last(block)->operands[0] : NULL;
        if (gf_value_is(more, GF_IR_MORE) && block < refusal->block &&
            refusal->block < block->next[1] && gf_slice_reaches(more, GF_VIA_OPERANDS, each->list))
            return true;
    }
    return false;
}

static widening skips_check(const gf_trial *each)
{
    if (each->member == NULL)
        return (widening){0};
    gf_answer answer = gf_function_answer(each->function);
    int evidence = tests_membership(each) ? DECIDES : IF_GRANT;
    const gf_value *refusal = gf_flow_skipped_refusal(&each->empty, &each->unlisted, answer);
    refusal = refusal ? refusal : gf_flow_skipped_refusal(&each->empty, &each->filled, answer);
    if (refusal != NULL && judges_items(each, refusal))
        return (widening){0};
    if (refusal != NULL && gf_flow_reach(&each->unlisted, refusal->block) &&
        (!gf_flow_reach(&each->listed, refusal->block) || refusal->block->refusal == NULL))
        return (widening){refusal, "the check is skipped", evidence};
    unsigned yes = returned_kinds(&each->listed) & ~returned_kinds(&each->unlisted) & GF_IS_TRUE;
    GF_EACH_BLOCK (block, each->function) {
        const gf_value *last = gf_block_last(block);
        if (!gf_flow_reach(&each->empty, block))
            continue;
        bool is_own = !gf_flow_reach(&each->filled, block);
        if (gf_value_is(last, GF_IR_RETURN) &&
            ((is_own && gf_return_allows(&each->empty, last, answer)) ||
             (yes && gf_flow_kinds(&each->empty, last->operands[0]) == yes)))
            return (widening){last, "the answer is yes", answer.allowing ? evidence : IF_GRANT};
        if (!is_own && gf_flow_reach(&each->listed, block) &&
            !gf_flow_reach(&each->unlisted, block) && first_effect(block) != NULL &&
            block->refusal == NULL)
            return (widening){first_effect(block), "nothing is filtered out",
                              each->member->op == GF_IR_CONTAINS && asks_about(each, GF_ABILITY)
                                  ? IF_RELATED
                                  : IF_GRANT};
    }
    return (widening){0};
}

static gf_advice is_star(const gf_value *value, void *context)
{
    (void)context;
    return gf_value_is_text(value) && gf_is_one_of(gf_name_text(value->name), "*") ? GF_FOUND
           : value->op == GF_IR_GET ? GF_GO_NO_FURTHER
                                    : GF_GO_ON;
}

/* It is a list of what to leave out, or of what has been seen. */
static bool drops_members(const gf_trial *each)
{
    const gf_block *block = each->member->block;
    for (int edge = 0; each->member->op == GF_IR_CONTAINS && edge < 2 && block->next[1] != NULL;
         edge++)
        GF_EACH_VALUE (value, block->next[edge])
            if (value->op == GF_IR_ADD && !gf_flow_reach(&each->listed, value->block))
                return true;
    return false;
}

static bool is_filtered_source(const gf_trial *each, const gf_value *value)
{
    const gf_value *member = each->member;
    if (member == NULL || member->op == GF_IR_CALL || drops_members(each))
        return false;
    for (uint32_t i = 0; i < member->count; i++) {
        const gf_value *item = member->op == GF_IR_INTERSECT
                                   ? member
                                   : gf_slice_op(member->operands[i], GF_VIA_OPERANDS, GF_IR_ITEM);
        const gf_value *source = item == NULL ? NULL : item->operands[item == member ? i : 0];
        if (source != NULL && gf_value_same(source, value) && !gf_value_same(source, each->list))
            return true;
    }
    return false;
}

/* It is an argument or a setting, and no result of this function's own work. */
static bool is_given(const gf_value *list)
{
    const gf_value *item = gf_slice_op(list, GF_VIA_PARTS, GF_IR_ITEM);
    const gf_value *base = gf_value_base(gf_value_plain(item ? item->operands[0] : list));
    return base->op == GF_IR_PARAMETER || gf_value_is_self(base) ||
           gf_value_narrowing(list) != NULL;
}

/* A method that only reads a member out does not change what the object enforces. */
static bool is_reported(const gf_trial *each)
{
    return each->function->parameter_count == 1 &&
           gf_value_is_self(gf_value_base(gf_value_plain(each->list)));
}

/* It is built up only once the list is found empty, and to some other end. */
static bool is_own_work(const gf_trial *each, const gf_value *value)
{
    return (value->op == GF_IR_PHI || value->op == GF_IR_COLLECTION) &&
           !gf_value_is_grant(each->list) && gf_value_narrowing(each->list) == NULL;
}

/* `chosen` takes the place of a value that the list had a part in. */
static widening judge_fallback(const gf_trial *each, const gf_value *chosen, const gf_value *where)
{
    gf_labels labels = gf_value_labels(chosen), own = gf_value_labels(each->list);
    const gf_value *plain = gf_value_plain(chosen), *narrowing = gf_value_narrowing(each->list);
    bool of_abilities = gf_value_lists_abilities(each->list);
    if (plain->op >= GF_IR_NOT && plain->op <= GF_IR_CONTAINS)
        return (widening){0}; /* one flag or another */
    if (plain->op == GF_IR_CONSTANT && plain->kinds == GF_IS_NONE)
        return (widening){where, "it is passed on as if it had not been given",
                          gf_value_is_grant(each->list) && is_given(each->list) &&
                                  !is_reported(each)
                              ? IF_OF_TOOLS
                              : DOUBTFUL};
    if (is_filtered_source(each, chosen))
        return (widening){where, "nothing is filtered out",
                          (gf_value_lists_abilities(chosen) && tests_membership(each)) ||
                                  (gf_value_is_fixed(chosen) && (labels & GF_WIDE))
                              ? DECIDES
                          : gf_value_is_held(each->list) ? IF_RELATED
                                                         : IF_GRANT};
    if (gf_slice(plain, GF_VIA_PARTS, is_star, NULL) != NULL ||
        (plain->op != GF_IR_CONSTANT && plain->op != GF_IR_TEXT && !is_own_work(each, plain) &&
         ((labels |
           gf_value_labels(gf_value_base(plain->op == GF_IR_CALL ? plain->operands[0] : plain))) &
          GF_WIDE)))
        return (widening){where, "everything takes its place",
                          of_abilities || narrowing ? IF_RELATED : IF_GRANT};
    if (plain->op == GF_IR_CONSTANT || plain->op == GF_IR_TEXT || gf_value_is_nothing(plain) ||
        (!(own & (GF_PLURAL | GF_GRANT)) && narrowing == NULL))
        return (widening){0};
    bool is_source = narrowing != NULL && gf_slice_reaches(narrowing, GF_VIA_DATA, plain);
    /* Another spelling of the same setting is no other list. */
    bool is_alias = plain->op == GF_IR_GET && gf_value_plain(each->list)->op == GF_IR_GET &&
                    gf_value_same(plain->operands[0], gf_value_plain(each->list)->operands[0]);
    bool is_other_grant =
        !is_alias && (own & GF_PLURAL) &&
        (gf_slice_labels(chosen, GF_VIA_PARTS, GF_DEFAULT) != NULL ||
         (gf_value_is_grant(chosen) && plain->op == GF_IR_GET && (labels & GF_PLURAL))) &&
        !gf_slice_reaches(each->list, GF_VIA_OPERANDS, plain);
    return (widening){where, "another list takes its place",
                      is_source ||
                              (narrowing && plain->op == GF_IR_PARAMETER && (labels & GF_PLURAL))
                          ? IF_RELATED
                      : is_other_grant || (narrowing && (labels & GF_PLURAL)) ? IF_OF_TOOLS
                                                                              : DOUBTFUL};
}

static bool depends_on_list(const gf_trial *each, const gf_value *value)
{
    return gf_slice_reaches(value, GF_VIA_DATA, each->list) ||
           (each->member && gf_slice_reaches(value, GF_VIA_DATA, each->member));
}

static bool is_only_shown(const gf_value *value)
{
    GF_EACH_VALUE (user, gf_function_of(value))
        for (uint32_t i = 0; user > value && i < user->count; i++)
            if (user->operands[i] == value)
                return user->op == GF_IR_TEXT || user->op == GF_IR_LOG;
    return false;
}

/* Whether `usual` is `base` and more. */
static bool adds_to(const gf_value *usual, const gf_value *base)
{
    const gf_value *change = gf_slice_op(usual, 0, GF_IR_CHANGED);
    if (change != NULL)
        return change->operands[1]->op != GF_IR_REMOVE && gf_slice_reaches(change, 0, base);
    return (usual->op == GF_IR_PLUS || usual->op == GF_IR_COLLECTION) &&
           gf_slice_reaches(usual, GF_VIA_PARTS, base);
}

static widening falls_back_at(const gf_trial *each, const gf_value *phi)
{
    const gf_value *instead = NULL, *usual = NULL;
    for (uint32_t i = 0; i < phi->count; i++) {
        bool if_empty = gf_flow_choose(&each->empty, phi, i),
             if_filled = gf_flow_choose(&each->filled, phi, i);
        if (if_empty && !if_filled)
            instead = gf_flow_value(&each->empty, phi->operands[i]);
        else if (if_filled && !if_empty)
            usual = phi->operands[i];
    }
    if (instead == NULL || usual == NULL || gf_value_same(instead, each->list) ||
        !depends_on_list(each, usual) || is_only_shown(phi) ||
        (usual->op == GF_IR_GET && usual->operands[0]->key == each->list->key) ||
        adds_to(usual, instead))
        return (widening){0};
    if (is_filtered_source(each, instead) || gf_slice_reaches(usual, GF_VIA_PARTS, each->list) ||
        gf_slice_reaches(each->list, GF_VIA_DATA, instead) || gf_value_is_grant(instead))
        return judge_fallback(each, instead,
                              instead->block > each->test->block ? instead : each->test);
    return (widening){0};
}

static widening falls_back(const gf_trial *each)
{
    bool returns_list = false;
    GF_EACH_BLOCK (block, each->function)
        if (gf_value_is(gf_block_last(block), GF_IR_RETURN) &&
            gf_flow_reach(&each->filled, block) && !gf_flow_reach(&each->empty, block))
            returns_list = returns_list || depends_on_list(each, gf_block_last(block)->operands[0]);
    GF_EACH_VALUE (value, each->function) {
        widening found = {0};
        if (!gf_flow_reach(&each->empty, value->block))
            continue;
        if (value->op == GF_IR_PHI)
            found = falls_back_at(each, value);
        else if (value->op == GF_IR_RETURN && returns_list &&
                 !gf_flow_reach(&each->filled, value->block) && value->block->refusal == NULL) {
            const gf_value *result = gf_flow_value(&each->empty, value->operands[0]);
            found = gf_value_same(result, each->list) ? found : judge_fallback(each, result, value);
            /* Returning nothing is also how a function says that it has nothing to do. */
            if (result->op == GF_IR_CONSTANT &&
                !gf_labels_have(gf_function_labels(each->function), GF_GRANT, GF_PLURAL))
                found.evidence = DOUBTFUL;
        }
        if (found.effect != NULL)
            return found;
    }
    return (widening){0};
}

/* Of the field, option or query that a value fills. */
static gf_labels destination_labels(const gf_value *value)
{
    if (value->op == GF_IR_SET)
        return gf_name_labels(value->name) | (gf_value_labels(value->operands[0]) & GF_NARROWING);
    if (value->op != GF_IR_COLLECTION)
        return gf_name_labels(value->name);
    const gf_value *first = value->count > 0 ? value->operands[0] : value;
    return gf_value_is_text(first) && *gf_name_text(first->name) == '-' ? first->name->labels : 0;
}

/* A record that is copied or written out field by field leaves out whatever is empty. */
static bool copies_field(const gf_value *write, const gf_value *list)
{
    return write->name == list->name && (gf_access_key(list) != NULL || !gf_value_is_grant(list));
}

/* The list is handed on as a restriction, and left out when it is empty. */
static widening omits_restriction(const gf_trial *each)
{
    GF_EACH_BLOCK (block, each->function)
        if (gf_flow_reach(&each->empty, block) && !gf_flow_reach(&each->filled, block) &&
            (block->next[0] == NULL || first_effect(block) != NULL))
            return (widening){0};
    /* A check that is given the list is no restriction to leave out. */
    if (each->member != NULL && gf_call_checks(each->member))
        return (widening){0};
    GF_EACH_VALUE (value, each->function) {
        bool hands_on = value->op == GF_IR_SET || value->op == GF_IR_STORE ||
                        value->op == GF_IR_KEYWORD || value->op == GF_IR_COLLECTION ||
                        value->op == GF_IR_CALL;
        if (!hands_on || !gf_flow_reach(&each->filled, value->block) ||
            gf_flow_reach(&each->empty, value->block) || judges_items(each, value))
            continue;
        gf_labels labels = destination_labels(value);
        if (!(labels & (value->op == GF_IR_CALL ? GF_NARROWING : GF_GRANT | GF_NARROWING)) ||
            (labels & GF_NOISE))
            continue;
        for (uint32_t i = value->op == GF_IR_SET || value->op == GF_IR_CALL; i < value->count; i++)
            if (gf_slice_reaches(value->operands[i], GF_VIA_PARTS, each->list))
                return (widening){
                    value, "the restriction is left out",
                    copies_field(value, each->list)                           ? DOUBTFUL
                    : (labels & GF_NARROWING) && gf_value_is_held(each->list) ? IF_RELATED
                    : gf_value_lists_abilities(each->list) ||
                            (labels & (GF_NARROWING | GF_ABILITY)) || value->op == GF_IR_STORE
                        ? IF_OF_TOOLS
                        : DOUBTFUL};
    }
    return (widening){0};
}

/* The code knows an absent list from an empty one elsewhere. */
static const gf_value *absence_test(const gf_trial *each)
{
    const gf_value *list = gf_value_plain(each->list);
    GF_EACH_VALUE (value, each->function) {
        if (value->op != GF_IR_EQUAL || value->operands[1]->op != GF_IR_CONSTANT ||
            value->operands[1]->kinds != GF_IS_NONE || value->operands[0]->key != list->key)
            continue;
        /* `list is None or len(list) == 0` is one test. */
        if (value->line - value->lines_down != each->test->line - each->test->lines_down &&
            value > each->test)
            return value;
    }
    return NULL;
}

static bool grants_tools(const gf_trial *each)
{
    gf_labels labels = gf_value_labels(each->list);
    if (!gf_value_is_grant(each->list))
        return gf_value_lists_abilities(each->list) && gf_value_narrowing(each->list) != NULL;
    const gf_symbol *class = gf_function_class(each->function);
    gf_labels around = gf_function_labels(each->function) | (class ? class->name->labels : 0);
    return (labels & GF_ABILITY) || asks_about(each, GF_ABILITY) ||
           ((labels & GF_ONE_WORD) && !(labels & GF_STANDING) && (around & GF_ABILITY));
}

/* An empty list of hosts, models or channels usually means all of them, and is meant to. */
static bool grants_tools_or_callers(const gf_trial *each)
{
    gf_labels labels = gf_value_labels(each->list);
    return grants_tools(each) || (gf_value_is_grant(each->list) &&
                                  (gf_labels_have(labels, GF_OF_CALLER, GF_SESSION) ||
                                   asks_about(each, GF_SESSION) || gf_value_is_held(each->list)));
}

static bool is_likely(const gf_trial *each, widening found, const gf_value *narrowing)
{
    if (found.evidence == DOUBTFUL || (gf_function_labels(each->function) & GF_NOISE) ||
        gf_function_is_aside(each->function) || asks_again(each))
        return false;
    /* What is never searched, and not named as many, is a flag. */
    if (each->member == NULL && narrowing == NULL &&
        !(gf_value_labels(each->list) & (GF_PLURAL | GF_ONE_WORD | GF_RIGHTS)))
        return false;
    if (found.evidence == IF_OF_TOOLS)
        return grants_tools(each);
    if (grants_tools_or_callers(each))
        return true;
    if (found.evidence == IF_RELATED)
        return narrowing != NULL || (gf_value_may_be_grant(each->list) &&
                                     (is_given(each->list) || gf_value_is_held(each->list)));
    if (found.evidence != DECIDES || (gf_value_labels(each->list) & GF_TASTE))
        return false;
    /* Who asks is known here, so the list is more than the operator's own preference. */
    return each->function->module->semantics->errors_are_values || each->member == NULL ||
           (found.effect->block->refusal != NULL &&
            gf_function_parameter(each->function, GF_SESSION | GF_REQUEST)) ||
           gf_value_is_held(each->list) ||
           (is_given(each->list) &&
            (gf_value_lists_abilities(each->list) || each->member->op == GF_IR_INTERSECT)) ||
           asks_about(each, GF_SESSION | GF_ABILITY);
}

static void report(gf_candidates *out, const gf_trial *each, widening found)
{
    const gf_value *narrowing = gf_value_narrowing(each->list);
    if (found.evidence != DECIDES && narrowing == NULL && !gf_value_may_be_grant(each->list))
        return;
    const gf_value *contradiction = narrowing ? narrowing : absence_test(each);
    gf_level level =
        !is_likely(each, found, narrowing) ? GF_LEVEL_NOTE
        : contradiction && found.evidence != IF_OF_TOOLS && grants_tools_or_callers(each)
            ? GF_LEVEL_ERROR
            : GF_LEVEL_WARNING;
    const char *name = each->list->bound && each->list->op != GF_IR_PARAMETER
                           ? each->list->bound->text
                           : gf_candidates_spell(out, each->list);
    gf_candidates_add(out, (gf_spot){level, each->test, name, each->function},
                      "when `%s` is empty, %s", name, found.outcome);
    bool is_reached = found.effect != NULL && gf_flow_reach(&each->empty, found.effect->block);
    gf_candidates_relate(out, found.effect,
                         is_reached ? "the empty case leads here"
                                    : "the empty case never gets here");
    gf_candidates_relate(out, each->member, "the list decides here");
    gf_candidates_relate(out, contradiction,
                         narrowing ? "narrowed here, so empty means that nothing is left"
                                   : "an absent list is told from an empty one here");
}

static bool can_go_on(const gf_flow *paths)
{
    GF_EACH_BLOCK (block, paths->function)
        if (gf_flow_reach(paths, block) && gf_value_is(gf_block_last(block), GF_IR_RETURN))
            return true;
    return false;
}

static void try_list(gf_candidates *out, const gf_value *test, const gf_value *list)
{
    gf_trial each = gf_trial_solve(test, list);
    /* An empty list that can only end in an error lets nothing through. */
    if (gf_trial_differs(&each) && can_go_on(&each.empty)) {
        widening found = skips_check(&each);
        found = found.effect ? found : falls_back(&each);
        found = found.effect ? found : omits_restriction(&each);
        if (found.effect != NULL)
            report(out, &each, found);
    }
    gf_trial_clear(&each);
}

void gf_check_empty_grant(gf_candidates *out, const gf_function *function)
{
    bool decides =
        function->summary.refuses || gf_function_is_check(function) || function->block_count < 12;
    GF_EACH_VALUE (test, function) {
        const gf_value *list = gf_value_tested_list(test);
        gf_labels labels = gf_value_labels(list);
        if (list == NULL || (labels & (GF_DENY | GF_DEMAND | GF_ASK | GF_ERROR | GF_PLUMBING)))
            continue;
        bool is_list = (labels & (GF_PLURAL | GF_COUNTED)) ||
                       gf_value_plain(list)->op == GF_IR_PHI ||
                       gf_value_plain(list)->op == GF_IR_INTERSECT;
        bool is_worth_solving = gf_value_may_be_grant(list) ||
                                (is_list && ((decides && (labels & (GF_PLURAL | GF_COUNTED))) ||
                                             gf_value_narrowing(list)));
        if (is_worth_solving && !gf_candidates_are_late(out))
            try_list(out, test, list);
    }
}
