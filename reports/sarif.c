/* SARIF 2.1.0, within what GitHub's code scanning accepts. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/merge.h"
#include "base/path.h"
#include "base/rule.h"
#include "reports/format.h"
#include "reports/story.h"

enum { MOST_RESULTS = 25000 };

/* A message is a template: braces are placeholders, and "[text](target)" is a link. */
static json_t *message_of(const char *text)
{
    bool links = strstr(text, "](") != NULL;
    gf_text escaped = {0};
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '{' || *at == '}')
            gf_text_append(&escaped, at, 1);
        else if (links && strchr("[]\\", *at) != NULL)
            gf_text_add(&escaped, "\\");
        gf_text_append(&escaped, at, 1);
    }
    json_t *message = json_object();
    gf_json_set(message, "text", gf_text_bytes(&escaped).data);
    gf_text_clear(&escaped);
    return message;
}

static json_t *uri_of(const char *root, const char *path)
{
    char *shown = gf_path_from_top(root, path);
    gf_text uri = {0};
    gf_text_add(&uri, *shown == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)shown; *at != '\0'; at++)
        gf_text_printf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_t *artifact = json_pack("{ss}", "uri", uri.data);
    gf_text_clear(&uri);
    free(shown);
    return artifact;
}

static json_t *physical_of(const char *root, const gf_place *place)
{
    json_t *region = json_pack("{si}", "startLine", place->line > 0 ? (int)place->line : 1);
    if (place->source != NULL) {
        json_object_set_new(region, "snippet", json_object());
        gf_json_set(json_object_get(region, "snippet"), "text", place->source);
    }
    return json_pack("{so so}", "artifactLocation", uri_of(root, place->path), "region", region);
}

/* GitHub drops a result that has no file, so one with no line of source points at its reproducer. A
 * path that changes would close the alert and open another, so one outside the project is given as
 * if it lay in the usual corpus. */
static json_t *primary_of(const gf_finding *finding, const char *root)
{
    if (finding->place.path != NULL)
        return physical_of(root, &finding->place);
    char *path = gf_path_from(".", finding->reproducer ? finding->reproducer : "grantfence.yml");
    char *repository = gf_path_repository(".");
    if (!gf_path_within(path, repository ? repository : "."))
        gf_string_replace(&path, gf_format(".grantfence/crashes%s", strrchr(path, '/')));
    free(repository);
    json_t *physical = physical_of(NULL, &(gf_place){.path = path});
    free(path);
    return physical;
}

/* Takes `physical`. */
static json_t *location_of(json_t *physical, const char *text)
{
    return json_pack("{so so*}", "physicalLocation", physical, "message",
                     text ? message_of(text) : NULL);
}

static json_t *step_of(const gf_finding *finding, size_t index, const char *root)
{
    const gf_moment *moment = &finding->story.items[index];
    gf_text text = {0};
    if (moment->step > 0)
        gf_text_printf(&text, "step %u, thread %u: ", moment->step, moment->thread);
    gf_text_add(&text, moment->text ? moment->text : "");
    if (moment->place.message != NULL)
        gf_text_printf(&text, " (%s)", moment->place.message);
    json_t *physical =
        moment->place.path ? physical_of(root, &moment->place) : primary_of(finding, root);
    json_t *step =
        json_pack("{so si ss}", "location", location_of(physical, text.data), "executionOrder",
                  (int)index + 1, "importance", moment->broken ? "essential" : "important");
    gf_text_clear(&text);
    return step;
}

static json_t *code_flows_of(const gf_finding *finding, const char *root)
{
    gf_strings sessions = gf_story_sessions(finding);
    json_t *flows = json_array();
    for (size_t lane = 0; lane < sessions.count; lane++) {
        json_t *flow = json_object(), *steps = json_array();
        for (size_t i = 0; i < finding->story.count; i++)
            if (gf_story_lane(finding, &sessions, i) == lane)
                json_array_append_new(steps, step_of(finding, i, root));
        char *title = gf_format("session %s", sessions.items[lane]);
        gf_json_set(flow, "id", sessions.items[lane]);
        json_object_set_new(flow, "message", message_of(title));
        json_object_set_new(flow, "locations", steps);
        json_array_append_new(flows, flow);
        free(title);
    }
    gf_strings_clear(&sessions);
    return json_pack("[{so}]", "threadFlows", flows);
}

static json_t *related_of(const gf_finding *finding, const char *root)
{
    json_t *related = json_array();
    for (size_t i = 0; i < finding->related.count; i++) {
        const gf_place *place = &finding->related.items[i];
        if (place->path == NULL)
            continue;
        json_t *location = location_of(physical_of(root, place), place->message);
        json_object_set_new(location, "id", json_integer((json_int_t)i + 1));
        json_array_append_new(related, location);
    }
    return related;
}

