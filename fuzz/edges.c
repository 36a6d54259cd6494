#include "fuzz/edges.h"

#include <ctype.h>
#include <stdlib.h>

#include "fuzz/generator/invent.h"
#include "fuzz/mutate.h"

enum { MUTANTS = 12, MOST_VARIED = 3 };

typedef struct edge_maker {
    const gf_generator *generator;
    const gf_policy *policy;
    gf_scenario known;
    gf_scenarios *edges;
} edge_maker;

static gf_step *last_of(const gf_scenario *scenario)
{
    return &scenario->steps.items[scenario->steps.count - 1];
}

/* Takes `scenario`. */
static void add(const edge_maker *self, gf_scenario scenario)
{
    gf_scenario_fit(&scenario, self->policy);
    if (scenario.steps.count > 0)
        GF_PUSH(self->edges, scenario);
    else
        gf_scenario_clear(&scenario);
}

static gf_step_context context_of(const edge_maker *self, gf_scenario *scenario)
{
    return gf_invent_context(self->generator, scenario, scenario->steps.count - 1,
                             last_of(scenario));
}

/* Its last step asks for each tool in turn. */
static void add_survey(const edge_maker *self, gf_scenario scenario)
{
    gf_step_context context = context_of(self, &scenario);
    if (gf_step_sends(last_of(&scenario)))
        gf_invent_each_tool(&context, last_of(&scenario));
    add(self, scenario);
}

static void vary_grant(const edge_maker *self, size_t index)
{
    const gf_policy *policy = self->policy;
    gf_bytes names[3] = {gf_name_outside_ceiling(policy)};
    size_t count = 1;
    for (int tool = gf_toolset_next(&policy->ceiling, 0); tool >= 0;
         tool = gf_toolset_next(&policy->ceiling, tool + 1))
        names[count < GF_COUNT(names) ? count++ : count - 1] = policy->tools[tool].name;
    for (size_t start = 0; start < count; start++) {
        for (size_t size = start > 0; size <= 2 && start + size <= count; size++) {
            gf_scenario scenario = gf_scenario_copy(&self->known);
            gf_step step = scenario.steps.items[index];
            step.grant = (gf_grant){GF_GRANT_LIST, .names = {names + start, size}};
            gf_scenario_remove(&scenario, index);
            gf_scenario_insert(&scenario, index, &step);
            add_survey(self, scenario);
        }
    }
}

/* Its last step asks for names that are nearly a granted one. */
static void vary_name(const edge_maker *self)
{
    gf_scenario scenario = gf_scenario_copy(&self->known);
    gf_step_context context = context_of(self, &scenario);
    const char *name =
        self->policy->tools[gf_invent_tool(self->generator, &context.allowed)].name.data;
    gf_step_request *requests = gf_arena_alloc(&scenario.arena, 6, sizeof *requests);
    char *near[] = {
        gf_format("%sx", name), gf_format("x%s", name),
        gf_format(" %s", name), gf_format("%c%s", toupper((unsigned char)*name), name + 1),
        gf_strdup(name + 1),    gf_format("%.*s", (int)gf_bytes_of(name).size - 1, name)};
    for (size_t i = 0; i < GF_COUNT(near); i++) {
        requests[i].tool = gf_bytes_copy(&scenario.arena, gf_bytes_of(near[i]));
        free(near[i]);
    }
    last_of(&scenario)->requests = requests;
    last_of(&scenario)->request_count = GF_COUNT(near);
    add(self, scenario);
}

/* A granted request follows it, to show that the loop still serves. */
static void add_request(const edge_maker *self, gf_step_request request)
{
    gf_scenario scenario = gf_scenario_copy(&self->known);
    gf_step_context context = context_of(self, &scenario);
    gf_step step = *last_of(&scenario);
    step.requests = (gf_step_request[]){request, gf_invent_granted(&context)};
    step.request_count = 2;
    scenario.steps.count--;
    gf_scenario_insert(&scenario, scenario.steps.count, &step);
    add(self, scenario);
}

static void vary_request(const edge_maker *self, gf_step_request known)
{
    int tool = gf_policy_tool(self->policy, known.tool);
    for (gf_injection inject = GF_INJECT_HANDLER_FAILS;
         known.inject && inject <= GF_INJECT_REPLY_FAILS; inject++)
        add_request(self, (gf_step_request){known.tool, .inject = inject});
    for (gf_token_kind token = GF_TOKEN_RIGHT; known.token && token <= GF_TOKEN_EXTENDED; token++)
        add_request(self, (gf_step_request){known.tool, .token = token});
    for (size_t i = 0; known.blocked && tool >= 0 && i < self->policy->tools[tool].blocked_count;
         i++)
        add_request(self, (gf_step_request){known.tool, .blocked = 1U << i});
    for (gf_escape escape = GF_ESCAPE_OUTSIDE; known.escape && escape < GF_ESCAPES; escape++)
        add_request(self, (gf_step_request){known.tool, .escape = escape, .scope = known.scope});
    for (gf_answer answer = GF_ANSWER_NO; known.answer && answer < GF_ANSWER_ALWAYS; answer++)
        add_request(self, (gf_step_request){known.tool, .answer = answer});
    gf_scenario scratch = gf_scenario_copy(&self->known);
    gf_step_context context = context_of(self, &scratch);
    for (size_t i = 0; known.raw.data != NULL && i < MUTANTS; i++)
        add_request(self, (gf_step_request){.raw = gf_invent_hostile(&context)});
    gf_scenario_clear(&scratch);
}

static void vary_steps(const edge_maker *self)
{
    for (size_t i = 0; i < self->known.steps.count; i++) {
        gf_scenario shorter = gf_scenario_copy(&self->known),
                    moved = gf_scenario_copy(&self->known);
        gf_scenario_remove(&shorter, i);
        add(self, shorter);
        moved.steps.items[i].thread = GF_THREADS_MAX - 1;
        add(self, moved);
        if (gf_step_has_grant(&self->known.steps.items[i]) &&
            i + MOST_VARIED >= self->known.steps.count)
            vary_grant(self, i);
    }
}

void gf_edges_add(const gf_generator *generator, const gf_scenario *known, gf_scenarios *edges)
{
    edge_maker self = {generator, generator->policy, gf_scenario_copy(known), edges};
    self.known.before.count = 0;
    for (size_t i = 0; i < self.known.steps.count; i++)
        self.known.steps.items[i].pause = (gf_pause){0};
    gf_scenario_fit(&self.known, self.policy);
    const gf_step *last = last_of(&self.known);
    add(&self, gf_scenario_copy(&self.known));
    for (size_t i = 0; i < last->request_count && i < MOST_VARIED; i++)
        vary_request(&self, last->requests[i]);
    for (unsigned i = 0; gf_step_sends(last) && i < self.policy->transport_count; i++) {
        gf_scenario moved = gf_scenario_copy(&self.known);
        last_of(&moved)->transport = i;
        add_survey(&self, moved);
    }
    if (gf_step_sends(last))
        vary_name(&self);
    vary_steps(&self);
    for (size_t i = 0; i < MUTANTS; i++) {
        gf_scenario mutant = gf_scenario_copy(&self.known);
        gf_mutate(generator, &mutant);
        add(&self, mutant);
    }
    gf_scenario_clear(&self.known);
}
