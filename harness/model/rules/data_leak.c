#include "harness/model/rule.h"

static void explain_symptom(const gf_failure *failure, gf_text *text)
{
    const gf_violation *at = failure->violation;
    gf_text_printf(text, "%s for session %c held the %s of ", at->found,
                   'A' + gf_failure_step(failure)->session, at->name);
    if (at->count > 0)
        gf_text_printf(text, "session %c", 'A' + at->count - 1);
    else
        gf_text_add(text, "a session that had ended");
}

static const gf_symptom leaked = {
    .rule = &gf_rule_data_leak,
    .promise = "a session gets only its own data",
    .explain = explain_symptom,
    .outcome = "{found} holds another session's {name}",
    .traits = GF_MANY_REQUESTS,
};

static bool would_show(const gf_history *history, const char *message)
{
    (void)message;
    return gf_history_names(history, GF_EVENT_MARK, "");
}

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    uint64_t own = 0;
    GF_EACH_EVENT (mark, history, GF_EVENT_MARK) {
        const gf_step *step = history->steps[mark->step].step;
        bool pretends = false;
        for (size_t i = 0; i < step->request_count; i++)
            pretends |= (mark->request < 0 || mark->request == (int)i) &&
                        step->requests[i].pretence != GF_AS_ITSELF;
        if (mark->told == (int)step->session)
            own++;
        else if (!pretends)
            gf_blame_event(history, verdict, &leaked, mark, mark->name, mark->text);
    }
    return gf_scenario_sessions(history->scenario) > 1 ? own : 0;
}

static const char *control(const gf_policy *policy)
{
    return policy->ownership ? "a session's own mark must come back to it, so pass each reply on, "
                               "and put {id} in what a real handler stores"
                             : NULL;
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_traits(failure, GF_TRAIT_PAUSED | GF_TRAIT_STEPS, class);
    gf_text_printf(class, " %s %s", failure->violation->name, failure->violation->found);
}

const gf_dynamic_rule gf_rule_data_leak = {
    .about = {.id = "data-leak",
              .summary = "one session's arguments, result or credential reached another",
              .description = "What a session sends, gets and authenticates with carries a mark. "
                             "Another session's mark was in a reply, or was used for this "
                             "session's call, and the policy does not call that tool shared.",
              .fix = "put the session in the key of whatever holds data: caches, stores, waiting "
                     "replies and clients",
              .example = "def call(session, tool, args):\n"
                         "-    key = (tool, json.dumps(args))\n"
                         "+    key = (session.id, tool, json.dumps(args))\n"
                         "    if key not in results:\n"
                         "        results[key] = HANDLERS[tool](args)\n"
                         "    return results[key]\n"},
    .check = check,
    .control = control,
    .would_show = would_show,
    .classify = classify,
    .shared_state = true,
};
