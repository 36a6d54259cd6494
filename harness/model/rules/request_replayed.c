#include "harness/model/rule.h"

const gf_symptom gf_symptom_replayed = {
    .rule = &gf_rule_request_replayed,
    .promise = "a request runs at most once",
    .message = "one {transport} request ran \"{name}\" more than once",
    .outcome = "the handler ran more than once",
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    GF_EACH_EVENT (call, history, GF_EVENT_CALL)
        if (gf_call_is_stray(call))
            gf_blame_event(history, verdict, &gf_symptom_replayed, call, call->name, NULL);
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history) {
        chances += at->tested && at->runs > 0;
        if ((at->request->raw.data ? at->marked_runs : at->runs) > at->decision.most_runs &&
            gf_request_is_single(at->request)) {
            gf_blame_request(history, verdict, &gf_symptom_replayed, at, at->tool, at->runs);
            gf_blame_unserved_too(verdict, at);
        }
    }
    return chances;
}

const gf_dynamic_rule gf_rule_request_replayed = {
    .about = {.id = "request-replayed",
              .summary = "one request ran a handler more than once",
              .description =
                  "A request stayed in place after its handler had run, usually because the "
                  "reply failed, and was served again. If a handler that failed is meant to be "
                  "tried again, say so with the policy's `retries`.",
              .fix = "consume the request before dispatching it",
              .example = "request = json.loads(path.read_text())\n"
                         "+path.unlink()\n"
                         "reply(dispatch(request))\n"
                         "-path.unlink()\n"},
    .check = check,
    .classify = gf_class_add_trouble,
};
