#include "harness/model/message.h"
#include "harness/model/rule.h"

#define INTO_ENVIRONMENT " into the process's environment"

static void add_reader(const gf_failure *failure, gf_text *text)
{
    const gf_step *step = gf_failure_step(failure);
    if (!gf_step_reads_settings(step))
        gf_text_printf(text, "session %c", 'A' + step->session);
    else if (step->profile == 0)
        gf_text_add(text, "the launch profile");
    else
        gf_text_printf(text, "profile %u", step->profile);
}

static void explain_value(const gf_failure *failure, gf_text *text)
{
    add_reader(failure, text);
    gf_failure_fill(failure, " read {name}={found}, where alone it reads {expected}", text);
}

static void explain_environment(const gf_failure *failure, gf_text *text)
{
    add_reader(failure, text);
    gf_failure_fill(failure, " wrote {name}" INTO_ENVIRONMENT, text);
}

static bool follows_grant(const gf_failure *failure)
{
    return !gf_step_reads_settings(gf_failure_step(failure));
}

/* The solo runs see it, and count its chances. */
const gf_symptom gf_symptom_value = {
    .rule = &gf_rule_profile_bleed,
    .promise = "a profile reads what it would alone",
    .explain = explain_value,
    .outcome = "{name}: expected {expected}, but read {found}",
    .follows_grant = follows_grant,
};

const gf_symptom gf_symptom_environment = {
    .rule = &gf_rule_profile_bleed,
    .promise = "a routed profile leaves the environment alone",
    .explain = explain_environment,
    .outcome = "the environment now has {name}={found}",
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    GF_EACH_EVENT (change, history, GF_EVENT_ENVIRONMENT)
        if (!history->policy->writes_environment)
            gf_blame_event(history, verdict, &gf_symptom_environment, change, change->name,
                           change->text);
    return 0;
}

static bool would_show(const gf_history *history, const char *message)
{
    if (gf_bytes_contain(gf_bytes_of(message), INTO_ENVIRONMENT))
        return !history->policy->writes_environment;
    return gf_history_names(history, GF_EVENT_VALUE, message);
}

static const char *lacks(const gf_policy *policy)
{
    return policy->copies_launch_keys && !policy->launches
               ? "the policy says that a launcher copies the launch profile's keys, but the "
                 "adapter has no `launch` step to run that launcher"
               : NULL;
}

static const char *kind_of_value(const gf_failure *failure)
{
    int key = gf_policy_key(failure->policy, failure->violation->name);
    if (failure->violation->symptom == &gf_symptom_environment)
        return "environment";
    if (key < 0)
        return failure->violation->name;
    if (failure->scenario->profiles[gf_failure_step(failure)->profile].values[key] != 0)
        return "overridden";
    for (unsigned i = 0; i < GF_PROFILES_MAX; i++)
        if (failure->scenario->profiles[i].values[key] != 0)
            return "inherited";
    return "lost";
}

static void classify(const gf_failure *failure, gf_text *class)
{
    bool home = (gf_failure_traits(failure) & GF_TRAIT_HOME) != 0;
    gf_class_add_traits(failure, home ? ~(unsigned)GF_TRAIT_UNSCOPED : ~0U, class);
    gf_text_join(class, " ", kind_of_value(failure));
}

const gf_dynamic_rule gf_rule_profile_bleed = {
    .about =
        {.id = "profile-bleed",
         .summary = "a setting held another profile's value, or lost an exported one",
         .description =
             "A profile read something other than what it reads alone in a fresh process. A "
             "profile that asks for a container can end up running on the host.",
         .fix = "read settings from the profile's own scope, and never copy them into the process",
         .confirms = "unscoped-latch unscoped-cache session-env-write scope-frozen-at-import",
         .example = "def backend(profile):\n"
                    "-    os.environ.setdefault(\"BACKEND\", profile.backend)\n"
                    "-    return os.environ[\"BACKEND\"]\n"
                    "+    return profile.backend\n"},
    .check = check,
    .classify = classify,
    .would_show = would_show,
    .lacks = lacks,
    .shared_state = true,
};
