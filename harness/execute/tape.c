#include "harness/execute/tape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { HASH_DIGITS = 16 };

void gf_tape_rewind(gf_tape *tape)
{
    tape->take++;
    tape->step = 0;
    tape->event_count = 0;
    tape->text_size = 1;
    tape->overflowed = false;
    tape->survey.pause_count = tape->survey.wait_count = 0;
    tape->survey.touch_count = 0;
    tape->survey.text_size = 1;
    tape->ending = GF_ENDED_WELL;
    tape->summary[0] = tape->detail[0] = tape->path[0] = '\0';
}

/* A long string ends in a hash of the whole, so that two which differ still do. */
static bool add_string(gf_tape *tape, const char *string, uint32_t *offset)
{
    *offset = 0;
    if (string == NULL)
        return true;
    size_t whole = strlen(string), size = whole < GF_TAPE_STRING_MAX ? whole : GF_TAPE_STRING_MAX;
    *offset = atomic_fetch_add(&tape->text_size, size + 1);
    if (*offset + size + 1 >= GF_TAPE_TEXT)
        return false;
    char *copy = memcpy(tape->text + *offset, string, size);
    copy[size] = '\0';
    if (size < whole)
        snprintf(copy + size - HASH_DIGITS, HASH_DIGITS + 1, "%016" PRIx64,
                 gf_hash(GF_HASH_START, string, whole));
    return true;
}

void gf_tape_add(gf_tape *tape, const gf_event *event)
{
    if (tape->overflowed)
        return;
    uint32_t name = 0, text = 0, index = GF_TAPE_EVENTS;
    if (add_string(tape, event->name, &name) && add_string(tape, event->text, &text))
        index = atomic_fetch_add(&tape->event_count, 1);
    if (index >= GF_TAPE_EVENTS) {
        tape->overflowed = true;
        return;
    }
    gf_tape_event *slot = &tape->events[index];
    slot->event = *event;
    slot->name = name;
    slot->text = text;
    atomic_store_explicit(&slot->take, tape->take, memory_order_release);
}

/* The end of a traceback says more than its start. */
static void keep_end(char *field, size_t room, const char *string)
{
    size_t size = string ? strlen(string) : 0;
    snprintf(field, room, "%s", string ? string + (size < room ? 0 : size - room + 1) : "");
}

void gf_tape_end(gf_tape *tape, gf_ending ending, unsigned step, const char *summary,
                 const char *detail, const char *path, unsigned line)
{
    uint32_t well = GF_ENDED_WELL;
    if (!atomic_compare_exchange_strong(&tape->ending, &well, ending))
        return;
    tape->ending_step = step;
    tape->line = line;
    snprintf(tape->summary, sizeof tape->summary, "%s", summary);
    keep_end(tape->detail, sizeof tape->detail, detail);
    keep_end(tape->path, sizeof tape->path, path);
}

static const char *string_at(const gf_tape *tape, uint32_t offset)
{
    return offset > 0 && offset < GF_TAPE_TEXT ? tape->text + offset : NULL;
}

#define TERMINATED(field) ((field)[sizeof(field) - 1] = '\0', (field))

gf_trace gf_tape_read(gf_tape *tape, size_t step_count, gf_events *events)
{
    uint32_t count = tape->event_count, ending = tape->ending, touches = tape->survey.touch_count;
    tape->text[GF_TAPE_TEXT - 1] = '\0';
    events->count = 0;
    for (uint32_t i = 0; i < count && i < GF_TAPE_EVENTS; i++) {
        const gf_tape_event *slot = &tape->events[i];
        if (slot->take != tape->take || slot->event.step >= step_count)
            continue;
        gf_event event = slot->event;
        event.name = string_at(tape, slot->name);
        event.text = string_at(tape, slot->text);
        GF_PUSH(events, event);
    }
    uint32_t step = ending == GF_ENDED_WELL ? tape->step : tape->ending_step;
    return (gf_trace){
        .ending = ending <= GF_ENDED_ERROR ? (gf_ending)ending : GF_ENDED_ERROR,
        .step = step < step_count ? step : 0,
        .summary = TERMINATED(tape->summary),
        .detail = TERMINATED(tape->detail),
        .path = tape->path[0] != '\0' ? TERMINATED(tape->path) : NULL,
        .line = tape->path[0] != '\0' ? tape->line : 0,
        .events = events->items,
        .event_count = events->count,
        .overflowed = tape->overflowed,
        .log = gf_bytes_of(""),
        .pause_count = tape->survey.pause_count,
        .touches = tape->survey.touches,
        .touch_count = touches < GF_TOUCHES_MAX ? touches : GF_TOUCHES_MAX,
        .touches_overflowed = touches > GF_TOUCHES_MAX,
        .touch_text = tape->survey.text,
    };
}
