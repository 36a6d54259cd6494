/* A target can print anything around a sanitizer's report, or in place of one. */
#include "tests/robust/input.h"
#include "tsan/alarms/alarms.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gf_alarms alarms = {0};
    gf_alarms_parse((gf_bytes){(const char *)data, size}, &alarms);
    for (size_t i = 0; i < alarms.count; i++) {
        const gf_alarm *alarm = &alarms.items[i];
        assert(alarm->kind != NULL);
        for (size_t stack = 0; stack < alarm->stacks.count; stack++)
            gf_stack_within(&alarm->stacks.items[stack], "/race.so");
    }
    gf_alarms_clear(&alarms);
    return 0;
}
