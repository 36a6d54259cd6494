#include "harness/triage/triage.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/triage/finding.h"
#include "harness/triage/reproducer.h"
#include "harness/triage/shrink.h"
#include "harness/triage/siblings.h"

enum { MOST_DOUBTS = 3 };

/* What it takes to describe a hang, and to wait for it with the longer limit. */
static const double hang_seconds = 8;

void gf_triage_clear(gf_triage *triage)
{
    gf_strings_clear(&triage->reported);
    json_decref(triage->settled);
    json_decref(triage->doubted);
}

void gf_triage_tell(const gf_triage *triage, const char *key, json_t *value)
{
    json_t *message = json_pack("{so}", key, value);
    char *text = json_dumps(message, JSON_COMPACT);
    char *line = gf_format("%s\n", text ? text : "{}");
    bool heard = gf_file_send(triage->pipe_fd, gf_bytes_of(line));
    (void)heard; /* if not, the command is gone, and this job is about to be killed */
    free(line);
    free(text);
    json_decref(message);
}

void gf_triage_say(const gf_triage *triage, const char *key, char *text)
{
    gf_text clean = {0};
    gf_text_sanitize(&clean, text);
    gf_triage_tell(triage, key, json_string(gf_text_bytes(&clean).data));
    gf_text_clear(&clean);
    free(text);
}

void gf_triage_warn(const gf_triage *triage, const gf_checker *checker, size_t *told)
{
    while (*told < checker->unsteady.count)
        gf_triage_say(triage, "warning",
                      gf_format("the value \"%s\" is unchecked: it differs between solo runs",
                                checker->unsteady.items[(*told)++]));
}

uint8_t *gf_found_flag(gf_found *found, const gf_violation *violation)
{
    size_t row = 0;
    for (; row + 1 < GF_COUNT(found->rows); row++) {
        const gf_symptom *held = NULL;
        if (atomic_compare_exchange_strong(&found->rows[row].symptom, &held, violation->symptom) ||
            held == violation->symptom)
            break;
    }
    return &found->rows[row].transports[violation->transport + 1];
}

