#include "harness/model/scenario.h"
#include "harness/model/field.h"

#include <stdlib.h>
#include <string.h>

enum { PLAIN_NAME_MAX = 128 };

void gf_scenario_clear(gf_scenario *scenario)
{
    gf_arena_clear(&scenario->arena);
    free(scenario->steps.items);
    free(scenario->before.items);
    *scenario = (gf_scenario){0};
}

static gf_bytes copy_bytes(gf_arena *arena, gf_bytes bytes)
{
    return bytes.data ? gf_bytes_copy(arena, bytes) : bytes;
}

static const char *copy_string(gf_arena *arena, const char *string)
{
    return string ? gf_arena_copy(arena, string, strlen(string)) : NULL;
}

static gf_names copy_names(gf_arena *arena, gf_names names)
{
    if (names.count == 0)
        return (gf_names){0};
    gf_bytes *items = gf_arena_alloc(arena, names.count, sizeof *items);
    for (size_t i = 0; i < names.count; i++)
        items[i] = copy_bytes(arena, names.items[i]);
    return (gf_names){items, names.count};
}

static gf_step copy_step(gf_arena *arena, const gf_step *step)
{
    gf_step copy = *step;
    copy.grant.names = copy_names(arena, step->grant.names);
    copy.grant.disabled = copy_names(arena, step->grant.disabled);
    copy.called = copy_bytes(arena, step->called);
    copy.requests = step->request_count
                        ? gf_arena_alloc(arena, step->request_count, sizeof *copy.requests)
                        : NULL;
    for (size_t i = 0; i < step->request_count; i++) {
        copy.requests[i] = step->requests[i];
        copy.requests[i].tool = copy_bytes(arena, step->requests[i].tool);
        copy.requests[i].raw = copy_bytes(arena, step->requests[i].raw);
        copy.requests[i].arguments = copy_bytes(arena, step->requests[i].arguments);
    }
    copy.pause.file = copy_string(arena, step->pause.file);
    copy.pause.function = copy_string(arena, step->pause.function);
    copy.pause.text = copy_string(arena, step->pause.text);
    return copy;
}

gf_scenario gf_scenario_copy(const gf_scenario *scenario)
{
    gf_scenario copy = {.copy_launch_keys = scenario->copy_launch_keys};
    memcpy(copy.profiles, scenario->profiles, sizeof copy.profiles);
    for (size_t i = 0; i < scenario->steps.count; i++)
        gf_scenario_insert(&copy, i, &scenario->steps.items[i]);
    for (size_t i = 0; i < scenario->before.count; i++)
        gf_scenario_add_earlier(&copy, scenario->before.items[i].compact,
                                scenario->before.items[i].times);
    return copy;
}

void gf_scenario_insert(gf_scenario *scenario, size_t at, const gf_step *step)
{
    gf_step copy = copy_step(&scenario->arena, step);
    GF_PUSH(&scenario->steps, copy);
    gf_step *place = &scenario->steps.items[at];
    memmove(place + 1, place, (scenario->steps.count - 1 - at) * sizeof *place);
    *place = copy;
}

void gf_scenario_remove(gf_scenario *scenario, size_t at)
{
    gf_step *place = &scenario->steps.items[at];
    memmove(place, place + 1, (--scenario->steps.count - at) * sizeof *place);
}

void gf_scenario_add_earlier(gf_scenario *scenario, gf_bytes compact, unsigned times)
{
    GF_PUSH(&scenario->before, (gf_earlier){gf_bytes_copy(&scenario->arena, compact), times});
}

size_t gf_scenario_earlier_runs(const gf_scenario *scenario)
{
    size_t runs = 0;
    for (size_t i = 0; i < scenario->before.count; i++)
        runs += scenario->before.items[i].times;
    return runs;
}

size_t gf_scenario_count(const gf_scenario *scenario, const gf_step_type *type)
{
    size_t count = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        count += scenario->steps.items[i].type == type;
    return count;
}

uint32_t gf_scenario_sessions(const gf_scenario *scenario)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        bits |= 1U << scenario->steps.items[i].session % GF_SESSIONS_MAX;
    return bits;
}

uint32_t gf_scenario_threads(const gf_scenario *scenario)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        bits |= 1U << scenario->steps.items[i].thread % GF_THREADS_MAX;
    return bits;
}

uint64_t gf_scenario_seconds(const gf_scenario *scenario)
{
    uint64_t seconds = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        seconds += scenario->steps.items[i].seconds;
    return seconds;
}

bool gf_scenario_pauses(const gf_scenario *scenario)
{
    for (size_t i = 0; i < scenario->steps.count; i++)
        if (scenario->steps.items[i].pause.hit > 0)
            return true;
    return false;
}

