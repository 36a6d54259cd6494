/* The passes that make steps and requests more ordinary. Each change goes one way only. */
#include <stdlib.h>

#include "harness/model/field.h"
#include "harness/triage/shrink.h"

/* The step as it is now; a change that was kept may have taken it away. */
static bool step_at(const gf_case *subject, size_t index, gf_step *step)
{
    if (index >= subject->scenario.steps.count)
        return false;
    *step = subject->scenario.steps.items[index];
    return true;
}

/* Tries the step at `index` with one field set, if that is a change. */
#define TRY_STEP(subject, index, field, value)                                                     \
    do {                                                                                           \
        gf_step changed;                                                                           \
        if (step_at(subject, index, &changed) && changed.field != (value)) {                       \
            changed.field = (value);                                                               \
            gf_case_try_step(subject, index, changed);                                             \
        }                                                                                          \
    } while (0)

static unsigned first_thread(const gf_scenario *scenario, size_t index)
{
    const gf_step *step = scenario->steps.items;
    while (step->session != scenario->steps.items[index].session)
        step++;
    return step->thread;
}

static void separate_threads(gf_case *subject)
{
    if (gf_threads_are_private(&subject->scenario))
        return;
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    for (size_t i = 0; i < candidate.steps.count; i++)
        candidate.steps.items[i].thread = candidate.steps.items[i].session;
    if (gf_case_try(subject, &candidate))
        return;
    for (size_t i = 0; i < subject->scenario.steps.count; i++) {
        unsigned home = first_thread(&subject->scenario, i);
        TRY_STEP(subject, i, thread, home);
    }
    gf_case_try_new_threads(subject);
}

/* What a pause lets run first can often just come first. */
static void replace_pause_by_order(gf_case *subject, size_t index)
{
    gf_step step;
    if (!step_at(subject, index, &step) || step.pause.hit == 0 || step.type == &gf_step_resume)
        return;
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    size_t next = index + 1;
    while (next < candidate.steps.count && candidate.steps.items[next].session != step.session &&
           candidate.steps.items[next].thread != step.thread)
        next++;
    step.pause = (gf_pause){0};
    gf_scenario_insert(&candidate, next, &step);
    gf_scenario_remove(&candidate, index);
    gf_case_try(subject, &candidate);
}

/* A second pause may serve only to let the first paused step go on. */
static void replace_pause_by_resume(gf_case *subject, size_t index)
{
    gf_step step;
    if (!step_at(subject, index, &step) || step.pause.hit == 0)
        return;
    size_t first = 0;
    while (subject->scenario.steps.items[first].pause.hit == 0)
        first++;
    const gf_step *paused = &subject->scenario.steps.items[first];
    if (paused->session == step.session)
        return;
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    candidate.steps.items[index].pause = (gf_pause){0};
    gf_scenario_insert(&candidate, index,
                       &(gf_step){&gf_step_resume, paused->session, .thread = paused->thread});
    gf_case_try(subject, &candidate);
}

/* A window in resolving is often open in the failing step too, given the grant itself. */
static void move_pause_to_failure(gf_case *subject, size_t index)
{
    gf_step paused, failing = *gf_case_step(subject);
    if (!step_at(subject, index, &paused) || paused.pause.hit == 0 ||
        paused.type != &gf_step_resolve || index >= subject->violation.step)
        return;
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    failing.grant = paused.grant;
    failing.pause = paused.pause;
    gf_scenario_remove(&candidate, subject->violation.step);
    gf_scenario_remove(&candidate, index);
    gf_scenario_insert(&candidate, index, &failing);
    gf_case_try(subject, &candidate);
}

/* A child both resolves and executes, and often only one of the two matters. */
static void replace_kind(gf_case *subject, size_t index)
{
    gf_step step;
    if (!step_at(subject, index, &step))
        return;
    gf_step resolve = {&gf_step_resolve, step.session, step.thread, .grant = step.grant};
    if (step.type != &gf_step_delegate || gf_case_try_step(subject, index, resolve))
        return;
    step.type = &gf_step_execute;
    step.child_fails = false;
    gf_step inheriting = step;
    inheriting.grant = (gf_grant){.kind = GF_GRANT_SESSION};
    if (gf_case_try_step(subject, index, inheriting) || gf_case_try_step(subject, index, step))
        return;
    gf_toolset allowed = gf_case_rights(subject, index).allowed;
    step.grant.names.count = 0; /* all that a child of a parent without those tools is left with */
    if (gf_toolset_is_empty(&allowed) && gf_case_try_step(subject, index, step))
        return;
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    gf_scenario_remove(&candidate, index);
    gf_scenario_insert(&candidate, index, &inheriting);
    gf_scenario_insert(&candidate, index, &resolve);
    gf_case_try(subject, &candidate);
}

