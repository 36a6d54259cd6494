/* Runs saved scenarios, each alone in a fresh process, and says what became of each. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "campaign/state.h"
#include "harness/triage/blind.h"
#include "harness/triage/reproducer.h"
#include "tsan/explorer.h"

enum { SCHEDULES_MAX = 500, INTERMITTENT_RUNS = 100 };

/* Before a search, the most of the time that may go into proving reproducers fixed. */
static const double proof_share = 0.2;

typedef struct replay {
    gf_checker *const *checkers;
    gf_checker thorough; /* the first checker's worker, with no short cuts */
    gf_triage *triage;
    gf_tally *tally;
    size_t ran;
    const char *path;      /* of the file in hand */
    double proof_deadline; /* 0 for none */
} replay;

/* Of one file. */
typedef struct outcome {
    gf_strings fingerprints;
    bool broke, unfinished;
    const char *gap; /* why a run of it could not be judged whole */
    unsigned pauses; /* that the last run reached */
} outcome;

static void tell_outcome(const replay *run, const char *path, const char *word, const char *reason,
                         const gf_strings *fingerprints)
{
    json_t *entry = json_object();
    gf_json_set(entry, "path", path);
    gf_json_set(entry, "outcome", word);
    gf_json_set(entry, "reason", reason);
    json_object_set_new(entry, "fingerprints", gf_json_from_strings(fingerprints));
    gf_triage_tell(run->triage, "replayed", entry);
}

static void run_in(replay *run, gf_checker *checker, const char *path, const gf_scenario *scenario,
                   gf_conflicts *conflicts, outcome *result)
{
    gf_verdict verdict = {0};
    gf_run fresh = {.fresh = true, .tracing = conflicts ? GF_TRACE_ACCESSES : GF_TRACE_NOTHING};
    const gf_trace *trace = gf_checker_run(checker, scenario, fresh);
    result->pauses = trace->pause_count;
    if (conflicts != NULL)
        gf_conflicts_find(conflicts, scenario, trace);
    for (size_t i = 0; i < trace->event_count; i++)
        run->tally->requests += trace->events[i].kind == GF_EVENT_SENT;
    gf_checks_add(&run->tally->checks, &gf_rule_data_race,
                  checker->facts->module && checker == run->triage->observer);
    gf_checker_judge(checker, scenario, trace,
                     &(gf_judgement){&verdict, .checks = &run->tally->checks});
    if (path != NULL && checker->gap != NULL)
        result->gap = checker->gap;
    for (size_t i = 0; i < verdict.count && gf_checker_is_open(checker); i++) {
        gf_suspect suspect = {checker, scenario, verdict.items[i], .path = path};
        const char *fingerprint = gf_triage_follow(run->triage, &suspect);
        if (fingerprint != NULL)
            gf_strings_add(&result->fingerprints, fingerprint);
    }
    result->broke |= verdict.count > 0;
    result->unfinished |=
        !gf_checker_is_open(checker) || !gf_checker_is_open(run->triage->observer);
    const char *failure = gf_triage_failure(run->triage, checker);
    if (failure != NULL)
        gf_triage_say(run->triage, "fatal", gf_format("%s: %s", run->path, failure));
    gf_triage_warn(run->triage, checker, &(size_t){0});
    gf_verdict_clear(&verdict);
}

static bool needs_proof(const replay *run, outcome *result)
{
    if (result->fingerprints.count > 0 || result->unfinished)
        return false;
    if (run->proof_deadline == 0 || gf_clock_now() < run->proof_deadline)
        return true;
    result->gap = "it passed once; `grantfence replay` takes the time to prove it fixed";
    return false;
}

typedef struct retrial {
    replay *run;
    outcome *result;
} retrial;

/* What it finds gets a reproducer of its own, with the new place. */
static gf_probed probe(void *context, const gf_scenario *schedule, gf_conflicts *conflicts)
{
    const retrial *self = context;
    if (!needs_proof(self->run, self->result))
        return GF_PROBED_OVER;
    run_in(self->run, self->run->checkers[GF_VARIANT_RACE], NULL, schedule, conflicts,
           self->result);
    self->run->tally->schedules++;
    return GF_PROBED_CLEAN;
}

/* An edit can move a window away from its pause without closing it. */
static void search_again(replay *run, const gf_scenario *scenario, outcome *result)
{
    gf_scenario plain = gf_scenario_copy(scenario);
    unsigned reached = result->pauses, pauses = 0;
    for (size_t i = 0; i < plain.steps.count; i++) {
        pauses += plain.steps.items[i].pause.hit > 0;
        plain.steps.items[i].pause = (gf_pause){0};
    }
    gf_scenario_fit(&plain, run->checkers[0]->facts->policy);
    gf_explorer *explorer = gf_alloc(1, sizeof *explorer);
    *explorer = (gf_explorer){run->checkers[GF_VARIANT_RACE]->worker, .probe = probe,
                              .context = &(retrial){run, result}};
    gf_explorer_exhaust(explorer, &plain, SCHEDULES_MAX);
    char covered[sizeof run->tally->note];
    gf_explorer_describe(explorer, covered, sizeof covered);
    if (reached < pauses)
        gf_triage_say(run->triage, "warning",
                      gf_format("%s: its preemption point is gone, so its schedules were searched "
                                "again (%s)",
                                run->path, result->broke ? "one fails" : covered));
    free(explorer);
    gf_scenario_clear(&plain);
}

