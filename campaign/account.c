/* What a campaign says about itself: its target, and what it did and did not check. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/nearest.h"
#include "base/program.h"
#include "base/rule.h"
#include "campaign/state.h"

/* After so many, the seed scenarios have tried every rule. */
enum { ENOUGH_SCENARIOS = 100 };

/* NULL outside a Git checkout. */
static char *commit_of(const char *root)
{
    char *const argv[] = {(char *)"git",       (char *)"-C",   (char *)root,
                          (char *)"rev-parse", (char *)"HEAD", NULL};
    gf_text output = {0};
    gf_error ignored;
    bool known = root != NULL && gf_program_run(argv, gf_bytes_of(""), &output, &ignored);
    char *commit = known && output.size > 0
                       ? gf_format("%.*s", (int)strcspn(output.data, "\n"), output.data)
                       : NULL;
    gf_text_clear(&output);
    return commit;
}

static void add_option(gf_text *command, const char *option, char *const *values, size_t count)
{
    for (size_t i = 0; i < count && values[i] != NULL; i++) {
        gf_text_printf(command, " %s ", option);
        gf_text_shell_word(command, values[i]);
    }
}

void gf_campaign_identify(gf_campaign *campaign)
{
    const gf_plan *plan = campaign->plan;
    const gf_facts *facts = campaign->facts;
    char *commit = commit_of(facts->root);
    json_t *target = json_object();
    gf_json_set(target, "name", plan->target);
    gf_json_set(target, "root", facts->root);
    gf_json_set(target, "commit", commit);
    gf_json_set(target, "interpreter", facts->interpreter);
    gf_report_set(campaign->report, "target", target);

    campaign->about = json_object();
    gf_json_set(campaign->about, "target", plan->target);
    gf_json_set(campaign->about, "commit", commit);
    gf_json_set(campaign->about, "interpreter", facts->interpreter);
    json_object_set_new(campaign->about, "seed", json_integer((json_int_t)plan->seed));
    free(commit);

    gf_text before = {0}, after = {0};
    gf_text_add(&before, "grantfence replay ");
    gf_text_shell_word(&before, plan->target);
    gf_text_add(&before, " ");
    gf_text_add(&after, "");
    add_option(&after, "--python", (char *const *)&plan->python, facts->interpreter != NULL);
    add_option(&after, "--watch", plan->watch.items, plan->watch.count);
    add_option(&after, "--allow-env", plan->allow.env.items, plan->allow.env.count);
    add_option(&after, "--allow-write", plan->allow.write.items, plan->allow.write.count);
    add_option(&after, "--allow-port", plan->allow.ports.items, plan->allow.ports.count);
    gf_text_add(&after, plan->allow.network ? " --allow-network" : "");
    if (plan->step_seconds > 0)
        gf_text_printf(&after, " --step-timeout %g", plan->step_seconds);
    campaign->replay_before = gf_text_take(&before);
    campaign->replay_after = gf_text_take(&after);
}

size_t gf_campaign_coverage(const gf_campaign *campaign)
{
    size_t reached = 0;
    for (size_t i = 0; i < campaign->facts->counter_count; i++)
        reached += campaign->reached[i];
    return reached;
}

static int compare_lines(const void *left, const void *right)
{
    const gf_place *one = *(const gf_place *const *)left, *other = *(const gf_place *const *)right;
    int order = strcmp(one->path, other->path);
    return order != 0 ? order : (one->line > other->line) - (one->line < other->line);
}

static bool is_system_header(const char *path)
{
    return gf_path_below(path, "/usr/include") != path;
}

/* A line of C has several counters, and is reached when any of them is. */
static json_t *unreached_lines(gf_campaign *campaign)
{
    const gf_place *places = gf_worker_places(campaign->jobs[0].workers[GF_VARIANT_FUZZ]);
    GF_ARRAY(const gf_place *) sorted = {0};
    for (size_t i = 0; places != NULL && i < campaign->facts->counter_count; i++)
        if (places[i].path != NULL && !is_system_header(places[i].path))
            GF_PUSH(&sorted, &places[i]);
    if (sorted.count > 0)
        qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_lines);

    json_t *files = json_array(), *lines = NULL;
    const char *path = NULL;
    bool reached = false;
    for (size_t i = 0; i < sorted.count; i++) {
        const gf_place *place = sorted.items[i];
        reached |= campaign->reached[place - places];
        if (i + 1 < sorted.count && compare_lines(&sorted.items[i], &sorted.items[i + 1]) == 0)
            continue;
        if (!reached && (path == NULL || strcmp(path, place->path) != 0)) {
            json_t *file = json_pack("{so}", "lines", lines = json_array());
            gf_json_set(file, "path", path = place->path);
            json_array_append_new(files, file);
        }
        if (!reached)
            json_array_append_new(lines, json_integer(place->line));
        reached = false;
    }
    free(sorted.items);
    return files;
}

