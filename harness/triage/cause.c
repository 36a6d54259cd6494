/* The failing run has its accesses traced. Of what the victim read after another had written it,
 * the cause is the read that most of the signs point to. Nothing that varies with the seed breaks a
 * tie. */
#include "harness/triage/cause.h"

#include <stdlib.h>
#include <string.h>

#include "harness/triage/paths.h"
#include "harness/triage/solo.h"

/* The signs, and what each weighs. */
enum {
    NAMED = 1,       /* a variable, not some place on the heap */
    ONLY_READ = 2,   /* not a counter or a cache, which the victim goes on to write */
    MENTIONS = 4,    /* its value holds the tool or the value at fault */
    OVERWRITTEN = 5, /* the victim had written it too */
    IN_STEP = 16,    /* the failing step read it */
};

typedef struct cause_search {
    const gf_case *subject;
    gf_worker *worker;
    const gf_trace *trace;
    const gf_step *steps;
    unsigned step, victim;
} cause_search;

typedef struct candidate {
    const gf_access *write, *read;
    unsigned weight;
} candidate;

static const char *text_at(const cause_search *self, uint32_t offset)
{
    return offset < GF_ACCESS_TEXT ? self->trace->access_text + offset : "";
}

static bool overlap(const gf_access *left, const gf_access *right)
{
    return left->object - right->object < right->size || right->object - left->object < left->size;
}

/* A bit for each byte of `read` that `write` covers. */
static uint64_t bytes_covered(const gf_access *write, const gf_access *read)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < read->size && i < GF_ACCESS_SIZE_MAX; i++)
        bytes |= (uint64_t)(read->object + i - write->object < write->size) << i;
    return bytes;
}

static unsigned session_of(const cause_search *self, const gf_access *access)
{
    return self->steps[access->step % self->subject->scenario.steps.count].session;
}

typedef GF_ARRAY(const gf_access *) accesses;

static accesses writes_in(const gf_trace *trace)
{
    accesses writes = {0};
    for (size_t i = 0; i < trace->access_count; i++)
        if (trace->accesses[i].kind == GF_ACCESS_WRITE)
            GF_PUSH(&writes, &trace->accesses[i]);
    return writes;
}

static bool is_alone(const cause_search *self)
{
    return __builtin_popcount(gf_scenario_sessions(&self->subject->scenario)) == 1;
}

static bool is_foreign(const cause_search *self, const gf_access *write, const gf_access *read)
{
    return is_alone(self) ? write->step != read->step : session_of(self, write) != self->victim;
}

static const char *known_name(const cause_search *self, const gf_access *access)
{
    return access->name != 0 ? text_at(self, access->name)
                             : gf_worker_global(self->worker, access->object);
}

static bool mentions(const cause_search *self, const gf_access *read)
{
    const gf_violation *at = &self->subject->violation;
    if (at->symptom == &gf_symptom_refused) /* the victim's own value holds that tool */
        return false;
    bool by_value = at->symptom == &gf_symptom_value || at->symptom == &gf_symptom_offered;
    char *quoted = gf_format("'%s'", by_value ? at->found : at->name);
    bool found = strstr(text_at(self, read->value), quoted) != NULL;
    free(quoted);
    return found;
}

static bool is_flag(const cause_search *self, const gf_access *read)
{
    const char *value = text_at(self, read->value);
    return strcmp(value, "True") == 0 || strcmp(value, "False") == 0;
}

/* Its `write` is NULL unless the read got what another wrote. A value that mentions the fault is
 * taken to be that, even after the victim's write in an earlier step: an unwatched file may have
 * put it back. */
static candidate follow(const cause_search *self, const accesses *writes, const gf_access *read)
{
    const gf_access *foreign = NULL, *own = NULL, *later = NULL;
    uint64_t others = 0; /* the bytes that another wrote last */
    for (size_t i = 0; i < writes->count; i++) {
        const gf_access *write = writes->items[i];
        if (!overlap(write, read))
            continue;
        if (write < read)
            *(is_foreign(self, write, read) ? &foreign : &own) = write;
        else if (write->step == read->step)
            later = write;
        if (write == foreign)
            others |= bytes_covered(write, read);
        else if (write == own)
            others &= ~bytes_covered(write, read);
    }
    /* A step that only goes round to the same store again keeps no counter or cache. */
    if (own && later && later->site == own->site && own->site != read->site)
        later = NULL;
    bool telling = foreign != NULL && mentions(self, read) &&
                   (own == NULL || own < foreign || own->step != read->step);
    if (foreign == NULL || (own != NULL ? others == 0 && !telling : is_flag(self, read)))
        return (candidate){0};
    if (is_alone(self) && !telling && read->object >= GF_GLOBALS_END)
        return (candidate){0}; /* a session reads much of what its own earlier steps wrote */
    return (candidate){foreign, read,
                       (read->name != 0 || read->object < GF_GLOBALS_END) * NAMED +
                           !later * ONLY_READ + telling * MENTIONS + (own != NULL) * OVERWRITTEN +
                           (read->step == self->step) * IN_STEP};
}

/* Of equals, the first read: the later ones are mostly of what it pointed to. */
static candidate likeliest(const cause_search *self)
{
    accesses writes = writes_in(self->trace);
    candidate best = {0};
    for (size_t i = 0; i < self->trace->access_count; i++) {
        const gf_access *read = &self->trace->accesses[i];
        if (read->kind != GF_ACCESS_READ || session_of(self, read) != self->victim ||
            read->step > self->step)
            continue;
        candidate found = follow(self, &writes, read);
        if (found.write != NULL && (best.write == NULL || found.weight > best.weight))
            best = found;
    }
    free(writes.items);
    return best;
}