/* It is called fixed only once it has passed in every way that it could have failed. */
static outcome run_scenario(replay *run, const char *path, const gf_scenario *scenario,
                            const json_t *about)
{
    gf_checker *plain = run->checkers[GF_VARIANT_FUZZ], *observer = run->checkers[GF_VARIANT_RACE];
    bool pauses = gf_scenario_pauses(scenario);
    outcome result = {0};
    run->path = path;
    if (!pauses)
        run_in(run, plain, path, scenario, NULL, &result);
    if (pauses || (observer != plain && plain->facts->policy->concurrent &&
                   gf_scenario_threads(scenario) > 1))
        run_in(run, observer, path, scenario, NULL, &result);
    for (int i = 0;
         gf_json_get(about, "intermittent") && i < INTERMITTENT_RUNS && needs_proof(run, &result);
         i++)
        run_in(run, pauses ? observer : plain, path, scenario, NULL, &result);
    if (!pauses && needs_proof(run, &result))
        run_in(run, &run->thorough, path, scenario, NULL, &result);
    if (result.gap == NULL && !result.broke && needs_proof(run, &result)) {
        result.gap = gf_why_blind(&run->thorough, scenario, about);
        result.unfinished = !gf_checker_is_open(&run->thorough);
    }
    if (pauses && needs_proof(run, &result))
        search_again(run, scenario, &result);
    run->tally->scenarios++;
    run->tally->schedules += pauses;
    return result;
}

/* False if the time ran out, or the adapter failed. */
static bool replay_file(replay *run, const char *path)
{
    gf_scenario scenario = {0};
    gf_error error;
    json_t *about = NULL;
    outcome result = {0};
    gf_loading loading =
        gf_reproducer_load(path, run->checkers[0]->facts->policy, &scenario, &about, &error);
    if (loading == GF_LOADED && scenario.steps.count == 0) {
        gf_fail(&error, "%s: it has no step that this target can take", path);
        loading = GF_INAPPLICABLE;
    }
    if (loading == GF_LOADED)
        result = run_scenario(run, path, &scenario, about);
    json_decref(about);
    run->ran += loading == GF_LOADED;

    const gf_strings *found = &result.fingerprints;
    if (loading == GF_UNREADABLE) {
        tell_outcome(run, path, "unreadable", error.message, found);
        gf_triage_say(run->triage, "error", gf_strdup(error.message));
    } else if (loading == GF_INAPPLICABLE) {
        tell_outcome(run, path, "inapplicable", error.message, found);
    } else if (found->count > 0 || (result.broke && !result.unfinished)) {
        tell_outcome(run, path, "fails", found->count ? NULL : "once, and not again", found);
    } else if (!result.unfinished && result.gap != NULL) {
        tell_outcome(run, path, "unchecked", result.gap, found);
    } else if (!result.unfinished) {
        tell_outcome(run, path, "fixed", NULL, found);
    }
    gf_strings_clear(&result.fingerprints);
    gf_scenario_clear(&scenario);
    return !result.unfinished;
}

static bool is_prose(const char *path)
{
    const char *extension = strrchr(path, '.');
    return strncmp(basename(path), "README", strlen("README")) == 0 ||
           (extension != NULL && strcmp(extension, ".md") == 0);
}

static gf_strings list_files(const replay *run, const gf_strings *paths)
{
    gf_strings files = {0};
    for (size_t i = 0; i < paths->count; i++) {
        gf_strings inside = {0};
        gf_error error;
        if (!gf_path_is_folder(paths->items[i]))
            GF_PUSH(&files, gf_strdup(paths->items[i]));
        else if (!gf_folder_list(paths->items[i], &inside, &error))
            gf_triage_say(run->triage, "error", gf_strdup(error.message));
        for (size_t j = 0; j < inside.count; j++)
            if (!is_prose(inside.items[j]))
                GF_PUSH(&files, gf_strdup(inside.items[j]));
        gf_strings_clear(&inside);
    }
    return files;
}

void gf_campaign_replay(const gf_campaign *campaign, gf_checker *const *checkers, gf_triage *triage,
                        gf_tally *tally)
{
    const gf_plan *plan = campaign->plan;
    replay run = {checkers,
                  {checkers[0]->worker, checkers[0]->facts, triage->deadline, .confirming = true},
                  .triage = triage,
                  .tally = tally};
    if (gf_phase_searches(plan->phases) && triage->deadline > 0)
        run.proof_deadline = gf_clock_now() + (triage->deadline - gf_clock_now()) * proof_share;
    gf_strings files = list_files(&run, &plan->replay);
    size_t done = 0;
    while (done < files.count && !triage->done && replay_file(&run, files.items[done]))
        done++;
    bool failed = checkers[0]->failure || checkers[1]->failure || run.thorough.failure;
    if (done < files.count && !triage->done && !failed && !*plan->interrupted)
        gf_triage_say(triage, "fatal",
                      gf_format("the time ran out after %zu of %zu saved scenarios; raise --time",
                                done, files.count));
    else if (run.ran == 0 && plan->phases == GF_PHASE_REPLAY && !plan->comparing)
        gf_triage_say(triage, "error",
                      gf_strdup(files.count > 0 ? "no scenario could be run, so nothing was checked"
                                                : "there is no saved scenario to replay"));
    gf_checker_clear(&run.thorough);
    gf_strings_clear(&files);
}
