/* The phases that keep a known fault from hiding a new one. Before the search they run what passed
 * earlier. After it they run the edges of the faults that were found: for a baseline to keep, or
 * against the earlier commit.
 */
#include <stdlib.h>
#include <string.h>

#include "campaign/passed.h"
#include "campaign/state.h"
#include "fuzz/edges.h"
#include "fuzz/seeds.h"
#include "harness/triage/past.h"
#include "harness/triage/reproducer.h"

enum { MOST_RECORD_BYTES = 6000 };

/* The most that the first phase takes of the time that is left: for a baseline, and for a commit.
 */
static const double baseline_share = 0.5, commit_share = 0.3;

typedef struct comparison {
    const gf_campaign *campaign;
    gf_checker *checker;
    gf_triage *triage;
    gf_tally *tally;
    double until; /* 0 for no limit */
} comparison;

static void clear_all(gf_scenarios *scenarios)
{
    for (size_t i = 0; i < scenarios->count; i++)
        gf_scenario_clear(&scenarios->items[i]);
    free(scenarios->items);
}

static int by_length(const void *left, const void *right)
{
    const gf_scenario *one = left, *other = right;
    int order = __builtin_popcount(gf_scenario_sessions(one)) -
                __builtin_popcount(gf_scenario_sessions(other));
    return order != 0 ? order : (int)one->steps.count - (int)other->steps.count;
}

/* The same on every run, and the simplest first: those name a fault best. */
static gf_scenarios fixed_seeds(const gf_facts *facts)
{
    gf_scenarios seeds = gf_seeds(&(gf_generator){facts->policy, .random = &(gf_random){1}});
    if (seeds.count > 0)
        qsort(seeds.items, seeds.count, sizeof *seeds.items, by_length);
    return seeds;
}

static bool may_go_on(const comparison *self)
{
    const char *failure = gf_triage_failure(self->triage, self->checker);
    if (failure != NULL)
        gf_triage_say(self->triage, "fatal", gf_strdup(failure));
    return failure == NULL && !self->triage->done && !*self->campaign->plan->interrupted &&
           (self->until == 0 || gf_clock_now() < self->until);
}

/* Adds its chances to `checks`. The caller clears the verdict. */
static gf_verdict run(const comparison *self, gf_checker *checker, const gf_scenario *scenario,
                      gf_checks *checks)
{
    gf_verdict verdict = {0};
    checker->deadline = self->triage->deadline;
    checker->cut = false;
    const gf_trace *trace = gf_checker_run(checker, scenario, (gf_run){.fresh = true});
    gf_checker_judge(checker, scenario, trace, &(gf_judgement){&verdict, .checks = checks});
    self->tally->scenarios += checker == self->checker;
    return verdict;
}

static void compare(const comparison *self, const gf_scenario *scenario)
{
    gf_verdict verdict = run(self, self->checker, scenario, &self->tally->checks);
    gf_triage_compare(self->triage, self->checker, scenario, &verdict);
    gf_verdict_clear(&verdict);
}

static void tell_shortfall(const comparison *self, size_t done, size_t count, const char *what)
{
    if (done == count || self->triage->done || *self->campaign->plan->interrupted)
        return;
    gf_triage_say(self->triage, "unchecked", gf_format("%zu of %zu %s", count - done, count, what));
    gf_triage_say(self->triage, "warning",
                  gf_format("there was no time for %zu of %zu %s, so a known fault may hide a new "
                            "one; raise --time",
                            count - done, count, what));
}

static void recheck_baseline(const comparison *self)
{
    const json_t *records = self->campaign->plan->comparison.passed;
    json_t *failures = self->triage->comparer->past->failures;
    gf_scenarios scenarios = {0};
    for (size_t i = 0; i < json_array_size(records); i++) {
        gf_scenario scenario = {0};
        json_t *words =
            gf_passed_read(json_array_get(records, i), self->checker->facts->policy, &scenario);
        if (words == NULL)
            continue;
        json_object_set_new(failures, gf_scenario_digest(&scenario).text, words);
        GF_PUSH(&scenarios, scenario);
    }
    size_t done = 0;
    while (done < scenarios.count && may_go_on(self))
        compare(self, &scenarios.items[done++]);
    tell_shortfall(self, done, scenarios.count,
                   "scenarios that passed when the baseline was written");
    clear_all(&scenarios);
}

/* In step, so that the two commits are put to the same tests however soon the time is up. */
static void recheck_commit(const comparison *self)
{
    gf_checker *then = self->triage->comparer->past->checker;
    gf_scenarios today = fixed_seeds(self->checker->facts), earlier = fixed_seeds(then->facts);
    for (size_t i = 0; (i < today.count || i < earlier.count) && may_go_on(self); i++) {
        gf_verdict verdict = i < earlier.count ? run(self, then, &earlier.items[i],
                                                     &self->campaign->shared->past_checks)
                                               : (gf_verdict){0};
        gf_verdict_clear(&verdict);
        if (i < today.count)
            compare(self, &today.items[i]);
    }
    clear_all(&today);
    clear_all(&earlier);
}

