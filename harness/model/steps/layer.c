/* One layer of the session's grant is set, or taken away. It bears on what the session has
 * resolved, then or later.
 */
#include "harness/model/field.h"
#include "harness/model/state.h"

static bool read_field(gf_document_reader *in, const json_t *object, gf_step *step)
{
    gf_bytes name = gf_json_bytes(json_object_get(object, "layer"));
    if (name.data != NULL)
        step->layer = GF_READ_FIND(in, "layer", name, in->policy->layers, in->policy->layer_count);
    return true;
}

static void write_field(json_t *object, const gf_step *step, const gf_policy *policy)
{
    gf_json_set(object, "layer", policy->layers[step->layer]);
}

static void encode(gf_text *out, const gf_step *step)
{
    gf_put(out, step->layer);
}

static void decode(gf_decoder *in, gf_step *step)
{
    step->layer = gf_get(in) % GF_LAYERS_MAX;
}

static void fit(gf_step *step, const gf_step *given, const gf_policy *policy)
{
    step->layer = given->layer % (unsigned)policy->layer_count;
}

static void describe(gf_text *text, const gf_step *step, const gf_scenario *scenario,
                     const gf_policy *policy)
{
    (void)scenario;
    gf_text_printf(text, "\"%s\" set to ", policy->layers[step->layer]);
}

static const gf_field which = {.keys = {{"layer", JSON_STRING}},
                               .choice = {offsetof(gf_step, layer), GF_LAYERS_MAX},
                               .read = read_field,
                               .write = write_field,
                               .encode = encode,
                               .decode = decode,
                               .fit = fit,
                               .describe = describe};

static unsigned grant_kinds(const gf_policy *policy)
{
    (void)policy;
    return 1U << GF_GRANT_LIST | 1U << GF_GRANT_OMITTED | 1U << GF_GRANT_UNLOADABLE;
}

static void apply(gf_state *state, const gf_step *step)
{
    state->layers[step->session % GF_SESSIONS_MAX][step->layer % GF_LAYERS_MAX] =
        step->grant.kind == GF_GRANT_OMITTED ? NULL : &step->grant;
}

static bool is_implemented(const gf_target *target)
{
    return target->layer != NULL;
}

static void call(const gf_step_call *with)
{
    with->target->layer(with->session, with->policy->layers[with->step->layer], &with->step->grant);
}

const gf_step_type gf_step_layer = {
    .name = "layer",
    .verb = "has its layer ",
    .fields = {&which, &gf_field_grant},
    .traits = GF_STEP_ASIDE | GF_STEP_REPEATS,
    .grant_kinds = grant_kinds,
    .apply = apply,
    .is_implemented = is_implemented,
    .call = call,
    .weight = 3,
    .first_weight = 1,
    .need = "a layer of its grant",
};
