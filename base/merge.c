#include "base/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/rule.h"

bool gf_list_has(const json_t *list, const char *word)
{
    for (size_t i = 0; word != NULL && i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        if (item != NULL && strcmp(item, word) == 0)
            return true;
    }
    return false;
}

json_t *gf_list_find(const json_t *list, const char *key, const char *value)
{
    for (size_t i = 0; value != NULL && i < json_array_size(list); i++) {
        const char *found = gf_json_get(json_array_get(list, i), key);
        if (found != NULL && strcmp(found, value) == 0)
            return json_array_get(list, i);
    }
    return NULL;
}

const char *gf_fingerprint_within(const char *fingerprint, const char *label)
{
    if (label == NULL)
        return strchr(fingerprint, '/') ? NULL : fingerprint;
    size_t size = strlen(label);
    bool ours = strncmp(fingerprint, label, size) == 0 && fingerprint[size] == '/';
    return ours ? fingerprint + size + 1 : NULL;
}

bool gf_finding_is_static(const gf_finding *finding, const gf_report *report)
{
    const gf_rule *rule = gf_rule_find(report->rules, finding->rule);
    return rule != NULL && rule->languages != NULL;
}

const char *gf_finding_root(const gf_finding *finding, const gf_report *report)
{
    if (gf_finding_is_static(finding, report))
        return gf_json_get(json_object_get(report->extra, "scan"), "root");
    const json_t *targets = json_object_get(report->extra, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        if (gf_fingerprint_within(finding->fingerprint, gf_json_get(target, "label")) != NULL)
            return gf_json_get(target, "root");
    }
    return NULL;
}

static bool same_text(const char *left, const char *right)
{
    return strcmp(left ? left + strspn(left, " \t") : "",
                  right ? right + strspn(right, " \t") : "") == 0;
}

bool gf_finding_has_moved(const json_t *earlier, const gf_finding *finding)
{
    const char *path = gf_json_get(earlier, "path"), *source = gf_json_get(earlier, "source");
    return path != NULL && finding->place.path != NULL && !same_text(path, finding->place.path) &&
           same_text(gf_json_get(earlier, "rule"), finding->rule) &&
           same_text(gf_json_get(earlier, "transport"), finding->transport) &&
           (source != NULL ? same_text(source, finding->place.source)
                           : same_text(gf_json_get(earlier, "message"), finding->message));
}

/* The first name that `message` quotes, without a call's brackets; NULL if there is none. */
static char *quoted_name(const char *message)
{
    const char *start = message ? strchr(message, '`') : NULL;
    size_t size = start ? strcspn(start + 1, "`(") : 0;
    return size > 0 ? gf_format("`%.*s", (int)size, start + 1) : NULL;
}

static bool quotes(const char *message, const char *name)
{
    const char *found = strstr(message, name);
    return found != NULL && strspn(found + strlen(name), "`(") > 0;
}

bool gf_finding_was_reworded(const json_t *entry, const gf_finding *finding)
{
    const char *message = gf_json_get(entry, "message");
    char *name = quoted_name(message);
    bool same = name != NULL && gf_json_get(entry, "root") != NULL &&
                gf_json_get(entry, "source") == NULL &&
                same_text(gf_json_get(entry, "rule"), finding->rule) &&
                same_text(gf_json_get(entry, "path"), finding->place.path) &&
                !same_text(message, finding->message) && quotes(finding->message, name);
    free(name);
    return same;
}

static void move_findings(gf_findings *to, gf_findings *from)
{
    for (size_t i = 0; i < from->count; i++)
        gf_findings_add(to, from->items[i]);
    from->count = 0;
}

static void add_strings(gf_strings *to, const gf_strings *from)
{
    for (size_t i = 0; i < from->count; i++)
        gf_strings_add(to, from->items[i]);
}

