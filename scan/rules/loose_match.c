/* loose-name-match: a comparison that part of a name can pass decides who is let in, or the name
 * that is looked up is not the one that was checked. */
#include <string.h>

#include "scan/analysis/decision.h"
#include "scan/analysis/dispatch.h"
#include "scan/analysis/grant.h"
#include "scan/rules/rules.h"

typedef struct match {
    const gf_value *name, *entry;
    const char *manner;
    gf_level level;
} match;

/* The refusal that a failed comparison leads to and a successful one can avoid, or NULL. */
static const gf_value *decided_refusal(const gf_value *test)
{
    const gf_function *function = gf_function_of(test);
    unsigned yes = test->op == GF_IR_DIFFERS_WITHIN ? GF_IS_FALSE : GF_IS_TRUE;
    gf_answer answer = gf_function_answer(function);
    gf_flow passed = gf_flow_solve((gf_premise){test->block, .subject = test, .kinds = yes});
    gf_flow failed = gf_flow_solve((gf_premise){
        test->block, .subject = test, .kinds = yes == GF_IS_TRUE ? GF_IS_FALSE : GF_IS_OTHER});
    const gf_value *refusal = gf_flow_skipped_refusal(&passed, &failed, answer);
    GF_EACH_BLOCK (block, function)
        if (refusal == NULL && block->refusal != NULL && gf_flow_reach(&failed, block) &&
            !gf_flow_reach(&passed, block))
            refusal = block->refusal;
    gf_flow_clear(&passed);
    gf_flow_clear(&failed);
    return refusal;
}

static gf_advice marks_an_end(const gf_value *value, void *context)
{
    (void)context;
    bool joins = value->op == GF_IR_PLUS || value->op == GF_IR_TEXT;
    for (uint32_t i = 0; joins && i < value->count; i++) {
        const gf_value *part = value->operands[i];
        const char *text = gf_value_is_text(part) ? gf_name_text(part->name) : "";
        if (part->op == GF_IR_SEPARATOR ||
            (*text != '\0' && strchr("/\\.:_- ", text[strlen(text) - 1]) != NULL))
            return GF_FOUND;
    }
    return GF_GO_ON;
}

static gf_advice ends_in_separator(const gf_value *value, void *context)
{
    (void)context;
    const char *text = gf_value_is_text(value) ? gf_name_text(value->name) : "";
    return *text != '\0' && (strchr("/\\.:_- =", text[strlen(text) - 1]) != NULL || *text == '.')
               ? GF_FOUND
               : GF_GO_ON;
}

static bool is_meant_as_part(const gf_value *entry)
{
    /* `folder.replace(/\/?$/, "/")` */
    if (entry->op == GF_IR_REWRITE &&
        ends_in_separator(entry->operands[entry->count - 1], NULL) == GF_FOUND)
        return true;
    return gf_slice(entry, GF_VIA_PARTS | GF_VIA_RESULTS, marks_an_end, NULL) != NULL ||
           (gf_value_labels(entry) & GF_PARTIAL);
}

/* The list that `entry` is an item of, or is itself. */
static const gf_value *list_of(const gf_value *entry)
{
    while ((entry->op == GF_IR_REWRITE || entry->op == GF_IR_STRING || entry->op == GF_IR_COPY ||
            entry->op == GF_IR_PATH) &&
           entry->operands[0] < entry)
        entry = entry->operands[0];
    bool is_item =
        entry->op == GF_IR_ITEM || (entry->op == GF_IR_GET && entry->name == NULL &&
                                    entry->count == 2 && entry->operands[1]->op == GF_IR_PHI);
    return is_item ? entry->operands[0] : gf_value_labels(entry) & GF_PLURAL ? entry : NULL;
}

static bool is_folder(const gf_value *entry, const gf_value *name)
{
    gf_labels labels = gf_value_labels(entry);
    bool is_resolved = gf_slice_op(name, GF_VIA_PARTS | GF_VIA_RESULTS, GF_IR_PATH) != NULL ||
                       gf_slice_op(entry, 0, GF_IR_PATH) != NULL;
    return gf_value_plain(entry)->op != GF_IR_CONSTANT &&
           (is_resolved || ((labels & GF_LOCATION) && (gf_value_labels(name) & GF_LOCATION) &&
                            (labels & GF_GRANT)));
}

