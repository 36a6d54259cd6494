/* The line to fix is where the failing run's path parts from those of its passing neighbours. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "harness/triage/finding.h"
#include "harness/triage/neighbours.h"

/* What some passing run did at a site. */
enum { PASSED = 1, RAISED = 2, IN_CONTRAST = 4, MENTIONED = 8 };

typedef struct locator {
    const gf_case *subject;
    gf_checker *observer;
    char *quoted;  /* the tool at fault, as a value shows it */
    uint8_t *seen; /* by site */
    bool has_contrast;

    const gf_trace *trace; /* of the failing run */
    const gf_access *end;  /* where that broke */
    const char *adapter;   /* the file of a C adapter, which is passed over; or NULL */
} locator;

static const char *value_of(const gf_trace *trace, const gf_access *access)
{
    return access->value < GF_ACCESS_TEXT ? trace->access_text + access->value : "";
}

static const gf_site_text *text_of(const locator *self, const gf_access *access)
{
    return gf_worker_site(self->observer->worker, access->site);
}

static bool is_the_targets(const locator *self, const gf_access *access)
{
    const gf_site_text *text = text_of(self, access);
    const char *adapter = self->adapter;
    return text->line > 0 && gf_path_below(text->file, "/usr/include") == text->file &&
           (adapter == NULL || strcmp(text->file, adapter) != 0);
}

static bool share_function(const locator *self, const gf_access *left, const gf_access *right)
{
    const gf_site_text *one = text_of(self, left), *other = text_of(self, right);
    return strcmp(one->function, other->function) == 0 && strcmp(one->file, other->file) == 0;
}

static const gf_trace *run(const locator *self, const gf_scenario *scenario, bool fresh,
                           gf_verdict *verdict)
{
    const gf_trace *trace =
        gf_checker_run(self->observer, scenario, (gf_run){fresh, .tracing = GF_TRACE_VALUES});
    gf_judge(gf_case_policy(self->subject), scenario, trace, &(gf_judgement){.verdict = verdict});
    return trace;
}

static void note_passing(locator *self, const gf_trace *trace, bool contrast)
{
    self->has_contrast |= contrast;
    for (const gf_access *at = trace->accesses; at < trace->accesses + trace->access_count; at++) {
        if (at->kind == GF_ACCESS_PASS)
            self->seen[at->site] |= PASSED | contrast * IN_CONTRAST;
        else if (at->kind == GF_ACCESS_RAISE)
            self->seen[at->site] |= RAISED;
        else if (at->kind == GF_ACCESS_RETURN && contrast &&
                 strstr(value_of(trace, at), self->quoted))
            self->seen[at->site] |= MENTIONED;
    }
}

/* They share a process where they can, since preparing one for tracing is slow. */
static void run_all(locator *self)
{
    size_t contrasts = 0;
    const gf_scenario *failing = &self->subject->scenario;
    gf_scenarios neighbours = gf_case_neighbours(self->subject, &contrasts);
    bool apart = gf_scenario_reads_settings(failing) || failing->steps.count > 1, fresh = true;
    for (size_t i = 0; i < neighbours.count; i++) {
        gf_verdict verdict = {0};
        bool needless = i < contrasts && self->has_contrast;
        const gf_trace *trace = needless ? NULL : run(self, &neighbours.items[i], fresh, &verdict);
        if (trace != NULL && verdict.count == 0 && trace->ending == GF_ENDED_WELL)
            note_passing(self, trace, i < contrasts);
        fresh = apart || verdict.count > 0;
        gf_verdict_clear(&verdict);
        gf_scenario_clear(&neighbours.items[i]);
    }
    free(neighbours.items);

    const gf_violation *broken = NULL;
    gf_verdict verdict = {0};
    for (unsigned i = 0; broken == NULL && i < 2 + self->subject->tries; i++) {
        gf_verdict_clear(&verdict);
        self->trace = run(self, failing, fresh || i > 0, &verdict);
        broken = gf_verdict_match(&verdict, &self->subject->violation);
        if (self->subject->violation.symptom == &gf_symptom_value)
            break;
    }
    bool placed =
        broken != NULL && broken->position > 0 && broken->position < self->trace->access_count;
    self->end = self->trace->accesses + (placed ? broken->position : self->trace->access_count);
    gf_verdict_clear(&verdict);
}

#define EACH_ACCESS(at, self, wanted)                                                              \
    for (const gf_access *at = (self)->trace->accesses; at < (self)->end; at++) /* NOLINT */       \
        if (at->kind == (wanted))

static const gf_access *new_exception(const locator *self)
{
    EACH_ACCESS(at, self, GF_ACCESS_RAISE)
    if (!(self->seen[at->site] & RAISED) && is_the_targets(self, at))
        return at;
    return NULL;
}

