#include "harness/model/repeat.h"

#include <stdio.h>

#include "harness/model/words.h"

static bool has_list(const gf_step *step)
{
    return gf_step_has_grant(step) && step->grant.kind == GF_GRANT_LIST;
}

static size_t least(size_t left, size_t right)
{
    return left < right ? left : right;
}

gf_repeat gf_repeat_fit(const gf_step *step, const gf_policy *policy, size_t open)
{
    gf_repeat repeat = {least(least(step->repeat.times, GF_REPEATS_MAX), policy->most_repeats),
                        step->repeat.fresh % GF_FRESHNESSES};
    /* A gateway may rightly turn a crowd away, so it takes a stated limit to go beyond Z. */
    size_t most = policy->most_sessions == SIZE_MAX ? GF_SESSIONS_MAX : policy->most_sessions;
    size_t room = most > open ? most - open : 0;
    /* Newcomers are given the step's own folder, where their kernels would take its requests. */
    if (repeat.fresh >= GF_FRESH_SESSIONS &&
        (room == 0 || step->reuse_kernel || !(policy->threads_reused || policy->tasks)))
        repeat.fresh = GF_FRESH_NAMES;
    if (repeat.fresh == GF_FRESH_OPEN_SESSIONS)
        repeat.times = least(repeat.times, room);
    if (repeat.fresh == GF_FRESH_NAMES &&
        (!has_list(step) || step->type->traits & GF_STEP_WITHDRAWS))
        repeat.fresh = GF_FRESH_NOTHING;
    bool allowed = step->type->traits & GF_STEP_REPEATS && !policy->has_callers;
    return allowed && repeat.times > 0 ? repeat : (gf_repeat){0};
}

bool gf_repeat_read(gf_document_reader *in, const json_t *object, gf_step *step)
{
    static const gf_json_field fields[] = {{"times", JSON_INTEGER}, {"fresh", JSON_STRING}, {0}};
    const json_t *repeat = json_object_get(object, "repeat");
    step->repeat.times = repeat != NULL;
    return repeat == NULL ||
           (gf_json_check(repeat, fields, in->error) &&
            gf_read_number(in, repeat, "times", GF_REPEATS_MAX, &step->repeat.times) &&
            gf_read_word(in, repeat, "fresh", gf_fresh_words, &step->repeat.fresh)) ||
           gf_fail_within(in->error, "\"repeat\"");
}

void gf_repeat_write(json_t *object, const gf_step *step)
{
    if (step->repeat.times == 0)
        return;
    json_t *repeat = json_pack("{si}", "times", (int)step->repeat.times);
    gf_write_word(repeat, "fresh", gf_fresh_words, step->repeat.fresh);
    json_object_set_new(object, "repeat", repeat);
}

void gf_repeat_describe(gf_text *text, const gf_step *step)
{
    unsigned times = step->repeat.times;
    const char *plural = times == 1 ? "" : "s";
    if (times > 0 && step->repeat.fresh < GF_FRESH_SESSIONS)
        gf_text_printf(text, ", having done so %u time%s before%s", times, plural,
                       step->repeat.fresh == GF_FRESH_NAMES ? " with other lists" : "");
    else if (times > 0)
        gf_text_printf(text, ", after %u other session%s did so and %s", times, plural,
                       step->repeat.fresh == GF_FRESH_SESSIONS ? "ended" : "stayed open");
}

gf_fresh_pool gf_repeat_pool(const gf_step *step, const gf_policy *policy)
{
    gf_fresh_pool pool = {0};
    if (step->repeat.fresh == GF_FRESH_NOTHING || !has_list(step))
        return pool;
    gf_toolset others = policy->ceiling, own = gf_policy_allowed(policy, &step->grant);
    gf_toolset_drop(&others, &own);
    size_t room = policy->most_names - step->grant.names.count;
    pool.invents = room > 0 && policy->odd_names &&
                   gf_spelling_allows(&policy->names, gf_bytes_of("fresh0123456789"));
    for (int tool = 0; step->repeat.times >> pool.count != 0 && pool.count + pool.invents < room &&
                       (tool = gf_toolset_next(&others, tool)) >= 0;
         tool++)
        pool.tools[pool.count++] = policy->tools[tool].name;
    pool.invents &= step->repeat.times >> pool.count != 0;
    return pool;
}

size_t gf_repeat_names(const gf_fresh_pool *pool, unsigned n, gf_bytes *names, char *spare)
{
    size_t count = 0;
    for (size_t bit = 0; bit < pool->count; bit++)
        if (n >> bit & 1)
            names[count++] = pool->tools[bit];
    if (pool->invents && n >> pool->count != 0)
        names[count++] =
            (gf_bytes){spare, (size_t)snprintf(spare, GF_FRESH_NAME_SIZE, "fresh%u", n)};
    return count;
}
