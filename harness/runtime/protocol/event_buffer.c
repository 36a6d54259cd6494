#include "harness/runtime/protocol/event_buffer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { HASH_DIGITS = 16 };

void gf_buffer_rewind(gf_event_buffer *buffer)
{
    buffer->generation++;
    buffer->step = 0;
    buffer->event_count = buffer->comparison_count = 0;
    memset(buffer->muted, 0, sizeof buffer->muted);
    buffer->text_size = buffer->payload_size = 1;
    buffer->overflowed = false;
    buffer->accesses.pause_count = buffer->accesses.wait_count = 0;
    buffer->accesses.access_count = 0;
    buffer->accesses.text_size = 1;
    buffer->ending = GF_ENDED_WELL;
    buffer->summary[0] = buffer->detail[0] = buffer->path[0] = '\0';
}

/* A long string ends in a hash of the whole, so that two which differ still do. */
static bool add_string(gf_event_buffer *buffer, const char *string, uint32_t *offset)
{
    *offset = 0;
    if (string == NULL)
        return true;
    size_t whole = strlen(string),
           size = whole < GF_BUFFER_STRING_MAX ? whole : GF_BUFFER_STRING_MAX;
    *offset = atomic_fetch_add(&buffer->text_size, size + 1);
    if (*offset + size + 1 >= GF_BUFFER_TEXT)
        return false;
    char *copy = memcpy(buffer->text + *offset, string, size);
    copy[size] = '\0';
    if (size < whole)
        snprintf(copy + size - HASH_DIGITS, HASH_DIGITS + 1, "%016" PRIx64,
                 gf_hash(GF_HASH_START, string, whole));
    return true;
}

static void add_payload(gf_event_buffer *buffer, const char *payload, gf_buffered_event *slot)
{
    enum { UTF8_LONGEST = 4 };
    slot->payload = 0;
    if (payload == NULL)
        return;
    size_t size = strnlen(payload, GF_PAYLOAD_MAX);
    bool cut = payload[size] != '\0';
    while (size > GF_PAYLOAD_MAX - (UTF8_LONGEST - 1) && (payload[size] & 0xc0) == 0x80)
        size--; /* not in the middle of a character */
    uint32_t offset = atomic_fetch_add(&buffer->payload_size, size + 1);
    if (offset + size + 1 >= GF_BUFFER_PAYLOADS)
        return;
    memcpy(buffer->payloads + offset, payload, size);
    buffer->payloads[offset + size] = '\0';
    slot->payload = offset;
    slot->event.payload_cut = cut;
}

void gf_buffer_add(gf_event_buffer *buffer, const gf_event *event)
{
    if (buffer->overflowed || buffer->muted[event->step % GF_STEPS_MAX])
        return;
    uint32_t name = 0, text = 0, index = GF_BUFFER_EVENTS;
    if (add_string(buffer, event->name, &name) && add_string(buffer, event->text, &text))
        index = atomic_fetch_add(&buffer->event_count, 1);
    if (index >= GF_BUFFER_EVENTS) {
        buffer->overflowed = true;
        return;
    }
    gf_buffered_event *slot = &buffer->events[index];
    slot->event = *event;
    slot->event.position = buffer->accesses.access_count;
    slot->name = name;
    slot->text = text;
    add_payload(buffer, event->payload, slot);
    atomic_store_explicit(&slot->generation, buffer->generation, memory_order_release);
}

/* The end of a traceback says more than its start. */
static void keep_end(char *field, size_t room, const char *string)
{
    size_t size = string ? strlen(string) : 0;
    snprintf(field, room, "%s", string ? string + (size < room ? 0 : size - room + 1) : "");
}

void gf_buffer_end(gf_event_buffer *buffer, gf_ending ending, unsigned step, const char *summary,
                   const char *detail, const char *path, unsigned line)
{
    uint32_t well = GF_ENDED_WELL;
    if (!atomic_compare_exchange_strong(&buffer->ending, &well, ending))
        return;
    buffer->ending_step = step;
    buffer->line = line;
    snprintf(buffer->summary, sizeof buffer->summary, "%s", summary);
    keep_end(buffer->detail, sizeof buffer->detail, detail);
    keep_end(buffer->path, sizeof buffer->path, path);
}

void gf_buffer_fail(gf_event_buffer *buffer, unsigned step, const char *format, ...)
{
    char message[sizeof buffer->summary];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gf_buffer_end(buffer, GF_ENDED_ERROR, step, message, NULL, NULL, 0);
}

static const char *string_at(const gf_event_buffer *buffer, uint32_t offset)
{
    return offset > 0 && offset < GF_BUFFER_TEXT ? buffer->text + offset : NULL;
}

#define TERMINATED(field) ((field)[sizeof(field) - 1] = '\0', (field))

gf_trace gf_buffer_read(gf_event_buffer *buffer, size_t step_count, gf_events *events)
{
    uint32_t count = buffer->event_count, ending = buffer->ending,
             accesses = buffer->accesses.access_count;
    buffer->text[GF_BUFFER_TEXT - 1] = buffer->payloads[GF_BUFFER_PAYLOADS - 1] = '\0';
    events->count = 0;
    for (uint32_t i = 0; i < count && i < GF_BUFFER_EVENTS; i++) {
        const gf_buffered_event *slot = &buffer->events[i];
        if (slot->generation != buffer->generation || slot->event.step >= step_count)
            continue;
        gf_event event = slot->event;
        event.name = string_at(buffer, slot->name);
        event.text = string_at(buffer, slot->text);
        bool kept = slot->payload > 0 && slot->payload < GF_BUFFER_PAYLOADS;
        event.payload = kept ? buffer->payloads + slot->payload : NULL;
        GF_PUSH(events, event);
    }
    uint32_t compared = buffer->comparison_count;
    uint32_t step = ending == GF_ENDED_WELL ? buffer->step : buffer->ending_step;
    return (gf_trace){
        .ending = ending <= GF_ENDED_ERROR ? (gf_ending)ending : GF_ENDED_ERROR,
        .step = step < step_count ? step : 0,
        .summary = TERMINATED(buffer->summary),
        .detail = TERMINATED(buffer->detail),
        .path = buffer->path[0] != '\0' ? TERMINATED(buffer->path) : NULL,
        .line = buffer->path[0] != '\0' ? buffer->line : 0,
        .events = events->items,
        .event_count = events->count,
        .overflowed = buffer->overflowed,
        .log = gf_bytes_of(""),
        .comparisons = buffer->comparisons,
        .comparison_count = compared < GF_COMPARISONS_MAX ? compared : GF_COMPARISONS_MAX,
        .pause_count = buffer->accesses.pause_count,
        .accesses = buffer->accesses.accesses,
        .access_count = accesses < GF_ACCESSES_MAX ? accesses : GF_ACCESSES_MAX,
        .accesses_overflowed = accesses > GF_ACCESSES_MAX,
        .access_text = buffer->accesses.text,
    };
}
