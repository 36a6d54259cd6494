#include "harness/triage/conclude.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/report.h"
#include "harness/triage/finding.h"
#include "harness/triage/past.h"
#include "harness/triage/reproducer.h"
#include "harness/triage/shrink.h"

enum {
    MOST_DOUBTS = 3,
    STEADY_RUNS = 3,  /* that a finding must fail in a row; more if it overrules a baseline */
    SAMPLE_RUNS = 20, /* for the rate of an intermittent one */
};

void gf_triage_allow(gf_triage *triage, gf_checker *checker, double deadline)
{
    checker->deadline = triage->observer->deadline = deadline;
    checker->cut = triage->observer->cut = false;
}

bool gf_triage_is_cut(const gf_triage *triage, const gf_case *subject)
{
    return subject->checker->cut || triage->observer->cut;
}

static gf_sighting *sighting_of(const gf_triage *triage, const gf_case *subject)
{
    return gf_found_sighting(triage->found, &subject->violation);
}

/* Takes `finding`. It is reported even if it cannot be saved. */
static void report(const gf_triage *triage, const gf_case *subject, const char *path,
                   gf_finding *finding, bool confirmed)
{
    gf_error error;
    if (!gf_case_store(triage, subject, confirmed ? "crashes" : "unconfirmed", path, finding,
                       &error))
        gf_triage_say(triage, "error", gf_format("cannot save a reproducer: %s", error.message));
    gf_triage_tell(triage, confirmed ? "finding" : "unconfirmed", gf_finding_to_json(finding));
    gf_finding_free(finding);
}

static json_int_t doubts_of(const gf_triage *triage, const char *key)
{
    return json_integer_value(json_object_get(triage->doubted, key));
}

/* One suspect of a kind is enough. */
static void doubt(gf_triage *triage, const gf_case *subject, const char *path)
{
    char *kind =
        gf_format("%s %d", subject->violation.symptom->promise, subject->violation.transport);
    bool news =
        subject->checker->past ? subject->checker->cut : !sighting_of(triage, subject)->found;
    if (doubts_of(triage, kind) == 0 && news && subject->checker->failure == NULL)
        report(triage, subject, path, gf_case_finding(subject, NULL), false);
    json_object_set_new(triage->doubted, kind, json_integer(1));
    free(kind);
}

static void leave_undecided(gf_triage *triage, const gf_case *subject, const char *path)
{
    doubt(triage, subject, path);
    if (subject->checker->failure == NULL)
        *(subject->checker->past ? &triage->found->undecided
                                 : &sighting_of(triage, subject)->undecided) = true;
}

/* So that every run of a campaign does not add another file for the same finding. */
static bool adopt_saved(const gf_triage *triage, gf_case *subject, const gf_finding *finding)
{
    char *path =
        gf_format("%s/crashes/%s-%.8s.json", triage->corpus, finding->rule, finding->fingerprint);
    gf_case saved = {subject->checker, .violation = subject->violation};
    gf_error ignored;
    saved.violation.granted_something = false;
    bool adopted = access(path, R_OK) == 0 &&
                   gf_reproducer_load(path, gf_case_policy(subject), &saved.scenario, NULL,
                                      &ignored) == GF_LOADED &&
                   gf_case_holds(&saved) && gf_case_confirm(&saved);
    gf_case_clear(adopted ? subject : &saved);
    if (adopted)
        *subject = saved;
    free(path);
    return adopted;
}

/* Polishing goes to the edge of what fails, which may lie elsewhere without the short cuts. */
static bool polish_and_confirm(gf_case *subject, bool polish)
{
    gf_case polished = gf_case_make(subject->checker, &subject->scenario, &subject->violation);
    if (polish)
        gf_shrink_polish(&polished);
    subject->checker->cut = false;
    bool kept = polished.changes > 0 && gf_case_confirm(&polished);
    gf_case_clear(kept ? subject : &polished);
    if (kept)
        *subject = polished;
    return kept || gf_case_confirm(subject);
}