static bool is_cut(const gf_triage *triage, const gf_case *subject)
{
    return subject->checker->cut || triage->observer->cut;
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

/* What a known fault left behind in a batch is no news, and one suspect of a kind is enough. */
static void doubt(gf_triage *triage, const gf_case *subject, const char *path)
{
    if (subject->violation.symptom == &gf_symptom_value &&
        gf_strings_find(&subject->checker->unsteady, subject->violation.name) >= 0)
        return;
    char *kind =
        gf_format("%s %d", subject->violation.symptom->promise, subject->violation.transport);
    if (doubts_of(triage, kind) == 0 && !*gf_found_flag(triage->found, &subject->violation) &&
        subject->checker->failure == NULL)
        report(triage, subject, path, gf_case_finding(subject, NULL), false);
    json_object_set_new(triage->doubted, kind, json_integer(1));
    free(kind);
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

/* Takes `draft`, which describes the case as it was when its digest was `drafted`. */
static const char *announce(gf_triage *triage, const gf_case *subject, gf_finding *draft,
                            gf_digest drafted, const char *path)
{
    const char *fingerprint = remember(triage, draft->fingerprint);
    gf_finding *finding = draft;
    if (strcmp(gf_scenario_digest(&subject->scenario).text, drafted.text) != 0) {
        finding = gf_case_finding(subject, triage->observer);
        free(finding->fingerprint);
        finding->fingerprint = gf_strdup(fingerprint); /* even if this last look was cut short */
        gf_finding_free(draft);
    }
    triage->done |= subject->violation.abandoned ||
                    (triage->known != NULL && gf_strings_find(triage->known, fingerprint) < 0);
    if (subject->violation.abandoned)
        blame_adapter(triage, subject, path, finding);
    else
        report(triage, subject, path, finding, true);
    return fingerprint;
}

/* The fingerprint, or NULL. `whole` says whether the shrinking came to its end. */
static const char *conclude(gf_triage *triage, gf_case *subject, const char *path, bool whole)
{
    gf_finding *draft = gf_case_finding(subject, triage->observer);
    gf_digest drafted = gf_scenario_digest(&subject->scenario);
    const char *fingerprint = NULL;
    json_int_t doubts = doubts_of(triage, draft->fingerprint);
    if (!whole)
        gf_strings_add(&draft->needs, "perhaps less: the time ran out while it was shrunk");
    if (!gf_checker_is_open(subject->checker) || !gf_checker_is_open(triage->observer)) {
        doubt(triage, subject, path);
    } else if (gf_strings_find(&triage->reported, draft->fingerprint) >= 0) {
        fingerprint = remember(triage, draft->fingerprint);
    } else if (doubts < MOST_DOUBTS) {
        bool own = whole && path == NULL;
        if ((own && adopt_saved(triage, subject, draft)) || polish_and_confirm(subject, own))
            return announce(triage, subject, draft, drafted, path);
        json_object_set_new(triage->doubted, draft->fingerprint, json_integer(doubts + 1));
        doubt(triage, subject, path);
    }
    if (fingerprint == NULL && is_cut(triage, subject) &&
        !*gf_found_flag(triage->found, &subject->violation))
        gf_triage_tell(triage, "undecided", json_true());
    gf_finding_free(draft);
    return fingerprint;
}

static void allow_until(gf_triage *triage, gf_checker *checker, double deadline)
{
    checker->deadline = triage->observer->deadline = deadline;
    checker->cut = triage->observer->cut = false;
}

static const char *settle(gf_triage *triage, gf_case *subject, const gf_suspect *suspect)
{
    bool holds = gf_shrink_guess(subject) || gf_case_holds(subject) ||
                 (suspect->batch != NULL && gf_batch_absorb(suspect->batch, subject));
    if (!holds) {
        doubt(triage, subject, suspect->path);
        return NULL;
    }
    if (subject->violation.symptom == &gf_symptom_timeout && triage->deadline > 0 &&
        suspect->path == NULL)
        subject->checker->deadline = triage->deadline - hang_seconds;
    gf_shrink(subject);
    /* Half shrunk, a known fault could pass for a new one. */
    bool whole = gf_checker_is_open(subject->checker);
    if (!whole && (*gf_found_flag(triage->found, &subject->violation) || suspect->path != NULL))
        return NULL;

    const gf_violation *at = &subject->violation;
    char *key = gf_format("%s %s %s %llx", gf_scenario_digest(&subject->scenario).text,
                          at->symptom->promise, at->name, (unsigned long long)at->site);
    const char *fingerprint = gf_json_get(triage->settled, key);
    if (fingerprint == NULL) {
        allow_until(triage, subject->checker, triage->deadline);
        fingerprint = conclude(triage, subject, suspect->path, whole);
        /* A doubt is not kept: every later suspect of that fault shrinks to this scenario too. */
        if (fingerprint != NULL)
            json_object_set_new_nocheck(triage->settled, key, json_string(fingerprint));
    }
    free(key);
    return fingerprint != NULL ? remember(triage, fingerprint) : NULL;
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
    allow_until(triage, suspect->checker, triage->shrink_deadline);
    const char *fingerprint = settle(triage, subject, suspect);
    if (fingerprint != NULL)
        *gf_found_flag(triage->found, &suspect->violation) =
            *gf_found_flag(triage->found, &subject->violation) = 1;
    else if (suspect->novel && is_cut(triage, subject) &&
             *gf_found_flag(triage->found, &subject->violation))
        shelve(triage, subject);
    return fingerprint;
}

static const char *follow_with_siblings(gf_triage *triage, const gf_suspect *suspect);

/* This recurs only through a new finding, of which there are few. */
static void follow_all(gf_triage *triage, gf_checker *checker, gf_scenarios siblings)
{
    for (gf_scenario *next = siblings.items; next < siblings.items + siblings.count; next++) {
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
    if (triage->settled == NULL) {
        triage->settled = json_object();
        triage->doubted = json_object();
    }
    /* A run that stops at its first finding should name the graver one. */
    if (triage->known != NULL && suspect->path == NULL) {
        follow_all(triage, suspect->checker,
                   gf_offer_as_dispatch(suspect->checker, suspect->scenario, &suspect->violation));
        if (triage->done)
            return NULL;
    }
    return follow_with_siblings(triage, suspect);
}
