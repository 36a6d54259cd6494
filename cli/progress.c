#include "cli/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "reports/summary.h"

static const double redraw_seconds = 0.1;

/* 0 if there is no terminal to draw on. */
static size_t terminal_width(void)
{
    const char *terminal = getenv("TERM");
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || (terminal && !strcmp(terminal, "dumb")))
        return 0;
    return size.ws_col > 0 ? size.ws_col : 80;
}

static void describe(gf_text *line, const gf_options *options, const gf_progress *progress)
{
    if (options->label != NULL)
        gf_text_printf(line, "%s: ", options->label);
    gf_text_printf(line, "%s  %.0f", progress->phase, gf_clock_now() - options->started);
    if (options->time > 0)
        gf_text_printf(line, " of %.0f", options->time);
    gf_text_add(line, " s");
    const struct {
        uint64_t count;
        const char *noun;
    } totals[] = {{progress->findings, "finding"},
                  {progress->scenarios, "scenario"},
                  {progress->schedules, "schedule"},
                  {progress->coverage, "point"}};
    for (size_t i = 0; i < GF_COUNT(totals); i++) {
        if (totals[i].count > 0) {
            gf_text_add(line, "  ");
            gf_write_count(line, totals[i].count, totals[i].noun);
        }
    }
}

void gf_meter_draw(void *meter, const gf_progress *progress)
{
    gf_meter *self = meter;
    if (gf_clock_now() - self->drawn < redraw_seconds)
        return;
    self->drawn = gf_clock_now();
    size_t width = terminal_width();
    if (width == 0)
        return;
    gf_text line = {0};
    describe(&line, self->options, progress);
    fprintf(stderr, "\r%.*s\033[K", (int)MIN(line.size, width - 1), line.data);
    gf_text_clear(&line);
}

void gf_meter_erase(gf_meter *meter)
{
    if (meter->drawn > 0 && terminal_width() > 0)
        fputs("\r\033[K", stderr);
    meter->drawn = 0;
}
