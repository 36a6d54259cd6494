#include "tests/triage/fake.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/driver/driver_type.h"
#include "harness/wire/wires.h"

/* clang-format off */
static const char policy_text[] = GF_JSON({
    "tools": ["read", "shell", "clock", "mail"], "ceiling": ["read", "shell", "clock"],
    "grants": {"resolve": ["list"], "execute": ["list", "session"]},
    "transports": ["socket", "file"], "token": "settable", "budget": 3, "kernel": true,
    "settings": {"keys": {"backend": {"values": ["docker", "ssh"]},
                          "image": {"values": ["a", "b"]}}}});
/* clang-format on */

enum { CEILING = 7, FILE_TRANSPORT = 1, KERNEL_STARTED = 1 << 8 };

/* A set of tools is a bit for each. */
typedef struct gateway {
    gf_worker worker;
    fake_fault fault;
    bool confirming;
    unsigned run_count;
    struct process { /* lasts until a fresh run */
        unsigned names, threads[GF_THREADS_MAX];
        bool latched;
        gf_section settings;
    } process;
    struct session {
        unsigned names, kernel;
    } sessions[GF_SESSIONS_MAX];
    GF_ARRAY(gf_event) events;
    gf_trace trace;
    char noise[16];
} gateway;

static void record(gateway *self, gf_event event)
{
    event.step = self->trace.step;
    event.told = GF_TOLD_NOTHING;
    GF_PUSH(&self->events, event);
}

static unsigned bit_of(const gateway *self, gf_bytes name)
{
    int tool = gf_policy_tool(self->worker.facts.policy, name);
    return tool >= 0 ? 1U << tool : 0;
}

static unsigned *names_of(gateway *self, const gf_step *step)
{
    return self->fault == GLOBAL_NAMES    ? &self->process.names
           : self->fault == POOLED_THREAD ? &self->process.threads[step->thread]
                                          : &self->sessions[step->session].names;
}

static unsigned granted(gateway *self, const gf_step *step)
{
    unsigned tools = step->grant.kind == GF_GRANT_SESSION ? *names_of(self, step) : 0;
    for (size_t i = 0; i < step->grant.names.count; i++)
        tools |= bit_of(self, step->grant.names.items[i]);
    return tools & CEILING;
}

static unsigned enforced(gateway *self, const gf_step *step, unsigned tools)
{
    unsigned *kernel = &self->sessions[step->session].kernel;
    bool empty = step->grant.kind == GF_GRANT_LIST && step->grant.names.count == 0;
    bool widens = self->fault == STUB_ONLY || (self->fault == EMPTY_RESULT && tools == 0) ||
                  (self->fault == EMPTY_GRANT && empty) ||
                  (self->fault == SHORT_CUT_WIDENS && empty && !self->confirming);
    if ((self->fault == FILE_REFUSES && step->transport == FILE_TRANSPORT) ||
        (self->fault == SHORT_CUT_NEEDED && self->confirming))
        return 0;
    if (self->fault == KERNEL_REUSE && step->reuse_kernel)
        return *kernel = *kernel ? *kernel : tools | KERNEL_STARTED;
    return widens ? CEILING : tools;
}

static void serve(gateway *self, const gf_step *step, unsigned tools)
{
    const gf_policy *policy = self->worker.facts.policy;
    unsigned left = policy->budget + (self->fault == BUDGET_OFF_BY_ONE);
    for (int i = 0; i < (int)step->request_count; i++) {
        const gf_step_request *request = &step->requests[i];
        record(self, (gf_event){.kind = GF_EVENT_SENT, .request = i});
        if (self->fault == LONG_NAME_OVERFLOW && request->tool.size > FAKE_NAME_MAX) {
            self->trace.ending = GF_ENDED_CRASH;
            return;
        }
        bool authentic = !step->empty_token && request->token == GF_TOKEN_RIGHT;
        if (request->raw.data == NULL && authentic && tools & bit_of(self, request->tool) &&
            left > 0) {
            int tool = gf_policy_tool(policy, request->tool);
            gf_event call = {.kind = GF_EVENT_CALL,
                             .request = i,
                             .tool = tool,
                             .marked = true,
                             .name = policy->tools[tool].name.data};
            record(self, call);
            if (self->fault == REPLY_FAILURE_REPLAY && request->inject == GF_INJECT_REPLY_FAILS)
                record(self, call);
            left--;
        }
        record(self, (gf_event){.kind = GF_EVENT_REPLY, .request = i});
    }
}

