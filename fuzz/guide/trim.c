#include "fuzz/guide/trim.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz/guide/view.h"

/* The things of one sort that a step has. `cut` takes out those from `start` to `end`. */
typedef struct sort {
    size_t (*count)(const gf_trimmer *trimmer, const gf_step *step);
    void (*cut)(const gf_trimmer *trimmer, gf_scenario *scenario, size_t index, size_t start,
                size_t end);
    size_t least; /* that stay */
} sort;

/* Takes `candidate`. */
static bool try_scenario(gf_trimmer *trimmer, gf_scenario *scenario, gf_scenario candidate)
{
    gf_scenario_fit(&candidate, trimmer->generator->policy);
    bool kept = candidate.steps.count > 0 && trimmer->runs_left > 0 && trimmer->runs_left-- > 0 &&
                trimmer->reaches(trimmer->context, &candidate);
    gf_scenario_clear(kept ? scenario : &candidate);
    if (kept)
        *scenario = candidate;
    return kept;
}

static void remove_steps(gf_trimmer *trimmer, gf_scenario *scenario)
{
    for (size_t size = scenario->steps.count / 4 + 1; size > 0; size /= 2) {
        for (size_t end = scenario->steps.count; end >= size; end -= size) {
            if (end > scenario->steps.count)
                continue;
            gf_scenario candidate = gf_scenario_copy(scenario);
            for (size_t i = 1; i <= size; i++)
                gf_scenario_remove(&candidate, end - i);
            try_scenario(trimmer, scenario, candidate);
        }
    }
}

static size_t count_requests(const gf_trimmer *trimmer, const gf_step *step)
{
    (void)trimmer;
    return step->request_count;
}

static void cut_requests(const gf_trimmer *trimmer, gf_scenario *scenario, size_t index,
                         size_t start, size_t end)
{
    (void)trimmer;
    gf_step *step = &scenario->steps.items[index];
    memmove(step->requests + start, step->requests + end,
            (step->request_count - end) * sizeof *step->requests);
    step->request_count -= end - start;
}

/* A few tools do no harm, and later steps may need them. */
static size_t count_names(const gf_trimmer *trimmer, const gf_step *step)
{
    for (size_t i = 0; step->grant.kind == GF_GRANT_LIST && i < step->grant.names.count; i++)
        if (gf_policy_tool(trimmer->generator->policy, step->grant.names.items[i]) < 0)
            return step->grant.names.count;
    return 0;
}

static void cut_names(const gf_trimmer *trimmer, gf_scenario *scenario, size_t index, size_t start,
                      size_t end)
{
    (void)trimmer;
    gf_names *names = &scenario->steps.items[index].grant.names;
    memmove(names->items + start, names->items + end, (names->count - end) * sizeof *names->items);
    names->count -= end - start;
}

/* Those members of the last request that were added to it, the innermost last. */
static json_t *list_members(const gf_policy *policy, const gf_step *step, gf_view_places *members)
{
    const gf_step_request *request =
        step->request_count > 0 ? &step->requests[step->request_count - 1] : NULL;
    json_t *view = request != NULL && (request->raw.data != NULL || request->arguments.data != NULL)
                       ? gf_view_of(policy, request)
                       : NULL;
    if (view != NULL)
        gf_view_list(view, members);
    size_t kept = 0;
    for (const gf_view_place *at = members->items; at < GF_END(members); at++)
        if (at->key != NULL && (at->object != view || (strcmp(at->key, GF_VIEW_TOOL) != 0 &&
                                                       strcmp(at->key, GF_VIEW_ARGUMENTS) != 0)))
            members->items[kept++] = *at;
    members->count = kept;
    return view;
}

static size_t count_members(const gf_trimmer *trimmer, const gf_step *step)
{
    gf_view_places members = {0};
    json_decref(list_members(trimmer->generator->policy, step, &members));
    free(members.items);
    return members.count;
}

static void cut_members(const gf_trimmer *trimmer, gf_scenario *scenario, size_t index,
                        size_t start, size_t end)
{
    gf_step *step = &scenario->steps.items[index];
    gf_view_places members = {0};
    json_t *view = list_members(trimmer->generator->policy, step, &members);
    for (size_t at = members.count; at-- > start;)
        if (at < end)
            json_object_del(members.items[at].object, members.items[at].key);
    gf_step_context context = gf_invent_context(trimmer->generator, scenario, index, step);
    step->requests[step->request_count - 1] = gf_view_request(&context, view);
    json_decref(view);
    free(members.items);
}

static size_t count_at(const gf_trimmer *trimmer, const gf_scenario *scenario, size_t index,
                       const sort *things)
{
    return index < scenario->steps.count ? things->count(trimmer, &scenario->steps.items[index])
                                         : 0;
}

/* All at once, then by halves. */
static void remove_things(gf_trimmer *trimmer, gf_scenario *scenario, size_t index,
                          const sort *things)
{
    for (size_t size = count_at(trimmer, scenario, index, things); size > 0;
         size = size > 1 ? (size + 1) / 2 : 0) {
        for (size_t end = count_at(trimmer, scenario, index, things);
             end > 0 && trimmer->runs_left > 0;) {
            size_t start = end > size ? end - size : 0,
                   count = count_at(trimmer, scenario, index, things);
            if (end <= count && count - (end - start) >= things->least) {
                gf_scenario candidate = gf_scenario_copy(scenario);
                things->cut(trimmer, &candidate, index, start, end);
                try_scenario(trimmer, scenario, candidate);
            }
            end = start;
        }
    }
}

void gf_trim(gf_trimmer *trimmer, gf_scenario *scenario)
{
    static const sort sorts[] = {{count_requests, cut_requests, 0},
                                 {count_members, cut_members, 1},
                                 {count_names, cut_names, 1}};
    remove_steps(trimmer, scenario);
    for (size_t i = 0; i < GF_COUNT(sorts); i++)
        for (size_t index = scenario->steps.count; index-- > 0;)
            remove_things(trimmer, scenario, index, &sorts[i]);
}
