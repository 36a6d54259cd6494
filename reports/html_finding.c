#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/merge.h"
#include "base/path.h"
#include "base/rule.h"
#include "reports/html.h"
#include "reports/markup.h"
#include "reports/story.h"

enum { CONTEXT_LINES = 2, WIDEST_LINE = 240, MOST_SOURCE_BYTES = 8 * 1024 * 1024 };

static void write_location(gf_text *out, const gf_place *place)
{
    gf_markup(out, "<code class=where>%s", place->path);
    if (place->line > 0)
        gf_text_printf(out, ":%u", place->line);
    gf_text_add(out, "</code>");
}

/* The lanes are a grid with two columns each, so that an arrow can start from a lane's middle.
 * Its first row holds their names. */
static void write_moment(gf_text *out, const gf_moment *moment, size_t row, size_t lane, bool leaks)
{
    if (moment->step > 0)
        gf_text_printf(out, "<div class=step style='grid-row:%zu'>%u</div>", row + 2, moment->step);
    gf_text_printf(out, "<div class='moment%s%s' style='grid-area:%zu/%zu/auto/span 2'>",
                   moment->broken ? " broken" : "", leaks ? " leaks" : "", row + 2, lane * 2 + 2);
    if (moment->broken)
        gf_text_add(out, "<b class=flag>the boundary breaks here</b>");
    if (moment->step > 0 && moment->thread > 0)
        gf_text_printf(out, "<span class=thread>%s %u</span>", moment->task ? "task" : "thread",
                       moment->thread);
    gf_markup(out, "<span class=what>%s</span>", moment->text);
    if (moment->place.path != NULL) {
        gf_markup(out, "<span class=touch>%s ", moment->place.message);
        write_location(out, &moment->place);
        gf_text_add(out, "</span>");
    }
    gf_text_add(out, "</div>\n");
}

static void write_arrow(gf_text *out, size_t from, size_t to, size_t from_lane, size_t to_lane)
{
    bool rightwards = from_lane < to_lane;
    size_t middle = from_lane * 2 + 3, edge = to_lane * 2 + (rightwards ? 2 : 4);
    gf_text_printf(
        out, "<div class='arrow %s' style='grid-area:%zu/%zu/%zu/%zu'><b>leak</b></div>\n",
        rightwards ? "right" : "left", from + 3, MIN(middle, edge), to + 3, MAX(middle, edge));
}

static void write_lanes(gf_text *out, const gf_finding *finding)
{
    gf_strings sessions = gf_story_sessions(finding);
    size_t from = 0, to = 0;
    bool leaks = gf_story_leak(finding, &sessions, &from, &to);
    gf_text_printf(out, "<div class=scroll><div class=lanes style='--columns:%zu'>\n",
                   sessions.count * 2);
    for (size_t lane = 0; lane < sessions.count; lane++) {
        gf_text_printf(out, "<div class=lane style='grid-area:1/%zu/%zu/span 2'></div>",
                       lane * 2 + 2, finding->story.count + 2);
        gf_text_printf(out, "<div class=session style='grid-area:1/%zu/auto/span 2'>",
                       lane * 2 + 2);
        gf_markup(out, "session %s</div>\n", sessions.items[lane]);
    }
    if (leaks)
        write_arrow(out, from, to, gf_story_lane(finding, &sessions, from),
                    gf_story_lane(finding, &sessions, to));
    for (size_t i = 0; i < finding->story.count; i++)
        write_moment(out, &finding->story.items[i], i, gf_story_lane(finding, &sessions, i),
                     leaks && (i == from || i == to));
    gf_text_add(out, "</div></div>\n");
    gf_strings_clear(&sessions);
}

static void write_line(gf_text *out, unsigned number, const char *line, bool marked)
{
    size_t size = strcspn(line, "\r\n");
    bool cut = size > WIDEST_LINE;
    for (size = MIN(size, WIDEST_LINE); cut && size > 0 && (line[size] & 0xc0) == 0x80;)
        size--;
    char *text = gf_format("%.*s%s", (int)size, line, cut ? " ..." : "");
    gf_text_printf(out, "<span%s><i>%u</i>", marked ? " class=marked" : "", number);
    gf_markup(out, "%s\n</span>", text);
    free(text);
}

