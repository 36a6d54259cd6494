#include "base/causes.h"

#include <stdlib.h>
#include <string.h>

#include "base/merge.h"

/* The two may be relative to different folders. */
static bool same_line(const gf_place *left, const gf_place *right)
{
    if (left->path == NULL || right->path == NULL || left->line != right->line)
        return false;
    size_t one = strlen(left->path), other = strlen(right->path);
    if (one < other)
        return same_line(right, left);
    return strcmp(left->path + one - other, right->path) == 0 &&
           (one == other || left->path[one - other - 1] == '/');
}

static const gf_finding *run_behind(const gf_report *report, const gf_finding *finding)
{
    for (size_t i = 0; i < report->findings.count; i++) {
        const gf_finding *other = report->findings.items[i];
        if (!gf_finding_is_static(other, report) && same_line(&finding->place, &other->place))
            return other;
    }
    return finding->confirmed_by ? gf_findings_find(&report->findings, finding->confirmed_by)
                                 : NULL;
}

static char *own_cause(const gf_finding *finding)
{
    const gf_place *place = &finding->place;
    return place->path ? gf_format("%s:%u", place->path, place->line)
                       : gf_strdup(finding->fingerprint);
}

void gf_causes_assign(gf_report *report)
{
    for (int of_runs = 1; of_runs >= 0; of_runs--) {
        for (size_t i = 0; i < report->findings.count; i++) {
            gf_finding *finding = report->findings.items[i];
            if (gf_finding_is_static(finding, report) == of_runs)
                continue;
            const gf_finding *run = of_runs ? NULL : run_behind(report, finding);
            if (run != NULL || finding->cause == NULL)
                gf_string_replace(&finding->cause,
                                  run ? gf_strdup(run->cause) : own_cause(finding));
        }
    }
}

static void add(gf_cause_rows *rows, const gf_finding *finding, bool proven)
{
    size_t at = 0;
    while (at < rows->count && (finding->cause == NULL || rows->items[at].first->cause == NULL ||
                                strcmp(rows->items[at].first->cause, finding->cause) != 0))
        at++;
    if (at == rows->count)
        GF_PUSH(rows, (gf_cause_row){finding, .proven = proven});
    else
        GF_PUSH(&rows->items[at].others, finding);
    gf_strings_add(&rows->items[at].rules, finding->rule);
    if (finding->transport != NULL)
        gf_strings_add(&rows->items[at].transports, finding->transport);
}

gf_cause_rows gf_causes_list(const gf_report *report)
{
    gf_cause_rows rows = {0};
    for (int rank = -1; rank <= GF_LEVEL_NOTE; rank++) {
        for (size_t i = 0; i < report->findings.count; i++) {
            const gf_finding *finding = report->findings.items[i];
            if ((gf_finding_is_static(finding, report) ? (int)finding->level : -1) == rank)
                add(&rows, finding, rank < 0 || finding->confirmed_by != NULL);
        }
    }
    return rows;
}

void gf_causes_clear(gf_cause_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        gf_strings_clear(&rows->items[i].rules);
        gf_strings_clear(&rows->items[i].transports);
        free(rows->items[i].others.items);
    }
    free(rows->items);
    *rows = (gf_cause_rows){0};
}
