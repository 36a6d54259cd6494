/* The report for a terminal. Whatever came from a target or a source file passes through
 * add_inline() or gf_write_indented(), so it can neither steer the terminal nor forge a line. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "reports/format.h"
#include "reports/summary.h"

#define BOLD "1"
#define FAINT "2"
#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"
#define CYAN "36"

enum { PAGE_WIDTH = 100, WIDEST_COLUMN = 44, FACT_INDENT = 15, MOST_DETAIL_LINES = 40 };

static void add_inline(gf_text *out, const char *string)
{
    gf_text safe = {0};
    gf_text_sanitize(&safe, string ? string : "");
    gf_text_replace(out, gf_text_bytes(&safe), "\n", "\\x0a");
    gf_text_clear(&safe);
}

static void paint(gf_text *out, const gf_style *style, const char *colour, const char *string)
{
    if (style->colour && colour != NULL)
        gf_text_printf(out, "\033[%sm", colour);
    add_inline(out, string);
    if (style->colour && colour != NULL)
        gf_text_add(out, "\033[0m");
}

static size_t width_of(const char *string)
{
    gf_text shown = {0};
    add_inline(&shown, string);
    size_t width = 0;
    for (size_t i = 0; i < shown.size; i++)
        width += (shown.data[i] & 0xc0) != 0x80;
    gf_text_clear(&shown);
    return width;
}

static void pad(gf_text *out, size_t used, size_t width)
{
    gf_text_printf(out, "%*s", used < width ? (int)(width - used) : 0, "");
}

static void write_location(gf_text *out, const gf_style *style, const gf_place *place)
{
    char *location = place->line ? gf_format("%s:%u", place->path, place->line) : NULL;
    paint(out, style, CYAN, location ? location : place->path);
    free(location);
}

typedef struct columns {
    size_t session, thread, text, note;
} columns;

static columns measure_story(const gf_finding *finding)
{
    columns widths = {.thread = 1};
    for (size_t i = 0; i < finding->story.count; i++) {
        const gf_moment *moment = &finding->story.items[i];
        widths.session = MAX(widths.session, width_of(moment->session));
        widths.thread = MAX(widths.thread, moment->thread >= 10 ? 2U : 1U);
        if (moment->place.path != NULL) {
            widths.text = MAX(widths.text, MIN(width_of(moment->text), WIDEST_COLUMN));
            widths.note = MAX(widths.note, MIN(width_of(moment->place.message), WIDEST_COLUMN));
        }
    }
    return widths;
}

static void write_moment(gf_text *out, const gf_style *style, const gf_moment *moment,
                         const columns *widths)
{
    size_t thread_width = strlen("thread ") + widths->thread;
    if (moment->step == 0) {
        pad(out, 0, 5 + widths->session + 2 + thread_width + 2);
    } else {
        gf_text_printf(out, "%3u  ", moment->step);
        paint(out, style, BOLD, moment->session);
        pad(out, width_of(moment->session), widths->session + 2);
        char *thread = moment->thread
                           ? gf_format("%s %u", moment->task ? "task" : "thread", moment->thread)
                           : NULL;
        paint(out, style, FAINT, thread);
        pad(out, width_of(thread), thread_width + 2);
        free(thread);
    }
    paint(out, style, moment->broken ? RED : NULL, moment->text);
    if (moment->place.path != NULL) {
        pad(out, width_of(moment->text), widths->text);
        gf_text_add(out, "  ");
        add_inline(out, moment->place.message);
        pad(out, width_of(moment->place.message), widths->note);
        gf_text_add(out, widths->note > 0 ? "  " : "");
        write_location(out, style, &moment->place);
    }
    gf_text_add(out, "\n");
}

static bool story_shows(const gf_finding *finding, const gf_place *place)
{
    for (size_t i = 0; i < finding->story.count; i++) {
        const gf_place *shown = &finding->story.items[i].place;
        if (shown->path && shown->line == place->line && strcmp(shown->path, place->path) == 0)
            return true;
    }
    return false;
}

static void write_place(gf_text *out, const gf_style *style, const gf_finding *finding,
                        const gf_place *place)
{
    if (place->path == NULL || story_shows(finding, place))
        return;
    gf_text_add(out, "  ");
    write_location(out, style, place);
    if (place->message != NULL) {
        gf_text_add(out, ": ");
        add_inline(out, place->message);
    }
    if (place->source != NULL) {
        gf_text_add(out, "\n    | ");
        add_inline(out, place->source + strspn(place->source, " \t"));
    }
    gf_text_add(out, "\n");
}

static void write_detail(gf_text *out, const char *detail)
{
    const char *end = detail;
    for (int lines = 0; *end != '\0' && lines < MOST_DETAIL_LINES; lines++) {
        end += strcspn(end, "\n");
        end += *end == '\n';
    }
    char *shown = gf_format("%.*s%s", (int)(end - detail), detail,
                            *end ? "... (the other formats have the rest)" : "");
    gf_text_add(out, "    | ");
    gf_write_indented(out, shown, "    | ");
    free(shown);
}

static void write_field(gf_text *out, const gf_style *style, const char *label, const char *text)
{
    if (text == NULL)
        return;
    gf_text_add(out, "  ");
    paint(out, style, BOLD, label);
    gf_text_add(out, " ");
    add_inline(out, text);
    gf_text_add(out, "\n");
}

static void write_heading(gf_text *out, const gf_style *style, const char *kind, const char *colour,
                          const gf_finding *finding)
{
    char *label = gf_format("%s[%s]", kind, finding->rule);
    paint(out, style, colour, label);
    gf_text_add(out, ": ");
    paint(out, style, BOLD, finding->message);
    gf_text_add(out, "\n");
    free(label);
}

static void write_body(gf_text *out, const gf_style *style, const gf_finding *finding)
{
    columns widths = measure_story(finding);
    for (size_t i = 0; i < finding->story.count; i++)
        write_moment(out, style, &finding->story.items[i], &widths);
    write_place(out, style, finding, &finding->place);
    for (size_t i = 0; i < finding->related.count; i++)
        write_place(out, style, finding, &finding->related.items[i]);
    if (finding->detail != NULL && *finding->detail != '\0')
        write_detail(out, finding->detail);

    gf_text needs = {0};
    for (size_t i = 0; i < finding->needs.count; i++)
        gf_text_join(&needs, "; ", finding->needs.items[i]);
    char *fix = finding->fix && !strstr(finding->fix, "grantfence explain")
                    ? gf_format("%s (grantfence explain %s)", finding->fix, finding->rule)
                    : gf_strdup(finding->fix);
    write_field(out, style, "passed:", finding->passed);
    write_field(out, style, "intermittent:", finding->intermittent);
    write_field(out, style, "needs:", needs.data);
    write_field(out, style, "fix:", fix);
    write_field(out, style, "replay:", finding->replay);
    write_field(out, style, "reproducer:", finding->replay ? NULL : finding->reproducer);
    free(fix);
    gf_text_clear(&needs);
}

void gf_write_finding(gf_text *out, const gf_finding *finding, const gf_style *style)
{
    const char *colour = finding->level == GF_LEVEL_ERROR ? RED : YELLOW;
    write_heading(out, style, gf_level_name(finding->level), colour, finding);
    write_body(out, style, finding);
}

/* In brief, the findings of a list that does not count towards the exit status. */
static void write_aside(gf_text *out, const gf_style *style, const char *kind, const char *colour,
                        const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        gf_finding *finding = gf_finding_from_json(json_array_get(list, i));
        if (finding != NULL) {
            write_heading(out, style, kind, colour, finding);
            write_place(out, style, &(gf_finding){0},
                        &(gf_place){finding->place.path, .line = finding->place.line});
        }
        gf_finding_free(finding);
    }
    gf_text_add(out, json_array_size(list) > 0 ? "\n" : "");
}