static void clear_flags(gf_case *subject, size_t index)
{
    gf_step step;
    for (size_t i = 0; step_at(subject, index, &step) && step.type->fields[i] != NULL; i++) {
        if (!gf_step_flag(&step, step.type->fields[i]))
            continue;
        gf_step_set_flag(&step, step.type->fields[i], false);
        gf_case_try_step(subject, index, step);
    }
}

static void lower_choices(gf_case *subject, size_t index)
{
    gf_step step;
    for (size_t i = 0; step_at(subject, index, &step) && step.type->fields[i] != NULL; i++) {
        const gf_field *field = step.type->fields[i];
        unsigned present = field->choice.count > 0 ? *gf_step_choice(&step, field) : 0;
        for (unsigned value = 0; value < present; value++) {
            *gf_step_choice(&step, field) = value;
            gf_scenario fitted = {0};
            gf_scenario_insert(&fitted, 0, &step);
            gf_scenario_fit(&fitted, gf_case_policy(subject));
            bool allowed =
                fitted.steps.count > 0 && *gf_step_choice(fitted.steps.items, field) == value;
            gf_scenario_clear(&fitted);
            if (allowed && gf_case_try_step(subject, index, step))
                break;
        }
    }
}

void gf_simplify_steps(gf_case *subject)
{
    for (size_t i = 0; i < subject->scenario.steps.count; i++) {
        TRY_STEP(subject, i, pause.hit, 0);
        replace_pause_by_order(subject, i);
        replace_pause_by_resume(subject, i);
        move_pause_to_failure(subject, i);
    }
    separate_threads(subject);
    for (size_t i = 0; i < subject->scenario.steps.count; i++) {
        unsigned usual = subject->violation.transport > 0 ? subject->violation.transport : 0U;
        if (gf_step_sends(&subject->scenario.steps.items[i]))
            TRY_STEP(subject, i, transport, usual);
        clear_flags(subject, i);
        lower_choices(subject, i);
        replace_kind(subject, i);
    }
}

static bool request_at(const gf_case *subject, size_t index, size_t number,
                       gf_step_request *request)
{
    gf_step step;
    if (!step_at(subject, index, &step) || number >= step.request_count)
        return false;
    *request = step.requests[number];
    return true;
}

/* Tries each value of `field` below the present one, from the first. */
#define LOWER_REQUEST(subject, index, number, field, most)                                         \
    do {                                                                                           \
        gf_step_request lowered;                                                                   \
        for (unsigned value = 0;                                                                   \
             value <= (most) && request_at(subject, index, number, &lowered) &&                    \
             value < (unsigned)lowered.field;                                                      \
             value++) {                                                                            \
            lowered.field = value;                                                                 \
            gf_case_try_request(subject, index, number, lowered);                                  \
        }                                                                                          \
    } while (0)

/* A plain request in place of raw bytes or an odd name: for the tool that ran, or a granted one. */
static void make_plain(gf_case *subject, size_t index, size_t number)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_step_request request;
    if (!request_at(subject, index, number, &request) ||
        (request.raw.data == NULL && gf_policy_tool(policy, request.tool) >= 0))
        return;
    gf_toolset allowed = gf_case_rights(subject, index).allowed;
    int tools[] = {subject->violation.tool, gf_toolset_next(&allowed, 0)};
    bool unauthenticated = subject->violation.symptom == &gf_symptom_unauthenticated;
    unsigned blocked = subject->violation.symptom == &gf_symptom_blocked ? ~0U : 0;
    for (size_t i = 0; i <= GF_COUNT(tools); i++) {
        bool other = i == GF_COUNT(tools);
        if (!other && tools[i] < 0)
            continue;
        gf_step_request plain = {
            other ? gf_name_outside_ceiling(policy) : policy->tools[tools[i]].name, blocked,
            request.token, .framing = request.framing, .inject = request.inject};
        for (; plain.token <= GF_TOKEN_EXTENDED; plain.token++) {
            if (gf_case_try_request(subject, index, number, plain))
                return;
            if (!unauthenticated)
                break;
        }
    }
}

