#include <math.h>

#include "reports/html.h"
#include "reports/markup.h"
#include "reports/summary.h"

enum { WIDTH = 880, HEIGHT = 220, LEFT = 56, RIGHT = 24, TOP = 14, BOTTOM = 28, TICKS = 4 };

typedef struct scale {
    double seconds, points; /* at the far end of each axis */
} scale;

static double number_in(const json_t *list, size_t index)
{
    return json_number_value(json_array_get(list, index));
}

/* The least end at or above `most` whose ticks are round numbers. */
static double round_end(double most)
{
    static const double steps[] = {1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10};
    double power = pow(10, floor(log10(most / TICKS)));
    size_t i = 0;
    while (i + 1 < GF_COUNT(steps) && steps[i] * power * TICKS < most)
        i++;
    return steps[i] * power * TICKS;
}

static double x_of(const scale *ends, double seconds)
{
    return LEFT + seconds / ends->seconds * (WIDTH - LEFT - RIGHT);
}

static double y_of(const scale *ends, double points)
{
    return HEIGHT - BOTTOM - points / ends->points * (HEIGHT - BOTTOM - TOP);
}

static void write_axes(gf_text *out, const scale *ends)
{
    for (int i = 0; i <= TICKS; i++) {
        double seconds = ends->seconds * i / TICKS, points = ends->points * i / TICKS;
        gf_text_printf(out,
                       "<path class=rule d='M%d %.1fH%d'/>"
                       "<text x=%d y=%.1f text-anchor=end>%.0f</text>"
                       "<text x=%.1f y=%d text-anchor=middle>%g s</text>",
                       LEFT, y_of(ends, points), WIDTH - RIGHT, LEFT - 8, y_of(ends, points) + 4,
                       points, x_of(ends, seconds), HEIGHT - 8, seconds);
    }
}

static void write_chart(gf_text *out, const json_t *timeline)
{
    scale ends = {0.1, 10 * TICKS};
    for (size_t i = 0; i < json_array_size(timeline); i++) {
        ends.seconds = fmax(ends.seconds, number_in(json_array_get(timeline, i), 0));
        ends.points = fmax(ends.points, number_in(json_array_get(timeline, i), 1));
    }
    ends = (scale){round_end(ends.seconds), round_end(ends.points)};

    gf_text steps = {0};
    gf_text_printf(&steps, "M%d %d", LEFT, HEIGHT - BOTTOM);
    for (size_t i = 0; i < json_array_size(timeline); i++) {
        const json_t *point = json_array_get(timeline, i);
        gf_text_printf(&steps, "H%.1fV%.1f", x_of(&ends, number_in(point, 0)),
                       y_of(&ends, number_in(point, 1)));
    }
    gf_text_printf(out, "<svg viewBox='0 0 %d %d' role=img aria-label='Points reached over time'>",
                   WIDTH, HEIGHT);
    write_axes(out, &ends);
    gf_text_printf(out, "<path class=area d='%sV%dZ'/><path class=line d='%s'/></svg>\n",
                   steps.data, HEIGHT - BOTTOM, steps.data);
    gf_text_clear(&steps);
}

static void write_ranges(gf_text *out, const json_t *lines)
{
    for (size_t first = 0, last = 0; first < json_array_size(lines); first = ++last) {
        while (number_in(lines, last + 1) == number_in(lines, last) + 1)
            last++;
        gf_text_printf(out, "%s%.0f", first > 0 ? ", " : "", number_in(lines, first));
        if (last > first)
            gf_text_printf(out, "&ndash;%.0f", number_in(lines, last));
    }
}

static void write_unreached(gf_text *out, const json_t *files)
{
    gf_text_add(out, "<details><summary>Lines never reached</summary><dl>");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        gf_markup(out, "<dt><code>%s</code><dd>", gf_json_get(file, "path"));
        write_ranges(out, json_object_get(file, "lines"));
    }
    gf_text_add(out, "</dl></details>\n");
}

void gf_html_coverage(gf_text *out, const json_t *coverage, const char *label)
{
    const json_t *timeline = json_object_get(coverage, "timeline");
    const json_t *unreached = json_object_get(coverage, "unreached");
    if (json_array_size(timeline) == 0)
        return;
    gf_markup(out, "<h2>Coverage over time%s%s</h2><section class=card><p>", label ? ": " : "",
              label);
    gf_summary_coverage(out, coverage);
    gf_text_add(out, "</p>");
    write_chart(out, timeline);
    if (json_array_size(unreached) > 0)
        write_unreached(out, unreached);
    gf_text_add(out, "</section>\n");
}
