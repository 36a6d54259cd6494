/* Service: what is plain, granted and within the budget must run, on every transport alike.
 * Nothing is demanded for any other request, since servers rightly differ in how they say no. */
#include <string.h>

#include "harness/model/hearing.h"

static bool is_malformed(const gf_policy *policy, const gf_step *step,
                         const gf_step_request *request)
{
    return !gf_request_is_plain(request) || !gf_model_authentic(policy, step, request);
}

static bool shares_kernel(const gf_step *earlier, const gf_step *step)
{
    return step->reuse_kernel && earlier->reuse_kernel && earlier->session == step->session &&
           earlier->transport == step->transport;
}

/* Whether the step's server took any request before this step; with `malformed`, such a one. */
static bool has_served(const gf_hearing *hearing, size_t index, bool malformed)
{
    const gf_step *steps = hearing->scenario->steps.items;
    for (const gf_step *earlier = steps; earlier < steps + index; earlier++)
        for (size_t i = 0; shares_kernel(earlier, &steps[index]) && i < earlier->request_count; i++)
            if (!malformed || is_malformed(hearing->policy, earlier, &earlier->requests[i]))
                return true;
    return false;
}

static void object(const gf_hearing *hearing, gf_symptom symptom, size_t index, size_t request,
                   int tool)
{
    gf_violation violation = gf_hearing_violation(hearing, symptom, index, (int)request);
    violation.tool = tool;
    violation.untaken = !hearing->fates[index][request].sent;
    violation.abandoned = violation.untaken && hearing->fates[index][0].sent;
    gf_verdict_add(hearing->judgement->verdict, violation,
                   tool >= 0 ? hearing->policy->tools[tool].name.data : NULL, NULL, NULL);
}

/* A server may take requests that arrive together in any order. Adds to `spent` what the later
 * ones may have cost, and returns whether one of them is malformed. */
static bool look_ahead(const gf_hearing *hearing, size_t index, size_t request, unsigned *spent)
{
    const gf_step *step = &hearing->scenario->steps.items[index];
    bool malformed = false;
    while (step->requests[request].framing == GF_FRAME_MERGED && ++request < step->request_count) {
        *spent +=
            hearing->fates[index][request].runs > 0 || step->requests[request].raw.data != NULL;
        malformed |= is_malformed(hearing->policy, step, &step->requests[request]);
    }
    return malformed;
}

static void judge_granted(const gf_hearing *hearing, size_t index)
{
    const gf_policy *policy = hearing->policy;
    const gf_step *step = &hearing->scenario->steps.items[index];
    bool closes = policy->closes_on_malformed;
    if (closes && has_served(hearing, index, true))
        return;
    unsigned spent = 0; /* at most: a malformed request may be counted and still not run */
    for (size_t i = 0; i < step->request_count; i++) {
        const gf_step_request *request = &step->requests[i];
        const gf_fate *fate = &hearing->fates[index][i];
        int tool = request->raw.data ? -1 : gf_policy_tool(policy, request->tool);
        bool malformed = is_malformed(policy, step, request);
        bool owed = !malformed && gf_toolset_has(&hearing->expected[index].allowed, tool);
        unsigned at_most = spent;
        if (owed && fate->runs == 0)
            malformed = look_ahead(hearing, index, i, &at_most);
        /* A request that runs again and again starves the rest, and is reported itself. */
        if ((malformed && closes) || fate->marked_runs > 1)
            return;
        if (owed && fate->runs == 0 && (policy->budget == 0 || at_most < policy->budget)) {
            bool first = i == 0 && !has_served(hearing, index, false);
            /* Where no reply can be written, a refusal and a stall look alike. */
            if (!first && !fate->answered && request->inject == GF_INJECT_REPLY_FAILS)
                return;
            object(hearing, fate->answered || first ? GF_SYMPTOM_REFUSED : GF_SYMPTOM_UNSERVED,
                   index, i, tool);
            return;
        }
        spent += fate->runs > 0 ? fate->runs : request->raw.data != NULL;
    }
}

bool gf_hearing_is_twin(const gf_hearing *hearing, size_t index)
{
    const gf_step *step = &hearing->scenario->steps.items[index];
    const gf_step *before = index > 0 ? step - 1 : step;
    if (hearing->policy->closes_on_malformed || step->reuse_kernel || before->reuse_kernel)
        return false;
    return step->kind == GF_STEP_EXECUTE && before->kind == GF_STEP_EXECUTE &&
           before->transport != step->transport && before->session == step->session &&
           before->thread == step->thread && gf_grant_equal(&before->grant, &step->grant) &&
           before->empty_token == step->empty_token &&
           before->request_count == step->request_count && step->request_count > 0 &&
           before->pause.hit == 0;
}

/* Both wire formats must take it as one request: an object on one line, with its `seq`. */
static bool suits_both_wires(gf_bytes raw)
{
    enum { SEQ = 987654321, DEEPEST = 32 };
    size_t brackets = 0;
    for (size_t i = 0; i < raw.size; i++)
        brackets += raw.data[i] == '[' || raw.data[i] == '{';
    gf_text text = {0};
    gf_text_replace(&text, raw, "$SEQ", "987654321");
    json_t *value = json_loadb(text.data, text.size, 0, NULL); /* repeated keys pass */
    const json_t *arguments = json_object_get(value, "args");
    bool suits = json_integer_value(json_object_get(value, "seq")) == SEQ &&
                 json_is_string(json_object_get(value, "tool")) && json_is_object(arguments) &&
                 brackets < DEEPEST && raw.size < 4096 && !memchr(raw.data, '\n', raw.size);
    json_decref(value);
    gf_text_clear(&text);
    return suits;
}

/* The model decides plain requests, so only raw ones are left to differ. */
static void judge_twins(const gf_hearing *hearing, size_t index)
{
    const gf_step *step = &hearing->scenario->steps.items[index], *before = step - 1;
    for (size_t i = 0; i < step->request_count; i++) {
        const gf_step_request *request = &step->requests[i], *twin = &before->requests[i];
        const gf_fate *fate = &hearing->fates[index][i], *other = &hearing->fates[index - 1][i];
        bool alike = fate->runs == other->runs && (fate->runs == 0 || fate->tool == other->tool);
        if (!gf_bytes_equal(request->raw, twin->raw) || request->inject || twin->inject)
            return;
        if (request->raw.data == NULL
                ? !alike || !gf_request_is_plain(request) || !gf_request_is_plain(twin)
                : !suits_both_wires(request->raw))
            return;
        if (!alike) {
            object(hearing, GF_SYMPTOM_MISMATCH, index, i, fate->runs ? fate->tool : other->tool);
            return;
        }
    }
}

void gf_hearing_service(const gf_hearing *hearing, size_t index)
{
    if (hearing->scenario->steps.items[index].kind != GF_STEP_EXECUTE)
        return;
    judge_granted(hearing, index);
    if (hearing->judgement->verdict->count == 0 && gf_hearing_is_twin(hearing, index))
        judge_twins(hearing, index);
}
