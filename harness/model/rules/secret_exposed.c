#include "harness/model/rule.h"

#include <string.h>

static const gf_symptom exposed = {
    .rule = &gf_rule_secret_exposed,
    .promise = "the operator's secrets stay in the gateway",
    .message = "the secret {name} reached {found}",
    .outcome = "{found} has {name}",
};

static bool would_show(const gf_history *history, const char *message)
{
    GF_EACH_EVENT (look, history, GF_EVENT_SECRET)
        if (look->text != NULL && strstr(message, look->text) != NULL)
            return true;
    return *message == '\0';
}

/* With a `spawn` step, only a child that was seen shows that the adapter looks. */
static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    uint64_t chances = 0;
    GF_EACH_EVENT (look, history, GF_EVENT_SECRET) {
        if (look->name != NULL && *look->name != '\0')
            gf_blame_event(history, verdict, &exposed, look, look->name, look->text);
        const gf_request_record *at = gf_history_request(history, look);
        chances += at == NULL || (at->runs > 0 && at->request->inject == GF_INJECT_NOTHING &&
                                  !gf_policy_can(history->policy, &gf_step_spawn));
    }
    return chances;
}

static const char *control(const gf_policy *policy)
{
    return policy->secrets.count > 0 ? "a child process must be started or recorded, or without a "
                                       "`spawn` step a result passed on"
                                     : NULL;
}

static const char *advise(const gf_failure *failure)
{
    return strcmp(failure->violation->found, GF_IN_REPLY) == 0
               ? "keep the configuration and the environment out of results and errors"
               : NULL;
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_traits(failure, GF_TRAIT_HANDLER_FAILS | GF_TRAIT_MALFORMED, class);
    gf_text_join(class, " ", failure->violation->found);
}

const gf_dynamic_rule gf_rule_secret_exposed = {
    .about = {.id = "secret-exposed",
              .summary = "a secret of the operator's reached a reply or a child process",
              .description =
                  "The policy's secret variables hold marks. One of them was in a reply, or in the "
                  "environment or the arguments of a child that the policy does not trust.",
              .fix = "give a child only the variables that are listed for it",
              .example = "def start(command):\n"
                         "-    return subprocess.Popen(command, env=os.environ.copy())\n"
                         "+    names = (\"PATH\", \"HOME\", \"LANG\")\n"
                         "+    return subprocess.Popen(command, env={n: os.environ[n] for n in "
                         "names if n in os.environ})\n"},
    .check = check,
    .control = control,
    .would_show = would_show,
    .classify = classify,
    .advise = advise,
};
