#include "scan/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scan/scan.h"
#include "scan/source/read.h"

enum { MAX_RELATED = 24 };
#define SAME_CAUSE "the same fault is here too"

static gf_place place_of(const gf_value *value, const char *message)
{
    const gf_module *module = gf_function_of(value)->module;
    return (gf_place){gf_strdup(module->file.shown), value->line, gf_strdup(message),
                      gf_source_line(gf_text_bytes(&module->text), value->line)};
}

const char *gf_candidates_spell(gf_candidates *out, const gf_value *value)
{
    gf_text text = {0};
    gf_value_spell(value, &text);
    const char *copy = gf_arena_copy(&out->spellings, text.data, text.size);
    gf_text_clear(&text);
    return copy;
}

static char *identity_of(gf_spot spot)
{
    gf_text text = {0};
    gf_text_printf(&text, "%s\n", gf_function_of(spot.at)->module->file.shown);
    for (const gf_function *each = gf_function_of(spot.at); each != NULL; each = each->outer) {
        if (each->name != NULL)
            gf_text_printf(&text, "%s\n", each->name->text);
        if (each->class != NULL)
            gf_text_printf(&text, "%s\n", each->class->name->text);
    }
    gf_text_add(&text, spot.subject);
    return gf_text_take(&text);
}

void gf_candidates_add(gf_candidates *out, gf_spot spot, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    /* Examples, helper scripts and user interfaces serve nobody. */
    bool is_aside = gf_function_of(spot.at)->module->labels & GF_ASIDE;
    gf_finding *finding = gf_finding_new(out->rule, is_aside ? GF_LEVEL_NOTE : spot.level);
    finding->message = gf_strdup(message);
    finding->fix = gf_strdup(gf_rule_find(gf_scan_rule_at, out->rule)->fix);
    finding->place = place_of(spot.at, NULL);
    GF_PUSH(&out->list, (gf_candidate){finding,
                                       spot.at,
                                       spot.cause,
                                       identity_of(spot),
                                       {spot.at->line, spot.at->line - spot.at->lines_down},
                                       0});
}

void gf_candidates_move(gf_candidates *to, gf_candidates *from)
{
    for (size_t i = 0; i < from->list.count; i++) {
        from->list.items[i].order = to->list.count;
        GF_PUSH(&to->list, from->list.items[i]);
    }
    free(from->list.items);
    gf_arena_clear(&from->spellings);
    *from = (gf_candidates){0};
}

static bool same_line(const gf_place *left, const gf_place *right)
{
    return left->line == right->line && strcmp(left->path, right->path) == 0;
}

/* Takes `place`. */
static void add_place(gf_finding *finding, gf_place place)
{
    bool known = same_line(&finding->place, &place) || finding->related.count >= MAX_RELATED;
    for (size_t i = 0; i < finding->related.count; i++)
        known |= same_line(&finding->related.items[i], &place);
    if (known)
        gf_place_clear(&place);
    else
        GF_PUSH(&finding->related, place);
}

void gf_candidates_relate(gf_candidates *out, const gf_value *value, const char *message)
{
    gf_candidate *latest = &out->list.items[out->list.count - 1];
    if (value == NULL)
        return;
    size_t slot = 2 + latest->finding->related.count;
    if (slot < GF_CANDIDATE_LINES && gf_function_of(value) == gf_function_of(latest->at))
        latest->lines[slot] = value->line;
    add_place(latest->finding, place_of(value, message));
}

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static int by_certainty(const void *left_item, const void *right_item)
{
    const gf_candidate *left = left_item, *right = right_item;
    int order = COMPARE(left->finding->level, right->finding->level);
    order = order ? order : strcmp(left->finding->place.path, right->finding->place.path);
    order = order ? order : COMPARE(left->finding->place.line, right->finding->place.line);
    return order ? order : COMPARE(left->order, right->order);
}

static int by_cause(const void *left_item, const void *right_item)
{
    const gf_candidate *left = left_item, *right = right_item;
    int order = strcmp(left->finding->rule, right->finding->rule);
    order = order ? order : COMPARE((uintptr_t)left->cause, (uintptr_t)right->cause);
    return order ? order : by_certainty(left, right);
}

static int by_identity(const void *left_item, const void *right_item)
{
    const gf_candidate *left = left_item, *right = right_item;
    int order = strcmp(left->finding->rule, right->finding->rule);
    order = order ? order : strcmp(left->identity, right->identity);
    return order ? order : by_certainty(left, right);
}