/* Only a plain file of the checkout goes into a page that may be passed around. */
static bool read_source(const char *root, const char *path, gf_text *source)
{
    char *file = gf_path_join(root, path);
    struct stat status;
    gf_error ignored;
    bool ok = root != NULL && gf_path_within(file, root) && stat(file, &status) == 0 &&
              S_ISREG(status.st_mode) && gf_file_read(file, MOST_SOURCE_BYTES, source, &ignored);
    free(file);
    return ok;
}

static void write_lines(gf_text *out, const gf_place *place, const char *root)
{
    gf_text source = {0};
    size_t before = out->size;
    const char *line = place->line && read_source(root, place->path, &source) ? source.data : "";
    for (unsigned number = 1; *line != '\0' && number <= place->line + CONTEXT_LINES; number++) {
        if (number + CONTEXT_LINES >= place->line)
            write_line(out, number, line, number == place->line);
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    if (out->size == before && place->source != NULL)
        write_line(out, place->line, place->source, true);
    gf_text_clear(&source);
}

static void write_excerpt(gf_text *out, const gf_place *place, const char *root, gf_strings *shown)
{
    char *key = place->path ? gf_format("%s:%u", place->path, place->line) : NULL;
    if (key != NULL && gf_strings_find(shown, key) < 0) {
        gf_strings_add(shown, key);
        gf_text_add(out, "<figure><figcaption>");
        write_location(out, place);
        gf_markup(out, " %s</figcaption><pre class=source>", place->message);
        write_lines(out, place, root);
        gf_text_add(out, "</pre></figure>\n");
    }
    free(key);
}

static void write_excerpts(gf_text *out, const gf_finding *finding, const char *root)
{
    gf_strings shown = {0};
    write_excerpt(out, &finding->place, root, &shown);
    for (size_t i = 0; i < finding->related.count; i++)
        write_excerpt(out, &finding->related.items[i], root, &shown);
    for (size_t i = 0; i < finding->story.count; i++)
        write_excerpt(out, &finding->story.items[i].place, root, &shown);
    gf_strings_clear(&shown);
}

static void write_advice(gf_text *out, const gf_finding *finding, const gf_report *report)
{
    const gf_rule *rule = gf_rule_find(report->rules, finding->rule);
    gf_text_add(out, "<dl>");
    if (finding->passed != NULL)
        gf_markup(out, "<dt>passed<dd>%s", finding->passed);
    if (finding->intermittent != NULL)
        gf_markup(out, "<dt>intermittent<dd>%s", finding->intermittent);
    for (size_t i = 0; i < finding->needs.count; i++)
        gf_markup(out, "<dt>%s<dd>%s", i == 0 ? "needs" : "", finding->needs.items[i]);
    if (rule != NULL)
        gf_markup(out, "<dt>the rule<dd>%s", rule->description);
    if (finding->fix != NULL || rule != NULL)
        gf_markup(out, "<dt>fix<dd>%s", finding->fix ? finding->fix : rule->fix);
    if (finding->replay != NULL)
        gf_markup(out, "<dt>replay<dd><code class=command>%s</code>", finding->replay);
    else if (finding->reproducer != NULL)
        gf_markup(out, "<dt>reproducer<dd><code class=command>%s</code>", finding->reproducer);
    gf_markup(out, "<dt>fingerprint<dd><code>%s</code></dl>\n", finding->fingerprint);
}

void gf_html_finding(gf_text *out, const gf_finding *finding, const gf_report *report)
{
    if (finding->story.count > 0)
        write_lanes(out, finding);
    write_excerpts(out, finding, gf_finding_root(finding, report));
    if (finding->detail != NULL)
        gf_markup(out, "<details><summary>Details</summary><pre>%s</pre></details>\n",
                  finding->detail);
    write_advice(out, finding, report);
}
