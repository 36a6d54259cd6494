/* grantfence fuzz, race and replay: one phase of a campaign each. */
#include "cli/command.h"
#include "cli/phase.h"

static void fuzz(const gf_options *options, gf_report *report)
{
    gf_plan plan = gf_phase_plan(options, GF_PHASE_FUZZ);
    gf_phase_run(options, &plan, report);
}

static void race(const gf_options *options, gf_report *report)
{
    gf_plan plan = gf_phase_plan(options, GF_PHASE_RACE);
    gf_phase_run(options, &plan, report);
}

static void replay(const gf_options *options, gf_report *report)
{
    gf_plan plan = gf_phase_plan(options, GF_PHASE_REPLAY);
    plan.replay.items = options->operands.items + 1;
    plan.replay.count = options->operands.count - 1;
    gf_phase_run(options, &plan, report);
}

const gf_command gf_command_fuzz = {
    .name = "fuzz",
    .operands = "TARGET",
    .least = 1,
    .most = 1,
    .summary = "send generated grants and requests, guided by the target's coverage",
    .details = "It takes 60 s unless told, and goes on from the inputs in the corpus.\n",
    .options =
        "time runs seed first engine jobs" GF_TARGET_OPTIONS GF_BASELINE_OPTIONS GF_REPORT_OPTIONS,
    .usual_seconds = 60,
    .report = fuzz,
};

const gf_command gf_command_race = {
    .name = "race",
    .operands = "TARGET",
    .least = 1,
    .most = 1,
    .summary = "explore the schedules of sessions that share a process",
    .details = "It takes 60 s unless told.\n",
    .options = "time runs seed first jobs" GF_TARGET_OPTIONS GF_BASELINE_OPTIONS GF_REPORT_OPTIONS,
    .usual_seconds = 60,
    .report = race,
};

const gf_command gf_command_replay = {
    .name = "replay",
    .operands = "[TARGET] PATH...",
    .least = 1,
    .most = GF_ANY_NUMBER,
    .summary = "run saved scenarios, engine crash files, or folders of them",
    .details = "It says of each: still fails, fixed, or no longer applies. Without a TARGET, it "
               "takes\nthe one in grantfence.yml.\n",
    .options = "time seed first" GF_TARGET_OPTIONS GF_BASELINE_OPTIONS GF_REPORT_OPTIONS,
    .report = replay,
};