static json_t *rule_of(const gf_finding *finding, const gf_report *report)
{
    const gf_rule *rule = gf_rule_find(report->rules, finding->rule);
    const char *summary = rule ? rule->summary : finding->rule;
    const char *description = rule ? rule->description : summary;
    char *title = gf_format("%c%s", toupper((unsigned char)summary[0]), summary + 1);
    char *help = gf_format("%s\n\nTo fix it, %s. For more, run: grantfence explain %s", description,
                           rule ? rule->fix : "follow the message", finding->rule);
    json_t *object = json_pack(
        "{ss so so so s{ss} s{s[ss] ss}}", "id", finding->rule, "shortDescription",
        message_of(title), "fullDescription", message_of(description), "help", message_of(help),
        "defaultConfiguration", "level", gf_level_name(finding->level), "properties", "tags",
        "security", gf_finding_is_static(finding, report) ? "static" : "dynamic", "precision",
        gf_finding_is_static(finding, report) ? "medium" : "very-high");
    free(help);
    free(title);
    return object;
}

static json_t *properties_of(const gf_finding *finding)
{
    json_t *properties = json_object();
    gf_json_set(properties, "transport", finding->transport);
    gf_json_set(properties, "reproducer", finding->reproducer);
    gf_json_set(properties, "replay", finding->replay);
    gf_json_set(properties, "fix", finding->fix);
    gf_json_set(properties, "detail", finding->detail);
    if (finding->needs.count > 0)
        json_object_set_new(properties, "needs", gf_json_from_strings(&finding->needs));
    return properties;
}

static json_t *result_of(const gf_finding *finding, const gf_report *report)
{
    const char *root = gf_finding_root(finding, report);
    json_t *result = json_pack(
        "{ss ss so s[o] s{ss} so}", "ruleId", finding->rule, "level", gf_level_name(finding->level),
        "message", message_of(finding->message), "locations",
        location_of(primary_of(finding, root), finding->place.message), "partialFingerprints",
        "grantfence/v1", finding->fingerprint, "properties", properties_of(finding));
    if (finding->related.count > 0)
        json_object_set_new(result, "relatedLocations", related_of(finding, root));
    if (finding->story.count > 0)
        json_object_set_new(result, "codeFlows", code_flows_of(finding, root));
    return result;
}

static void notify(json_t *notifications, const char *level, const char *lead, const char *text)
{
    char *whole = gf_format("%s%s", lead, text);
    json_array_append_new(notifications,
                          json_pack("{ss so}", "level", level, "message", message_of(whole)));
    free(whole);
}

static json_t *invocation_of(const gf_report *report)
{
    json_t *notifications = json_array();
    for (size_t i = 0; i < report->errors.count; i++)
        notify(notifications, "error", "", report->errors.items[i]);
    for (size_t i = 0; i < report->warnings.count; i++)
        notify(notifications, "warning", "", report->warnings.items[i]);
    for (size_t i = 0; i < report->unconfirmed.count; i++)
        notify(notifications, "warning", "unconfirmed: ", report->unconfirmed.items[i]->message);
    for (size_t i = 0; i < report->unchecked.count; i++)
        notify(notifications, "note", "not checked: ", report->unchecked.items[i]);
    if (report->findings.count > MOST_RESULTS)
        notify(notifications, "warning", "", "too many results; the JSON report has them all");
    return json_pack("{sb si so}", "executionSuccessful", report->errors.count == 0, "exitCode",
                     gf_report_status(report), "toolExecutionNotifications", notifications);
}

void gf_write_sarif(gf_text *out, const gf_report *report, const gf_style *style)
{
    (void)style;
    json_t *rules = json_array(), *results = json_array();
    for (size_t i = 0; i < report->findings.count && i < MOST_RESULTS; i++) {
        const gf_finding *finding = report->findings.items[i];
        if (gf_list_find(rules, "id", finding->rule) == NULL)
            json_array_append_new(rules, rule_of(finding, report));
        json_array_append_new(results, result_of(finding, report));
    }
    json_t *feedback = json_pack("{ss ss so}", "name", "grantfence", "semanticVersion", GF_VERSION,
                                 "rules", rules);
    gf_write_document(out, json_pack("{ss ss s[{s{so} s[o] so}]}", "$schema",
                                     "https://json.schemastore.org/sarif-2.1.0.json", "version",
                                     "2.1.0", "runs", "tool", "driver", feedback, "invocations",
                                     invocation_of(report), "results", results));
}
