/* The session enters a profile and reads its settings. Solo runs judge what it read. */
#include "harness/model/field.h"

static bool is_implemented(const gf_target *target)
{
    return target->settings != NULL;
}

static void call(const gf_step_call *with)
{
    with->target->settings(with->session, with->profile, with->step->route);
}

const gf_step_type gf_step_settings = {
    .name = "settings",
    .verb = "enters ",
    .fields = {&gf_field_profile},
    .is_implemented = is_implemented,
    .call = call,
};
