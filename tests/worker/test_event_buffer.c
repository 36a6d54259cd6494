/* Payloads are kept as far as there is room, and never at the cost of an event. */
#include <stdlib.h>
#include <string.h>

#include "harness/runtime/protocol/event_buffer.h"
#include "tests/unit/unit.h"

static gf_event_buffer buffer;
static gf_events events;

static gf_trace record_calls(const char *payload, size_t count)
{
    gf_buffer_rewind(&buffer);
    for (size_t i = 0; i < count; i++)
        gf_buffer_add(&buffer, &(gf_event){GF_EVENT_CALL, .name = "tool", .payload = payload});
    return gf_buffer_read(&buffer, 1, &events);
}

TEST(payloads_without_room_are_dropped_and_their_events_stay)
{
    char *payload = gf_format("%*s", GF_PAYLOAD_MAX, "");
    gf_trace trace = record_calls(payload, GF_BUFFER_EVENTS);
    assert_false(trace.overflowed);
    assert_int_equal(trace.event_count, GF_BUFFER_EVENTS);
    assert_string_equal(trace.events[0].payload, payload);
    assert_false(trace.events[0].payload_cut);
    assert_null(trace.events[GF_BUFFER_EVENTS - 1].payload);
    assert_string_equal(trace.events[GF_BUFFER_EVENTS - 1].name, "tool");
    assert_string_equal(record_calls("{}", 1).events[0].payload, "{}");
    assert_null(record_calls(NULL, 1).events[0].payload);
    free(payload);
}

TEST(a_long_payload_is_cut_between_characters)
{
    char *payload = gf_format("%*s\xf0\x9f\x98\x80", GF_PAYLOAD_MAX - 3, "");
    const gf_event *call = record_calls(payload, 1).events;
    assert_true(call->payload_cut);
    assert_int_equal(strlen(call->payload), GF_PAYLOAD_MAX - 3);
    free(payload);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(payloads_without_room_are_dropped_and_their_events_stay),
        cmocka_unit_test(a_long_payload_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
