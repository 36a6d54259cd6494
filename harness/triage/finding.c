#include "harness/triage/finding.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/rule.h"
#include "harness/model/message.h"
#include "harness/triage/alarms.h"
#include "harness/triage/past.h"
#include "harness/triage/reproducer.h"
#include "harness/triage/story.h"

static const char *function_of(const gf_alarm *alarm, size_t stack, const char *module)
{
    const gf_frame *frame =
        stack < alarm->stacks.count ? gf_stack_within(&alarm->stacks.items[stack], module) : NULL;
    return frame != NULL && frame->function != NULL ? frame->function : "";
}

static void describe_alarm(const gf_case *subject, gf_alarm *alarm, gf_finding *finding,
                           gf_text *class)
{
    const gf_facts *facts = subject->checker->facts;
    gf_alarm_describe(alarm, facts->module, facts->root, finding);
    const char *first = function_of(alarm, 0, facts->module);
    const char *second = function_of(alarm, 1, facts->module);
    if (subject->violation.symptom != &gf_symptom_race) {
        gf_string_replace(&finding->message,
                          gf_format("%s%s%s", alarm->kind, *first ? " in " : "", first));
        gf_text_printf(class, " %s", first);
    } else if (alarm->variable != NULL) {
        gf_string_replace(
            &finding->message,
            gf_format("two threads touch %s with nothing to order them", alarm->variable));
        gf_text_printf(class, " %s", alarm->variable);
    } else {
        bool sorted = strcmp(first, second) < 0;
        gf_text_printf(class, " %s %s", sorted ? first : second, sorted ? second : first);
    }
}

/* An exception's type, or a signal: what stands before the particulars, less any numbers. */
static void add_kind(gf_text *class, const char *summary)
{
    gf_text_add(class, " ");
    for (const char *next = summary; *next != '\0' && *next != ':'; next++)
        if (*next < '0' || *next > '9')
            gf_text_append(class, next, 1);
}

static void add_waits(const gf_trace *trace, gf_finding *finding, gf_text *class)
{
    for (size_t i = 0; i < trace->wait_count; i++) {
        const gf_place *wait = &trace->waits[i];
        gf_place place = gf_place_make(wait->path, wait->line, wait->message, wait->source);
        if (finding->place.path == NULL)
            finding->place = place;
        else
            GF_PUSH(&finding->related, place);
    }
    if (trace->locks != NULL)
        gf_text_printf(class, " %s", trace->locks);
}

/* Stacks and tracebacks are not kept with a verdict, so it runs once more. */
static void describe_ending(const gf_case *subject, gf_finding *finding, gf_text *class)
{
    const gf_trace *trace =
        gf_checker_run(subject->checker, &subject->scenario, (gf_run){.fresh = true});
    const char *module = subject->checker->facts->module;
    gf_alarms alarms = {0};
    if (module != NULL)
        gf_alarms_parse(trace->log, &alarms);
    gf_alarm *alarm = gf_alarm_behind(&alarms, module, &subject->violation);
    bool sanitizer = subject->violation.symptom == &gf_symptom_race ||
                     subject->violation.symptom == &gf_symptom_crash;
    if (alarm != NULL && sanitizer) {
        describe_alarm(subject, alarm, finding, class);
    } else if (trace->ending != GF_ENDED_WELL && trace->ending != GF_ENDED_CUT) {
        const char *hint = trace->hint;
        gf_string_replace(&finding->message, gf_strdup(trace->summary));
        finding->detail = *trace->detail ? gf_strdup(trace->detail) : NULL;
        finding->place = gf_place_make(trace->path, trace->line, NULL, NULL);
        if (hint != NULL)
            gf_string_replace(&finding->fix, gf_strdup(hint));
        add_waits(trace, finding, class);
        if (subject->violation.symptom == &gf_symptom_crash) {
            add_kind(class, trace->summary);
            gf_text_printf(class, " %s", trace->path ? trace->path : "");
        }
    }
    gf_alarms_clear(&alarms);
}

/* Shrinking prefers the more general grant, but the empty one is what a maintainer looks for. */
static void mention_empty_grant(const gf_case *subject, gf_finding *finding)
{
    const gf_step *step = gf_case_step(subject);
    const gf_dynamic_rule *rule = gf_failure_rule(GF_FAILURE(subject));
    if ((rule != &gf_rule_grant_widened && rule != &gf_rule_advertised_ungranted) ||
        subject->violation.granted_something || step->grant.kind != GF_GRANT_LIST)
        return;
    gf_case trial = gf_case_make(subject->checker, &subject->scenario, &subject->violation);
    gf_step emptied = *step;
    emptied.grant.names.count = 0;
    if (gf_case_try_step(&trial, subject->violation.step, emptied))
        gf_string_replace(&finding->message,
                          gf_format("%s; an empty grant does the same", finding->message));
    gf_case_clear(&trial);
}