static void account_for_coverage(gf_campaign *campaign)
{
    size_t reached = gf_campaign_coverage(campaign);
    if (reached == 0)
        return;
    json_t *coverage =
        json_pack("{sI sI sO}", "reached", (json_int_t)reached, "total",
                  (json_int_t)campaign->facts->counter_count, "timeline", campaign->timeline);
    /* Of a run that was cut short, they would say only how soon that was. */
    if (!*campaign->plan->interrupted && !campaign->stopped)
        json_object_set_new(coverage, "unreached", unreached_lines(campaign));
    gf_report_set(campaign->report, "coverage", coverage);
}

static bool has_finding(const gf_report *report, const char *rule)
{
    for (size_t i = 0; i < report->findings.count; i++)
        if (strcmp(report->findings.items[i]->rule, rule) == 0)
            return true;
    return false;
}

static bool has_new_finding(const gf_campaign *campaign)
{
    const gf_findings *findings = &campaign->report->findings;
    for (size_t i = 0; i < findings->count; i++)
        if (gf_strings_find(&campaign->plan->known, findings->items[i]->fingerprint) < 0)
            return true;
    return false;
}

static void account_for_checks(gf_campaign *campaign)
{
    gf_report *report = campaign->report;
    bool searched = gf_phase_searches(campaign->plan->phases);
    json_t *checks = json_object();
    uint64_t of_boundary = 0;
    for (size_t i = 0; gf_rule_row(i) != NULL; i++) {
        const char *rule = gf_dynamic_rule_at(i)->id;
        uint64_t count = gf_checks_of(&campaign->total.checks, gf_rule_row(i));
        const char *lack =
            gf_rule_row(i)->lacks ? gf_rule_row(i)->lacks(campaign->facts->policy) : NULL;
        if (lack != NULL) {
            count = 0;
            json_array_append_new(gf_report_list(report, "idle"), json_string(rule));
            GF_PUSH(&report->warnings, gf_format("%s is not checked: %s", rule, lack));
        }
        const char *idle = campaign->facts->policy->idle;
        count = gf_words_have(idle, rule) ? 0 : count;
        count += count == 0 && has_finding(report, rule); /* shrinking put it to the test */
        json_object_set_new(checks, rule, json_integer((json_int_t)count));
        if (count == 0 && searched)
            gf_strings_add(&report->unchecked, rule);
        const char *control =
            gf_rule_row(i)->control ? gf_rule_row(i)->control(campaign->facts->policy) : NULL;
        if (count == 0 && control != NULL && idle == NULL &&
            campaign->plan->phases & GF_PHASE_FUZZ && !campaign->stopped &&
            campaign->total.scenarios >= ENOUGH_SCENARIOS)
            GF_PUSH(&report->warnings,
                    gf_format("%s is not checked, since its positive control never passed: %s",
                              rule, control));
        of_boundary += gf_rule_row(i)->general ? 0 : count;
    }
    gf_report_set(report, "checks", checks);
    if (searched && campaign->facts->suspicion != NULL && report->findings.count == 0)
        gf_strings_add(&report->errors, campaign->facts->suspicion);
    if (searched && campaign->facts->blind != NULL)
        gf_strings_add(has_new_finding(campaign) ? &report->warnings : &report->errors,
                       campaign->facts->blind);
    if (searched && of_boundary == 0 && report->findings.count + report->errors.count == 0 &&
        !*campaign->plan->interrupted)
        gf_strings_add(&report->errors, "no rule was put to a real test; raise --time or --runs");
}

/* Where a search follows, the run still checks something. */
static void account_for_replays(gf_campaign *campaign)
{
    gf_report *report = campaign->report;
    bool alone = campaign->plan->phases == GF_PHASE_REPLAY && !campaign->plan->comparing;
    gf_strings *list = alone ? &report->errors : &report->unchecked;
    size_t index = 0;
    json_t *entry = NULL;
    gf_report_set(report, "replayed", json_incref(campaign->replayed));
    json_array_foreach (campaign->replayed, index, entry)
        if (strcmp(gf_json_get(entry, "outcome"), "unchecked") == 0)
            GF_PUSH(list,
                    gf_format("%s: %s", gf_json_get(entry, "path"), gf_json_get(entry, "reason")));
}

