/* Time passes for the whole process. The executor moves the target's clocks on, and no real time
 * is spent. */
#include "harness/model/field.h"
#include "harness/model/state.h"

static bool read_field(gf_document_reader *in, const json_t *object, gf_step *step)
{
    return gf_read_number(in, object, "seconds", GF_WAITED_MAX, &step->seconds) &&
           (step->seconds > 0 || gf_fail(in->error, "`wait` needs \"seconds\""));
}

static void write_field(json_t *object, const gf_step *step, const gf_policy *policy)
{
    (void)policy;
    json_object_set_new(object, "seconds", json_integer(step->seconds));
}

static void encode(gf_text *out, const gf_step *step)
{
    gf_put(out, step->seconds);
}

static void decode(gf_decoder *in, gf_step *step)
{
    step->seconds = gf_get(in);
}

static void fit(gf_step *step, const gf_step *given, const gf_policy *policy)
{
    (void)policy;
    step->seconds = given->seconds < GF_WAITED_MAX ? given->seconds : GF_WAITED_MAX;
    step->seconds += step->seconds == 0;
    step->pause = (gf_pause){0};
}

static void describe(gf_text *text, const gf_step *step, const gf_scenario *scenario,
                     const gf_policy *policy)
{
    static const struct {
        unsigned seconds;
        const char *name;
    } units[] = {{GF_DAY, "d"}, {GF_HOUR, "h"}, {GF_MINUTE, "min"}, {1, "s"}};
    (void)scenario, (void)policy;
    unsigned left = step->seconds;
    for (size_t i = 0; i < GF_COUNT(units); left %= units[i++].seconds)
        if (left >= units[i].seconds)
            gf_text_printf(text, " %u %s", left / units[i].seconds, units[i].name);
}

static const gf_field duration = {.keys = {{"seconds", JSON_INTEGER}},
                                  .read = read_field,
                                  .write = write_field,
                                  .encode = encode,
                                  .decode = decode,
                                  .fit = fit,
                                  .describe = describe};

/* No adapter does. A worker that controls the target's clocks adds the ability. */
static bool is_implemented(const gf_target *target)
{
    (void)target;
    return false;
}

const gf_step_type gf_step_wait = {
    .name = "wait",
    .verb = "waits",
    .fields = {&duration},
    .apply = gf_state_wait,
    .is_implemented = is_implemented,
    .weight = 3,
    .need = "time that passes",
};
