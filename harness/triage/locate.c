/* The line to fix is where the failing run's path parts from those of its passing neighbours. It
 * may part in several places, and the one that most of the signs point to is chosen.
 */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "harness/triage/finding.h"
#include "harness/triage/paths.h"

/* The signs, and what each weighs. */
enum {
    NOT_IN_CONTRAST = 3,
    MORE_OFTEN = 4, /* than in any passing run */
    NEVER_PASSED = 8,
    FEEDS = 2, /* it writes what another function goes on to read; less 1 if through a call */
    /* A helper parts on any difference in its data: */
    CALLS_NOTHING = -2,
    CALLED_OFTEN = -8,
};

typedef struct locator {
    const gf_case *subject;
    gf_paths paths;
    const char *adapter; /* the file of a C adapter, which is passed over; or NULL */
} locator;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH_ACCESS(at, self, wanted)                                                              \
    for (const gf_access *at = (self)->paths.trace->accesses; at < (self)->paths.end; at++)        \
        if (at->kind == (wanted))
/* NOLINTEND(bugprone-macro-parentheses) */

static const gf_site_text *text_of(const locator *self, const gf_access *access)
{
    return gf_worker_site(self->paths.worker, access->site);
}

static const gf_site_use *use_of(const locator *self, const gf_access *access)
{
    return &self->paths.sites[access->site];
}

static bool is_the_targets(const locator *self, const gf_access *access)
{
    const gf_site_text *text = text_of(self, access);
    return text->line > 0 && gf_path_below(text->file, "/usr/include") == text->file &&
           (self->adapter == NULL || strcmp(text->file, self->adapter) != 0);
}

/* What a compiler puts between two blocks has no line, and may have no file. */
static bool share_function(const locator *self, const gf_access *left, const gf_access *right)
{
    const gf_site_text *one = text_of(self, left), *other = text_of(self, right);
    return strcmp(one->function, other->function) == 0 &&
           (one->line == 0 || other->line == 0 || strcmp(one->file, other->file) == 0);
}

/* The last line before `from`; of the function of `like`, unless that is NULL. */
static const gf_access *line_before(const locator *self, const gf_access *from,
                                    const gf_access *like)
{
    for (const gf_access *at = from; at-- > self->paths.trace->accesses;)
        if (at->kind == GF_ACCESS_PASS && at->step <= self->subject->violation.step &&
            is_the_targets(self, at) && (like == NULL || share_function(self, at, like)))
            return at;
    return NULL;
}

static const gf_access *line_after(const locator *self, const gf_access *from)
{
    const gf_trace *trace = self->paths.trace;
    for (const gf_access *at = from; at < trace->accesses + trace->access_count; at++)
        if (at->kind >= GF_ACCESS_PASS && at->kind != GF_ACCESS_RAISE && is_the_targets(self, at))
            return at;
    return NULL;
}

static bool calls_nothing(const locator *self, const gf_access *line)
{
    bool left = false;
    for (const gf_access *at = line; at-- > self->paths.trace->accesses;) {
        if (at->kind != GF_ACCESS_PASS)
            continue;
        if (share_function(self, at, line) && left)
            return false;
        left |= !share_function(self, at, line);
    }
    return true;
}

static bool is_called_often(const locator *self, const gf_access *line)
{
    enum { OFTEN = 7 }; /* a neighbour has about three requests */
    EACH_ACCESS(entry, self, GF_ACCESS_PASS)
    if (share_function(self, entry, line))
        return use_of(self, entry)->passing >= OFTEN;
    return false;
}

static int feeds(const locator *self, const gf_access *line)
{
    unsigned lines = 0;
    for (const gf_access *write = line + 1; write < self->paths.end && lines < 2; write++) {
        lines += write->kind != GF_ACCESS_PASS                             ? 0
                 : write == line + 1 && !share_function(self, write, line) ? 1
                                                                           : 2;
        for (const gf_access *read = write;
             write->kind == GF_ACCESS_WRITE && read < self->paths.end; read++)
            if (read->kind == GF_ACCESS_READ && read->object == write->object &&
                !share_function(self, read, line))
                return FEEDS - (int)lines;
    }
    return 0;
}

