/* How long to wait, and scenarios in which time passes. */
#include "fuzz/generator/invent.h"

unsigned gf_invent_seconds(const gf_generator *generator)
{
    /* In 50 days a count of milliseconds outgrows 32 bits. */
    static const unsigned lifetimes[] = {1,
                                         5,
                                         10,
                                         30,
                                         GF_MINUTE,
                                         2 * GF_MINUTE,
                                         5 * GF_MINUTE,
                                         10 * GF_MINUTE,
                                         15 * GF_MINUTE,
                                         30 * GF_MINUTE,
                                         GF_HOUR,
                                         2 * GF_HOUR,
                                         8 * GF_HOUR,
                                         12 * GF_HOUR,
                                         GF_DAY,
                                         7 * GF_DAY,
                                         14 * GF_DAY,
                                         30 * GF_DAY,
                                         50 * GF_DAY,
                                         90 * GF_DAY,
                                         GF_YEAR};
    gf_random *random = generator->random;
    /* The longer of two loses, since long waits use up a runner. */
    unsigned one = GF_INVENT_ITEM(random, lifetimes), other = GF_INVENT_ITEM(random, lifetimes);
    unsigned lifetime = one < other ? one : other;
    if (generator->policy->revocation_delay > 0 && gf_random_one_in(random, 2))
        lifetime = generator->policy->revocation_delay;
    return lifetime > 1 && gf_random_one_in(random, 4) ? lifetime - 1 : lifetime + 1;
}

void gf_invent_waiting(const gf_generator *generator, gf_scenario *scenario)
{
    static const char *const plots[] = {
        "Ag?w?w?",      /* what expires, whether or not use keeps it alive */
        "Agw?g?",       /* what is granted afresh */
        "Ag?wg?w?",     /* an earlier grant that returns */
        "Ag?*w?",       /* what another kind of step left */
        "Ag?w*?",       /* or finds */
        "Ag?rw?w?",     /* a revocation that comes late, or does not last */
        "Ag? Bgw? A?",  /* two that expire together */
        "Ag?w Bg? A?",  /* what has expired goes to another */
        "Ag? Bw? g? A?" /* or to one who has nothing */
    };
    gf_plot plot = {generator, scenario, .in_kernel = gf_random_one_in(generator->random, 4)};
    gf_plot_write(&plot, GF_INVENT_ITEM(generator->random, plots));
}
