/* Writing a scenario's profiles, and noticing when a routed one writes the environment. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/runtime/state.h"

static bool make_profile(gf_executor *executor, unsigned index)
{
    const gf_policy *policy = executor->policy;
    const gf_section *section = &executor->scenario->profiles[index];
    gf_arena *arena = &executor->profile_arena;
    gf_setting *settings = gf_arena_alloc(arena, policy->key_count, sizeof *settings);
    size_t count = 0;
    for (size_t i = 0; i < policy->key_count; i++) {
        const gf_key *key = &policy->keys[i];
        if (section->values[i] > 0 && section->values[i] <= key->value_count)
            settings[count++] = (gf_setting){key->name, key->values[section->values[i] - 1]};
    }
    char *name = gf_arena_alloc(arena, GF_WORD_SIZE, 1);
    gf_word_for_profile(name, index);
    char *path = gf_format("%s/%s", executor->folder, name);
    const char *home = gf_arena_copy(arena, path, strlen(path));
    free(path);
    executor->profiles[index] = (gf_profile){name, home, settings, count, section->unreadable};

    gf_error error;
    gf_folder_remove(home);
    bool made = gf_folder_make(home, &error);
    if (!made)
        gf_executor_fail(executor, "%s", error.message);
    return made;
}

static void give_profile(gf_executor *executor, void (*step)(const gf_profile *), unsigned index)
{
    if (step != NULL && executor->buffer->ending == GF_ENDED_WELL)
        GF_CALL_TARGET(step(&executor->profiles[index]));
}

void gf_profiles_launch(gf_executor *executor)
{
    const gf_scenario *scenario = executor->scenario;
    unsigned used = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        if (scenario->steps.items[i].kind == GF_STEP_SETTINGS)
            used |= 1U | 1U << scenario->steps.items[i].profile;
    if (used == 0)
        return;
    gf_arena_clear(&executor->profile_arena);
    for (unsigned i = 0; i < GF_PROFILES_MAX; i++)
        if ((used >> i & 1) != 0 && make_profile(executor, i))
            give_profile(executor, executor->target->write_profile, i);
    give_profile(executor, executor->target->launch, 0);
    if (scenario->copy_launch_keys)
        give_profile(executor, executor->target->copy_launch_keys, 0);
}

void gf_environment_note(gf_thread *lane)
{
    lane->guards_environment &= !lane->executor->loose;
    if (!lane->guards_environment)
        return;
    gf_strings_clear(&lane->environment);
    for (char **setting = environ; setting != NULL && *setting != NULL; setting++)
        GF_PUSH(&lane->environment, gf_strdup(*setting));
}

static void record_change(gf_thread *lane, const char *setting)
{
    char *name = gf_format("%.*s", (int)strcspn(setting, "="), setting);
    const char *value = getenv(name);
    gf_text general = {0};
    if (value != NULL)
        gf_words_generalize(lane->executor, &lane->executor->flights[lane->step], value, &general);
    gf_event event = {GF_EVENT_ENVIRONMENT,
                      lane->step,
                      .request = -1,
                      .tool = -1,
                      .told = GF_TOLD_NOTHING,
                      .name = name,
                      .text = value ? gf_text_bytes(&general).data : NULL};
    gf_buffer_add(lane->executor->buffer, &event);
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

void gf_environment_compare(gf_thread *lane)
{
    lane->guards_environment &= !lane->executor->loose; /* any step may have written it */
    if (!lane->guards_environment)
        return;
    uint32_t before = lane->executor->buffer->event_count;
    for (char **setting = environ; setting != NULL && *setting != NULL; setting++)
        if (gf_strings_find(&lane->environment, *setting) < 0)
            record_change(lane, *setting);
    for (size_t i = 0; i < lane->environment.count; i++)
        if (!is_set(lane->environment.items[i]))
            record_change(lane, lane->environment.items[i]);
    if (lane->executor->buffer->event_count != before)
        gf_environment_note(lane);
}
