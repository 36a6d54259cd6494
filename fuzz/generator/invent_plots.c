/* Scenarios that follow a plot: which session does what, in which order. */
#include <string.h>

#include "fuzz/generator/invent.h"

static gf_step *add(gf_plot *plot, gf_step step)
{
    step.thread = step.session;
    GF_PUSH(&plot->scenario->steps, step);
    return GF_END(&plot->scenario->steps) - 1;
}

static void give_grant(gf_plot *plot, unsigned session)
{
    const gf_policy *policy = plot->generator->policy;
    bool resolves = gf_policy_recalls(policy);
    gf_grant grant = gf_invent_distinct_grant(
        plot->generator, &plot->scenario->arena,
        resolves ? policy->resolve_grants : policy->execute_grants, &plot->latest);
    if (resolves)
        add(plot, (gf_step){&gf_step_resolve, session, .grant = grant});
    else
        plot->grants[session] = grant;
}

static void show(gf_plot *plot, unsigned session)
{
    const gf_generator *generator = plot->generator;
    gf_step step = {gf_invent_witness(generator), session, .grant = plot->grants[session]};
    if (gf_policy_recalls(generator->policy))
        step.grant.kind = GF_GRANT_SESSION;
    step.transport =
        (unsigned)gf_random_below(generator->random, generator->policy->transport_count);
    step.reuse_kernel = plot->in_kernel;
    gf_step_context context =
        gf_invent_context(generator, plot->scenario, plot->scenario->steps.count, &step);
    gf_invent_each_tool(&context, &step);
    add(plot, step);
}

static void take(gf_plot *plot, unsigned session, const gf_step_type *type)
{
    if (gf_policy_can(plot->generator->policy, type))
        add(plot, gf_invent_step_of(plot->generator, plot->scenario, plot->scenario->steps.count,
                                    session, type));
}

void gf_plot_act(gf_plot *plot, unsigned session, char act)
{
    static const char letters[] = "obecrw";
    static const gf_step_type *const types[] = {&gf_step_open_session, &gf_step_begin_turn,
                                                &gf_step_end_turn,     &gf_step_close,
                                                &gf_step_revoke,       &gf_step_wait};
    if (act == 'g')
        give_grant(plot, session);
    else if (act == '?')
        show(plot, session);
    else if (act == '*')
        add(plot,
            gf_invent_step(plot->generator, plot->scenario, plot->scenario->steps.count, session));
    else
        take(plot, session, types[strchr(letters, act) - letters]);
}

void gf_plot_write(gf_plot *plot, const char *acts)
{
    for (unsigned session = 0; *acts != '\0'; acts++)
        if (*acts >= 'A' && *acts <= 'Z')
            session = (unsigned)(*acts - 'A');
        else if (*acts != ' ')
            gf_plot_act(plot, session, *acts);
}

void gf_plot_wait(gf_plot *plot, unsigned seconds)
{
    add(plot, (gf_step){&gf_step_wait, .seconds = seconds});
}