/* Whether the function also looks at what follows the part that matched. */
static bool checks_the_rest(const gf_value *test)
{
    GF_EACH_VALUE (value, gf_function_of(test)) {
        if (value->op == GF_IR_AFFIX && value != test &&
            gf_value_same(value->operands[0], test->operands[1]))
            return true; /* `entry.endswith("*")` */
        if (value->op == GF_IR_CALL && value->count == 2 &&
            value->operands[0] == test->operands[1] &&
            ends_in_separator(value->operands[1], NULL) == GF_FOUND)
            return true; /* `entry.rstrip("/")` */
        const gf_value *index = value->op == GF_IR_GET ? gf_access_key(value) : NULL;
        if (test->op == GF_IR_DIFFERS_WITHIN && value->op == GF_IR_EQUAL &&
            (value->operands[0]->key == test->operands[2]->key ||
             value->operands[1]->key == test->operands[2]->key))
            return true;
        if (index != NULL && (test->op == GF_IR_DIFFERS_WITHIN
                                  ? index->key == test->operands[2]->key
                                  : index->op == GF_IR_LENGTH &&
                                        gf_value_same(index->operands[0], test->operands[1])))
            return true;
    }
    return false;
}

/* What fails the test raises or gets a bare answer, and what passes goes on. */
static bool stops_outsiders(const gf_value *test)
{
    gf_flow passed = gf_flow_solve((gf_premise){test->block, .subject = test, .kinds = GF_IS_TRUE}),
            failed =
                gf_flow_solve((gf_premise){test->block, .subject = test, .kinds = GF_IS_FALSE});
    bool stops = false, goes_on = false;
    GF_EACH_BLOCK (block, passed.function) {
        const gf_value *last = gf_block_last(block);
        bool if_passed = gf_flow_reach(&passed, block), if_failed = gf_flow_reach(&failed, block);
        stops |= if_failed && !if_passed &&
                 (gf_value_is(last, GF_IR_RAISE) ||
                  (gf_value_is(last, GF_IR_RETURN) && last->operands[0]->op == GF_IR_CONSTANT));
        GF_EACH_VALUE (value, block)
            goes_on |= if_passed && !if_failed && value->op == GF_IR_CALL;
    }
    gf_flow_clear(&passed);
    gf_flow_clear(&failed);
    return stops && goes_on;
}

static match match_affix(const gf_value *test)
{
    const gf_value *name = test->operands[0], *entry = test->operands[1], *list = list_of(entry);
    if (list == NULL && entry->op == GF_IR_COPY && gf_value_is_grant(entry))
        list = entry;
    if (entry->op == GF_IR_CONSTANT || entry->op == GF_IR_SEPARATOR || is_meant_as_part(entry) ||
        checks_the_rest(test))
        return (match){0};
    bool is_grant = gf_value_is_grant(list ? list : entry);
    if (is_folder(entry, name))
        return (match){name, entry, "prefix, so a sibling folder passes too",
                       decided_refusal(test)               ? GF_LEVEL_ERROR
                       : is_grant || stops_outsiders(test) ? GF_LEVEL_WARNING
                                                           : GF_LEVEL_NOTE};
    if (list == NULL ||
        gf_slice(list, GF_VIA_PARTS | GF_VIA_MEMORY, ends_in_separator, NULL) != NULL ||
        (gf_value_labels(list) & (GF_DENY | GF_TASTE)))
        return (match){0};
    bool decides = decided_refusal(test) != NULL;
    if (!is_grant && !decides && !gf_value_may_be_grant(list))
        return (match){0};
    bool is_prefix = gf_name_text(test->name)[0] == 's';
    return (match){name, entry,
                   is_prefix ? "prefix, so other names pass too"
                             : "suffix, so other names pass too",
                   is_grant && decides                                 ? GF_LEVEL_ERROR
                   : is_grant || (decides && !gf_value_is_fixed(list)) ? GF_LEVEL_WARNING
                                                                       : GF_LEVEL_NOTE};
}