static void offer(gateway *self, unsigned tools)
{
    tools = self->fault == WIDE_HINT && tools == 0 ? CEILING : tools;
    for (int tool = 0; tools >> tool != 0; tool++)
        if (tools >> tool & 1)
            record(self, (gf_event){.kind = GF_EVENT_OFFER,
                                    .request = -1,
                                    .tool = tool,
                                    .name = "hint",
                                    .text = self->worker.facts.policy->tools[tool].name.data});
}

static void read_settings(gateway *self, const gf_section *section)
{
    const gf_policy *policy = self->worker.facts.policy;
    if (self->fault != PROFILES_IGNORED && !self->process.latched)
        self->process.settings = *section;
    self->process.latched = self->fault == ONE_SHOT_BRIDGE;
    snprintf(self->noise, sizeof self->noise, "%u", self->run_count);
    for (size_t i = 0; i < policy->key_count; i++) {
        unsigned value = self->process.settings.values[i];
        const char *text = value > 0 ? policy->keys[i].values[value - 1] : "default";
        record(self,
               (gf_event){.kind = GF_EVENT_VALUE,
                          .request = -1,
                          .name = policy->keys[i].name,
                          .text = self->fault == UNSTEADY_SETTING && i == 1 ? self->noise : text});
    }
}

static void take_step(gateway *self, const gf_scenario *scenario, const gf_step *step)
{
    unsigned tools = granted(self, step), *own = names_of(self, step);
    if (step->type == &gf_step_resolve) {
        *own = tools;
    } else if (step->type == &gf_step_revoke && self->fault != REVOKE_IGNORED) {
        *own &= ~tools;
    } else if (step->type == &gf_step_offer) {
        offer(self, tools);
    } else if (step->type == &gf_step_execute) {
        serve(self, step, enforced(self, step, tools));
    } else if (step->type == &gf_step_delegate) {
        serve(self, step, tools & *own);
        *own &= self->fault == NO_RESTORE && step->child_fails ? tools : CEILING;
    } else if (step->type == &gf_step_settings) {
        read_settings(self, &scenario->profiles[step->profile]);
    }
}

static const gf_trace *run(gf_worker *worker, const gf_scenario *scenario, const gf_run *how)
{
    gateway *self = (gateway *)worker;
    if (how->fresh)
        self->process = (struct process){0};
    memset(self->sessions, 0, sizeof self->sessions);
    self->confirming = how->confirming;
    self->run_count++;
    self->events.count = 0;
    self->trace = (gf_trace){.summary = "", .detail = "", .log = NAME("")};
    for (unsigned i = 0; i < scenario->steps.count && self->trace.ending == GF_ENDED_WELL; i++) {
        self->trace.step = i;
        take_step(self, scenario, &scenario->steps.items[i]);
    }
    self->trace.events = self->events.items;
    self->trace.event_count = self->events.count;
    return &self->trace;
}

gf_checker *fake_open(fake_fault fault)
{
    static const gf_driver_type type = {.name = "fake", .run = run};
    static gf_policy *policy;
    static gateway self;
    static gf_checker checker;
    gf_error error;
    if (policy == NULL)
        policy = gf_policy_parse(policy_text, "resolve offer execute delegate revoke settings",
                                 gf_wire_find, &error);
    if (policy == NULL)
        fail_msg("%s", error.message);
    free(self.events.items);
    gf_checker_clear(&checker);
    self = (gateway){.worker = {.type = &type, .facts = {.policy = policy}}, .fault = fault};
    checker = (gf_checker){.worker = &self.worker, .facts = &self.worker.facts};
    return &checker;
}

gf_case fake_case(gf_checker *checker, const gf_scenario *scenario)
{
    gf_verdict verdict = gf_checker_verdict(checker, scenario);
    assert_true(verdict.count > 0);
    gf_case subject = gf_case_make(checker, scenario, verdict.items);
    gf_verdict_clear(&verdict);
    return subject;
}

size_t count_violations(gf_checker *checker, const gf_scenario *scenario)
{
    gf_verdict verdict = gf_checker_verdict(checker, scenario);
    size_t count = verdict.count;
    gf_verdict_clear(&verdict);
    return count;
}