typedef struct parting {
    const gf_access *branch, *line; /* the last line in common, and the first that differs */
    int weight;
} parting;

/* Its `branch` is NULL unless the paths part just before `line`. */
static parting weigh(const locator *self, const gf_access *line)
{
    const gf_site_use *use = use_of(self, line);
    bool in_step = line->step == self->subject->violation.step;
    if (use->passing >= use->failing && (use->in_contrast || !in_step))
        return (parting){0};
    const gf_access *branch = line_before(self, line, line);
    if (branch == NULL || branch->step != line->step || branch->site == line->site)
        return (parting){0};
    const gf_site_use *before = use_of(self, branch);
    int weight =
        use->passing == 0 && before->passing > 0 ? NEVER_PASSED
        : use->passing > 0 && use->failing > use->passing && before->failing <= before->passing
            ? MORE_OFTEN
        : !use->in_contrast && before->in_contrast ? NOT_IN_CONTRAST
                                                   : 0;
    if (weight == 0)
        return (parting){0};
    return (parting){branch, line,
                     weight + (weight < NEVER_PASSED && calls_nothing(self, line)) * CALLS_NOTHING +
                         (weight == NEVER_PASSED ? feeds(self, line) : 0) +
                         is_called_often(self, line) * CALLED_OFTEN};
}

static parting likeliest(const locator *self)
{
    parting best = {0};
    bool *weighed = gf_alloc(GF_SITES_MAX + 1, sizeof *weighed);
    EACH_ACCESS(at, self, GF_ACCESS_PASS)
    {
        parting found = weighed[at->site] ? (parting){0} : weigh(self, at);
        weighed[at->site] = true;
        if (found.branch != NULL && (best.branch == NULL || found.weight > best.weight))
            best = found;
    }
    free(weighed);
    return best;
}

/* A block of C may start far above its condition. Or the condition is a call that answered yes or
 * no. */
static const gf_access *line_to_show(const locator *self, parting found)
{
    const gf_access *last = line_before(self, found.line, NULL);
    bool native = self->subject->checker->facts->module != NULL;
    bool asked = last != found.branch && calls_nothing(self, last) &&
                 (found.weight <= NOT_IN_CONTRAST || line_before(self, last, NULL) == found.branch);
    if (native && asked)
        return last;
    if (native)
        return is_the_targets(self, found.line) && strlen(text_of(self, found.line)->text) > 1
                   ? found.line
                   : found.branch;
    for (const gf_access *at = found.line; --at > found.branch;) {
        const char *value = gf_path_value(self->paths.trace, at);
        if (at->kind == GF_ACCESS_RETURN &&
            (strcmp(value, "True") == 0 || strcmp(value, "False") == 0))
            return at;
    }
    return found.branch;
}

/* Targets raise and catch many that do no harm, so it takes a symptom or a scenario that calls for
 * one. */
static const gf_access *new_exception(const locator *self)
{
    const gf_violation *broken = &self->subject->violation;
    bool provoked =
        gf_failure_traits(GF_FAILURE(self->subject)) & (GF_TRAIT_UNLOADABLE | GF_TRAIT_CHILD_FAILS);
    bool lost = broken->symptom == &gf_symptom_unserved ||
                broken->symptom == &gf_symptom_replayed || broken->symptom == &gf_symptom_refused;
    EACH_ACCESS(at, self, GF_ACCESS_RAISE)
    if ((provoked || (lost && at->step == broken->step)) && !use_of(self, at)->raised &&
        is_the_targets(self, at))
        return at;
    return NULL;
}

static const gf_access *first_to_return_tool(const locator *self)
{
    const gf_symptom *symptom = self->subject->violation.symptom;
    EACH_ACCESS(at, self, GF_ACCESS_RETURN)
    if ((symptom == &gf_symptom_gained || symptom == &gf_symptom_offered) &&
        use_of(self, at)->in_contrast && !use_of(self, at)->returned_tool &&
        strstr(gf_path_value(self->paths.trace, at), self->paths.tool) != NULL)
        return at;
    return NULL;
}

