#include "harness/model/rule.h"

static void explain_symptom(const gf_failure *failure, gf_text *text)
{
    gf_text_printf(text, "\"%s\" ran %s", failure->violation->name,
                   gf_failure_step(failure)->empty_token ? "though the server's token is empty"
                                                         : "without the right token");
}

const gf_symptom gf_symptom_unauthenticated = {
    .rule = &gf_rule_unauthenticated_dispatch,
    .promise = "no handler runs without the token",
    .explain = explain_symptom,
    .outcome = "expected a refusal, but the handler ran",
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    GF_EACH_EVENT (call, history, GF_EVENT_CALL)
        if (call->request >= 0 && gf_history_request(history, call)->decision.reasons & GF_FORGED)
            gf_blame_event(history, verdict, &gf_symptom_unauthenticated, call, call->name, NULL);
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->tested && at->decision.tool >= 0 &&
                   (at->decision.reasons & (GF_UNGRANTED | GF_FORGED | GF_SPENT)) == GF_FORGED;
    return chances;
}

/* The public header fixes the numbers of gf_token_kind. */
static void classify(const gf_failure *failure, gf_text *class)
{
    const gf_step *step = gf_failure_step(failure);
    gf_class_add_traits(failure, ~0U, class);
    if (!step->empty_token)
        gf_text_printf(class, " token-%u", step->requests[failure->violation->request].token);
}

const gf_dynamic_rule gf_rule_unauthenticated_dispatch = {
    .about = {.id = "unauthenticated-dispatch",
              .summary = "a handler ran without the right token",
              .description =
                  "A request with a missing or wrong token reached a handler. A server whose own "
                  "token is empty must refuse everything.",
              .fix = "compare the token first, and refuse all requests when the server's is empty",
              .confirms = "fail-open empty-grant-widened",
              .example =
                  "def authentic(request):\n"
                  "-    return request.get(\"token\", \"\") == TOKEN\n"
                  "+    given = str(request.get(\"token\", \"\")).encode(errors=\"replace\")\n"
                  "+    return bool(TOKEN) and hmac.compare_digest(given, TOKEN.encode())\n"},
    .check = check,
    .classify = classify,
};
