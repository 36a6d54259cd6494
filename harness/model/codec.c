/* The compact form: the magic, the format, the profiles, then steps until the bytes end. A step is
 * its kind, session and thread, its fields, and its pause.
 *
 * In format 2 a kind may be a name, in format 3 grants and requests may have more parts, and in
 * format 4 a step may repeat and a request have arguments. A scenario is written in the first
 * format that can hold it, which keeps its digest and lets an older grantfence share the queue. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "harness/model/field.h"
#include "harness/model/scenario.h"

#define MAGIC "\x89GFS"
enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    NUMBERED_FORMAT = 1,
    NAMED_FORMAT = 2,
    FORMAT = GF_REPEATING_FORMAT
};
enum { PAUSES = 0x80, REPEATS = 0x40 }; /* beside a step's kind */

static void put_step(gf_text *out, const gf_step *step)
{
    unsigned number = gf_step_type_number(step->type);
    uint8_t head[] = {(uint8_t)(number | (step->pause.hit > 0 ? PAUSES : 0) |
                                (step->repeat.times > 0 ? REPEATS : 0)),
                      (uint8_t)step->session, (uint8_t)step->thread};
    gf_text_append(out, head, sizeof head);
    if (number == GF_FROZEN_STEPS)
        gf_put_bytes(out, gf_bytes_of(step->type->name));
    GF_EACH_FIELD (field, step)
        if ((*field)->encode != NULL)
            (*field)->encode(out, step);
    if (step->repeat.times > 0)
        gf_put(out, (size_t)step->repeat.times * GF_FRESHNESSES + step->repeat.fresh);
    if (step->pause.hit > 0) {
        gf_put(out, step->pause.hit);
        gf_put_bytes(out, gf_bytes_of(step->pause.file ? step->pause.file : ""));
        gf_put_bytes(out, gf_bytes_of(step->pause.function ? step->pause.function : ""));
        gf_put_bytes(out, gf_bytes_of(step->pause.text ? step->pause.text : ""));
    }
}

static size_t values_in(const gf_section *section)
{
    size_t count = GF_KEYS_MAX;
    while (count > 0 && section->values[count - 1] == 0)
        count--;
    return count;
}

static unsigned format_for(const gf_scenario *scenario)
{
    bool named = false, guarded = false, repeats = false;
    for (const gf_step *step = scenario->steps.items; step < GF_END(&scenario->steps); step++) {
        named |= gf_step_type_number(step->type) == GF_FROZEN_STEPS;
        guarded |= step->grant.kind == GF_GRANT_LIST && step->grant.disabled.count > 0;
        repeats |= step->repeat.times > 0;
        for (size_t i = 0; i < step->request_count; i++) {
            guarded |= gf_request_tries_guard(&step->requests[i]);
            repeats |= step->requests[i].arguments.data != NULL;
        }
    }
    return repeats   ? GF_REPEATING_FORMAT
           : guarded ? GF_GUARDED_FORMAT
           : named   ? NAMED_FORMAT
                     : NUMBERED_FORMAT;
}

void gf_scenario_encode(const gf_scenario *scenario, gf_text *bytes)
{
    const gf_section *sections = scenario->profiles;
    size_t count = GF_PROFILES_MAX;
    while (count > 0 && !sections[count - 1].unreadable && values_in(&sections[count - 1]) == 0)
        count--;
    gf_text_add(bytes, MAGIC);
    gf_put(bytes, format_for(scenario));
    gf_put(bytes, scenario->copy_launch_keys + 2 * count);
    for (size_t i = 0; i < count; i++) {
        gf_put(bytes, sections[i].unreadable + 2 * values_in(&sections[i]));
        gf_text_append(bytes, sections[i].values, values_in(&sections[i]));
    }
    for (size_t i = 0; i < scenario->steps.count; i++)
        put_step(bytes, &scenario->steps.items[i]);
}

/* Its type is NULL if the name is unknown. */
static gf_step get_step(gf_decoder *in, unsigned format)
{
    uint8_t head = gf_get_byte(in);
    bool repeats = format >= GF_REPEATING_FORMAT && head & REPEATS;
    unsigned number = head & ~(PAUSES | (repeats ? REPEATS : 0));
    gf_step step = {.session = gf_get_byte(in) % GF_SESSIONS_MAX};
    step.thread = gf_get_byte(in) % GF_THREADS_MAX;
    step.type = format >= NAMED_FORMAT && number == GF_FROZEN_STEPS
                    ? gf_step_type_named(gf_get_bytes(in))
                    : gf_step_type_numbered(number);
    if (step.type == NULL)
        return step;
    GF_EACH_FIELD (field, &step)
        if ((*field)->decode != NULL)
            (*field)->decode(in, &step);
    unsigned repeat = repeats ? gf_get(in) : 0;
    step.repeat = (gf_repeat){repeat / GF_FRESHNESSES, repeat % GF_FRESHNESSES};
    if (head & PAUSES) {
        step.pause.hit = gf_get(in);
        step.pause.file = gf_get_bytes(in).data;
        step.pause.function = gf_get_bytes(in).data;
        step.pause.text = gf_get_bytes(in).data;
    }
    return step;
}

bool gf_scenario_is_compact(gf_bytes bytes)
{
    return bytes.size >= MAGIC_SIZE && memcmp(bytes.data, MAGIC, MAGIC_SIZE) == 0;
}

bool gf_scenario_decode(gf_bytes bytes, gf_scenario *scenario, gf_error *error)
{
    gf_decoder in = {bytes.data, bytes.size, .arena = &scenario->arena};
    unsigned format = NUMBERED_FORMAT;
    if (gf_scenario_is_compact(bytes)) {
        in = (gf_decoder){bytes.data + MAGIC_SIZE, bytes.size - MAGIC_SIZE,
                          .arena = &scenario->arena};
        in.format = format = gf_get(&in);
        if (format > FORMAT)
            return gf_fail(error,
                           "it is an engine's input of format %u, and this grantfence reads "
                           "format %d: upgrade it",
                           format, FORMAT);
    }
    unsigned head = gf_get(&in);
    scenario->copy_launch_keys = head % 2;
    for (size_t i = 0; i < head / 2 % (GF_PROFILES_MAX + 1); i++) {
        unsigned shape = gf_get(&in);
        scenario->profiles[i].unreadable = shape % 2;
        for (size_t key = 0; key < shape / 2 % (GF_KEYS_MAX + 1); key++)
            scenario->profiles[i].values[key] = gf_get_byte(&in);
    }
    while (in.left > 0 && scenario->steps.count < GF_STEPS_MAX) {
        gf_step step = get_step(&in, format);
        if (step.type == NULL)
            return gf_fail(error, "it is an engine's input with a kind of step that this "
                                  "grantfence does not know: upgrade it");
        GF_PUSH(&scenario->steps, step);
    }
    return true;
}

gf_digest gf_scenario_digest(const gf_scenario *scenario)
{
    gf_text bytes = {0};
    gf_digest digest;
    gf_scenario_encode(scenario, &bytes);
    for (size_t i = 0; i < scenario->before.count; i++) {
        gf_put(&bytes, scenario->before.items[i].times);
        gf_put_bytes(&bytes, scenario->before.items[i].compact);
    }
    snprintf(digest.text, sizeof digest.text, "%016" PRIx64,
             gf_hash(GF_HASH_START, bytes.data, bytes.size));
    gf_text_clear(&bytes);
    return digest;
}

bool gf_scenario_equal(const gf_scenario *left, const gf_scenario *right)
{
    return strcmp(gf_scenario_digest(left).text, gf_scenario_digest(right).text) == 0;
}