static gf_advice is_text(const gf_value *value, void *context)
{
    (void)context;
    bool has_text_default =
        value->op == GF_IR_GET && value->count == 3 && gf_value_is_text(value->operands[2]);
    if (value->op == GF_IR_JOIN || value->op == GF_IR_STRING || has_text_default ||
        (gf_value_is_text(value) && value->name != NULL))
        return GF_FOUND;
    return value->op == GF_IR_GET && value->operands[0]->op == GF_IR_ENVIRONMENT ? GF_FOUND
           : value->op == GF_IR_PHI ||
                   (value->op == GF_IR_COPY && gf_value_labels(value) & GF_PLURAL)
               ? GF_GO_NO_FURTHER
               : GF_GO_ON;
}

static bool is_word(const char *text)
{
    return strlen(text) > 2 && strpbrk(text, " /\\(") == NULL;
}

static match match_substring(const gf_value *test)
{
    const gf_value *whole = test->operands[0], *part = test->operands[1];
    const gf_value *list = list_of(part);
    bool is_grant = gf_value_is_grant(whole);
    /* A text that lists names: a setting, a header, or a list that was joined. */
    bool lists_names =
        is_grant || ((gf_value_labels(whole) & GF_PLURAL) && part->op != GF_IR_ITEM &&
                     !(gf_value_labels(whole) & (GF_DENY | GF_TASTE | GF_REQUEST)) &&
                     (test->op == GF_IR_SUBSTRING || gf_slice(whole, 0, is_text, NULL) != NULL) &&
                     decided_refusal(test));
    if (lists_names &&
        (test->op == GF_IR_SUBSTRING || gf_slice(whole, GF_VIA_MEMORY, is_text, NULL) != NULL) &&
        !(part->op == GF_IR_CONSTANT && !is_word(gf_name_text(part->name))))
        return (match){part, whole, "substring, so other names pass too",
                       decided_refusal(test) ? GF_LEVEL_WARNING : GF_LEVEL_NOTE};
    const gf_value *piece =
        part->op == GF_IR_ITEM || part->op == GF_IR_GET ? part->operands[0] : part;
    if (is_grant && piece->op == GF_IR_SPLIT && piece != part &&
        (gf_value_labels(piece->operands[0]) & GF_SESSION || part->op == GF_IR_GET) &&
        decided_refusal(test))
        return (match){piece->operands[0], whole, "any one piece, so other names pass too",
                       part->op == GF_IR_ITEM ? GF_LEVEL_WARNING : GF_LEVEL_NOTE};
    bool is_name = !(gf_value_labels(whole) & (GF_PLURAL | GF_GRANT)) &&
                   gf_value_plain(whole)->op != GF_IR_PHI &&
                   gf_value_plain(whole)->op != GF_IR_COLLECTION;
    if (list != NULL && list != part && is_name && gf_value_is_grant(list) &&
        !is_meant_as_part(part) &&
        (gf_value_labels(whole) & (GF_TOOL | GF_DETAIL | GF_SESSION | GF_PROGRAM) ||
         decided_refusal(test)))
        return (match){whole, part, "substring, so other names pass too",
                       decided_refusal(test) && !gf_value_is_fixed(list) ? GF_LEVEL_WARNING
                                                                         : GF_LEVEL_NOTE};
    return (match){0};
}

static match match_pattern(const gf_value *test)
{
    const gf_value *pattern = test->operands[0],
                   *list = gf_slice_labels(pattern, GF_VIA_PARTS, GF_GRANT);
    if (list == NULL || !gf_value_is_grant(list) || gf_value_is_fixed(list) ||
        (list_of(pattern) == NULL && pattern->op != GF_IR_JOIN))
        return (match){0};
    return (match){test->operands[1], pattern,
                   "a pattern that need not reach its end, so other names pass too",
                   GF_LEVEL_WARNING};
}