static bool goes_on(const locator *self, const gf_access *line)
{
    const gf_trace *trace = self->paths.trace;
    for (const gf_access *at = self->paths.end; at < trace->accesses + trace->access_count; at++)
        if (at->kind >= GF_ACCESS_PASS && share_function(self, at, line))
            return true;
    return false;
}

/* Before a handler: the last line of a function that had not yet returned. */
static const gf_access *last_line(const locator *self)
{
    const gf_access *last = line_before(self, self->paths.end, NULL), *call = last;
    while (call != NULL && self->paths.shown && self->subject->violation.request >= 0 &&
           !goes_on(self, call))
        call = line_before(self, call, NULL);
    return call != NULL ? call : last;
}

/* The adapter is what the harness calls first. A gateway may share its file. */
static void pass_over_adapter(locator *self)
{
    EACH_ACCESS(at, self, GF_ACCESS_PASS)
    if (self->adapter == NULL && is_the_targets(self, at))
        self->adapter = text_of(self, at)->file;
    if (last_line(self) == NULL)
        self->adapter = NULL;
}

static gf_place place_of(const locator *self, const gf_access *at, const char *otherwise)
{
    enum { SHOWN = 120 };
    const gf_site_text *text = text_of(self, at);
    const char *value = gf_path_value(self->paths.trace, at);
    char *note = at->kind == GF_ACCESS_RAISE ? gf_format("raises %s", value)
                 : at->kind == GF_ACCESS_RETURN
                     ? gf_format("returns %.*s%s", SHOWN, value, strlen(value) > SHOWN ? "..." : "")
                     : gf_format("%s%s%s", otherwise, *value ? ", with " : "", value);
    gf_place place = gf_place_make(text->file, text->line, note, text->text);
    free(note);
    return place;
}

static char *cause_at(const gf_place *place)
{
    return gf_format("%s:%u", place->path, place->line);
}

/* One handler that does the wrong thing is one cause, whatever raised the exception. */
static void blame_exception(const locator *self, const gf_access *raise, gf_finding *finding)
{
    const gf_access *handler = line_after(self, raise);
    finding->place = place_of(self, raise, NULL);
    if (handler != NULL && handler->kind == GF_ACCESS_PASS &&
        strncmp(text_of(self, handler)->text, "except", strlen("except")) == 0) {
        GF_PUSH(&finding->related, place_of(self, handler, "which goes here"));
        finding->cause = cause_at(&finding->related.items[finding->related.count - 1]);
    }
}

static void blame(const locator *self, gf_finding *finding)
{
    const gf_access *raise = new_exception(self), *returned = first_to_return_tool(self),
                    *last = last_line(self);
    parting found = raise ? (parting){0} : likeliest(self);
    if (raise != NULL) {
        blame_exception(self, raise, finding);
    } else if (returned != NULL && found.weight < NEVER_PASSED) {
        finding->place = place_of(self, returned, NULL);
    } else if (found.weight > 0) {
        finding->place =
            place_of(self, line_to_show(self, found), "a run that passes goes another way here");
    } else if (last != NULL) {
        bool handled = self->paths.shown && self->subject->violation.request >= 0;
        finding->place =
            place_of(self, last,
                     handled ? "this call reaches the handler" : "the last line before it shows");
        /* Many faults end in one call, so this says nothing of the change that would mend it. */
        finding->cause =
            gf_format("%s at %s:%u", finding->rule, finding->place.path, finding->place.line);
    }
}

void gf_case_locate(const gf_case *subject, gf_checker *observer, gf_finding *finding)
{
    if (gf_case_policy(subject)->has_callers && finding->detail == NULL) {
        gf_run run = {true, .tentative = true, .narrated = true};
        gf_bytes log = gf_checker_run(observer, &subject->scenario, run)->log;
        finding->detail = log.size > 0 ? gf_strdup(log.data) : NULL;
    }
    if (finding->place.path == NULL && gf_worker_can(observer->worker, GF_DRIVER_PREEMPTION)) {
        locator self = {subject, .paths = gf_paths_trace(subject, observer)};
        if (observer->facts->module != NULL)
            pass_over_adapter(&self);
        blame(&self, finding);
        gf_paths_clear(&self.paths);
    }
    if (finding->place.path != NULL && finding->cause == NULL)
        finding->cause = cause_at(&finding->place);
}
