#include "harness/triage/triage.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/triage/conclude.h"
#include "harness/triage/past.h"
#include "harness/triage/repeat.h"
#include "harness/triage/reproducer.h"
#include "harness/triage/shrink.h"
#include "harness/triage/siblings.h"

/* What it takes to describe a hang, and to wait for it with the longer limit. */
static const double hang_seconds = 8;

void gf_triage_clear(gf_triage *triage)
{
    gf_strings_clear(&triage->reported);
    json_decref(triage->settled);
    json_decref(triage->doubted);
}

const char *gf_triage_failure(const gf_triage *triage, const gf_checker *checker)
{
    const gf_checker *all[] = {checker, triage->observer, triage->comparer,
                               triage->comparer ? triage->comparer->past->checker : NULL};
    for (size_t i = 0; i < GF_COUNT(all); i++)
        if (all[i] != NULL && all[i]->failure != NULL)
            return all[i]->failure;
    return NULL;
}

static const char *settle(gf_triage *triage, gf_case *subject, const gf_suspect *suspect)
{
    bool holds = gf_shrink_guess(subject) || gf_case_holds(subject) ||
                 (suspect->batch != NULL && gf_batch_absorb(suspect->batch, subject));
    const gf_sighting *first = gf_found_sighting(triage->found, &subject->violation);
    if (!holds && subject->checker->cut && (first->found || first->excused))
        return NULL;
    if (!holds)
        return gf_conclude_unsteady(triage, subject, suspect);
    if (suspect->novel && first->found && subject->violation.symptom->traits & GF_OF_TOOL) {
        /* With fewer steps it may turn out to be a repeat after all. */
        gf_shrink_steps(subject);
        if (gf_is_repeat(triage, subject->checker, GF_FAILURE(subject)))
            return NULL;
    }
    if (subject->violation.symptom == &gf_symptom_timeout && triage->deadline > 0 &&
        suspect->path == NULL)
        subject->checker->deadline = triage->deadline - hang_seconds;
    gf_shrink(subject);
    /* Half shrunk, a known fault could pass for a new one. */
    bool whole = gf_checker_is_open(subject->checker);
    const gf_sighting *seen = gf_found_sighting(triage->found, &subject->violation);
    if (!whole && subject->checker->past == NULL &&
        (seen->found || seen->excused || suspect->path != NULL))
        return NULL;

    const gf_violation *at = &subject->violation;
    char *key = gf_format("%s %s %s %llx %d", gf_scenario_digest(&subject->scenario).text,
                          at->symptom->promise, at->name, (unsigned long long)at->site,
                          subject->checker->past != NULL);
    const char *fingerprint = gf_json_get(triage->settled, key);
    if (fingerprint == NULL) {
        gf_triage_allow(triage, subject->checker, triage->deadline);
        fingerprint = gf_conclude(triage, subject, suspect, whole);
        /* A doubt is not kept: every later suspect of that fault shrinks to this scenario too. */
        if (fingerprint != NULL)
            json_object_set_new_nocheck(triage->settled, key, json_string(fingerprint));
    }
    free(key);
    return fingerprint;
}

/* Most such suspects are a known fault again, so it is no finding, and no doubt either. */
static void shelve(const gf_triage *triage, const gf_case *subject)
{
    gf_error error;
    char *path = gf_format("%s/unshrunk/%.8s.json", triage->corpus,
                           gf_scenario_digest(&subject->scenario).text);
    if (gf_reproducer_save(path, &subject->scenario, gf_case_policy(subject), triage->about,
                           &error))
        gf_triage_say(triage, "unshrunk", gf_strdup(path));
    else
        gf_triage_say(triage, "error", gf_format("cannot save a suspect: %s", error.message));
    free(path);
}

static const char *follow(gf_triage *triage, const gf_suspect *suspect, gf_case *subject)
{
    *subject = gf_case_make(suspect->checker, suspect->scenario, &suspect->violation);
    gf_triage_allow(triage, suspect->checker, triage->shrink_deadline);
    const char *fingerprint = settle(triage, subject, suspect);
    if (fingerprint != NULL)
        gf_found_add(triage->found,
                     &(gf_failure){gf_case_policy(subject), suspect->scenario, &suspect->violation},
                     GF_FAILURE(subject));
    else if (suspect->novel && gf_triage_is_cut(triage, subject) &&
             gf_found_sighting(triage->found, &subject->violation)->found)
        shelve(triage, subject);
    return fingerprint;
}

