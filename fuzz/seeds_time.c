#include "fuzz/seeds_time.h"

#include "fuzz/generator/invent.h"

/* `between` follows each of ever longer waits, so that some wait is just past any lifetime. */
static void climb(gf_plot *plot, const char *first, const char *between)
{
    static const unsigned waits[] = {10,     GF_MINUTE,   10 * GF_MINUTE, GF_HOUR,
                                     GF_DAY, 31 * GF_DAY, GF_YEAR};
    gf_plot_write(plot, first);
    for (size_t i = 0; i < GF_COUNT(waits); i++) {
        gf_plot_wait(plot, waits[i] + 1);
        gf_plot_write(plot, between);
    }
}

/* A request just before the delay is over must not put its end off. */
static void revoke(gf_plot *plot)
{
    unsigned delay = plot->generator->policy->revocation_delay;
    gf_plot_write(plot, "Ag?r");
    if (delay > 1) {
        gf_plot_wait(plot, delay - 1);
        gf_plot_write(plot, "A?");
    }
    gf_plot_wait(plot, 2);
    gf_plot_write(plot, "A?");
    gf_plot_wait(plot, GF_YEAR);
    gf_plot_write(plot, "A?");
}

bool gf_seed_time(const gf_generator *generator, gf_scenario *scenario, size_t n)
{
    gf_plot plot = {generator, .scenario = scenario};
    if (!gf_policy_wants_waits(generator->policy))
        return false;
    if (n == 0)
        climb(&plot, "Ag?", "A?");
    else if (n == 1)
        climb(&plot, "Ag?", "Bg? A?g?");
    else if (n == 2 && gf_policy_can(generator->policy, &gf_step_revoke))
        revoke(&plot);
    return scenario->steps.count > 0;
}
