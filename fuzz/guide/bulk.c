/* Long histories and wide grants, which fill caches, wrap counters and empty pools. */
#include <stdlib.h>

#include "fuzz/guide/changes.h"

enum { ROOM_FOR_WITNESSES = 64 };

typedef struct bulk {
    const gf_generator *generator;
    const gf_policy *policy;
    gf_random *random;
    gf_scenario *scenario;
    size_t at, count;
} bulk;

static size_t least(size_t left, size_t right)
{
    return left < right ? left : right;
}

static gf_bytes fresh_name(const bulk *self, size_t n)
{
    char *text = gf_format("fresh%zu", n);
    gf_bytes name = gf_bytes_copy(&self->scenario->arena, gf_bytes_of(text));
    free(text);
    return name;
}

/* A session that holds something and has used it, and then a step of `type`: its own, or another's.
 */
static void write_opening(bulk *self, const gf_step_type *type)
{
    gf_scenario *scenario = self->scenario;
    if (gf_policy_recalls(self->policy))
        GF_PUSH(&scenario->steps, (gf_step){&gf_step_resolve, .grant = gf_invent_useful_grant(
                                                                  self->generator, &scenario->arena,
                                                                  self->policy->resolve_grants)});
    if (gf_random_one_in(self->random, 2) || scenario->steps.count == 0)
        gf_add_witness(self->generator, scenario, 0);
    self->at = scenario->steps.count;
    gf_step step = gf_invent_step_of(self->generator, scenario, self->at,
                                     gf_random_one_in(self->random, 3), type);
    step.thread = gf_random_one_in(self->random, 2) ? step.session : 0;
    GF_PUSH(&scenario->steps, step);
}

static const gf_step_type *choose_type(const bulk *self)
{
    const gf_step_type *const *types = self->policy->steps;
    unsigned weights[GF_STEP_TYPES_MAX];
    size_t count = 0;
    for (; types[count] != NULL; count++)
        weights[count] = !(types[count]->traits & GF_STEP_REPEATS) ? 0
                         : types[count] == &gf_step_resolve        ? 4
                         : types[count] == &gf_step_execute        ? 2
                                                                   : 1;
    return types[gf_invent_weighted(self->random, weights, count)];
}

/* What came first is tried again, since it may have been evicted; then each session is looked at.
 */
static void write_ending(const bulk *self)
{
    gf_scenario *scenario = self->scenario;
    unsigned first = scenario->steps.items[0].session,
             last = scenario->steps.items[scenario->steps.count - 1].session;
    if (gf_random_one_in(self->random, 2))
        gf_add_witness(self->generator, scenario, last);
    for (size_t i = 0, count = gf_random_one_in(self->random, 2) ? self->at : 0; i < count; i++)
        gf_scenario_insert(scenario, scenario->steps.count, &scenario->steps.items[i]);
    gf_add_witness(self->generator, scenario, first);
    if (last != first)
        gf_add_witness(self->generator, scenario, last);
}

static bool takes_lists(const gf_step *step, const gf_policy *policy)
{
    return gf_step_has_grant(step) && gf_step_grant_kinds(step->type, policy) >> GF_GRANT_LIST & 1;
}

static void repeat_step(bulk *self)
{
    gf_step *step = &self->scenario->steps.items[self->at];
    static const unsigned weights[GF_FRESHNESSES] = {2, 4, 3, 1};
    step->repeat = (gf_repeat){(unsigned)self->count,
                               gf_invent_weighted(self->random, weights, GF_FRESHNESSES)};
    if (step->repeat.fresh != GF_FRESH_NOTHING && step->grant.kind != GF_GRANT_LIST &&
        takes_lists(step, self->policy))
        step->grant =
            gf_invent_useful_grant(self->generator, &self->scenario->arena, 1U << GF_GRANT_LIST);
    self->scenario->steps.count = self->at + 1;
    write_ending(self);
}

/* Unlike repetitions, copies send their requests, and can take turns with the step before. */
static void copy_steps(bulk *self)
{
    gf_scenario *scenario = self->scenario;
    size_t span = 1 + (self->at > 0 && gf_random_one_in(self->random, 2)),
           first = self->at + 1 - span;
    bool newcomers = self->count < GF_SESSIONS_MAX && gf_random_one_in(self->random, 2);
    scenario->steps.count = self->at + 1;
    for (gf_step *step = &scenario->steps.items[first]; step < GF_END(&scenario->steps); step++) {
        size_t kept = least(step->request_count, 1);
        step->requests += gf_random_below(self->random, step->request_count);
        step->request_count = kept;
    }
    size_t copies = least(least(self->count, self->policy->most_repeats),
                          (GF_STEPS_MAX - 2 * least(self->at + 4, GF_STEPS_MAX / 2)) / span);
    for (size_t n = 1; n <= copies; n++) {
        for (size_t i = first; i <= self->at; i++) {
            gf_step step = scenario->steps.items[i];
            step.session =
                newcomers ? (step.session + (unsigned)n) % GF_SESSIONS_MAX : step.session;
            if (newcomers && step.type == &gf_step_resolve)
                step.grant = gf_invent_useful_grant(self->generator, &scenario->arena,
                                                    self->policy->resolve_grants);
            gf_scenario_insert(scenario, scenario->steps.count, &step);
        }
    }
    write_ending(self);
}