static const char *follow_with_siblings(gf_triage *triage, const gf_suspect *suspect);

/* This recurs only through a new finding, of which there are few. */
static void follow_all(gf_triage *triage, gf_checker *checker, gf_scenarios siblings)
{
    for (gf_scenario *next = siblings.items; next < GF_END(&siblings); next++) {
        bool wanted = !triage->done && gf_checker_is_open(checker);
        gf_verdict verdict = wanted ? gf_checker_verdict(checker, next) : (gf_verdict){0};
        for (size_t i = 0; i < verdict.count && !triage->done && gf_checker_is_open(checker); i++)
            follow_with_siblings(triage,
                                 &(gf_suspect){checker, next, .violation = verdict.items[i]});
        gf_verdict_clear(&verdict);
        gf_scenario_clear(next);
    }
    free(siblings.items);
}

static const char *follow_with_siblings(gf_triage *triage, const gf_suspect *suspect)
{
    gf_case subject = {0};
    size_t before = triage->reported.count;
    const char *fingerprint = follow(triage, suspect, &subject);
    if (triage->reported.count > before && suspect->path == NULL)
        follow_all(triage, subject.checker, gf_case_siblings(&subject));
    gf_case_clear(&subject);
    return fingerprint;
}

const char *gf_triage_follow(gf_triage *triage, const gf_suspect *suspect)
{

    /* A run that stops at its first finding should name the graver one. */
    if (triage->first && suspect->path == NULL) {
        follow_all(triage, suspect->checker,
                   gf_offer_as_dispatch(suspect->checker, suspect->scenario, &suspect->violation));
        if (triage->done)
            return NULL;
    }
    return follow_with_siblings(triage, suspect);
}

/* A baseline cannot say what a smaller scenario did, so a new fingerprint shows the fault best. */
static bool is_new_anyway(gf_triage *triage, const gf_suspect *suspect)
{
    const char *fingerprint = gf_triage_follow(triage, suspect);
    return fingerprint != NULL && gf_strings_find(triage->known, fingerprint) < 0;
}

/* A request that passed among others is taken to have passed alone, which reads far better. */
static void allow_cut(gf_past *past, const gf_policy *policy, const gf_scenario *scenario,
                      const gf_violation *at)
{
    if (at->request < 0 || at->symptom->traits & GF_MANY_REQUESTS)
        return;
    gf_scenario cut = gf_scenario_copy(scenario);
    cut.steps.count = at->step + 1;
    for (size_t i = 0; i < at->step; i++)
        cut.steps.items[i].request_count = 0;
    gf_step *step = &cut.steps.items[at->step];
    step->requests += at->request;
    step->request_count = 1;
    gf_scenario_fit(&cut, policy);
    json_object_update_missing_new(past->failures,
                                   json_pack("{s[]}", gf_scenario_digest(&cut).text));
    gf_scenario_clear(&cut);
}

void gf_triage_compare(gf_triage *triage, gf_checker *checker, const gf_scenario *scenario,
                       const gf_verdict *verdict)
{
    gf_checker *comparer = triage->comparer;
    gf_triage_allow(triage, comparer, triage->shrink_deadline);
    for (size_t i = 0; i < verdict->count && !triage->done; i++) {
        gf_violation violation = verdict->items[i];
        gf_sighting *seen = gf_found_sighting(triage->found, &violation);
        if (seen->regressed || !gf_past_may_know(comparer->past, scenario))
            continue;
        gf_verdict beyond = {&violation, .count = 1};
        seen->excused |=
            gf_past_subtract(comparer->past, comparer, scenario, &beyond) && beyond.count == 0;
        if (beyond.count == 0)
            continue;
        if (comparer->past->checker == NULL)
            allow_cut(comparer->past, checker->facts->policy, scenario, &violation);
        if (comparer->past->checker != NULL ||
            !is_new_anyway(triage, &(gf_suspect){checker, scenario, .violation = violation}))
            gf_triage_follow(triage, &(gf_suspect){comparer, scenario, .violation = violation});
        else
            seen->regressed = true;
    }
}