/* `strncmp(a, b, n)`, where `n` is the length of one of them and the other may go on. */
static match match_within(const gf_value *test)
{
    const gf_value *left = test->operands[0], *right = test->operands[1],
                   *length = test->operands[2];
    if (gf_value_is_fixed(left) || gf_value_is_fixed(right) || gf_value_is_fixed(length) ||
        checks_the_rest(test))
        return (match){0};
    const gf_value *entry = length->op == GF_IR_LENGTH ? length->operands[0] : NULL;
    if (gf_value_is(entry, GF_IR_GET) &&
        gf_slice(entry->operands[0], GF_VIA_PARTS | GF_VIA_MEMORY, ends_in_separator, NULL) != NULL)
        return (match){0};
    gf_labels labels = gf_value_labels(left) | gf_value_labels(right);
    bool is_length =
        length->op == GF_IR_LENGTH || length->op == GF_IR_MINUS || length->op == GF_IR_PARAMETER;
    bool is_sensitive = (labels & (GF_GRANT | GF_SESSION | GF_SECRET)) ||
                        (gf_function_labels(gf_function_of(test)) & GF_CHECK);
    if (!is_length || (labels & (GF_PARTIAL | GF_DENY)) ||
        (!is_sensitive && !decided_refusal(test)))
        return (match){0};
    bool is_text_length =
        length->op != GF_IR_PARAMETER || !gf_is_one_of(gf_name_text(test->name), "memcmp");
    return (match){left, right, "prefix, so other names pass too",
                   (is_sensitive || length->op == GF_IR_LENGTH) && is_text_length ? GF_LEVEL_WARNING
                                                                                  : GF_LEVEL_NOTE};
}

/* The name is rewritten between a test against a list and the lookup that runs it. */
static void check_rewrite(gf_candidates *out, const gf_value *call)
{
    const gf_value *lookup = gf_call_lookup(call);
    const gf_value *key = lookup ? gf_access_key(lookup) : NULL;
    const gf_value *rewrite = key ? gf_slice_op(key, GF_VIA_PARTS, GF_IR_REWRITE) : NULL;
    if (key != NULL && rewrite == NULL && key->op == GF_IR_GET && key->count == 3 &&
        key->operands[1] == key->operands[2])
        rewrite = key; /* `aliases.get(name, name)` */
    /* What is rewritten twice alike was checked in its final spelling. */
    if (rewrite == NULL || gf_slice_op(rewrite->operands[0], 0, GF_IR_REWRITE) != NULL)
        return;
    const gf_value *name = gf_value_plain(rewrite->operands[rewrite->op == GF_IR_GET]);
    GF_EACH_VALUE (test, gf_function_of(call)) {
        bool tests_list =
            test->op == GF_IR_CONTAINS && ((gf_value_labels(test->operands[0]) & GF_DENY) ||
                                           (test->block->next[0] && test->block->next[0]->refusal &&
                                            gf_block_last(test->block)->operands[0] == test));
        for (uint32_t i = 1;
             test < rewrite && (tests_list || gf_call_checks(test)) && i < test->count; i++) {
            if (test->operands[i] != name)
                continue;
            const char *spelled = gf_candidates_spell(out, name);
            gf_candidates_add(
                out, (gf_spot){GF_LEVEL_WARNING, rewrite, spelled, name},
                "`%s` is rewritten after its check, so the name that runs is not the one checked",
                spelled);
            gf_candidates_relate(out, test, "checked here");
            gf_candidates_relate(out, call, "run here");
        }
    }
}

static match match_of(const gf_value *value)
{
    switch (value->op) {
    case GF_IR_AFFIX:
        return match_affix(value);
    case GF_IR_CONTAINS:
    case GF_IR_SUBSTRING:
        return match_substring(value);
    case GF_IR_SEARCH:
        return match_pattern(value);
    case GF_IR_DIFFERS_WITHIN:
        return match_within(value);
    default:
        return (match){0};
    }
}

void gf_check_loose_match(gf_candidates *out, const gf_function *function)
{
    GF_EACH_VALUE (value, function) {
        if (value->op == GF_IR_CALL)
            check_rewrite(out, value);
        match found = value->op >= GF_IR_CONTAINS && !gf_candidates_are_late(out) ? match_of(value)
                                                                                  : (match){0};
        if (found.name == NULL)
            continue;
        const char *entry = gf_candidates_spell(out, found.entry);
        const gf_value *plain = gf_value_plain(found.entry);
        const void *cause =
            plain->op == GF_IR_GET && plain->symbol ? (const void *)plain->symbol : function;
        gf_candidates_add(out, (gf_spot){found.level, value, entry, cause},
                          "`%s` is matched against `%s` by %s",
                          gf_candidates_spell(out, found.name), entry, found.manner);
        gf_candidates_relate(out, decided_refusal(value), "it decides this refusal");
    }
}
