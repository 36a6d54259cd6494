#include "harness/driver/forked/output.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/driver/contain/contain.h"

enum { LOG_MAX = 1 << 20, QUOTE_MAX = 4000 };

void gf_log_take(int log, gf_text *text)
{
    text->size = 0;
    gf_text_add(text, "");
    off_t end = lseek(log, 0, SEEK_END);
    if (end <= 0)
        return;
    char chunk[1 << 14];
    ssize_t size = 0;
    for (off_t at = end > LOG_MAX ? end - LOG_MAX : 0;
         at < end && (size = pread(log, chunk, sizeof chunk, at)) > 0; at += size)
        gf_text_append(text, chunk, (size_t)size);
    if (ftruncate(log, 0) != 0)
        gf_text_add(text, "(this output may be repeated)\n");
}

void gf_status_describe(int status, gf_text *text)
{
    const char *name = WIFSIGNALED(status) ? sigabbrev_np(WTERMSIG(status)) : NULL;
    if (name != NULL)
        gf_text_printf(text, "was killed by SIG%s", name);
    else if (WIFSIGNALED(status))
        gf_text_printf(text, "was killed by signal %d", WTERMSIG(status));
    else
        gf_text_printf(text, "exited with status %d", WEXITSTATUS(status));
}

void gf_output_tail(gf_bytes output, gf_text *text)
{
    const char *start = output.data, *end = start + output.size;
    if (output.size > QUOTE_MAX) {
        const char *line = memchr(end - QUOTE_MAX, '\n', QUOTE_MAX - 1);
        start = line ? line + 1 : end - QUOTE_MAX;
    }
    while (end > start && end[-1] == '\n')
        end--;
    gf_text_add(text, "");
    for (; start < end; start++)
        gf_text_append(text, *start != '\0' ? start : "?", 1);
}

void gf_output_hint(const char *evidence, gf_text *text)
{
    const char *hint = gf_contain_hint(evidence);
    if (hint != NULL)
        gf_text_printf(text, "\n  (%s)", hint);
}

void gf_output_quote(gf_bytes output, gf_text *text)
{
    if (output.size > 0) {
        gf_text_add(text, "\n");
        gf_output_tail(output, text);
    }
    gf_output_hint(text->data, text);
}
