/* Putting into words how a run ended badly. */
#include "harness/driver/contain/contain.h"
#include "harness/driver/forked/handle.h"
#include "harness/driver/forked/output.h"

static void begin(gf_forked *worker)
{
    worker->summary.size = worker->stack.detail.size = worker->stack.path.size = 0;
    gf_text_add(&worker->stack.detail, "");
}

static void finish(gf_forked *worker, gf_ending ending)
{
    worker->trace.ending = ending;
    worker->trace.summary = worker->summary.data;
    worker->trace.detail = worker->stack.detail.data;
    if (worker->stack.path.size > 0) {
        worker->trace.path = worker->stack.path.data;
        worker->trace.line = worker->stack.line;
    }
}

void gf_ending_crash(gf_forked *worker)
{
    const gf_channel *channel = worker->channel;
    begin(worker);
    gf_text_add(&worker->summary, "the target ");
    if (channel->excess[0] != '\0')
        gf_text_printf(&worker->summary, "%.*s", (int)sizeof channel->excess, channel->excess);
    else
        gf_status_describe(channel->status, &worker->summary);
    gf_output_tail(worker->trace.log, &worker->stack.detail);
    if (worker->language->read_crash != NULL)
        worker->language->read_crash(&worker->base.facts, worker->trace.log, &worker->stack);
    finish(worker, GF_ENDED_CRASH);
}

void gf_ending_timeout(gf_forked *worker, double limit, gf_bytes stacks)
{
    begin(worker);
    gf_text_printf(&worker->summary, "the step did not return within %g seconds", limit);
    worker->language->read_hang(&worker->base.facts, stacks, &worker->stack);
    finish(worker, GF_ENDED_TIMEOUT);
}

void gf_ending_lost(gf_forked *worker)
{
    begin(worker);
    gf_text_add(&worker->summary, "the process that had loaded the target ");
    gf_status_describe(worker->channel->worker_status, &worker->summary);
    gf_output_quote(worker->trace.log, &worker->summary);
    finish(worker, GF_ENDED_ERROR);
}

void gf_ending_advise(gf_forked *worker)
{
    gf_trace *trace = &worker->trace;
    trace->hint = gf_contain_hint(trace->detail);
    if (trace->ending != GF_ENDED_CRASH && trace->ending != GF_ENDED_ERROR)
        return;
    bool error = trace->ending == GF_ENDED_ERROR;
    gf_text *text = error ? &worker->summary : &worker->stack.detail;
    const char **field = error ? &trace->summary : &trace->detail;
    gf_text advised = {0};
    gf_text_add(&advised, *field);
    gf_output_hint(*field, &advised);
    gf_text_clear(text);
    *text = advised;
    *field = text->data;
}
