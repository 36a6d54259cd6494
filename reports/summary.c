#include "reports/summary.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"

static void write_number(gf_text *out, uint64_t number)
{
    if (number >= 1000)
        write_number(out, number / 1000);
    gf_text_printf(out, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

void gf_write_count(gf_text *out, uint64_t count, const char *noun)
{
    write_number(out, count);
    if (noun != NULL)
        gf_text_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

static const json_t *extra(const gf_report *report, const char *key)
{
    return json_object_get(report->extra, key);
}

static uint64_t number_at(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static void separate(gf_text *out, const char *separator)
{
    gf_text_join(out, separator, "");
}

static void write_target(gf_text *out, const gf_report *report)
{
    const json_t *targets = extra(report, "targets");
    for (size_t i = 0; i == 0 || i < json_array_size(targets); i++) {
        const json_t *target = targets ? json_array_get(targets, i) : extra(report, "target");
        if (gf_json_get(target, "name") != NULL)
            gf_text_join(out, ", ", gf_json_get(target, "name"));
        const char *commit = gf_json_get(target, "commit");
        if (commit != NULL && *commit != '\0')
            gf_text_printf(out, " at %.10s", commit);
    }
}

static void write_work(gf_text *out, const gf_report *report)
{
    const struct {
        uint64_t count;
        const char *noun;
    } totals[] = {{report->stats.files, "file"},
                  {report->stats.scenarios, "scenario"},
                  {report->stats.schedules, "schedule"},
                  {report->stats.requests, "request"}};
    for (size_t i = 0; i < GF_COUNT(totals); i++) {
        if (totals[i].count > 0) {
            separate(out, ", ");
            gf_write_count(out, totals[i].count, totals[i].noun);
        }
    }
    if (out->size > 0)
        gf_text_printf(out, " in %.1f s", report->stats.seconds);
    if (out->size > 0 && extra(report, "seed") != NULL)
        gf_text_printf(out, ", with --seed %ju", number_at(report->extra, "seed"));
}

static void write_phases(gf_text *out, const gf_report *report)
{
    const json_t *phases = extra(report, "phases");
    for (size_t i = 0; i < json_array_size(phases); i++) {
        const json_t *phase = json_array_get(phases, i);
        const char *name = gf_json_get(phase, "name"), *note = gf_json_get(phase, "note");
        separate(out, ", ");
        if (gf_json_get(phase, "target") != NULL)
            gf_text_printf(out, "%s ", gf_json_get(phase, "target"));
        gf_text_printf(out, "%s %.1f s", name ? name : "?",
                       json_number_value(json_object_get(phase, "seconds")));
        if (note != NULL && *note != '\0')
            gf_text_printf(out, " (%s)", note);
    }
}

static void write_checked(gf_text *out, const gf_report *report)
{
    const char *rule = NULL;
    json_t *count = NULL;
    json_object_foreach ((json_t *)extra(report, "checks"), rule, count)
        if (json_integer_value(count) > 0)
            gf_text_join(out, ", ", rule);
    if (report->stats.files > 0)
        gf_text_join(out, ", ", "static rules");
}

static void write_transports(gf_text *out, const gf_report *report)
{
    const json_t *transports = extra(report, "transports");
    for (size_t i = 0; i < json_array_size(transports); i++)
        if (json_is_string(json_array_get(transports, i)))
            gf_text_join(out, ", ", json_string_value(json_array_get(transports, i)));
}

static void write_unchecked(gf_text *out, const gf_report *report)
{
    for (size_t i = 0; i < report->unchecked.count; i++)
        gf_text_join(out, ", ", report->unchecked.items[i]);
}

static void write_unshrunk(gf_text *out, const gf_report *report)
{
    const json_t *files = extra(report, "unshrunk");
    const char *first = json_string_value(json_array_get(files, 0));
    if (first == NULL)
        return;
    char *folder = gf_path_folder(first);
    gf_write_count(out, json_array_size(files), "suspect");
    gf_text_printf(out, ", each a finding again or a new one: raise --time, or replay %s", folder);
    free(folder);
}

void gf_summary_coverage(gf_text *out, const json_t *coverage)
{
    uint64_t reached = number_at(coverage, "reached"), total = number_at(coverage, "total");
    if (reached == 0)
        return;
    gf_write_count(out, reached, NULL);
    if (total >= reached) {
        gf_text_add(out, " of ");
        gf_write_count(out, total, NULL);
    }
    gf_text_add(out, " points in the watched code");
}

static void write_coverage(gf_text *out, const gf_report *report)
{
    gf_summary_coverage(out, extra(report, "coverage"));
}

static void write_hidden(gf_text *out, const gf_report *report)
{
    uint64_t notes = number_at(report->extra, "notes_hidden");
    size_t silenced = json_array_size(extra(report, "silenced"));
    if (notes > 0) {
        gf_write_count(out, notes, "less certain finding");
        gf_text_add(out, " (add --all)");
    }
    if (silenced > 0) {
        separate(out, ", ");
        gf_write_count(out, silenced, "place");
        gf_text_add(out, " silenced in the source");
    }
}

static void write_baseline(gf_text *out, const gf_report *report)
{
    const json_t *baseline = extra(report, "baseline");
    if (gf_json_get(baseline, "path") == NULL)
        return;
    gf_text_printf(out, "%s hides ", gf_json_get(baseline, "path"));
    gf_write_count(out, json_array_size(extra(report, "known")), "known finding");
    uint64_t fixed = json_array_size(json_object_get(baseline, "fixed"));
    if (json_is_true(json_object_get(baseline, "updated")))
        gf_text_printf(out, "; updated: %ju added, %ju dropped", number_at(baseline, "added"),
                       fixed);
    else if (fixed > 0)
        gf_text_printf(out, "; --update-baseline would drop %ju, now fixed", fixed);
}

static void write_since(gf_text *out, const gf_report *report)
{
    const json_t *since = extra(report, "since");
    if (gf_json_get(since, "ref") != NULL)
        gf_text_printf(out, "%s: %zu introduced, %zu older, %zu fixed", gf_json_get(since, "ref"),
                       report->findings.count, json_array_size(extra(report, "older")),
                       json_array_size(extra(report, "fixed")));
}

static const struct {
    const char *label;
    void (*write)(gf_text *out, const gf_report *report);
} fact_table[] = {
    {"target", write_target},         {"ran", write_work},
    {"phases", write_phases},         {"coverage", write_coverage},
    {"transports", write_transports}, {"checked", write_checked},
    {"not checked", write_unchecked}, {"not shrunk", write_unshrunk},
    {"not shown", write_hidden},      {"baseline", write_baseline},
    {"since", write_since},
};

/* A row of the table of callers against tools. */
static char *describe_caller(const char *name, json_t *outcomes)
{
    enum { MOST_NAMED = 8 };
    static const char *const words[] = {"ran", "refused", "unknown"};
    gf_text row = {0};
    gf_text_printf(&row, "%s:", name);
    for (size_t i = 0, parts = 0; i < GF_COUNT(words); i++) {
        const char *tool = NULL;
        json_t *outcome = NULL;
        size_t count = 0;
        json_object_foreach (outcomes, tool, outcome) {
            if (!json_is_string(outcome) || strcmp(json_string_value(outcome), words[i]) != 0)
                continue;
            if (count++ == 0)
                gf_text_printf(&row, "%s %s %s", parts++ > 0 ? ";" : "", words[i], tool);
            else if (count <= MOST_NAMED)
                gf_text_printf(&row, ", %s", tool);
        }
        if (count > MOST_NAMED)
            gf_text_printf(&row, " and %zu more", count - MOST_NAMED);
    }
    return gf_text_take(&row);
}

gf_summary gf_summary_facts(const gf_report *report)
{
    gf_summary facts = {0};
    for (size_t i = 0; i < GF_COUNT(fact_table); i++) {
        gf_text text = {0};
        fact_table[i].write(&text, report);
        if (text.size > 0)
            GF_PUSH(&facts, (gf_fact){fact_table[i].label, gf_text_take(&text)});
        gf_text_clear(&text);
    }
    const json_t *targets = extra(report, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const char *name = NULL;
        json_t *outcomes = NULL;
        json_object_foreach (json_object_get(json_array_get(targets, i), "callers"), name, outcomes)
            GF_PUSH(&facts, (gf_fact){"caller", describe_caller(name, outcomes)});
    }
    return facts;
}

void gf_summary_clear(gf_summary *facts)
{
    for (size_t i = 0; i < facts->count; i++)
        free(facts->items[i].text);
    free(facts->items);
    *facts = (gf_summary){0};
}

static size_t count_listed(const json_t *list, const gf_rule *rule)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *id = gf_json_get(json_array_get(list, i), "rule");
        count += id != NULL && strcmp(id, rule->id) == 0;
    }
    return count;
}

gf_standing gf_summary_standing(const gf_report *report, const gf_rule *rule)
{
    gf_standing standing = {
        .tests = number_at(extra(report, "checks"), rule->id),
        .hidden =
            count_listed(extra(report, "known"), rule) + count_listed(extra(report, "older"), rule),
    };
    for (size_t i = 0; i < report->findings.count; i++)
        standing.found += strcmp(report->findings.items[i]->rule, rule->id) == 0;
    standing.checked = rule->languages ? report->stats.files > 0 : standing.tests > 0;
    return standing;
}

char *gf_summary_verdict(const gf_report *report)
{
    bool compared = extra(report, "baseline") != NULL || extra(report, "since") != NULL;
    gf_text text = {0};
    if (report->findings.count > 0)
        gf_write_count(&text, report->findings.count, compared ? "new finding" : "finding");
    if (report->errors.count > 0)
        gf_text_join(&text, ", and ", "the run cannot be trusted");
    if (text.size == 0)
        gf_text_add(&text, compared ? "no new findings" : "no findings");
    return gf_text_take(&text);
}

const char *gf_summary_outcome(const char *outcome)
{
    static const char *const words[][2] = {{"fails", "still fails"},
                                           {"fixed", "fixed"},
                                           {"inapplicable", "no longer applies"},
                                           {"unchecked", "not checked"}};
    for (size_t i = 0; outcome != NULL && i < GF_COUNT(words); i++)
        if (strcmp(outcome, words[i][0]) == 0)
            return words[i][1];
    return "unreadable";
}

const char *const gf_cause_titles[GF_CAUSE_COLUMNS] = {"rule", "place", "transports",
                                                       "confirmed by a run"};

static char *joined(const gf_strings *strings)
{
    gf_text text = {0};
    for (size_t i = 0; i < strings->count; i++)
        gf_text_join(&text, ", ", strings->items[i]);
    return gf_text_take(&text);
}

gf_strings gf_summary_cause(const gf_cause_row *row)
{
    const gf_place *place = &row->first->place;
    gf_strings cells = {0};
    GF_PUSH(&cells, joined(&row->rules));
    GF_PUSH(&cells, place->path ? gf_format("%s:%u", place->path, place->line) : gf_strdup(""));
    GF_PUSH(&cells, joined(&row->transports));
    GF_PUSH(&cells, gf_strdup(row->proven ? "yes" : "no"));
    return cells;
}

void gf_summary_counts(gf_text *out, const gf_report *report)
{
    const gf_rule *rule = NULL;
    for (size_t i = 0, listed = 0; (rule = report->rules(i)) != NULL; i++) {
        size_t found = gf_summary_standing(report, rule).found;
        if (found > 0)
            gf_text_printf(out, "%s%s %zu", listed++ > 0 ? ", " : "", rule->id, found);
    }
}