/* A run that is cut short counts as a failure: the case has just been confirmed. */
static bool is_steady(gf_case *subject)
{
    unsigned runs = (subject->checker->past ? 3 : 1) * STEADY_RUNS;
    return gf_violation_may_be_load(&subject->violation) ||
           subject->violation.symptom == &gf_symptom_race ||
           subject->violation.symptom == &gf_symptom_deadlock ||
           gf_case_count_failures(subject, runs) == runs || !gf_checker_is_open(subject->checker);
}

static const char *remember(gf_triage *triage, const char *fingerprint)
{
    gf_strings_add(&triage->reported, fingerprint);
    return triage->reported.items[gf_strings_find(&triage->reported, fingerprint)];
}

/* A gateway may refuse to start a script. But once a step takes requests, only the adapter decides
 * whether it takes the next. Takes `finding`. */
static void blame_adapter(const gf_triage *triage, const gf_case *subject, const char *path,
                          gf_finding *finding)
{
    gf_error error;
    bool saved = gf_case_store(triage, subject, "unconfirmed", path, finding, &error);
    gf_triage_say(
        triage, "fatal",
        gf_format("the adapter stopped taking requests before the last; it must take them "
                  "all, even after a refusal or once its server has gone\n%s",
                  saved ? finding->replay : error.message));
    gf_finding_free(finding);
}

/* Takes `finding`. */
static const char *announce(gf_triage *triage, const gf_case *subject, gf_finding *finding,
                            const char *path)
{
    const char *fingerprint = remember(triage, finding->fingerprint);
    const gf_past *past = subject->checker->past;
    finding->passed = gf_strdup(past ? past->when : NULL);
    sighting_of(triage, subject)->regressed |= past != NULL;
    triage->done |= subject->violation.abandoned ||
                    (triage->first && gf_finding_is_new(finding, triage->known));
    if (subject->violation.abandoned)
        blame_adapter(triage, subject, path, finding);
    else
        report(triage, subject, path, finding, true);
    return fingerprint;
}

/* What a known fault left behind in a batch is no news. Nor is what load alone can cause. */
static bool is_a_fact(const gf_triage *triage, const gf_case *subject, const gf_suspect *suspect)
{
    const gf_violation *at = &subject->violation;
    if (gf_violation_may_be_load(at) || subject->checker->past != NULL)
        return false;
    return !sighting_of(triage, subject)->found ||
           (suspect->batch != NULL && !(at->symptom->traits & GF_OF_PROCESS) &&
            !gf_found_within(
                triage->found,
                &(gf_failure){gf_case_policy(subject), suspect->scenario, &suspect->violation},
                &(size_t){0}));
}

/* Otherwise it is the short cuts, and not chance, that make it fail. */
static bool fails_without_short_cuts(gf_case *subject)
{
    for (int i = 0; i < STEADY_RUNS; i++)
        if (gf_case_confirm(subject))
            return true;
    return !gf_checker_is_open(subject->checker);
}

static void blame_short_cuts(gf_triage *triage, const gf_case *subject, const char *path)
{
    doubt(triage, subject, path);
    gf_triage_say(
        triage, "error",
        gf_format("a scenario breaks the rule that %s in every run, but in none with `confirming` "
                  "set: a short cut in the adapter does not do what the real path does",
                  subject->violation.symptom->promise));
}

/* Chance decides how far it shrinks, so its class has no part in its fingerprint. */
static const char *announce_intermittent(gf_triage *triage, gf_case *subject, unsigned failures,
                                         const char *path)
{
    subject->violation.unrepeated = failures == 0;
    gf_finding *finding = gf_case_finding(subject, failures > 0 ? triage->observer : NULL);
    gf_finding_identify(finding, "intermittent");
    if (failures > 0)
        gf_case_locate(subject, triage->observer, finding);
    finding->intermittent =
        failures > 0
            ? gf_format("it failed in %u of %d fresh processes", failures, SAMPLE_RUNS)
            : gf_format("it failed once, and then in none of %d fresh processes", SAMPLE_RUNS);
    if (failures == 0)
        gf_strings_clear(&finding->needs);
    if (gf_strings_find(&triage->reported, finding->fingerprint) < 0)
        return announce(triage, subject, finding, path);
    const char *fingerprint = remember(triage, finding->fingerprint);
    gf_finding_free(finding);
    return fingerprint;
}