/* The failing step's last access of that kind to the variable, and the last write up to there. */
static candidate in_environment(const cause_search *self, const char *variable, gf_access_kind kind)
{
    candidate found = {0};
    const gf_access *write = NULL;
    for (size_t i = 0; variable != NULL && i < self->trace->access_count; i++) {
        const gf_access *access = &self->trace->accesses[i];
        if (!access->is_variable || strcmp(text_at(self, access->name), variable) != 0)
            continue;
        write = access->kind == GF_ACCESS_WRITE ? access : write;
        if (access->kind == kind && access->step == self->step)
            found = (candidate){write, .read = kind == GF_ACCESS_READ ? access : NULL};
    }
    return found;
}

static candidate investigate(const cause_search *self)
{
    const gf_violation *at = &self->subject->violation;
    const gf_policy *policy = gf_case_policy(self->subject);
    if (at->symptom == &gf_symptom_environment)
        return in_environment(self, at->name, GF_ACCESS_WRITE);
    int key = at->symptom == &gf_symptom_value ? gf_policy_key(policy, at->name) : -1;
    candidate found =
        in_environment(self, key >= 0 ? policy->keys[key].variable : NULL, GF_ACCESS_READ);
    return found.read != NULL ? found : likeliest(self);
}

static gf_place place_of(const cause_search *self, const gf_access *access)
{
    const gf_site_text *spot = gf_worker_site(self->worker, access ? access->site : 0);
    return spot->line > 0 ? gf_place_make(spot->file, spot->line, NULL, spot->text) : (gf_place){0};
}

/* Memory on the heap goes by what the writing line calls it. */
static char *name_of(const cause_search *self, const candidate *found)
{
    const char *name = known_name(self, found->write ? found->write : found->read);
    if (name != NULL || found->write == NULL)
        return gf_strdup(name);
    const char *text = gf_worker_site(self->worker, found->write->site)->text;
    size_t size = strcspn(text, " (");
    const char *sign = text + size + strspn(text + size, " +-|&^");
    return size > 0 && sign[0] == '=' ? gf_format("%.*s", (int)size, text)
                                      : gf_strdup("shared memory");
}

/* Whether the victim reads that same value there with no other session about. It ends the trace. */
static bool reads_so_alone(const cause_search *self, gf_checker *observer, const gf_access *read)
{
    char *value = gf_strdup(read ? text_at(self, read->value) : "");
    gf_site site = read ? read->site : 0;
    size_t index = self->step;
    gf_scenario alone = gf_session_alone(&self->subject->scenario, &index);
    bool whole = *value != '\0' && strstr(value, "...") == NULL && strchr(value, '<') == NULL;
    bool asks = whole && read != NULL && !is_alone(self) && !read->is_variable, same = false;
    const gf_trace *trace =
        asks ? gf_checker_run(observer, &alone, (gf_run){true, .tracing = GF_TRACE_VALUES}) : NULL;
    for (size_t i = 0; trace != NULL && i < trace->access_count; i++)
        same |= trace->accesses[i].kind == GF_ACCESS_READ && trace->accesses[i].site == site &&
                strcmp(gf_path_value(trace, &trace->accesses[i]), value) == 0;
    gf_scenario_clear(&alone);
    free(value);
    return same;
}

static cause_search trace_case(const gf_case *subject, gf_checker *observer)
{
    const gf_trace *trace =
        gf_checker_run(observer, &subject->scenario, (gf_run){true, .tracing = GF_TRACE_VALUES});
    return (cause_search){subject,
                          observer->worker,
                          trace,
                          subject->scenario.steps.items,
                          subject->violation.step,
                          gf_case_step(subject)->session};
}

char *gf_cause_variable(const gf_case *subject, gf_checker *observer)
{
    const cause_search self = trace_case(subject, observer);
    candidate found = likeliest(&self);
    return found.write != NULL ? name_of(&self, &found) : NULL;
}

void gf_cause_find(const gf_case *subject, gf_checker *observer, gf_cause *cause)
{
    *cause = (gf_cause){0};
    const gf_dynamic_rule *rule = gf_failure_rule(GF_FAILURE(subject));
    if (!rule->shared_state)
        return;
    const cause_search self = trace_case(subject, observer);
    candidate found = investigate(&self);
    if (found.write == NULL && found.read == NULL)
        return;
    cause->variable = name_of(&self, &found);
    /* Under the other rules one fault shows through several variables, or through none. */
    if (rule->named_by_variable)
        cause->identity = gf_strdup(cause->variable);
    cause->write = place_of(&self, found.write);
    cause->read = place_of(&self, found.read);
    cause->write_step = found.write ? found.write->step : 0;
    cause->read_step = found.read ? found.read->step : 0;
    if (reads_so_alone(&self, observer, found.read)) {
        gf_place_clear(&cause->write);
        gf_place_clear(&cause->read);
    }
}

void gf_cause_clear(gf_cause *cause)
{
    free(cause->variable);
    free(cause->identity);
    gf_place_clear(&cause->write);
    gf_place_clear(&cause->read);
    *cause = (gf_cause){0};
}
