#include "harness/model/rule.h"

static void explain_symptom(const gf_failure *failure, gf_text *text)
{
    const gf_step *step = gf_failure_step(failure);
    const gf_transport *transports = failure->policy->transports;
    gf_text_printf(text, "the %s and %s transports decided one request differently",
                   transports[step[-1].transport].name, transports[step->transport].name);
}

const gf_symptom gf_symptom_mismatch = {
    .rule = &gf_rule_transport_mismatch,
    .promise = "the transports decide alike",
    .explain = explain_symptom,
    .outcome = "decided otherwise than before",
    .traits = GF_BY_LOAD,
};

/* Whether the step repeats the one before it on another transport, where the two must decide alike.
 */
static bool is_twin(const gf_policy *policy, const gf_step *step, const gf_step *before)
{
    if (policy->closes_on_malformed || step->reuse_kernel || before->reuse_kernel)
        return false;
    return step->type == &gf_step_execute && before->type == &gf_step_execute &&
           before->transport != step->transport && before->session == step->session &&
           before->thread == step->thread && gf_grant_equal(&before->grant, &step->grant) &&
           before->empty_token == step->empty_token &&
           before->request_count == step->request_count && before->pause.hit == 0;
}

static bool is_request(const gf_history *history, const gf_request_record *at)
{
    const gf_wire *wire = history->policy->transports[at->in->step->transport].wire;
    return wire->is_request != NULL && wire->is_request(at->request->raw);
}

/* The model decides plain requests, so only raw ones are left to differ. */
static void check_twins(const gf_history *history, const gf_step_record *step, gf_verdict *verdict)
{
    for (size_t i = 0; i < step->step->request_count; i++) {
        const gf_request_record *at = &step->requests[i], *twin = &step[-1].requests[i];
        bool alike = at->runs == twin->runs && (at->runs == 0 || at->tool == twin->tool);
        if (!gf_bytes_equal(at->request->raw, twin->request->raw) || at->request->inject ||
            twin->request->inject || at->decision.reasons & GF_PERHAPS_EXPIRED ||
            !gf_toolset_is_empty(&step->rights.lingering))
            return;
        if (at->request->raw.data == NULL
                ? !alike || !gf_request_is_plain(at->request) || !gf_request_is_plain(twin->request)
                : !is_request(history, at) || !is_request(history, twin))
            return;
        /* The first of the two may have left a result or an approval for the second. */
        int tool = at->runs ? at->tool : twin->tool;
        const gf_tool *ran = tool >= 0 ? &history->policy->tools[tool] : NULL;
        if (!alike && ran != NULL && (ran->cached || ran->approval == GF_APPROVAL_ALWAYS))
            return;
        if (!alike) {
            gf_blame_request(history, verdict, &gf_symptom_mismatch, at, tool, 0);
            return;
        }
    }
}

/* It speaks only where no rule before it in the table has. */
static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    uint64_t chances = 0;
    for (const gf_step_record *step = history->steps + 1;
         step < history->steps + history->scenario->steps.count; step++) {
        if (!is_twin(history->policy, step->step, step[-1].step))
            continue;
        for (size_t i = 0; i < step->step->request_count; i++)
            chances += step->requests[i].tested;
        if (history->whole && verdict->count == 0)
            check_twins(history, step, verdict);
    }
    return chances;
}

const gf_dynamic_rule gf_rule_transport_mismatch = {
    .about = {.id = "transport-mismatch",
              .summary = "two transports decide the same request differently",
              .description =
                  "The same request under the same grant was served on one transport and refused "
                  "on another, and no other rule says which is wrong.",
              .fix = "decide requests in one function that every transport calls",
              .confirms = "unchecked-dispatch",
              .example = "def serve_socket(request):\n"
                         "    return decide(request[\"tool\"])\n"
                         "\n"
                         "def serve_file(request):\n"
                         "-    return decide(request[\"tool\"].strip())\n"
                         "+    return decide(request[\"tool\"])\n"},
    .check = check,
    .classify = gf_class_add_nothing,
};
