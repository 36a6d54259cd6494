#include <stdlib.h>

#include "tsan/alarms/alarms.h"

static bool is_symbolized(const gf_alarm *alarm)
{
    for (size_t i = 0; i < alarm->stacks.count; i++)
        for (size_t j = 0; j < alarm->stacks.items[i].frames.count; j++)
            if (alarm->stacks.items[i].frames.items[j].function != NULL)
                return true;
    return false;
}

void gf_alarm_symbolize(gf_alarm *alarm)
{
    if (is_symbolized(alarm))
        return;
    if (alarm->variable == NULL && alarm->data.module != NULL)
        alarm->variable = gf_symbol_variable(&alarm->data);
    gf_frames **stacks = gf_alloc(alarm->stacks.count, sizeof(gf_frames *));
    for (size_t i = 0; i < alarm->stacks.count; i++)
        stacks[i] = &alarm->stacks.items[i].frames;
    gf_frames_expand(stacks, alarm->stacks.count);
    free(stacks);
}
