/* A libFuzzer target with the adapter linked in, for ClusterFuzzLite and OSS-Fuzz. Inputs run in
 * this process, for coverage. One that breaks a rule is a crash only if it does so in a fresh
 * process too, so that every crash file replays by itself. */
#undef NDEBUG /* or assert.h would not declare __assert_fail() */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/scratch.h"
#include "fuzz/proposer.h"
#include "fuzz/standalone/fresh.h"
#include "harness/runtime/executor.h"
#include "harness/triage/control.h"
#include "harness/wire/wires.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *output, size_t limit, unsigned seed);

/* Strings from the target's sources, which the build script lists. A NULL ends them. */
extern const char *const gf_standalone_constants[];

/* Global, because libFuzzer's callbacks take no context. It clears `states` before each input. */
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t states[GF_STATES];
static struct {
    gf_binding binding;
    gf_facts facts;
    gf_checker checker;
    gf_proposer proposer;
    char *scratch;
    gf_executor *executor;
    gf_event_buffer *buffer;
    gf_events events;
} job;

static _Noreturn void give_up(const char *message)
{
    fprintf(stderr, "grantfence: %s\n", message);
    exit(2);
}

static bool start(gf_error *error)
{
    if (gf_adapter.version != GF_ABI_VERSION || gf_adapter.policy == NULL)
        return gf_fail(error, "gf_adapter needs .version = GF_ABI_VERSION, and a .policy");
    char *abilities = gf_target_abilities(&gf_adapter);
    const gf_policy *policy = job.facts.policy =
        gf_policy_parse(gf_adapter.policy, abilities, gf_wire_find, error);
    free(abilities);
    if (policy == NULL || (job.scratch = gf_scratch_make(error)) == NULL ||
        (job.checker.worker = gf_fresh_open(policy, job.scratch, error)) == NULL)
        return false;
    for (const char *const *constant = gf_standalone_constants; *constant != NULL; constant++)
        gf_strings_add(&job.facts.constants, *constant);
    for (size_t i = 0; i < policy->warnings.count; i++)
        gf_strings_add(&job.facts.warnings, policy->warnings.items[i]);
    job.checker.facts = &job.facts;
    job.proposer = (gf_proposer){policy, .constants = &job.facts.constants};
    job.binding.target = &gf_adapter;
    job.buffer = gf_alloc(1, sizeof *job.buffer);
    job.executor = gf_executor_new(&job.binding, policy, job.scratch, job.buffer);
    return gf_controls_pass(&job.checker, &job.facts.warnings, error);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc;
    (void)argv;
    gf_error error;
    signal(SIGPIPE, SIG_IGN);
    if (!start(&error))
        give_up(error.message);
    for (size_t i = 0; i < job.facts.warnings.count; i++)
        fprintf(stderr, "grantfence: warning: %s\n", job.facts.warnings.items[i]);
    return 0;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *output, size_t limit, unsigned seed)
{
    job.proposer.random.state = seed;
    return gf_propose_into(&job.proposer, data, size, other, other_size, output, limit);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed)
{
    return LLVMFuzzerCustomCrossOver(data, size, NULL, 0, data, limit, seed);
}

static gf_verdict judge(const gf_scenario *scenario, const gf_trace *trace)
{
    gf_verdict verdict = {0};
    gf_checker_judge(&job.checker, scenario, trace, &(gf_judgement){&verdict, .states = states});
    if (trace->ending == GF_ENDED_ERROR || job.checker.failure != NULL)
        give_up(job.checker.failure ? job.checker.failure : trace->summary);
    return verdict;
}

/* Settings leave their mark on a process for good, so they are never read in this one. */
static bool is_suspect(const gf_scenario *scenario)
{
    if (gf_scenario_reads_settings(scenario))
        return true;
    gf_executor_run(job.executor, scenario, (gf_run_options){0});
    gf_trace trace = gf_buffer_read(job.buffer, scenario->steps.count, &job.events);
    gf_verdict verdict = judge(scenario, &trace);
    bool suspect = verdict.count > 0;
    gf_verdict_clear(&verdict);
    return suspect;
}

static void confirm(const gf_scenario *scenario)
{
    const gf_run run = {.fresh = true, .confirming = true};
    gf_verdict verdict = judge(scenario, gf_checker_run(&job.checker, scenario, run));
    if (verdict.count == 0)
        return;
    fprintf(stderr, "grantfence: step %u breaks a rule; see grantfence replay TARGET CRASH_FILE\n",
            verdict.items[0].step + 1);
    __assert_fail(verdict.items[0].symptom->promise, __FILE__, __LINE__, __func__);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gf_scenario scenario = {0};
    states[0] = 1; /* libFuzzer gives up if its first input reaches nothing */
    if (gf_input_read((gf_bytes){(const char *)data, size}, job.facts.policy, &scenario) &&
        is_suspect(&scenario))
        confirm(&scenario);
    gf_scenario_clear(&scenario);
    return 0;
}
