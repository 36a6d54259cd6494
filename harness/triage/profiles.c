/* The passes over profiles. The most ordinary bleed has two routed profiles, each with a value of
 * its own; a finding needs anything else only if that one does not fail. */
#include <string.h>

#include "harness/triage/shrink.h"
#include "harness/triage/solo.h"

static bool has_settings(const gf_case *subject)
{
    return gf_scenario_reads_settings(&subject->scenario);
}

static bool try_section(gf_case *subject, unsigned profile, gf_section section)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    candidate.profiles[profile] = section;
    return gf_case_try(subject, &candidate);
}

/* 0 if every one is taken. */
static unsigned spare_profile(const gf_scenario *scenario)
{
    unsigned spare = 1;
    for (size_t i = 0; i < scenario->steps.count; i++)
        if (scenario->steps.items[i].profile >= spare)
            spare = scenario->steps.items[i].profile + 1;
    return spare < GF_PROFILES_MAX ? spare : 0;
}

static void route_plainly(gf_case *subject, size_t index)
{
    const gf_step *step = &subject->scenario.steps.items[index];
    if (!gf_step_reads_settings(step) ||
        (gf_case_policy(subject)->routes >> GF_ROUTE_SCOPE & 1) == 0)
        return;
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    unsigned profile = step->profile == 0 ? spare_profile(&candidate) : step->profile;
    candidate.profiles[profile] = candidate.profiles[step->profile];
    candidate.steps.items[index].profile = profile;
    candidate.steps.items[index].route = GF_ROUTE_SCOPE;
    gf_case_try(subject, &candidate);
}

/* If any earlier profile does what the launcher's copy did, the launcher is not the cause. */
static void drop_launcher(gf_case *subject)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    candidate.copy_launch_keys = false;
    if (gf_case_try(subject, &candidate) || !subject->scenario.copy_launch_keys)
        return;
    candidate = gf_scenario_copy(&subject->scenario);
    candidate.copy_launch_keys = false;
    gf_step earlier = {&gf_step_settings, GF_SESSIONS_MAX - 1, GF_THREADS_MAX - 1,
                       .profile = spare_profile(&candidate)};
    candidate.profiles[earlier.profile] = candidate.profiles[0];
    gf_scenario_insert(&candidate, 0, &earlier);
    gf_case_try(subject, &candidate);
}

void gf_simplify_profiles(gf_case *subject)
{
    if (!has_settings(subject))
        return;
    drop_launcher(subject);
    for (unsigned i = 0; i < GF_PROFILES_MAX; i++)
        if (subject->scenario.profiles[i].unreadable)
            try_section(subject, i, (gf_section){0});
    for (size_t i = 0; i < subject->scenario.steps.count; i++)
        route_plainly(subject, i);
}

/* The reader's keys get `own`, and all other profiles' their first value. */
static bool try_contrast(gf_case *subject, uint8_t own)
{
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    for (unsigned i = 0; i < GF_PROFILES_MAX; i++) {
        bool reader = i == gf_case_step(subject)->profile;
        candidate.profiles[i].unreadable &= reader && own == 0;
        memset(candidate.profiles[i].values, reader ? own : 1, gf_case_policy(subject)->key_count);
    }
    gf_scenario_fit(&candidate, gf_case_policy(subject));
    bool there = gf_scenario_equal(&candidate, &subject->scenario);
    return gf_case_try(subject, &candidate) || there;
}

void gf_promote_profiles(gf_case *subject)
{
    if (subject->violation.symptom == &gf_symptom_value && has_settings(subject) &&
        !try_contrast(subject, 2))
        try_contrast(subject, 0);
}

void gf_shrink_keys(gf_case *subject)
{
    const gf_policy *policy = gf_case_policy(subject);
    if (!has_settings(subject))
        return;
    /* Taking away the reader's own value could turn this fault into another. */
    int key = gf_policy_key(policy, subject->violation.name);
    bool own = key >= 0 && subject->scenario.profiles[gf_case_step(subject)->profile].values[key];
    for (size_t i = policy->key_count; i-- > 0;) {
        gf_scenario candidate = gf_scenario_copy(&subject->scenario);
        for (unsigned profile = 0; profile < GF_PROFILES_MAX; profile++)
            candidate.profiles[profile].values[i] = 0;
        if (own && (int)i == key)
            gf_scenario_clear(&candidate);
        else
            gf_case_try(subject, &candidate);
    }
    bool launch_reads = false;
    for (size_t i = 0; i < subject->scenario.steps.count; i++)
        launch_reads |= gf_step_reads_settings(&subject->scenario.steps.items[i]) &&
                        subject->scenario.steps.items[i].profile == 0;
    if (!launch_reads)
        try_section(subject, 0, (gf_section){0});
}