/* The line of the same function that led to `line`. If a call there has just answered yes or no,
 * the line that gave the answer.
 */
static const gf_access *branch_to(const locator *self, const gf_access *line, unsigned mark)
{
    const gf_access *answer = NULL;
    for (const gf_access *at = line; at-- > self->trace->accesses && at->step == line->step;) {
        const char *value = value_of(self->trace, at);
        if (at->kind == GF_ACCESS_RETURN && answer == NULL &&
            (strcmp(value, "True") == 0 || strcmp(value, "False") == 0))
            answer = at;
        if (at->kind == GF_ACCESS_PASS && share_function(self, at, line))
            return !(self->seen[at->site] & mark)                   ? NULL
                   : answer != NULL && is_the_targets(self, answer) ? answer
                                                                    : at;
    }
    return NULL;
}

/* Where it first leaves all the runs that have `mark`. */
static const gf_access *parting(const locator *self, unsigned mark, bool in_step)
{
    EACH_ACCESS(at, self, GF_ACCESS_PASS)
    {
        bool wanted = !(self->seen[at->site] & mark) &&
                      (!in_step || at->step == self->subject->violation.step);
        const gf_access *branch =
            wanted && is_the_targets(self, at) ? branch_to(self, at, mark) : NULL;
        if (branch != NULL)
            return branch;
    }
    return NULL;
}

static const gf_access *first_to_return_tool(const locator *self)
{
    const gf_symptom *symptom = self->subject->violation.symptom;
    EACH_ACCESS(at, self, GF_ACCESS_RETURN)
    if (self->has_contrast && (symptom == &gf_symptom_gained || symptom == &gf_symptom_offered) &&
        (self->seen[at->site] & (IN_CONTRAST | MENTIONED)) == IN_CONTRAST &&
        strstr(value_of(self->trace, at), self->quoted) != NULL)
        return at;
    return NULL;
}

static const gf_access *last_line(const locator *self)
{
    for (const gf_access *at = self->end; at-- > self->trace->accesses;)
        if (at->kind == GF_ACCESS_PASS && at->step <= self->subject->violation.step &&
            is_the_targets(self, at))
            return at;
    return NULL;
}

/* The adapter is what the harness calls first. A gateway may share its file. */
static void pass_over_adapter(locator *self)
{
    EACH_ACCESS(at, self, GF_ACCESS_PASS)
    if (self->adapter == NULL && self->observer->facts->module != NULL && is_the_targets(self, at))
        self->adapter = text_of(self, at)->file;
    if (last_line(self) == NULL)
        self->adapter = NULL;
}

static gf_place place_of(const locator *self, const gf_access *at, const char *otherwise)
{
    const gf_site_text *text = text_of(self, at);
    const char *value = value_of(self->trace, at);
    char *note = at->kind == GF_ACCESS_RAISE ? gf_format("raises %s", value)
                 : at->kind == GF_ACCESS_RETURN
                     ? gf_format("returns %.120s%s", value, strlen(value) > 120 ? "..." : "")
                     : gf_format("%s%s%s", otherwise, *value ? ", with " : "", value);
    gf_place place = gf_place_make(text->file, text->line, note, text->text);
    free(note);
    return place;
}

/* False if it is only the last line before the fault showed. */
static bool find_place(const locator *self, gf_place *place)
{
    const gf_access *at = new_exception(self);
    at = at ? at : parting(self, PASSED, false);
    at = at ? at : first_to_return_tool(self);
    at = at ? at : parting(self, IN_CONTRAST, true);
    if (at != NULL)
        *place = place_of(self, at, "its path parts here from one that passes");
    else if (last_line(self) != NULL)
        *place =
            place_of(self, last_line(self),
                     self->subject->violation.request >= 0 && self->subject->violation.position > 0
                         ? "this call reaches the handler"
                         : "the last line before it shows");
    return at != NULL;
}

void gf_case_locate(const gf_case *subject, gf_checker *observer, gf_finding *finding)
{
    const gf_violation *at = &subject->violation;
    bool exact = finding->place.path != NULL;
    if (!exact && gf_worker_can(observer->worker, GF_DRIVER_PREEMPTION)) {
        locator self = {
            subject, observer,
            gf_format("'%s'", at->symptom == &gf_symptom_offered ? at->found : at->name),
            .seen = gf_alloc(GF_SITES_MAX + 1, 1)};
        run_all(&self);
        pass_over_adapter(&self);
        exact = find_place(&self, &finding->place);
        free(self.quoted);
        free(self.seen);
    }
    if (finding->place.path != NULL)
        finding->cause = gf_format("%s%s%s:%u", exact ? "" : finding->rule, exact ? "" : " at ",
                                   finding->place.path, finding->place.line);
}