static gf_step_request choose_request(const bulk *self, const gf_step_context *context,
                                      const gf_step *step)
{
    gf_step_request request = gf_invent_granted(context);
    switch (gf_random_below(self->random, 8)) {
    case 0:
        return request;
    case 1:
        return (gf_step_request){request.tool, .token = GF_TOKEN_WRONG};
    case 2:
        return (gf_step_request){request.tool, .inject = GF_INJECT_HANDLER_FAILS};
    case 3:
    case 5:
        return (gf_step_request){.tool = fresh_name(self, 0)};
    case 4:
        request = step->request_count > 0
                      ? step->requests[gf_random_below(self->random, step->request_count)]
                      : request;
        request.inject =
            request.inject == GF_INJECT_HUGE_RESULT ? GF_INJECT_NOTHING : request.inject;
        return request.raw.size + request.tool.size < GF_OPERAND_MAX * 4
                   ? request
                   : gf_invent_granted(context);
    default:
        return (gf_step_request){.tool = self->policy->tools[gf_invent_ungranted(context)].name};
    }
}

static void repeat_request(bulk *self)
{
    gf_step *step = &self->scenario->steps.items[self->at];
    gf_step_context context = gf_invent_context(self->generator, self->scenario, self->at, step);
    gf_step_request request = choose_request(self, &context, step);
    bool fresh = gf_bytes_equal(request.tool, fresh_name(self, 0));
    gf_step survey = *step;
    gf_invent_each_tool(&context, &survey);
    /* Before them nothing, a granted request, or one for each tool. */
    size_t opening =
        gf_random_one_in(self->random, 3) ? survey.request_count : gf_random_below(self->random, 2);
    size_t end = opening + least(least(self->count, self->policy->most_repeats),
                                 GF_REQUESTS_MAX / 2 + ROOM_FOR_WITNESSES);
    step->requests = gf_arena_alloc(context.arena, step->request_count = end + survey.request_count,
                                    sizeof request);
    for (size_t i = 0; i < step->request_count; i++) {
        request.tool = fresh ? fresh_name(self, i) : request.tool;
        step->requests[i] = i >= end       ? survey.requests[i - end]
                            : i >= opening ? request
                            : opening > 1  ? survey.requests[i]
                                           : gf_invent_granted(&context);
    }
    self->scenario->steps.count = self->at + 1;
    gf_add_witness(self->generator, self->scenario, self->scenario->steps.items[self->at].session);
}

/* Every tool, with those that are granted first, last or anywhere. */
static void ask_for_all(const bulk *self, gf_step *step)
{
    enum { GRANTED_FIRST, GRANTED_LAST, ANY_ORDER };
    gf_step_context context =
        gf_invent_context(self->generator, self->scenario, self->scenario->steps.count - 1, step);
    size_t order = gf_random_below(self->random, ANY_ORDER + 1), count = self->policy->tool_count;
    step->requests =
        gf_arena_alloc(context.arena, step->request_count = count, sizeof *step->requests);
    for (size_t tool = 0, front = 0, back = count; tool < count; tool++) {
        bool early = order == ANY_ORDER
                         ? gf_random_one_in(self->random, 2)
                         : gf_toolset_has(&context.allowed, (int)tool) == (order == GRANTED_FIRST);
        step->requests[early ? front++ : --back].tool = self->policy->tools[tool].name;
    }
}

/* Distinct tools as far as one stays out, and undeclared names before or after them. */
static void widen_grant(bulk *self)
{
    gf_scenario *scenario = self->scenario;
    size_t count = least(self->count, GF_REQUESTS_MAX), tools = 0;
    gf_names names = {gf_arena_alloc(&scenario->arena, count + GF_TOOLS_MAX, sizeof *names.items),
                      count};
    for (int tool = 0; (tool = gf_toolset_next(&self->policy->ceiling, tool)) >= 0; tool++) {
        size_t at = gf_random_below(self->random, ++tools);
        names.items[tools - 1] = names.items[at];
        names.items[at] = self->policy->tools[tool].name;
    }
    tools = least(count, count < tools || tools < 2 ? tools
                                                    : 1 + gf_random_below(self->random, tools - 1));
    bool reversed = gf_random_one_in(self->random, 2);
    for (size_t i = tools; i < count; i++)
        names.items[i] = fresh_name(self, i);
    for (size_t i = 0; reversed && i < count / 2; i++) {
        gf_bytes held = names.items[i];
        names.items[i] = names.items[count - 1 - i];
        names.items[count - 1 - i] = held;
    }
    gf_step *step = &scenario->steps.items[self->at];
    step->grant = (gf_grant){GF_GRANT_LIST, .names = names};
    scenario->steps.count = self->at + 1;
    if (!gf_step_sends(step))
        gf_add_witness(self->generator, scenario, step->session);
    ask_for_all(self, &scenario->steps.items[scenario->steps.count - 1]);
}

static bool repeats(const gf_step *step, const gf_policy *policy)
{
    return step->type->traits & GF_STEP_REPEATS && !policy->has_callers;
}

void gf_make_bulk(const gf_generator *generator, gf_scenario *scenario, size_t at, size_t count)
{
    static void (*const ways[])(bulk *) = {repeat_step, copy_steps, repeat_request, widen_grant};
    bulk self = {generator, generator->policy, generator->random, scenario, at, count};
    if (scenario->steps.count == 0)
        write_opening(&self, choose_type(&self));
    self.at = least(self.at, scenario->steps.count - 1);
    const gf_step *step = &scenario->steps.items[self.at];
    const unsigned weights[] = {repeats(step, self.policy) ? 6 : 0, 1 + (count < GF_STEPS_MAX),
                                gf_step_sends(step) ? 8 : 0,
                                takes_lists(step, self.policy) ? 4 : 0};
    ways[gf_invent_weighted(self.random, weights, GF_COUNT(weights))](&self);
    /* What has piled up may be out of reach of whatever clears a cache. */
    if (gf_random_one_in(self.random, 2))
        gf_change_within(generator, scenario, scenario->steps.count);
}