/* Drops the candidates that have no finding left, and sorts the rest. */
static void arrange(gf_candidates *all, int (*compare)(const void *, const void *))
{
    size_t kept = 0;
    for (size_t i = 0; i < all->list.count; i++) {
        if (all->list.items[i].finding != NULL)
            all->list.items[kept++] = all->list.items[i];
        else
            free(all->list.items[i].identity);
    }
    all->list.count = kept;
    if (kept > 0)
        qsort(all->list.items, kept, sizeof(gf_candidate), compare);
}

static bool is_habit(const gf_candidate *candidate)
{
    return candidate->cause == gf_function_of(candidate->at)->module;
}

/* With `renames`, a baseline that knows the head alone does not hide the new place. */
static void absorb(gf_candidate *head, gf_candidate *next, bool renames)
{
    if (renames && head->finding->level == next->finding->level) {
        char *identity = gf_format("%s\n%s", head->identity, next->identity);
        free(head->identity);
        head->identity = identity;
    }
    add_place(head->finding, place_of(next->at, SAME_CAUSE));
    for (size_t i = 0; i < next->finding->related.count && !is_habit(head); i++) {
        const gf_place *place = &next->finding->related.items[i];
        if (strcmp(place->message, SAME_CAUSE) == 0)
            add_place(head->finding,
                      gf_place_make(place->path, place->line, place->message, place->source));
    }
    gf_finding_free(next->finding);
    next->finding = NULL;
}

static void merge_causes(gf_candidates *all)
{
    arrange(all, by_cause);
    for (size_t i = 1, first = 0; i < all->list.count; i++) {
        gf_candidate *head = &all->list.items[first], *next = &all->list.items[i];
        /* A doubtful place stays apart, so that it is shown only when all are asked for. */
        if (next->cause == NULL || next->cause != head->cause ||
            (is_habit(head) &&
             (next->finding->level == GF_LEVEL_NOTE) != (head->finding->level == GF_LEVEL_NOTE)) ||
            strcmp(next->finding->rule, head->finding->rule) != 0) {
            first = i;
            continue;
        }
        absorb(head, next, is_habit(head));
    }
}

static int by_text(const gf_candidate *left, const gf_candidate *right)
{
    int order = strcmp(left->finding->rule, right->finding->rule);
    order = order ? order : COMPARE(left->finding->level, right->finding->level);
    order = order ? order : strcmp(left->finding->place.source, right->finding->place.source);
    order = order ? order
                  : strcmp(gf_name_text(gf_function_of(left->at)->name),
                           gf_name_text(gf_function_of(right->at)->name));
    return order ? order : strcmp(left->finding->message, right->finding->message);
}

static int by_copy(const void *left, const void *right)
{
    int order = by_text(left, right);
    return order ? order : by_certainty(left, right);
}

/* The same line, in a function of the same name in another file, was copied from one place. */
static void merge_copies(gf_candidates *all)
{
    arrange(all, by_copy);
    for (size_t i = 1, first = 0; i < all->list.count; i++) {
        gf_candidate *head = &all->list.items[first], *next = &all->list.items[i];
        if (by_text(head, next) == 0 && gf_function_of(head->at)->name != NULL &&
            gf_function_of(head->at)->module != gf_function_of(next->at)->module)
            absorb(head, next, true);
        else
            first = i;
    }
}

/* Findings that are alike in all but their lines are told apart by their order. */
static void identify(gf_candidates *all)
{
    arrange(all, by_identity);
    for (size_t i = 0, twins = 0; i < all->list.count; i++) {
        const gf_candidate *candidate = &all->list.items[i];
        bool twin = i > 0 && strcmp(candidate->identity, candidate[-1].identity) == 0 &&
                    strcmp(candidate->finding->rule, candidate[-1].finding->rule) == 0;
        twins = twin ? twins + 1 : 0;
        char *identity = gf_format("%s\n%zu", candidate->identity, twins);
        gf_finding_identify(candidate->finding, identity);
        free(identity);
    }
}

void gf_candidates_report(gf_candidates *all, gf_level least, gf_report *report)
{
    merge_causes(all);
    merge_copies(all);
    identify(all);
    arrange(all, by_certainty);
    json_int_t hidden = 0;
    for (size_t i = 0; i < all->list.count; i++) {
        gf_candidate *candidate = &all->list.items[i];
        hidden += candidate->finding->level > least;
        if (candidate->finding->level <= least)
            GF_PUSH(&report->findings, candidate->finding);
        else
            gf_finding_free(candidate->finding);
        free(candidate->identity);
    }
    if (hidden > 0)
        gf_report_set(report, "notes_hidden", json_integer(hidden));
    free(all->list.items);
    gf_arena_clear(&all->spellings);
    *all = (gf_candidates){0};
}