gf_finding *gf_case_finding(const gf_case *subject, gf_checker *observer)
{
    const gf_dynamic_rule *rule = gf_failure_rule(GF_FAILURE(subject));
    const char *fix = rule->advise != NULL ? rule->advise(GF_FAILURE(subject)) : NULL;
    gf_finding *finding = gf_finding_new(rule->about.id, GF_LEVEL_ERROR);
    int transport = subject->violation.transport;
    finding->message = gf_failure_message(GF_FAILURE(subject));
    finding->fix = gf_strdup(fix ? fix : rule->about.fix);
    if (transport >= 0)
        finding->transport = gf_strdup(gf_case_policy(subject)->transports[transport].name);
    gf_failure_needs(GF_FAILURE(subject), &finding->needs);

    bool by_reply = subject->violation.site == GF_SITE_REPLY;
    if (by_reply) {
        finding->level = GF_LEVEL_WARNING;
        gf_string_replace(
            &finding->message,
            gf_format("%s; this rests on the reply, which was like a granted caller's",
                      finding->message));
    }
    char *kind = gf_failure_class(GF_FAILURE(subject));
    gf_text class = {0};
    gf_cause cause = {0};
    gf_text_printf(&class, "%s%s", kind, by_reply ? " reply" : "");
    if (observer != NULL)
        mention_empty_grant(subject, finding);
    if (observer != NULL && subject->violation.symptom->traits & GF_OF_PROCESS)
        describe_ending(subject, finding, &class);
    else if (observer != NULL && !gf_case_policy(subject)->has_callers)
        gf_cause_find(subject, observer, &cause);
    gf_finding_identify(finding, cause.identity ? cause.identity : gf_text_bytes(&class).data);
    gf_case_tell(subject, &cause, finding);
    gf_cause_clear(&cause);
    gf_text_clear(&class);
    free(kind);
    return finding;
}

bool gf_case_confirm(gf_case *subject)
{
    gf_past *past = subject->checker->past ? subject->checker->past : &(gf_past){0};
    /* A value that follows the clock can agree in two solo runs, and have moved on since. */
    subject->checker->rereading = subject->violation.symptom == &gf_symptom_value;
    past->confirming = true;
    gf_verdict verdict = gf_checker_retry(subject->checker, &subject->scenario, true);
    subject->checker->rereading = past->confirming = false;
    bool confirmed = gf_verdict_match(&verdict, &subject->violation) != NULL;
    /* With the longer limit, a step that runs away may get as far as a cap or its stack's end. */
    for (size_t i = 0; subject->violation.symptom == &gf_symptom_timeout && i < verdict.count; i++)
        confirmed |= verdict.items[i].symptom == &gf_symptom_crash &&
                     verdict.items[i].step == subject->violation.step;
    gf_verdict_clear(&verdict);
    return confirmed;
}

static bool holds_case(const char *path, const gf_case *subject)
{
    gf_scenario saved = {0};
    gf_error ignored;
    bool same =
        gf_reproducer_load(path, gf_case_policy(subject), &saved, NULL, &ignored) == GF_LOADED &&
        gf_scenario_equal(&saved, &subject->scenario);
    gf_scenario_clear(&saved);
    return same;
}

static bool save(const gf_triage *triage, const gf_case *subject, const gf_finding *finding,
                 gf_error *error)
{
    json_t *about = json_object();
    gf_json_set(about, "rule", finding->rule);
    gf_json_set(about, "message", finding->message);
    gf_json_set(about, "fingerprint", finding->fingerprint);
    gf_json_set(about, "intermittent", finding->intermittent);
    if (subject->violation.unrepeated)
        json_object_set_new(about, "unrepeated", json_true());
    json_object_update(about, (json_t *)triage->about);
    bool saved = gf_reproducer_save(finding->reproducer, &subject->scenario,
                                    gf_case_policy(subject), about, error);
    json_decref(about);
    return saved;
}

bool gf_case_store(const gf_triage *triage, const gf_case *subject, const char *folder,
                   const char *path, gf_finding *finding, gf_error *error)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    char *stem =
        gf_format("%s/%s/%s-%.8s", triage->corpus, folder, finding->rule, finding->fingerprint);
    bool there = extension && strcmp(extension, ".json") == 0 && holds_case(path, subject);
    finding->reproducer = there ? gf_strdup(path) : gf_format("%s.json", stem);
    if (access(finding->reproducer, F_OK) == 0 && !holds_case(finding->reproducer, subject))
        gf_string_replace(
            &finding->reproducer,
            gf_format("%s-%.8s.json", stem, gf_scenario_digest(&subject->scenario).text));
    free(stem);
    if (access(finding->reproducer, F_OK) != 0 && !save(triage, subject, finding, error)) {
        gf_string_replace(&finding->reproducer, NULL);
        return false;
    }
    gf_text command = {0};
    gf_text_add(&command, triage->replay_before);
    gf_text_shell_word(&command, finding->reproducer);
    gf_text_add(&command, triage->replay_after);
    finding->replay = gf_text_take(&command);
    return true;
}