/* Lists are joined, and counts are summed. Of anything else the first stays. */
static void merge_field(gf_report *whole, const char *key, json_t *value)
{
    json_t *kept = json_object_get(whole->extra, key), *item = NULL;
    const char *name = NULL;
    size_t index = 0;
    if (kept == NULL) {
        gf_report_set(whole, key, json_deep_copy(value));
    } else if (json_is_array(kept)) {
        json_array_foreach (value, index, item)
            if (!gf_list_has(kept, json_string_value(item)))
                json_array_append(kept, item);
    } else if (strcmp(key, "checks") == 0) {
        json_object_foreach (value, name, item) {
            json_int_t sum =
                json_integer_value(item) + json_integer_value(json_object_get(kept, name));
            json_object_set_new(kept, name, json_integer(sum));
        }
    }
}

void gf_report_merge(gf_report *whole, gf_report *part)
{
    move_findings(&whole->findings, &part->findings);
    move_findings(&whole->unconfirmed, &part->unconfirmed);
    add_strings(&whole->unchecked, &part->unchecked);
    add_strings(&whole->warnings, &part->warnings);
    add_strings(&whole->errors, &part->errors);
    whole->stats.scenarios += part->stats.scenarios;
    whole->stats.schedules += part->stats.schedules;
    whole->stats.requests += part->stats.requests;
    whole->stats.files += part->stats.files;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (part->extra, key, value)
        merge_field(whole, key, value);
    gf_report_clear(part);
}

static void prefix(char **text, const char *label, const char *separator)
{
    gf_string_replace(text, gf_format("%s%s%s", label, separator, *text));
}

static void label_findings(gf_report *part, const char *label)
{
    for (size_t i = 0; i < part->findings.count; i++) {
        prefix(&part->findings.items[i]->fingerprint, label, "/");
        if (part->findings.items[i]->cause != NULL)
            prefix(&part->findings.items[i]->cause, label, ": ");
    }
    for (size_t i = 0; i < part->unconfirmed.count; i++)
        prefix(&part->unconfirmed.items[i]->fingerprint, label, "/");

    size_t i = 0, j = 0;
    json_t *entry = NULL, *fingerprint = NULL;
    json_array_foreach (json_object_get(part->extra, "replayed"), i, entry) {
        json_t *fingerprints = json_object_get(entry, "fingerprints");
        json_array_foreach (fingerprints, j, fingerprint)
            json_array_set_new(fingerprints, j,
                               json_sprintf("%s/%s", label, json_string_value(fingerprint)));
    }
}

static void label_messages(gf_report *part, const char *label)
{
    gf_strings *lists[] = {&part->unchecked, &part->warnings, &part->errors};
    for (size_t i = 0; i < GF_COUNT(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            prefix(&lists[i]->items[j], label, ": ");

    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(part->extra, "phases"), index, entry)
        gf_json_set(entry, "target", label);
    json_array_foreach (json_object_get(part->extra, "replayed"), index, entry)
        gf_json_set(entry, "target", label);
}

void gf_report_merge_target(gf_report *whole, gf_report *part, const char *label)
{
    json_t *target = json_object();
    json_object_update(target, json_object_get(part->extra, "target"));
    gf_json_set(target, "label", label);
    json_object_set(target, "checks", json_object_get(part->extra, "checks"));
    json_object_set(target, "transports", json_object_get(part->extra, "transports"));
    static const char *const own_lists[] = {"idle", "passed", "callers"};
    for (size_t i = 0; i < GF_COUNT(own_lists); i++) {
        json_object_set(target, own_lists[i], json_object_get(part->extra, own_lists[i]));
        json_object_del(part->extra, own_lists[i]);
    }
    if (label != NULL) {
        label_findings(part, label);
        label_messages(part, label);
        /* Points of different targets do not add up, so each keeps its own. */
        json_object_set(target, "coverage", json_object_get(part->extra, "coverage"));
        json_object_del(part->extra, "coverage");
        json_object_del(part->extra, "target");
    }
    if (json_object_get(target, "name") != NULL)
        json_array_append(gf_report_list(whole, "targets"), target);
    json_decref(target);
    gf_report_merge(whole, part);
}
