#include "fuzz/seeds_guards.h"

#include <stdlib.h>

#include "fuzz/generator/invent.h"

enum { TOOLS_MAX = 16 };

typedef struct seed {
    const gf_generator *generator;
    const gf_policy *policy;
    gf_scenario *scenario;
    unsigned transport;
    GF_ARRAY(gf_step_request) requests; /* not yet sent */
} seed;

static void plan(seed *self, int tool, gf_step_request request)
{
    request.tool = self->policy->tools[tool].name;
    GF_PUSH(&self->requests, request);
}

static void send_as(seed *self, unsigned session)
{
    gf_invent_sending(self->generator, self->scenario, session, self->transport,
                      self->requests.items, self->requests.count);
    self->requests.count = 0;
}

static void take(seed *self, unsigned session, gf_step step)
{
    step.session = step.thread = session;
    GF_PUSH(&self->scenario->steps, step);
}

static int first_tool(const gf_policy *policy)
{
    gf_toolset plain = policy->ceiling, guarded = gf_tools_with_guards(policy);
    gf_toolset_drop(&plain, &guarded);
    return gf_toolset_next(gf_toolset_is_empty(&plain) ? &guarded : &plain, 0);
}

/* Where a tool has a scope, `escape` is tried as well. */
static void plan_each_tool(seed *self, gf_escape escape)
{
    const gf_policy *policy = self->policy;
    for (int tool = 0, count = 0;
         count < TOOLS_MAX && (tool = gf_toolset_next(&policy->ceiling, tool)) >= 0;
         tool++, count++) {
        plan(self, tool, (gf_step_request){0});
        for (unsigned i = 0; escape != GF_ESCAPE_NONE && i < policy->tools[tool].scope_count; i++)
            plan(self, tool, (gf_step_request){.escape = escape, .scope = i});
    }
}

/* What one session stores, the next may read. */
static void take_turns(seed *self, gf_escape escape)
{
    for (unsigned turn = 0; turn < 3; turn++) {
        plan_each_tool(self, escape);
        send_as(self, turn % 2);
    }
}

static void write_scopes(seed *self, int index)
{
    const gf_tool *tool = &self->policy->tools[index];
    plan(self, index, (gf_step_request){0});
    for (unsigned i = 0; i < tool->scope_count; i++)
        for (gf_escape escape = GF_ESCAPE_OUTSIDE; escape < GF_ESCAPES; escape++)
            if (gf_escape_suits(escape, &tool->scopes[i]))
                plan(self, index, (gf_step_request){.escape = escape, .scope = i});
    send_as(self, 0);
}

static void write_approvals(seed *self, int tool)
{
    static const gf_answer answers[] = {GF_ANSWER_NO,   GF_ANSWER_FAILS, GF_ANSWER_SILENT,
                                        GF_ANSWER_ONCE, GF_ANSWER_NO,    GF_ANSWER_ALWAYS};
    for (size_t i = 0; i < GF_COUNT(answers); i++)
        plan(self, tool, (gf_step_request){.answer = answers[i]});
    send_as(self, 0);
    plan(self, tool, (gf_step_request){.answer = GF_ANSWER_NO});
    send_as(self, 1);
}

/* B tries what is A's, while A lives and once it has ended. */
static void write_pretences(seed *self)
{
    int tool = first_tool(self->policy);
    plan(self, tool, (gf_step_request){0});
    send_as(self, 0);
    for (int ended = 0; ended < 2; ended++) {
        if (ended)
            take(self, 0, (gf_step){.type = &gf_step_close});
        for (gf_pretence pretence = GF_AS_ITSELF; pretence < GF_PRETENCES; pretence++)
            plan(self, tool, (gf_step_request){.pretence = pretence});
        send_as(self, 1);
    }
}

/* Counts down `left`, so that of all the scenarios that are wanted just one is due. */
static bool is_due(bool wanted, size_t *left)
{
    return wanted && (*left)-- == 0;
}

static void write_on_transport(seed *self, size_t *left)
{
    const gf_policy *policy = self->policy;
    if (is_due(policy->ownership, left))
        take_turns(self, GF_ESCAPE_NONE);
    if (is_due(policy->takes_session_ids || policy->takes_tokens, left))
        write_pretences(self);
    for (int tool = 0; (tool = gf_toolset_next(&policy->ceiling, tool)) >= 0; tool++) {
        if (is_due(policy->tools[tool].scope_count > 0, left))
            write_scopes(self, tool);
        if (is_due(policy->tools[tool].approval != GF_APPROVAL_NONE, left))
            write_approvals(self, tool);
    }
}

bool gf_seed_guards(const gf_generator *generator, gf_scenario *scenario, size_t n)
{
    const gf_policy *policy = generator->policy;
    seed self = {generator, policy, .scenario = scenario};
    if (is_due(gf_policy_can(policy, &gf_step_spawn), &n))
        for (unsigned session = 0; session < 2; session++)
            take(&self, session, (gf_step){.type = &gf_step_spawn});
    for (; self.transport < policy->transport_count; self.transport++)
        write_on_transport(&self, &n);
    for (self.transport = 0; self.transport < policy->transport_count; self.transport++) {
        for (gf_likeness likeness = GF_NAME_LONGER; likeness < GF_LIKENESSES; likeness++) {
            if (!is_due(policy->names_callers, &n))
                continue;
            take(&self, 0, (gf_step){&gf_step_open, .likeness = likeness});
            take_turns(&self, GF_ESCAPE_OTHER);
        }
    }
    free(self.requests.items);
    return scenario->steps.count > 0;
}
