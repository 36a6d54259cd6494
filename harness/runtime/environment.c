#include "harness/runtime/environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void gf_environment_note(gf_environment_guard *guard)
{
    gf_strings_clear(&guard->noted);
    for (char **setting = environ; setting != NULL && *setting != NULL; setting++)
        GF_PUSH(&guard->noted, gf_strdup(*setting));
}

static void record_change(const gf_environment_guard *guard, const char *setting)
{
    char *name = gf_format("%.*s", (int)strcspn(setting, "="), setting);
    const char *value = getenv(name);
    gf_text general = {0};
    if (value != NULL)
        gf_marks_generalize(&guard->scope, value, &general);
    gf_event event = {GF_EVENT_ENVIRONMENT,
                      guard->step,
                      .request = -1,
                      .tool = -1,
                      .told = GF_TOLD_NOTHING,
                      .name = name,
                      .text = value ? gf_text_bytes(&general).data : NULL};
    gf_buffer_add(guard->buffer, &event);
    gf_text_clear(&general);
    free(name);
}

static bool is_set(const char *setting)
{
    size_t length = strcspn(setting, "=") + 1;
    for (char **other = environ; other != NULL && *other != NULL; other++)
        if (strncmp(*other, setting, length) == 0)
            return true;
    return false;
}

void gf_environment_compare(gf_environment_guard *guard)
{
    uint32_t before = guard->buffer->event_count;
    for (char **setting = environ; setting != NULL && *setting != NULL; setting++)
        if (gf_strings_find(&guard->noted, *setting) < 0)
            record_change(guard, *setting);
    for (size_t i = 0; i < guard->noted.count; i++)
        if (!is_set(guard->noted.items[i]))
            record_change(guard, guard->noted.items[i]);
    if (guard->buffer->event_count != before)
        gf_environment_note(guard);
}

void gf_environment_guard_clear(gf_environment_guard *guard)
{
    gf_strings_clear(&guard->noted);
}
