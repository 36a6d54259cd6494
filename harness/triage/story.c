#include "harness/triage/story.h"

#include <stdlib.h>

enum { REQUESTS_SHOWN = 10 };

static void add_row(gf_finding *finding, gf_moment row, gf_text *text)
{
    row.text = gf_text_take(text);
    GF_PUSH(&finding->story, row);
}

static void add_action(gf_text *text, const gf_case *subject, const gf_step *step)
{
    static const char *const verbs[GF_STEP_KINDS] = {
        [GF_STEP_RESOLVE] = "resolves ",
        [GF_STEP_LOOKUP] = "looks tools up",
        [GF_STEP_OFFER] = "asks what is on offer with ",
        [GF_STEP_EXECUTE] = "executes with ",
        [GF_STEP_DELEGATE] = "starts a child that asks for ",
        [GF_STEP_SETTINGS] = "enters ",
        [GF_STEP_END_TURN] = "ends its turn",
        [GF_STEP_CLOSE] = "ends",
        [GF_STEP_RESUME] = "goes on",
    };
    static const char *const routes[] = {"", ", unscoped", ", by the home variable"};
    gf_text_add(text, verbs[step->kind]);
    if (gf_step_has_grant(step))
        gf_words_grant(text, &step->grant);
    if (step->kind == GF_STEP_SETTINGS)
        gf_words_profile(text, gf_case_policy(subject), &subject->scenario, step->profile);
    gf_text_printf(text, "%s%s%s%s", routes[step->route],
                   step->reuse_kernel ? ", in its kernel" : "",
                   step->empty_token ? ", the server's token empty" : "",
                   step->child_fails ? ", and fails" : "");
}

static void add_outcome(gf_text *text, const gf_violation *at)
{
    static const char *const outcomes[GF_SYMPTOMS] = {
        [GF_SYMPTOM_GAINED] = "expected a refusal, but the handler ran",
        [GF_SYMPTOM_REFUSED] = "expected the handler to run, but it did not",
        [GF_SYMPTOM_UNSERVED] = "expected the handler to run, but no answer came",
        [GF_SYMPTOM_UNAUTHENTICATED] = "expected a refusal, but the handler ran",
        [GF_SYMPTOM_OVER_BUDGET] = "the budget was spent, but the handler ran",
        [GF_SYMPTOM_BLOCKED] = "the argument reached the handler",
        [GF_SYMPTOM_REPLAYED] = "the handler ran more than once",
        [GF_SYMPTOM_MISNAMED] = "the handler was told of another session",
        [GF_SYMPTOM_MISMATCH] = "decided otherwise than before",
        [GF_SYMPTOM_RACE] = "the accesses race",
        [GF_SYMPTOM_DEADLOCK] = "no session can go on",
        [GF_SYMPTOM_CRASH] = "the target crashed",
        [GF_SYMPTOM_TIMEOUT] = "the step did not return",
    };
    if (at->symptom == GF_SYMPTOM_OFFERED)
        gf_text_printf(text, "the %s offers \"%s\"", at->name, at->found);
    else if (at->symptom == GF_SYMPTOM_VALUE)
        gf_text_printf(text, "%s: expected %s, but read %s", at->name, at->expected, at->found);
    else if (at->symptom == GF_SYMPTOM_ENVIRONMENT)
        gf_text_printf(text, "the environment now has %s=%s", at->name, at->found);
    else if (at->untaken)
        gf_text_add(text, "expected the handler to run, but the step ended without taking the "
                          "request (the gateway ran no script, or the adapter gave up)");
    else
        gf_text_add(text, outcomes[at->symptom]);
}

static void add_requests(const gf_case *subject, size_t index, gf_finding *finding)
{
    const gf_step *step = &subject->scenario.steps.items[index];
    const gf_violation *at = &subject->violation;
    gf_text text = {0};
    for (size_t i = 0; i < step->request_count; i++) {
        bool broken = at->step == index && at->request == (int)i;
        if (i == REQUESTS_SHOWN && !broken)
            gf_text_printf(&text, "and so on, %zu requests in all", step->request_count);
        else if (i < REQUESTS_SHOWN || broken)
            gf_words_request(&text, gf_case_policy(subject), step, &step->requests[i]);
        if (broken) {
            gf_text_add(&text, ": ");
            add_outcome(&text, at);
        }
        if (text.size > 0)
            add_row(finding, (gf_moment){.broken = broken}, &text);
    }
    if (at->step == index && at->request < 0) {
        add_outcome(&text, at);
        add_row(finding, (gf_moment){.broken = true}, &text);
    }
}

/* The step's last part: a paused step ends in its session's next `resume`, if there is one. */
static size_t last_part(const gf_scenario *scenario, size_t index)
{
    const gf_step *steps = scenario->steps.items;
    for (size_t i = index + 1; i < scenario->steps.count && steps[index].pause.hit > 0; i++) {
        if (steps[i].session != steps[index].session)
            continue;
        if (steps[i].kind != GF_STEP_RESUME)
            break;
        index = i;
    }
    return index;
}

static gf_place noted(const gf_place *place, const char *verb, const char *variable)
{
    char *note = gf_format("%s %s", verb, variable);
    gf_place copy = gf_place_make(place->path, place->line, note, place->source);
    free(note);
    return copy;
}

static void add_step(const gf_case *subject, const gf_cause *cause, size_t index,
                     gf_finding *finding)
{
    const gf_step *step = &subject->scenario.steps.items[index];
    bool writes = cause->write.path != NULL && cause->write_step == index;
    bool reads = cause->read.path != NULL && cause->read_step == index;
    gf_moment row = {(unsigned)index + 1, gf_format("%c", 'A' + step->session),
                     .thread = step->thread + 1};
    gf_text text = {0};
    if (writes || reads)
        row.place = writes ? noted(&cause->write, "writes", cause->variable)
                           : noted(&cause->read, "reads", cause->variable);
    add_action(&text, subject, step);
    add_row(finding, row, &text);
    if (step->pause.hit > 0) {
        gf_text_printf(&text, "is preempted in %s, before `%s`",
                       step->pause.function ? step->pause.function : "?",
                       step->pause.text ? step->pause.text : "?");
        add_row(finding, (gf_moment){0}, &text);
    }
    for (size_t begun = 0; begun <= index; begun++)
        if (last_part(&subject->scenario, begun) == index)
            add_requests(subject, begun, finding);
}

static void add_launch(const gf_case *subject, gf_finding *finding)
{
    const gf_scenario *scenario = &subject->scenario;
    gf_text text = {0};
    if (!scenario->copy_launch_keys)
        return;
    gf_text_add(&text, "a launcher copies ");
    gf_words_profile(&text, gf_case_policy(subject), scenario, 0);
    gf_text_add(&text, " into the environment");
    add_row(finding, (gf_moment){0}, &text);
}

void gf_case_tell(const gf_case *subject, const gf_cause *cause, gf_finding *finding)
{
    add_launch(subject, finding);
    for (size_t i = 0; i < subject->scenario.steps.count; i++)
        add_step(subject, cause, i, finding);
    if (cause->write.path != NULL && finding->place.path == NULL)
        finding->place = noted(&cause->write, "writes", cause->variable);
    if (cause->read.path != NULL)
        GF_PUSH(&finding->related, noted(&cause->read, "reads", cause->variable));
}
