#include "harness/triage/story.h"
#include "harness/model/message.h"
#include "harness/model/phrases.h"

#include <stdlib.h>

enum { REQUESTS_SHOWN = 10 };

static void add_row(gf_finding *finding, gf_moment row, gf_text *text)
{
    row.text = gf_text_take(text);
    GF_PUSH(&finding->story, row);
}

static void add_outcome(gf_text *text, const gf_case *subject)
{
    if (subject->violation.untaken)
        gf_text_add(text, "expected the handler to run, but the step ended without taking the "
                          "request (the gateway ran no script, or the adapter gave up)");
    else
        gf_failure_fill(GF_FAILURE(subject), subject->violation.symptom->outcome, text);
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
            add_outcome(&text, subject);
        }
        if (text.size > 0)
            add_row(finding, (gf_moment){.broken = broken}, &text);
    }
    if (at->step == index && at->request < 0) {
        add_outcome(&text, subject);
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
        if (steps[i].type != &gf_step_resume)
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
                     .thread = step->thread + 1, .task = gf_case_policy(subject)->tasks};
    gf_text text = {0};
    if (writes || reads)
        row.place = writes ? noted(&cause->write, "writes", cause->variable)
                           : noted(&cause->read, "reads", cause->variable);
    gf_words_step(&text, gf_case_policy(subject), &subject->scenario, step);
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

static void add_history(const gf_scenario *scenario, gf_finding *finding)
{
    gf_text text = {0};
    size_t runs = gf_scenario_earlier_runs(scenario);
    if (runs == 0)
        return;
    gf_text_printf(&text,
                   "the process first serves %zu other scenario%s (\"before\" in the reproducer)",
                   runs, runs == 1 ? "" : "s");
    add_row(finding, (gf_moment){0}, &text);
}

void gf_case_tell(const gf_case *subject, const gf_cause *cause, gf_finding *finding)
{
    add_history(&subject->scenario, finding);
    add_launch(subject, finding);
    for (size_t i = 0; i < subject->scenario.steps.count; i++)
        add_step(subject, cause, i, finding);
    if (cause->write.path != NULL && finding->place.path == NULL)
        finding->place = noted(&cause->write, "writes", cause->variable);
    if (cause->read.path != NULL)
        GF_PUSH(&finding->related, noted(&cause->read, "reads", cause->variable));
}
