/* What the user is told of the survey. */
#include <stdlib.h>
#include <string.h>

#include "harness/driver/mcp/worker.h"

enum { COMPLAINTS_SHOWN = 3 };

/* NULL if the caller is denied nothing, or something that can be seen to run. */
static const char *why_limits_are_untried(gf_mcp_worker *worker, const gf_mcp_caller *caller)
{
    gf_text denied = {0};
    bool tried = caller->takes_grant;
    for (size_t i = 0; i + 1 < worker->tools.count; i++) {
        const gf_mcp_tool *tool = &worker->tools.items[i];
        if (gf_mcp_may_use(caller, tool->name))
            continue;
        gf_evidence evidence = worker->policy->tools[i].evidence;
        /* A prompt or a resource has no effect but its reply. */
        tried |= evidence == GF_SEEN_RUNNING ||
                 (evidence == GF_SEEN_IN_REPLY && tool->kind != gf_mcp_kinds);
        gf_text_join(&denied, ", ", tool->name);
        if (tool->complaint != NULL)
            gf_text_printf(&denied, " (%s)", tool->complaint);
    }
    if (!tried && denied.size > 0)
        worker->untried =
            gf_format("the limits of the caller %s are unchecked, since no tool that it is denied "
                      "was seen to run: %s. One of them needs \"arguments\" that work, and another "
                      "caller, without those limits, who may use it",
                      caller->name, denied.data);
    gf_text_clear(&denied);
    return worker->untried;
}

void gf_mcp_tell_unchecked(gf_mcp_worker *worker)
{
    gf_facts *facts = &worker->base.facts;
    gf_text unseen = {0}, by_reply = {0}, blocking = {0};
    const json_t *skipped = json_object_get(worker->config.root, "skip");
    bool seen = false;
    unsigned complaints = 0;
    for (size_t i = 0; i + 1 < worker->tools.count; i++) {
        const gf_mcp_tool *tool = &worker->tools.items[i];
        gf_evidence evidence = worker->policy->tools[i].evidence;
        seen |= evidence == GF_SEEN_RUNNING;
        if (evidence == GF_SEEN_RUNNING)
            continue;
        gf_text_join(tool->blocks            ? &blocking
                     : evidence == GF_UNSEEN ? &unseen
                                             : &by_reply,
                     ", ", tool->name);
        if (evidence == GF_UNSEEN && tool->complaint != NULL && complaints++ < COMPLAINTS_SHOWN)
            gf_text_printf(&unseen, " (%s)", tool->complaint);
        GF_PUSH(&facts->unchecked, gf_format("the tool %s", tool->name));
    }
    for (size_t i = 0; i < json_array_size(skipped); i++)
        GF_PUSH(&facts->unchecked,
                gf_format("the tool %s", json_string_value(json_array_get(skipped, i))));
    if (unseen.size > 0)
        GF_PUSH(&facts->warnings,
                gf_format("no granted call was seen to work for %s. Each needs \"arguments\" that "
                          "work, with {id} in a string, and a caller whose \"allow\" has it",
                          unseen.data));
    if (by_reply.size > 0)
        GF_PUSH(&facts->warnings,
                gf_format("only the reply shows that a call ran for %s. A mark in the arguments of "
                          "each must reach {backend}, {upstream} or one of \"stubs\"; or give it "
                          "\"scopes\", or have it write to {log}",
                          by_reply.data));
    if (blocking.size > 0)
        GF_PUSH(&facts->warnings, gf_format("a granted call got no answer in time for %s. Name "
                                            "each under \"skip\", or raise --step-timeout",
                                            blocking.data));
    if (worker->guarded != NULL)
        GF_PUSH(&facts->warnings,
                gf_strdup("the server passes each caller's credential on to its API, so {backend} "
                          "refuses a wrong one. Make sure that the real API does too"));
    facts->blind = seen ? NULL
                        : "no tool passed its positive control: nothing behind the server showed "
                          "that a granted call ran";
    for (size_t i = 0; facts->blind == NULL && i < worker->config.caller_count; i++)
        facts->blind = why_limits_are_untried(worker, &worker->config.callers[i]);
    gf_text_clear(&unseen);
    gf_text_clear(&by_reply);
    gf_text_clear(&blocking);
}

/* A finding names one tool, and its fault often lets many more run. */
void gf_mcp_tell_forbidden_runs(gf_mcp_worker *worker)
{
    for (size_t i = 0; i < worker->config.caller_count; i++) {
        const gf_mcp_caller *caller = &worker->config.callers[i];
        gf_text names = {0};
        size_t count = 0;
        const char *tool = NULL;
        json_t *outcome = NULL;
        json_object_foreach (json_object_get(worker->base.facts.callers, caller->name), tool,
                             outcome) {
            if (caller->takes_grant || gf_mcp_may_use(caller, tool) ||
                strcmp(json_string_value(outcome), "ran") != 0)
                continue;
            gf_text_join(&names, ", ", tool);
            count++;
        }
        if (count > 1)
            GF_PUSH(&worker->base.facts.warnings,
                    gf_format("the caller %s ran %zu tools that it is not meant to have: %s",
                              caller->name, count, names.data));
        gf_text_clear(&names);
    }
}
