#include "harness/model/step.h"
#include "base/text.h"

static const gf_step_type *const types[] = {
#define GF_ROW(name) &gf_step_##name,
#include "harness/model/steps/table.h"
#undef GF_ROW
};
_Static_assert(GF_COUNT(types) <= GF_STEP_TYPES_MAX, "raise GF_STEP_TYPES_MAX");

/* Users' queues and baselines depend on this order. */
static const gf_step_type *const frozen[GF_FROZEN_STEPS] = {
    &gf_step_resolve,  &gf_step_lookup,   &gf_step_offer, &gf_step_execute, &gf_step_delegate,
    &gf_step_settings, &gf_step_end_turn, &gf_step_close, &gf_step_resume};

const gf_step_type *gf_step_type_at(size_t row)
{
    return row < GF_COUNT(types) ? types[row] : NULL;
}

static unsigned position(const gf_step_type *type, const gf_step_type *const *list, size_t count)
{
    unsigned at = 0;
    while (at < count && list[at] != type)
        at++;
    return at;
}

unsigned gf_step_type_row(const gf_step_type *type)
{
    return position(type, types, GF_COUNT(types));
}

const gf_step_type *gf_step_type_named(gf_bytes name)
{
    for (size_t i = 0; i < GF_COUNT(types); i++)
        if (gf_bytes_equal(name, gf_bytes_of(types[i]->name)))
            return types[i];
    return NULL;
}

unsigned gf_step_type_number(const gf_step_type *type)
{
    return position(type, frozen, GF_FROZEN_STEPS);
}

const gf_step_type *gf_step_type_numbered(unsigned number)
{
    return frozen[number % GF_FROZEN_STEPS];
}

char *gf_target_abilities(const gf_target *target)
{
    gf_text names = {0};
    gf_text_add(&names, "");
    for (size_t i = 0; i < GF_COUNT(types); i++)
        if (types[i]->is_implemented != NULL && types[i]->is_implemented(target))
            gf_text_join(&names, " ", types[i]->name);
    if (target->launch != NULL)
        gf_text_join(&names, " ", "launch");
    if (target->copy_launch_keys != NULL)
        gf_text_join(&names, " ", "copy_launch_keys");
    return gf_text_take(&names);
}