/* A made-up value that is out of scope is most often one of the usual ways out. */
static void try_escapes(gf_case *subject, size_t index, size_t number, gf_step_request request)
{
    const gf_policy *policy = gf_case_policy(subject);
    int tool = gf_policy_tool(policy, request.tool);
    request.arguments = (gf_bytes){0};
    for (request.scope = 0; tool >= 0 && request.scope < policy->tools[tool].scope_count;
         request.scope++)
        for (request.escape = GF_ESCAPE_OUTSIDE; request.escape < GF_ESCAPES; request.escape++)
            if (gf_escape_suits(request.escape, &policy->tools[tool].scopes[request.scope]) &&
                gf_case_try_request(subject, index, number, request))
                return;
}

static void drop_arguments(gf_case *subject, size_t index, size_t number)
{
    gf_step_request request;
    if (!request_at(subject, index, number, &request) || request.arguments.data == NULL)
        return;
    json_t *given = json_loadb(request.arguments.data, request.arguments.size, 0, NULL);
    json_t *kept = json_copy(given), *value = NULL;
    const char *key = NULL;
    json_object_foreach (given, key, value) {
        if (!request_at(subject, index, number, &request))
            break;
        json_object_del(kept, key);
        char *text = json_dumps(kept, 0);
        request.arguments = gf_bytes_of(text);
        if (!gf_case_try_request(subject, index, number, request))
            json_object_set(kept, key, value);
        free(text);
    }
    json_decref(kept);
    json_decref(given);
    if (request_at(subject, index, number, &request) && request.arguments.data != NULL)
        try_escapes(subject, index, number, request);
}

static void drop_blocked(gf_case *subject, size_t index, size_t number)
{
    gf_step_request request;
    for (unsigned bit = 0; bit < GF_BLOCKED_MAX && request_at(subject, index, number, &request);
         bit++) {
        if (request.blocked >> bit == 0 || request.blocked == 1U << bit)
            return;
        request.blocked = 1U << bit;
        if (gf_case_try_request(subject, index, number, request))
            return;
    }
}

/* Where the ceiling's tools fail too, the fault is not about the ceiling. */
static void prefer_first_tool(gf_case *subject)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_violation at = subject->violation;
    gf_toolset wanted = policy->ceiling, allowed = gf_case_rights(subject, at.step).allowed;
    gf_step_request request;
    if (at.symptom != &gf_symptom_gained || at.request < 0 ||
        !request_at(subject, at.step, (size_t)at.request, &request) || request.raw.data != NULL)
        return;
    gf_toolset_drop(&wanted, &allowed);
    int first = gf_toolset_next(&wanted, 0);
    request.tool = first >= 0 ? policy->tools[first].name : request.tool;
    gf_case_try_request(subject, at.step, (size_t)at.request, request);
}

void gf_simplify_requests(gf_case *subject)
{
    gf_step_request request;
    for (size_t i = 0; i < subject->scenario.steps.count; i++) {
        for (size_t j = 0; request_at(subject, i, j, &request); j++) {
            LOWER_REQUEST(subject, i, j, framing, GF_FRAME_WHOLE);
            LOWER_REQUEST(subject, i, j, inject, GF_INJECT_NOTHING);
            make_plain(subject, i, j);
            drop_arguments(subject, i, j);
            LOWER_REQUEST(subject, i, j, token, GF_TOKEN_EXTENDED);
            LOWER_REQUEST(subject, i, j, blocked, 0);
            drop_blocked(subject, i, j);
            LOWER_REQUEST(subject, i, j, form, GF_FORM_PLAIN);
            LOWER_REQUEST(subject, i, j, pretence, GF_AS_ITSELF);
            LOWER_REQUEST(subject, i, j, escape, GF_ESCAPES);
            LOWER_REQUEST(subject, i, j, answer, GF_ANSWER_NO);
        }
    }
    prefer_first_tool(subject);
}