/* Such as a suspect that ran out of time in one phase, and was confirmed in the next. */
static void drop_explained_doubts(gf_report *report, const gf_strings *known)
{
    size_t kept = 0;
    for (size_t i = 0; i < report->unconfirmed.count; i++) {
        gf_finding *doubt = report->unconfirmed.items[i];
        if (gf_findings_find(&report->findings, doubt->fingerprint) != NULL ||
            gf_strings_find(known, doubt->fingerprint) >= 0)
            gf_finding_free(doubt);
        else
            report->unconfirmed.items[kept++] = doubt;
    }
    report->unconfirmed.count = kept;
}

/* Beside a finding, the run is no pass anyway. */
static void account_for_time(gf_campaign *campaign)
{
    gf_report *report = campaign->report;
    if (campaign->unshrunk.count > 0)
        gf_report_set(report, "unshrunk", gf_json_from_strings(&campaign->unshrunk));
    gf_strings_clear(&campaign->unshrunk);
    if (!gf_found_is_undecided(&campaign->shared->found) || report->unconfirmed.count == 0 ||
        campaign->stopped || *campaign->plan->interrupted)
        return;
    gf_strings_add(report->findings.count > 0 ? &report->warnings : &report->errors, GF_UNDECIDED);
    gf_report_set(report, "undecided", json_true());
}

static bool has_transport(const gf_policy *policy, const char *name)
{
    for (size_t i = 0; i < policy->transport_count; i++)
        if (strcmp(policy->transports[i].name, name) == 0)
            return true;
    return false;
}

static void account_for_losses(gf_campaign *campaign)
{
    const gf_policy *then = gf_worker_facts(campaign->jobs[0].past)->policy;
    const json_t *checks = json_object_get(campaign->report->extra, "checks");
    gf_text lost = {0};
    for (size_t i = 0; i < then->transport_count; i++)
        if (!has_transport(campaign->facts->policy, then->transports[i].name))
            gf_text_printf(&lost, "%sthe transport %s", lost.size ? ", " : "",
                           then->transports[i].name);
    const gf_dynamic_rule *rule = NULL;
    for (size_t row = 0; (rule = gf_rule_row(row)) != NULL; row++)
        if (gf_checks_of(&campaign->shared->past_checks, rule) > 0 &&
            (rule->lacks == NULL || rule->lacks(then) == NULL) &&
            json_integer_value(json_object_get(checks, rule->about.id)) == 0)
            gf_text_join(&lost, ", ", rule->about.id);
    if (lost.size > 0 && !campaign->stopped && !*campaign->plan->interrupted)
        GF_PUSH(
            &campaign->report->errors,
            gf_format(
                "this run did not check what the earlier commit's does: %s. If a seam was renamed, "
                "mend the adapter; if the loss is meant, check this change without --since",
                lost.data));
    gf_text_clear(&lost);
}

void gf_campaign_account(gf_campaign *campaign)
{
    gf_report *report = campaign->report;
    const gf_policy *policy = campaign->facts->policy;
    json_t *transports = json_array();
    for (size_t i = 0; i < policy->transport_count; i++)
        json_array_append_new(transports, json_string(policy->transports[i].name));
    gf_report_set(report, "transports", transports);
    gf_report_set(report, "phases", json_incref(campaign->phases));
    if (campaign->plan->phases & GF_PHASE_REPLAY)
        account_for_replays(campaign);
    report->stats.scenarios += campaign->total.scenarios;
    report->stats.schedules += campaign->total.schedules;
    report->stats.requests += campaign->total.requests;
    account_for_checks(campaign);
    if (campaign->facts->callers != NULL)
        gf_report_set(report, "callers", json_incref(campaign->facts->callers));
    for (size_t i = 0; i < campaign->facts->unchecked.count; i++)
        gf_strings_add(&report->unchecked, campaign->facts->unchecked.items[i]);
    if (campaign->jobs[0].past != NULL)
        account_for_losses(campaign);
    if (campaign->plan->comparison.records && gf_phase_searches(campaign->plan->phases))
        gf_report_set(report, "passed", json_incref(campaign->passed));
    account_for_coverage(campaign);
    drop_explained_doubts(report, &campaign->plan->known);
    account_for_time(campaign);
}
