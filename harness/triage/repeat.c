#include "harness/triage/repeat.h"
#include "harness/triage/cause.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SHAPES = 3, MOST_WRITERS = 3 };

static void keep_traits(gf_step *step, unsigned traits)
{
    step->reuse_kernel &= (traits & GF_TRAIT_KERNEL) != 0;
    step->child_fails &= (traits & GF_TRAIT_CHILD_FAILS) != 0;
    if (!(traits & GF_TRAIT_REPEATED))
        step->repeat = (gf_repeat){0};
    if (!(traits & (GF_TRAIT_REUSED | GF_TRAIT_MOVED)))
        step->thread = step->session;
    if (!(traits & GF_TRAIT_PAUSED))
        step->pause = (gf_pause){0};
}

/* The failing step, and before it the last of each kind that the shape has: its session's own, and
 * if the shape has several sessions, another's. The grant that it falls back on stays too.
 */
static gf_scenario cut_to(const gf_failure *suspect, const gf_shape *shape)
{
    const gf_violation *at = suspect->violation;
    const gf_step *steps = suspect->scenario->steps.items;
    gf_scenario cut = {0};
    uint8_t taken[GF_STEP_TYPES_MAX][2] = {0};
    for (size_t i = at->step + 1; i-- > 0;) {
        gf_step step = steps[i];
        unsigned row = gf_step_type_row(step.type);
        bool other = step.session != steps[at->step].session;
        bool grants = step.type == &gf_step_resolve && !other &&
                      steps[at->step].grant.kind == GF_GRANT_SESSION;
        unsigned wanted = shape->steps[row] > 0 ? shape->steps[row] : grants;
        if (i < at->step && ((other && shape->sessions == 1) || taken[row][other] >= wanted))
            continue;
        taken[row][other] += i < at->step;
        gf_step_request request = {0};
        if (i < at->step) {
            step.request_count = 0;
        } else if (at->request >= 0) {
            request = step.requests[at->request];
            if (!(shape->traits & GF_TRAIT_MALFORMED) && at->tool >= 0 &&
                at->symptom != &gf_symptom_offered)
                request = (gf_step_request){.tool = suspect->policy->tools[at->tool].name};
            step.requests = &request;
            step.request_count = 1;
        }
        keep_traits(&step, shape->traits);
        gf_scenario_insert(&cut, 0, &step);
    }
    gf_scenario_fit(&cut, suspect->policy);
    return cut;
}

static bool fails_in_known_shape(const gf_found *found, gf_checker *checker,
                                 const gf_failure *suspect)
{
    const gf_shape *shape = NULL;
    bool repeat = false;

    for (size_t index = 0, left = MOST_SHAPES;
         !repeat && left > 0 && (shape = gf_found_within(found, suspect, &index)) != NULL; left--) {
        gf_scenario cut = cut_to(suspect, shape);
        gf_verdict verdict = gf_checker_verdict(checker, &cut);
        repeat = gf_verdict_match(&verdict, suspect->violation) != NULL;
        gf_verdict_clear(&verdict);
        gf_scenario_clear(&cut);
    }
    return repeat;
}

static bool has_bleed(const gf_triage *triage, const gf_case *subject, const char *variable)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_finding *finding = gf_finding_new(gf_rule_session_bleed.about.id, GF_LEVEL_ERROR);
    int own = subject->violation.transport;
    bool known = false;
    for (int i = -1; variable != NULL && i < (int)policy->transport_count; i++) {
        gf_string_replace(&finding->transport,
                          gf_strdup(i < 0 ? NULL : policy->transports[i].name));
        gf_finding_identify(finding, variable);
        known |=
            (own < 0 || own == i) && gf_strings_find(&triage->reported, finding->fingerprint) >= 0;
    }
    gf_finding_free(finding);
    return known;
}

/* The failing step, after its own grant and then one step of another session. */
static gf_scenario after_writer(const gf_failure *suspect, const gf_step *writer)
{
    gf_scenario cut = cut_to(suspect, &(gf_shape){.sessions = 1});
    gf_step step = *writer;
    keep_traits(&step, 0);
    step.session = step.thread = 1;
    step.request_count = 0;
    gf_scenario_insert(&cut, cut.steps.count - 1, &step);
    gf_scenario_fit(&cut, suspect->policy);
    return cut;
}

/* A traced run is slow, and two kinds of step mostly meet in one variable. */
static const char *variable_of(gf_triage *triage, const gf_case *subject, const gf_step *writer)
{
    char *key = gf_format("variable %s %s", writer->type->name, gf_case_step(subject)->type->name);
    if (json_object_get(triage->settled, key) == NULL) {
        char *variable = gf_cause_variable(subject, triage->observer);
        json_object_set_new(triage->settled, key, json_string_nocheck(variable));
        free(variable);
    }
    const char *variable = gf_json_get(triage->settled, key);
    free(key);
    return variable;
}

/* A bleed is named by its variable, whichever step wrote that. */
static bool bleeds_through_known_variable(gf_triage *triage, gf_checker *checker,
                                          const gf_failure *suspect)
{
    const gf_step *failing = gf_failure_step(suspect);
    gf_case subject = gf_case_make(checker, suspect->scenario, suspect->violation);
    unsigned left = MOST_WRITERS;
    bool known = false;
    for (const gf_step *writer = failing; left > 0 && writer-- > suspect->scenario->steps.items;) {
        if (writer->session == failing->session ||
            (writer->type != &gf_step_resolve && !(writer->type->traits & GF_STEP_ASIDE)))
            continue;
        gf_scenario cut = after_writer(suspect, writer);
        left--;
        if (gf_case_try(&subject, &cut)) {
            known = has_bleed(triage, &subject, variable_of(triage, &subject, writer));
            break;
        }
    }
    gf_case_clear(&subject);
    return known;
}

/* Other symptoms have few kinds of suspect, and several classes of one shape. */
bool gf_is_repeat(gf_triage *triage, gf_checker *checker, const gf_failure *suspect)
{
    return suspect->violation->symptom->traits & GF_OF_TOOL &&
           gf_found_sighting(triage->found, suspect->violation)->found &&
           (fails_in_known_shape(triage->found, checker, suspect) ||
            bleeds_through_known_variable(triage, checker, suspect));
}