static void write_replayed(gf_text *out, const gf_style *style, const gf_report *report)
{
    const char *command = gf_json_get(report->extra, "command");
    const json_t *list = json_object_get(report->extra, "replayed");
    if (command == NULL || strcmp(command, "replay") != 0 || json_array_size(list) == 0)
        return;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *outcome = gf_summary_outcome(gf_json_get(entry, "outcome"));
        paint(out, style, strcmp(outcome, "fixed") == 0 ? GREEN : YELLOW, outcome);
        pad(out, strlen(outcome), strlen("no longer applies  "));
        add_inline(out, gf_json_get(entry, "path"));
        const char *path = gf_json_get(entry, "path"), *reason = gf_json_get(entry, "reason");
        if (reason != NULL) {
            bool has_path = path != NULL && strncmp(reason, path, strlen(path)) == 0;
            gf_text_add(out, has_path ? "" : ": ");
            add_inline(out, reason + (has_path ? strlen(path) : 0));
        }
        gf_text_add(out, "\n");
    }
    gf_text_add(out, "\n");
}

static void write_fact(gf_text *out, const gf_style *style, const gf_fact *fact)
{
    gf_text safe = {0};
    add_inline(&safe, fact->text);
    gf_text_add(out, "  ");
    paint(out, style, FAINT, fact->label);
    pad(out, 2 + strlen(fact->label), FACT_INDENT - 1);
    size_t column = FACT_INDENT - 1;
    for (const char *word = gf_text_bytes(&safe).data; *word; word += strspn(word, " ")) {
        size_t size = strcspn(word, " ");
        if (column >= FACT_INDENT && column + 1 + size > PAGE_WIDTH) {
            column = FACT_INDENT - 1;
            gf_text_printf(out, "\n%*s", (int)column, "");
        }
        gf_text_printf(out, " %.*s", (int)size, word);
        column += 1 + size;
        word += size;
    }
    gf_text_add(out, "\n");
    gf_text_clear(&safe);
}