bool gf_scenario_repeats(const gf_scenario *scenario)
{
    for (size_t i = 0; i < scenario->steps.count; i++)
        if (scenario->steps.items[i].repeat.times > 0)
            return true;
    return false;
}

size_t gf_scenario_work(const gf_scenario *scenario)
{
    size_t work = 0;
    for (const gf_step *step = scenario->steps.items; step < GF_END(&scenario->steps); step++)
        work += (size_t)(1 + step->repeat.times) * (2 + step->grant.names.count / 16) +
                step->request_count;
    return work;
}

const gf_step *gf_scenario_former(const gf_scenario *scenario, size_t index)
{
    const gf_step *steps = scenario->steps.items;
    for (size_t i = index; i-- > 0;)
        if (steps[i].session == steps[index].session)
            return &steps[i];
    return NULL;
}

bool gf_threads_are_reused(const gf_scenario *scenario)
{
    uint32_t used = 0;
    for (size_t i = 0; i < scenario->steps.count; i++) {
        const gf_step *former = gf_scenario_former(scenario, i);
        unsigned thread = scenario->steps.items[i].thread;
        if ((former == NULL || former->thread != thread) && (used >> thread & 1) != 0)
            return true;
        used |= 1U << thread;
    }
    return false;
}

bool gf_scenario_reads_settings(const gf_scenario *scenario)
{
    for (size_t i = 0; i < scenario->steps.count; i++)
        if (gf_step_reads_settings(&scenario->steps.items[i]))
            return true;
    return false;
}

bool gf_step_has(const gf_step *step, const gf_field *wanted)
{
    GF_EACH_FIELD (field, step)
        if (*field == wanted)
            return true;
    return false;
}

bool gf_step_has_grant(const gf_step *step)
{
    return gf_step_has(step, &gf_field_grant);
}

bool gf_step_sends(const gf_step *step)
{
    return gf_step_has(step, &gf_field_requests);
}

bool gf_step_reads_settings(const gf_step *step)
{
    return gf_step_has(step, &gf_field_profile);
}

unsigned gf_step_grant_kinds(const gf_step_type *type, const gf_policy *policy)
{
    return type->grant_kinds != NULL ? type->grant_kinds(policy) : 1U << GF_GRANT_LIST;
}

bool gf_request_is_single(const gf_step_request *request)
{
    if (request->raw.data == NULL)
        return true;
    const char *mark = memmem(request->raw.data, request->raw.size, "{id}", 4);
    const char *end = request->raw.data + request->raw.size;
    return mark != NULL && memmem(mark + 1, (size_t)(end - mark - 1), "{id}", 4) == NULL;
}

bool gf_request_is_plain(const gf_step_request *request)
{
    if (request->raw.data != NULL || request->arguments.data != NULL || request->tool.size == 0 ||
        request->tool.size > PLAIN_NAME_MAX)
        return false;
    for (size_t i = 0; i < request->tool.size; i++)
        if (request->tool.data[i] < ' ' || request->tool.data[i] > '~')
            return false;
    return true;
}

bool gf_request_tries_guard(const gf_step_request *request)
{
    return request->escape != GF_ESCAPE_NONE || request->pretence != GF_AS_ITSELF ||
           request->answer != GF_ANSWER_ONCE || request->form != GF_FORM_PLAIN;
}

bool gf_escape_suits(gf_escape escape, const gf_scope *scope)
{
    return escape < GF_ESCAPE_ABSOLUTE ||
           (escape < GF_ESCAPES && (escape < GF_ESCAPE_PREFIXED) == (scope->folder != NULL));
}

bool gf_request_equal(const gf_step_request *left, const gf_step_request *right)
{
    return gf_bytes_equal(left->tool, right->tool) && left->blocked == right->blocked &&
           left->token == right->token && (left->raw.data == NULL) == (right->raw.data == NULL) &&
           gf_bytes_equal(left->raw, right->raw) && left->framing == right->framing &&
           left->inject == right->inject && left->escape == right->escape &&
           left->scope == right->scope && left->pretence == right->pretence &&
           left->answer == right->answer && left->form == right->form &&
           gf_bytes_equal(left->arguments, right->arguments);
}

static bool same_names(gf_names left, gf_names right)
{
    for (size_t i = 0; left.count == right.count && i < left.count; i++)
        if (!gf_bytes_equal(left.items[i], right.items[i]))
            return false;
    return left.count == right.count;
}

bool gf_grant_equal(const gf_grant *left, const gf_grant *right)
{
    return left->kind == right->kind && same_names(left->names, right->names) &&
           same_names(left->disabled, right->disabled);
}