const char *gf_conclude_unsteady(gf_triage *triage, gf_case *subject, const gf_suspect *suspect)
{
    const gf_violation *at = &subject->violation;
    if (at->symptom == &gf_symptom_value &&
        gf_strings_find(&subject->checker->unsteady, at->name) >= 0)
        return NULL;
    if (!is_a_fact(triage, subject, suspect)) {
        subject->checker->patient |= at->symptom == &gf_symptom_timeout && !subject->checker->cut;
        doubt(triage, subject, suspect->path);
        return NULL;
    }
    if (subject->checker->cut) {
        leave_undecided(triage, subject, suspect->path);
        return NULL;
    }
    gf_triage_allow(triage, subject->checker, triage->deadline);
    unsigned failures = gf_case_count_failures(subject, SAMPLE_RUNS);
    if (failures == SAMPLE_RUNS && !fails_without_short_cuts(subject)) {
        blame_short_cuts(triage, subject, suspect->path);
        return NULL;
    }
    if (!gf_checker_is_open(subject->checker)) {
        leave_undecided(triage, subject, suspect->path);
        return NULL;
    }
    if (failures > 0 && suspect->path == NULL) {
        gf_triage_allow(triage, subject->checker, triage->shrink_deadline);
        subject->tries = 3 * SAMPLE_RUNS / failures;
        gf_shrink_guess(subject);
        gf_shrink(subject);
        gf_triage_allow(triage, subject->checker, triage->deadline);
        unsigned again = gf_case_count_failures(subject, SAMPLE_RUNS);
        failures = again > 0 && gf_checker_is_open(subject->checker) ? again : failures;
    }
    return announce_intermittent(triage, subject, failures, suspect->path);
}

/* Takes `draft`, which describes the case as it was when its digest was `drafted`. */
static gf_finding *describe(const gf_triage *triage, const gf_case *subject, gf_finding *draft,
                            gf_digest drafted)
{
    gf_finding *finding = draft;
    if (strcmp(gf_scenario_digest(&subject->scenario).text, drafted.text) != 0) {
        finding = gf_case_finding(subject, triage->observer);
        /* Even if this last look was cut short. */
        gf_string_replace(&finding->fingerprint, gf_strdup(draft->fingerprint));
        gf_finding_free(draft);
    }
    gf_case_locate(subject, triage->observer, finding);
    return finding;
}

const char *gf_conclude(gf_triage *triage, gf_case *subject, const gf_suspect *suspect, bool whole)
{
    gf_finding *draft = gf_case_finding(subject, triage->observer);
    gf_digest drafted = gf_scenario_digest(&subject->scenario);
    const char *fingerprint = NULL;
    json_int_t doubts = doubts_of(triage, draft->fingerprint);
    bool own = whole && suspect->path == NULL;
    bool told = gf_strings_find(&triage->reported, draft->fingerprint) >= 0 &&
                (subject->checker->past == NULL || sighting_of(triage, subject)->regressed);
    if (!gf_checker_is_open(subject->checker) || !gf_checker_is_open(triage->observer)) {
        leave_undecided(triage, subject, suspect->path);
    } else if (told) {
        fingerprint = remember(triage, draft->fingerprint);
    } else if (doubts < MOST_DOUBTS) {
        if (((own && adopt_saved(triage, subject, draft)) || polish_and_confirm(subject, own)) &&
            is_steady(subject)) {
            gf_finding *finding = describe(triage, subject, draft, drafted);
            if (!whole)
                gf_strings_add(&finding->needs,
                               "perhaps less: the time ran out while it was shrunk");
            return announce(triage, subject, finding, suspect->path);
        }
        if (gf_triage_is_cut(triage, subject)) {
            leave_undecided(triage, subject, suspect->path);
        } else {
            json_object_set_new(triage->doubted, draft->fingerprint, json_integer(doubts + 1));
            fingerprint = gf_conclude_unsteady(triage, subject, suspect);
        }
    }
    gf_finding_free(draft);
    return fingerprint;
}
