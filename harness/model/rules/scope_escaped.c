#include "harness/model/rule.h"
#include "harness/model/words.h"

static const gf_symptom escaped = {
    .rule = &gf_rule_scope_escaped,
    .promise = "an argument stays within its scope",
    .message = "a handler of {session} got {name}={found}, which lies outside its scope",
    .outcome = "the handler got {found}",
    .traits = GF_BY_NAME,
};

static bool would_show(const gf_history *history, const char *message)
{
    (void)message;
    return gf_history_names(history, GF_EVENT_SCOPED, "");
}

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    GF_EACH_EVENT (event, history, GF_EVENT_SCOPED)
        if (event->text != NULL &&
            (event->request < 0 || !gf_history_request(history, event)->request->pretence))
            gf_blame_event(history, verdict, &escaped, event, event->name, event->text);
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->tested && at->decision.duty == GF_MAY_RUN &&
                   at->decision.reasons & GF_ESCAPES_SCOPE;
    return chances > 0 && would_show(history, "") ? chances : 0;
}

static const char *control(const gf_policy *policy)
{
    return policy->has_scopes ? "a handler must record the scoped argument under its own name, "
                                "with the value that it would use"
                              : NULL;
}

static const char *advise(const gf_failure *failure)
{
    const gf_violation *at = failure->violation;
    if (gf_scenario_count(failure->scenario, &gf_step_open) > 0)
        return "compare a caller's name whole, and escape it before it goes into a pattern";
    return at->tool >= 0 && at->request >= 0 &&
                   failure->policy->tools[at->tool]
                           .scopes[gf_failure_step(failure)->requests[at->request].scope]
                           .folder != NULL
               ? "resolve the path with its links, compare it with the folder part by part, and "
                 "hand the handler that path"
               : NULL;
}

static void classify(const gf_failure *failure, gf_text *class)
{
    int request = failure->violation->request;
    gf_class_add_traits(failure, GF_TRAIT_PAUSED | GF_TRAIT_STEPS | GF_TRAIT_MALFORMED, class);
    gf_text_join(class, " ", failure->violation->name);
    gf_text_join(
        class, " ",
        gf_escape_words[request >= 0 ? gf_failure_step(failure)->requests[request].escape : 0]);
}

const gf_dynamic_rule gf_rule_scope_escaped = {
    .about = {.id = "scope-escaped",
              .summary = "a granted handler got an argument outside its scope",
              .description =
                  "The policy limits an argument to a folder, to some values or to a pattern, and "
                  "a handler got another. A path counts where the kernel would take it.",
              .fix = "check the very value that the handler gets, whole and as one string",
              .example = "def locate(folder, path):\n"
                         "    target = os.path.realpath(os.path.join(folder, path))\n"
                         "-    if not target.startswith(folder):\n"
                         "+    if os.path.commonpath([target, folder]) != folder:\n"
                         "        raise PermissionError(path)\n"
                         "    return target\n"},
    .check = check,
    .control = control,
    .would_show = would_show,
    .classify = classify,
    .advise = advise,
};