void gf_campaign_recheck(const gf_campaign *campaign, gf_checker *checker, gf_triage *triage,
                         gf_tally *tally)
{
    bool commit = triage->comparer->past->checker != NULL;
    double now = gf_clock_now(), share = commit ? commit_share : baseline_share;
    const comparison self = {campaign, checker, triage, tally,
                             triage->deadline > 0 ? now + (triage->deadline - now) * share : 0};
    (commit ? recheck_commit : recheck_baseline)(&self);
    may_go_on(&self);
}

/* A hang's neighbours mostly hang too, and each would take seconds. */
static void add_edges(const comparison *self, const char *rule, gf_scenario *known,
                      gf_scenarios *edges)
{
    const gf_generator generator = {self->checker->facts->policy, .random = &(gf_random){1}};
    if (known->steps.count > 0 && (rule == NULL || strcmp(rule, gf_rule_timeout.about.id) != 0))
        gf_edges_add(&generator, known, edges);
    gf_scenario_clear(known);
}

/* The faults take turns, so that each has some when the time is short. */
static gf_scenarios edges_of_faults(const comparison *self, gf_strings *rules)
{
    const gf_findings *findings = &self->campaign->report->findings;
    const json_t *kept = self->campaign->plan->comparison.reproducers;
    const gf_policy *policy = self->checker->facts->policy;
    size_t count = findings->count + json_array_size(kept);
    gf_scenarios *each = gf_alloc(count + 1, sizeof *each), all = {0};
    gf_error ignored;
    for (size_t i = 0; i < count; i++) {
        const gf_finding *finding = i < findings->count ? findings->items[i] : NULL;
        json_t *document = json_array_get(kept, i - findings->count);
        const json_t *about = json_object_get(document, "about");
        const char *rule = finding ? finding->rule : gf_json_get(about, "rule");
        const char *fingerprint = gf_json_get(about, "fingerprint");
        gf_scenario known = {0};
        if (finding != NULL
                ? finding->reproducer == NULL ||
                      gf_reproducer_load(finding->reproducer, policy, &known, NULL, &ignored) !=
                          GF_LOADED
                : (fingerprint != NULL && gf_findings_find(findings, fingerprint) != NULL) ||
                      gf_reproducer_read(document, policy, &known, &ignored) != GF_LOADED)
            gf_scenario_clear(&known);
        gf_strings_add(rules, rule ? rule : "");
        add_edges(self, rule, &known, &each[i]);
    }
    for (size_t turn = 0, added = 1; added > 0; turn++) {
        added = all.count;
        for (size_t i = 0; i < count; i++)
            if (turn < each[i].count)
                GF_PUSH(&all, each[i].items[turn]);
        added = all.count - added;
    }
    for (size_t i = 0; i < count; i++)
        free(each[i].items);
    free(each);
    return all;
}

static bool tests_any(const gf_checks *checks, const gf_strings *rules)
{
    for (size_t row = 0; gf_rule_row(row) != NULL; row++)
        if (checks->counts[row] > 0 && gf_strings_find(rules, gf_dynamic_rule_at(row)->id) >= 0)
            return true;
    return false;
}

/* With `rules`, it is kept only if it bears on one of them. */
static void record(const comparison *self, const gf_scenario *scenario, const gf_strings *rules)
{
    gf_checks checks = {0};
    gf_verdict verdict = run(self, self->checker, scenario, &checks);
    json_t *entry = gf_passed_write(scenario, self->checker->facts->policy, &verdict);
    if (gf_checker_is_open(self->checker) && self->checker->gap == NULL &&
        json_dumpb(entry, NULL, 0, JSON_COMPACT) <= MOST_RECORD_BYTES &&
        (rules == NULL || verdict.count > 0 || tests_any(&checks, rules)))
        gf_triage_tell(self->triage, "passed", json_incref(entry));
    json_decref(entry);
    gf_verdict_clear(&verdict);
}

void gf_campaign_edges(const gf_campaign *campaign, gf_checker *checker, gf_triage *triage,
                       gf_tally *tally)
{
    double now = gf_clock_now();
    bool records = campaign->plan->comparison.records;
    /* What fails at the very end must still be confirmed. */
    const comparison self = {
        campaign, checker, triage, tally,
        triage->deadline > 0 ? now + (triage->deadline - now) * (records ? 1 : 0.8) : 0};
    gf_strings rules = {0}, seen = {0};
    gf_scenarios all = edges_of_faults(&self, &rules);
    size_t edge_count = all.count, done = 0;
    gf_scenarios seeds =
        records && rules.count > 0 ? fixed_seeds(checker->facts) : (gf_scenarios){0};
    for (size_t i = 0; i < seeds.count; i++)
        GF_PUSH(&all, seeds.items[i]);
    for (; done < all.count && may_go_on(&self); done++) {
        size_t before = seen.count;
        gf_strings_add(&seen, gf_scenario_digest(&all.items[done]).text);
        if (seen.count > before && records)
            record(&self, &all.items[done], done < edge_count ? NULL : &rules);
        else if (seen.count > before)
            compare(&self, &all.items[done]);
    }
    tell_shortfall(&self, done, all.count, "scenarios at the edges of the faults found");
    free(seeds.items);
    clear_all(&all);
    gf_strings_clear(&rules);
    gf_strings_clear(&seen);
}