static void write_messages(gf_text *out, const gf_style *style, const char *label,
                           const gf_strings *messages)
{
    for (size_t i = 0; i < messages->count; i++) {
        paint(out, style, YELLOW, label);
        gf_write_indented(out, messages->items[i], "  ");
    }
}

static void write_cells(gf_text *out, const gf_style *style, const char *const *cells,
                        const size_t *widths, const char *colour)
{
    for (size_t i = 0; i < GF_CAUSE_COLUMNS; i++) {
        gf_text_add(out, "  ");
        paint(out, style, colour, cells[i]);
        pad(out, width_of(cells[i]), i + 1 < GF_CAUSE_COLUMNS ? widths[i] : 0);
    }
    gf_text_add(out, "\n");
}

static void write_causes(gf_text *out, const gf_report *report, const gf_cause_rows *all,
                         const gf_style *style)
{
    gf_cause_rows rows = *all;
    gf_strings *cells = gf_alloc(rows.count, sizeof *cells);
    size_t widths[GF_CAUSE_COLUMNS] = {0}, shown = 0;
    for (; shown < rows.count && (shown < GF_CAUSES_SHOWN || rows.items[shown].proven); shown++) {
        cells[shown] = gf_summary_cause(&rows.items[shown]);
        for (size_t i = 0; i < GF_CAUSE_COLUMNS; i++)
            widths[i] = MAX(MAX(widths[i], strlen(gf_cause_titles[i])),
                            MIN(width_of(cells[shown].items[i]), WIDEST_COLUMN));
    }
    gf_write_count(out, rows.count, "cause");
    gf_text_add(out, "\n");
    write_cells(out, style, gf_cause_titles, widths, FAINT);
    for (size_t i = 0; i < shown; i++) {
        write_cells(out, style, (const char *const *)cells[i].items, widths, NULL);
        gf_strings_clear(&cells[i]);
    }
    if (shown < rows.count)
        gf_text_printf(out, "  and %zu more, from the source alone\n", rows.count - shown);
    gf_text counts = {0};
    gf_summary_counts(&counts, report);
    write_fact(out, style, &(gf_fact){"findings", .text = counts.data});
    gf_text_clear(&counts);
    gf_text_add(out, "\n");
    free(cells);
}

/* The first finding of a cause is told in full, and the others in a line or two. */
static void write_cause(gf_text *out, const gf_style *style, const gf_cause_row *row)
{
    gf_write_finding(out, row->first, style);
    for (size_t i = 0; i < row->others.count; i++) {
        const gf_finding *finding = row->others.items[i];
        gf_text_add(out, "  also ");
        write_heading(out, style, gf_level_name(finding->level), YELLOW, finding);
        gf_text_add(out, "  ");
        if (finding->replay != NULL)
            write_field(out, style, "replay:", finding->replay);
        else
            write_place(out, style, finding,
                        &(gf_place){finding->place.path, .line = finding->place.line});
    }
    gf_text_add(out, "\n");
}

static void write_findings(gf_text *out, const gf_report *report, const gf_style *style)
{
    gf_cause_rows rows = gf_causes_list(report);
    if (report->findings.count > 1)
        write_causes(out, report, &rows, style);
    for (size_t i = 0; i < rows.count; i++)
        write_cause(out, style, &rows.items[i]);
    gf_causes_clear(&rows);
    for (size_t i = 0; i < report->unconfirmed.count; i++) {
        const gf_finding *finding = report->unconfirmed.items[i];
        write_heading(out, style, "unconfirmed", YELLOW, finding);
        write_field(out, style, "seen once, and saved as", finding->reproducer);
        gf_text_add(out, "\n");
    }
    write_aside(out, style, "older", YELLOW, json_object_get(report->extra, "older"));
    write_aside(out, style, "fixed", GREEN, json_object_get(report->extra, "fixed"));
    write_replayed(out, style, report);
}

void gf_write_text(gf_text *out, const gf_report *report, const gf_style *style)
{
    if (!style->brief)
        write_findings(out, report, style);
    write_messages(out, style, "warning: ", &report->warnings);
    if (!style->errors_elsewhere)
        write_messages(out, style, "error: ", &report->errors);

    gf_summary facts = gf_summary_facts(report);
    bool never_started = style->errors_elsewhere && report->errors.count > 0 &&
                         report->findings.count == 0 && facts.count == 0;
    char *verdict = gf_summary_verdict(report);
    if (!never_started) {
        paint(out, style, gf_report_status(report) == GF_EXIT_CLEAN ? GREEN : RED, verdict);
        gf_text_add(out, "\n");
    }
    for (size_t i = 0; i < facts.count; i++)
        write_fact(out, style, &facts.items[i]);
    free(verdict);
    gf_summary_clear(&facts);
}
