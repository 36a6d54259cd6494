#include "harness/runtime/profiles.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "harness/runtime/annotations.h"
#include "harness/runtime/protocol/marks.h"

static bool make_profile(gf_profiles *profiles, const gf_section *section, unsigned index)
{
    const gf_policy *policy = profiles->policy;
    gf_arena *arena = &profiles->arena;
    gf_setting *settings = gf_arena_alloc(arena, policy->key_count, sizeof *settings);
    size_t count = 0;
    for (size_t i = 0; i < policy->key_count; i++) {
        const gf_key *key = &policy->keys[i];
        if (section->values[i] > 0 && section->values[i] <= key->value_count)
            settings[count++] = (gf_setting){key->name, key->values[section->values[i] - 1]};
    }
    char *name = gf_arena_alloc(arena, GF_MARK_SIZE, 1);
    gf_mark_profile(name, index);
    char *path = gf_format("%s/%s", profiles->folder, name);
    const char *home = gf_arena_copy(arena, path, strlen(path));
    free(path);
    profiles->items[index] = (gf_profile){name, home, settings, count, section->unreadable};

    gf_error error;
    gf_folder_remove(home);
    bool made = gf_folder_make(home, &error);
    if (!made)
        gf_buffer_fail(profiles->buffer, 0, "%s", error.message);
    return made;
}

static void give_profile(gf_profiles *profiles, void (*step)(const gf_profile *), unsigned index)
{
    if (step != NULL && profiles->buffer->ending == GF_ENDED_WELL)
        GF_CALL_TARGET(step(&profiles->items[index]));
}

void gf_profiles_launch(gf_profiles *profiles, const gf_scenario *scenario)
{
    unsigned used = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        if (gf_step_reads_settings(&scenario->steps.items[i]))
            used |= 1U | 1U << scenario->steps.items[i].profile;
    if (used == 0)
        return;
    gf_arena_clear(&profiles->arena);
    for (unsigned i = 0; i < GF_PROFILES_MAX; i++)
        if ((used >> i & 1) != 0 && make_profile(profiles, &scenario->profiles[i], i))
            give_profile(profiles, profiles->adapter->write_profile, i);
    give_profile(profiles, profiles->adapter->launch, 0);
    if (scenario->copy_launch_keys)
        give_profile(profiles, profiles->adapter->copy_launch_keys, 0);
}

void gf_profiles_clear(gf_profiles *profiles)
{
    gf_arena_clear(&profiles->arena);
}
