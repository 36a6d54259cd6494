/* grantfence demo: three planted faults found from nothing, then the correct gateway clean. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/catalog.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/phase.h"

enum { SEED = 1, FAULT_RUNS = 20000, CLEAN_RUNS = 1000, MOST_SEARCHES = 6 };

typedef struct exhibit {
    const char *target;
    const char *rule; /* what must be found; NULL if nothing may be */
    const char *caption;
} exhibit;

static const exhibit exhibits[] = {
    {"gateway:empty-grant", "grant-widened", "an empty grant is taken for no grant at all"},
    {"gateway:global-names", "session-bleed", "resolved tool names live in one global"},
    {"gateway:one-shot-bridge", "profile-bleed", "the first profile's settings stick"},
    {"gateway", NULL, "the same gateway with no fault"},
};

static const gf_finding *find_rule(const gf_report *report, const char *rule)
{
    for (size_t i = 0; rule != NULL && i < report->findings.count; i++)
        if (strcmp(report->findings.items[i]->rule, rule) == 0)
            return report->findings.items[i];
    return NULL;
}

/* A fault can break several rules, so the search goes on past those that are not on show. */
static void search(gf_options *options, const char *rule, gf_report *report)
{
    for (int round = 0; round < MOST_SEARCHES; round++) {
        size_t before = report->findings.count;
        gf_plan plan = gf_phase_plan(options, GF_PHASE_FUZZ | GF_PHASE_RACE);
        gf_phase_run(options, &plan, report);
        if (rule == NULL || find_rule(report, rule) != NULL || report->findings.count == before ||
            report->errors.count > 0 || *options->interrupted)
            return;
        for (size_t i = before; i < report->findings.count; i++)
            gf_strings_add(&options->known, report->findings.items[i]->fingerprint);
    }
}

static gf_options options_for(const gf_options *options, const exhibit *shown)
{
    gf_options own = gf_options_copy(options);
    const char *fault = strchr(shown->target, ':');
    GF_PUSH(&own.operands, gf_strdup(shown->target));
    free(own.corpus);
    own.corpus = gf_format("%s/demo/%s", options->corpus, fault ? fault + 1 : shown->target);
    own.seed = gf_options_given(options, "seed") ? options->seed : SEED;
    own.runs = shown->rule ? FAULT_RUNS : CLEAN_RUNS;
    own.first = true;
    return own;
}

static bool judge(const gf_options *options, const exhibit *shown, const gf_report *report,
                  gf_error *error)
{
    if (*options->interrupted)
        return gf_fail(error, "interrupted");
    if (report->errors.count > 0)
        return gf_fail(error, "%s: %s", shown->target, report->errors.items[0]);
    if (shown->rule != NULL && find_rule(report, shown->rule) == NULL)
        return gf_fail(error, "%s: the search missed the planted %s", shown->target, shown->rule);
    if (shown->rule == NULL && report->findings.count > 0)
        return gf_fail(error, "%s should be clean, but is not", shown->target);
    return true;
}

static bool show(const gf_options *options, const exhibit *shown, gf_error *error)
{
    gf_style style = gf_output_style(options);
    printf("%s== %s: %s%s\n\n", style.colour ? "\033[1m" : "", shown->target, shown->caption,
           style.colour ? "\033[0m" : "");
    fflush(stdout);

    gf_options own = options_for(options, shown);
    gf_report report = {.rules = gf_rule_at};
    double started = gf_clock_now();
    gf_folder_remove(own.corpus); /* or the fault would be remembered, not found */
    search(&own, shown->rule, &report);
    report.stats.seconds = gf_clock_now() - started;

    gf_text text = {0};
    const gf_finding *finding = find_rule(&report, shown->rule);
    if (finding != NULL)
        gf_write_finding(&text, finding, &style);
    else if (!*options->interrupted)
        gf_write_text(&text, &report, &style);
    puts(gf_text_bytes(&text).data);

    bool ok = judge(options, shown, &report, error);
    gf_text_clear(&text);
    gf_report_clear(&report);
    gf_options_clear(&own);
    return ok;
}

static bool demo(const gf_options *options, gf_error *error)
{
    for (size_t i = 0; i < GF_COUNT(exhibits); i++)
        if (!show(options, &exhibits[i], error))
            return false;
    printf("All three faults were found from an empty corpus, and the correct gateway is clean.\n"
           "In a checkout, scripts/run stands for grantfence in the commands above.\n");
    return true;
}

const gf_command gf_command_demo = {
    .name = "demo",
    .summary = "find three planted faults in the bundled gateway, then check it clean",
    .details = "Its reproducers go to demo/ in the corpus, which it empties first.\n",
    .options = "seed corpus",
    .act = demo,
};
