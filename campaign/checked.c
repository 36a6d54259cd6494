#include "campaign/checked.h"

#include <stdlib.h>
#include <string.h>

#include "base/merge.h"
#include "base/rule.h"

static const gf_json_field record_fields[] = {{"target", JSON_STRING},
                                              {"command", JSON_STRING},
                                              {"rules", JSON_ARRAY},
                                              {"transports", JSON_ARRAY},
                                              {0}};

static bool holds_names(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_string(json_array_get(list, i)))
            return false;
    return true;
}

bool gf_checked_validate(const json_t *checked, gf_error *error)
{
    for (size_t i = 0; i < json_array_size(checked); i++) {
        const json_t *record = json_array_get(checked, i);
        bool ok = gf_json_check(record, record_fields, error) &&
                  ((holds_names(json_object_get(record, "rules")) &&
                    holds_names(json_object_get(record, "transports"))) ||
                   gf_fail(error, "\"rules\" and \"transports\" must be lists of names"));
        if (!ok)
            return gf_fail_within(error, "\"checked\", item %zu", i + 1);
    }
    return true;
}

static bool same(const char *left, const char *right)
{
    return strcmp(left ? left : "", right ? right : "") == 0;
}

static json_t *make_record(const gf_report *report, const json_t *target, const char *command)
{
    json_t *record = json_object(), *rules = json_array(), *transports = json_array();
    const json_t *checks = json_object_get(target, "checks");
    const gf_rule *rule = NULL;
    for (size_t i = 0; (rule = report->rules(i)) != NULL; i++)
        if (json_integer_value(json_object_get(checks, rule->id)) > 0)
            json_array_append_new(rules, json_string(rule->id));
    json_array_extend(transports, json_object_get(target, "transports"));
    gf_json_set(record, "target", gf_json_get(target, "label"));
    gf_json_set(record, "command", command);
    json_object_set_new(record, "rules", rules);
    json_object_set_new(record, "transports", transports);
    return record;
}

static void add_lost(gf_text *lost, const json_t *then, const json_t *now, const char *key,
                     const char *noun)
{
    const json_t *names = json_object_get(then, key);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!gf_list_has(json_object_get(now, key), name))
            gf_text_printf(lost, "%s%s%s", lost->size ? ", " : "", noun, name);
    }
}

/* Each command tests its own rules, but all of them run the controls of every transport. */
static void tell_lost(const json_t *then, const json_t *now, const char *sequel,
                      gf_strings *messages)
{
    const char *label = gf_json_get(now, "target");
    gf_text lost = {0};
    if (!same(gf_json_get(then, "target"), label))
        return;
    add_lost(&lost, then, now, "transports", "the transport ");
    if (same(gf_json_get(then, "command"), gf_json_get(now, "command")))
        add_lost(&lost, then, now, "rules", "");
    if (lost.size == 0)
        return;
    char *message = gf_format("%s%sthis run did not check what the baseline's did: %s. %s",
                              label ? label : "", label ? ": " : "", lost.data, sequel);
    gf_strings_add(messages, message);
    free(message);
    gf_text_clear(&lost);
}

/* Takes the rules of `idle` out of a copy of `then`. */
static json_t *without(const json_t *then, const json_t *idle)
{
    json_t *copy = json_deep_copy(then), *rules = json_object_get(copy, "rules");
    for (size_t i = json_array_size(rules); i-- > 0;)
        if (gf_list_has(idle, json_string_value(json_array_get(rules, i))))
            json_array_remove(rules, i);
    return copy;
}

void gf_checked_compare(const json_t *checked, const char *command, bool lenient, gf_report *report)
{
    const json_t *targets = json_object_get(report->extra, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        json_t *now = make_record(report, target, command);
        for (size_t j = 0; j < json_array_size(checked); j++) {
            json_t *then = without(json_array_get(checked, j),
                                   lenient ? json_object_get(target, "idle") : NULL);
            tell_lost(then, now,
                      "If a seam was renamed, mend the adapter; if the run was short, give it more "
                      "time; if the loss is meant, accept it with --update-baseline",
                      &report->errors);
            json_decref(then);
        }
        json_decref(now);
    }
}

static void replace_record(json_t *checked, json_t *now, gf_strings *warnings)
{
    bool placed = false;
    size_t index = 0;
    json_t *then = NULL;
    json_array_foreach (checked, index, then) {
        if (!same(gf_json_get(then, "target"), gf_json_get(now, "target")))
            continue;
        tell_lost(then, now, "Later runs are no longer held to that", warnings);
        json_object_set(then, "transports", json_object_get(now, "transports"));
        if (same(gf_json_get(then, "command"), gf_json_get(now, "command")))
            placed = json_array_set(checked, index, now) == 0;
    }
    if (!placed)
        json_array_append(checked, now);
}

void gf_checked_record(json_t *checked, const char *command, const gf_report *report,
                       gf_strings *warnings)
{
    const json_t *targets = json_object_get(report->extra, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++) {
        json_t *now = make_record(report, json_array_get(targets, i), command);
        /* What a replay tests depends on the files that it is given. */
        if (strcmp(command, "replay") == 0)
            json_array_clear(json_object_get(now, "rules"));
        replace_record(checked, now, warnings);
        json_decref(now);
    }
}
