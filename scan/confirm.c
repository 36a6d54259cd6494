/* Static findings that a run has borne out. */
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/rule.h"
#include "scan/scan.h"

/* A rule points at a test, and a run at the write or the read under it. */
enum { NEAR_LINES = 3 };

/* The two may be relative to different folders. */
static bool same_file(const char *left, const char *right)
{
    size_t one = strlen(left), other = strlen(right);
    if (one < other)
        return same_file(right, left);
    return strcmp(left + one - other, right) == 0 && (one == other || left[one - other - 1] == '/');
}

static bool is_near(const gf_place *left, const gf_place *right)
{
    return left->path && right->path && same_file(left->path, right->path) &&
           left->line <= right->line + NEAR_LINES && right->line <= left->line + NEAR_LINES;
}

static bool touches(const gf_finding *finding, const gf_place *place)
{
    bool near = is_near(&finding->place, place);
    for (size_t i = 0; i < finding->related.count; i++)
        near |= is_near(&finding->related.items[i], place);
    for (size_t i = 0; i < finding->story.count; i++)
        near |= is_near(&finding->story.items[i].place, place);
    return near;
}

static bool confirms(gf_rule_list *rules, const gf_finding *dynamic, const gf_finding *suspect)
{
    const gf_rule *rule = gf_rule_find(rules, dynamic->rule);
    if (rule == NULL || rule->confirms == NULL || !gf_words_have(rule->confirms, suspect->rule))
        return false;
    bool near = touches(dynamic, &suspect->place);
    /* Many findings share the place where the scope is read, so only their own file counts. */
    for (size_t i = 0; i < suspect->related.count; i++)
        near |= same_file(suspect->related.items[i].path, suspect->place.path) &&
                touches(dynamic, &suspect->related.items[i]);
    return near;
}

void gf_scan_confirm(gf_report *report)
{
    for (size_t i = 0; i < report->findings.count; i++) {
        gf_finding *suspect = report->findings.items[i];
        for (size_t j = 0; j < report->findings.count && suspect->confirmed_by == NULL; j++) {
            const gf_finding *dynamic = report->findings.items[j];
            if (suspect->place.path == NULL || !confirms(report->rules, dynamic, suspect))
                continue;
            char *message =
                gf_format("%s (confirmed by a run: %s)", suspect->message, dynamic->rule);
            free(suspect->message);
            suspect->message = message;
            suspect->confirmed_by = gf_strdup(dynamic->fingerprint);
            suspect->level = GF_LEVEL_ERROR;
        }
    }
}
