#include "harness/runtime/late_handlers.h"

#include <poll.h>

#include "base/clock.h"

bool gf_late_handlers_are_due(const gf_context *context, unsigned step, double waited,
                              bool *awaited)
{
    unsigned milliseconds = (unsigned)(waited * 1000);
    if (context->scenario->steps.items[step].request_count == 0 ||
        milliseconds >= context->options.patience_ms)
        return false;
    if (gf_requests_await_handler(context->requests, context->scenario, step))
        return *awaited = true;
    if (*awaited && milliseconds >= context->buffer->lateness_ms)
        context->buffer->lateness_ms = milliseconds + 1;
    *awaited = false;
    return milliseconds < 2 * context->buffer->lateness_ms;
}

void gf_late_handlers_await(const gf_context *context, unsigned step)
{
    bool awaited = false;
    if (context->policy->tasks || !gf_late_handlers_are_due(context, step, 0, &awaited) ||
        !gf_scheduler_sees_other_threads(context->scheduler))
        return;
    double started = gf_clock_now();
    do
        poll(NULL, 0, 1);
    while (gf_late_handlers_are_due(context, step, gf_clock_now() - started, &awaited));
}
