#include "scan/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scan/scan.h"
#include "scan/source/read.h"

enum { MAX_RELATED = 24 };

static gf_place place_of(const gf_node *node, const char *message)
{
    const gf_module *module = gf_function_of(node)->module;
    return (gf_place){gf_strdup(module->file.shown), node->line, gf_strdup(message),
                      gf_source_line(gf_text_bytes(&module->text), node->line)};
}

const char *gf_spelled(gf_suspects *suspects, const gf_node *node)
{
    gf_text text = {0};
    gf_node_spell(node, &text);
    const char *copy = gf_arena_copy(&suspects->spellings, text.data, text.size);
    gf_text_clear(&text);
    return copy;
}

static char *identity_of(gf_claim claim)
{
    gf_text text = {0};
    gf_text_printf(&text, "%s\n", gf_function_of(claim.at)->module->file.shown);
    for (const gf_node *node = claim.at; node != NULL; node = gf_node_parent(node))
        if (node->kind == GF_FUNCTION || node->kind == GF_CLASS)
            gf_text_printf(&text, "%s\n", gf_node_text(node));
    gf_node_spell(claim.subject ? claim.subject : claim.at, &text);
    return gf_text_take(&text);
}

gf_finding *gf_suspect_add(gf_suspects *suspects, gf_claim claim, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    gf_finding *finding = gf_finding_new(suspects->rule, claim.level);
    finding->message = gf_strdup(message);
    finding->fix = gf_strdup(gf_rule_find(gf_scan_rule_at, suspects->rule)->fix);
    finding->place = place_of(claim.at, NULL);
    GF_PUSH(&suspects->list,
            (gf_suspect){finding, claim.at, claim.cause, identity_of(claim), suspects->list.count});
    return finding;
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

void gf_relate(gf_finding *finding, const gf_node *node, const char *message)
{
    if (node != NULL && finding->related.count < MAX_RELATED)
        add_place(finding, place_of(node, message));
}

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static int by_certainty(const void *left_item, const void *right_item)
{
    const gf_suspect *left = left_item, *right = right_item;
    int order = COMPARE(left->finding->level, right->finding->level);
    order = order ? order : strcmp(left->finding->place.path, right->finding->place.path);
    order = order ? order : COMPARE(left->finding->place.line, right->finding->place.line);
    return order ? order : COMPARE(left->order, right->order);
}

static int by_cause(const void *left_item, const void *right_item)
{
    const gf_suspect *left = left_item, *right = right_item;
    int order = strcmp(left->finding->rule, right->finding->rule);
    order = order ? order : COMPARE((uintptr_t)left->cause, (uintptr_t)right->cause);
    return order ? order : by_certainty(left, right);
}

static int by_identity(const void *left_item, const void *right_item)
{
    const gf_suspect *left = left_item, *right = right_item;
    int order = strcmp(left->finding->rule, right->finding->rule);
    order = order ? order : strcmp(left->identity, right->identity);
    return order ? order : by_certainty(left, right);
}

/* Drops the suspects that have no finding left, and sorts the rest. */
static void arrange(gf_suspects *suspects, int (*compare)(const void *, const void *))
{
    size_t kept = 0;
    for (size_t i = 0; i < suspects->list.count; i++) {
        if (suspects->list.items[i].finding != NULL)
            suspects->list.items[kept++] = suspects->list.items[i];
        else
            free(suspects->list.items[i].identity);
    }
    suspects->list.count = kept;
    if (kept > 0)
        qsort(suspects->list.items, kept, sizeof(gf_suspect), compare);
}

static bool is_habit(const gf_suspect *suspect)
{
    return suspect->cause == gf_function_of(suspect->at)->module;
}

static void absorb(gf_suspect *head, gf_suspect *next)
{
    if (is_habit(head)) {
        char *identity = gf_format("%s\n%s", head->identity, next->identity);
        free(head->identity);
        head->identity = identity;
    }
    add_place(head->finding, place_of(next->at, "and here"));
    gf_finding_free(next->finding);
    next->finding = NULL;
}

static void merge_causes(gf_suspects *suspects)
{
    arrange(suspects, by_cause);
    for (size_t i = 1, first = 0; i < suspects->list.count; i++) {
        gf_suspect *head = &suspects->list.items[first], *next = &suspects->list.items[i];
        /* A doubtful place stays apart, so that it is shown only when all are asked for. */
        if (next->cause == NULL || next->cause != head->cause ||
            (is_habit(head) &&
             (next->finding->level == GF_POSSIBLE) != (head->finding->level == GF_POSSIBLE)) ||
            strcmp(next->finding->rule, head->finding->rule) != 0) {
            first = i;
            continue;
        }
        absorb(head, next);
    }
}

/* Findings that are alike in all but their lines are told apart by their order. */
static void identify(gf_suspects *suspects)
{
    arrange(suspects, by_identity);
    for (size_t i = 0, twins = 0; i < suspects->list.count; i++) {
        const gf_suspect *suspect = &suspects->list.items[i];
        bool twin = i > 0 && strcmp(suspect->identity, suspect[-1].identity) == 0 &&
                    strcmp(suspect->finding->rule, suspect[-1].finding->rule) == 0;
        twins = twin ? twins + 1 : 0;
        char *identity = gf_format("%s\n%zu", suspect->identity, twins);
        gf_finding_identify(suspect->finding, identity);
        free(identity);
    }
}

void gf_suspects_report(gf_suspects *suspects, gf_level least, gf_report *report)
{
    merge_causes(suspects);
    identify(suspects);
    arrange(suspects, by_certainty);
    for (size_t i = 0; i < suspects->list.count; i++) {
        gf_suspect *suspect = &suspects->list.items[i];
        if (suspect->finding->level <= least)
            GF_PUSH(&report->findings, suspect->finding);
        else
            gf_finding_free(suspect->finding);
        free(suspect->identity);
    }
    free(suspects->list.items);
    gf_arena_clear(&suspects->spellings);
    *suspects = (gf_suspects){0};
}
