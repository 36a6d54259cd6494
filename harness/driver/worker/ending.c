/* Putting into words how a run ended badly. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/driver/contain/contain.h"
#include "harness/driver/worker/handle.h"
#include "tsan/alarms/alarms.h"

enum { LOG_MAX = 1 << 20, QUOTE_MAX = 4000 };

void gf_log_take(const gf_worker *worker, gf_text *text)
{
    text->size = 0;
    gf_text_add(text, "");
    off_t end = lseek(worker->log, 0, SEEK_END);
    if (end <= 0)
        return;
    char chunk[1 << 14];
    ssize_t size = 0;
    for (off_t at = end > LOG_MAX ? end - LOG_MAX : 0;
         at < end && (size = pread(worker->log, chunk, sizeof chunk, at)) > 0; at += size)
        gf_text_append(text, chunk, (size_t)size);
    if (ftruncate(worker->log, 0) != 0)
        gf_text_add(text, "(this output may be repeated)\n");
}

void gf_status_describe(int status, gf_text *text)
{
    const char *name = WIFSIGNALED(status) ? sigabbrev_np(WTERMSIG(status)) : NULL;
    if (name != NULL)
        gf_text_printf(text, "was killed by SIG%s", name);
    else if (WIFSIGNALED(status))
        gf_text_printf(text, "was killed by signal %d", WTERMSIG(status));
    else
        gf_text_printf(text, "exited with status %d", WEXITSTATUS(status));
}

static void add_tail(gf_bytes output, gf_text *text)
{
    const char *start = output.data, *end = start + output.size;
    if (output.size > QUOTE_MAX) {
        const char *line = memchr(end - QUOTE_MAX, '\n', QUOTE_MAX - 1);
        start = line ? line + 1 : end - QUOTE_MAX;
    }
    while (end > start && end[-1] == '\n')
        end--;
    gf_text_add(text, "");
    for (; start < end; start++)
        gf_text_append(text, *start != '\0' ? start : "?", 1);
}

static void add_hint(const char *evidence, gf_text *text)
{
    const char *hint = gf_contain_hint(evidence);
    if (hint != NULL)
        gf_text_printf(text, "\n  (%s)", hint);
}

void gf_output_quote(gf_bytes output, gf_text *text)
{
    if (output.size > 0) {
        gf_text_add(text, "\n");
        add_tail(output, text);
    }
    add_hint(text->data, text);
}

static void set_place(gf_worker *worker, const char *path, unsigned line)
{
    worker->path.size = 0;
    gf_text_add(&worker->path, path);
    worker->trace.path = worker->path.data;
    worker->trace.line = line;
}

/* Python's faulthandler prints `  File "PATH", line N in NAME`, innermost first. */
static void place_by_traceback(gf_worker *worker, const char *output)
{
    static const char start[] = "File \"", middle[] = "\", line ";
    const char *at = strstr(output, "Current thread");
    while (at != NULL && (at = strstr(at, start)) != NULL) {
        at += strlen(start);
        const char *end = strstr(at, middle);
        char *path = gf_format("%.*s", end ? (int)(end - at) : 0, at);
        const char *below = gf_path_below(path, worker->facts.root);
        bool own = end != NULL && below != path && strstr(below, "site-packages") == NULL;
        if (own)
            set_place(worker, below, (unsigned)strtoul(end + strlen(middle), NULL, 10));
        free(path);
        if (own)
            return;
    }
}

/* A sanitizer has reported our SIGABRT, with bare addresses. */
static void place_by_alarm(gf_worker *worker, gf_bytes output)
{
    gf_alarms alarms = {0};
    gf_alarms_parse(output, &alarms);
    gf_finding *finding = gf_finding_new("timeout", GF_LEVEL_ERROR);
    gf_alarm *alarm = alarms.count > 0 ? &alarms.items[alarms.count - 1] : NULL;
    if (alarm != NULL && alarm->stacks.count > 0) {
        free(alarm->stacks.items[0].title);
        alarm->stacks.items[0].title = gf_strdup("The step was at");
        gf_alarm_describe(alarm, worker->facts.module, worker->facts.root, finding);
    }
    gf_text_add(&worker->detail, finding->detail ? finding->detail : "");
    if (finding->place.path != NULL)
        set_place(worker, finding->place.path, finding->place.line);
    gf_finding_free(finding);
    gf_alarms_clear(&alarms);
}

static void begin(gf_worker *worker)
{
    worker->summary.size = worker->detail.size = 0;
    gf_text_add(&worker->detail, "");
}

static void finish(gf_worker *worker, gf_ending ending)
{
    worker->trace.ending = ending;
    worker->trace.summary = worker->summary.data;
    worker->trace.detail = worker->detail.data;
}

void gf_ending_crash(gf_worker *worker)
{
    const gf_channel *channel = worker->channel;
    begin(worker);
    gf_text_add(&worker->summary, "the target ");
    if (channel->excess[0] != '\0')
        gf_text_printf(&worker->summary, "%.*s", (int)sizeof channel->excess, channel->excess);
    else
        gf_status_describe(channel->status, &worker->summary);
    add_tail(worker->trace.log, &worker->detail);
    if (worker->facts.interpreter != NULL)
        place_by_traceback(worker, worker->trace.log.data);
    finish(worker, GF_ENDED_CRASH);
}

void gf_ending_timeout(gf_worker *worker, double limit, gf_bytes stacks)
{
    begin(worker);
    gf_text_printf(&worker->summary, "the step did not return within %g seconds", limit);
    if (worker->facts.interpreter == NULL) {
        place_by_alarm(worker, stacks);
    } else {
        const char *threads = strstr(stacks.data, "\n\n"); /* after "Fatal Python error" */
        add_tail(threads ? gf_bytes_of(threads + 2) : stacks, &worker->detail);
        place_by_traceback(worker, stacks.data);
    }
    finish(worker, GF_ENDED_TIMEOUT);
}

void gf_ending_lost(gf_worker *worker)
{
    begin(worker);
    gf_text_add(&worker->summary, "the process that had loaded the target ");
    gf_status_describe(worker->channel->worker_status, &worker->summary);
    gf_output_quote(worker->trace.log, &worker->summary);
    finish(worker, GF_ENDED_ERROR);
}

void gf_ending_advise(gf_worker *worker)
{
    gf_trace *trace = &worker->trace;
    bool error = trace->ending == GF_ENDED_ERROR;
    gf_text *text = error ? &worker->summary : &worker->detail;
    const char **field = error ? &trace->summary : &trace->detail;
    gf_text advised = {0};
    gf_text_add(&advised, *field);
    add_hint(*field, &advised);
    gf_text_clear(text);
    *text = advised;
    *field = text->data;
}
