/* A report is a heading, then stacks that each follow a line of title, then a SUMMARY line. */
#include "tsan/alarms/alarms.h"

#include <stdlib.h>
#include <string.h>

typedef struct reader {
    gf_alarms *alarms;
    gf_alarm alarm; /* being read, when it has a kind */
    char *title;    /* for the next stack */
    bool doubtful;  /* the heading is one that a target could print by chance */
    bool named;     /* the heading's kind is better than the summary's */
    uint64_t raced; /* the address of a race's first access, or 0 */
} reader;

static void clear_alarm(gf_alarm *alarm)
{
    for (size_t i = 0; i < alarm->stacks.count; i++) {
        gf_stack *stack = &alarm->stacks.items[i];
        for (size_t j = 0; j < stack->frames.count; j++)
            gf_frame_clear(&stack->frames.items[j]);
        free(stack->frames.items);
        free(stack->title);
    }
    free(alarm->stacks.items);
    free(alarm->kind);
    free(alarm->variable);
    gf_frame_clear(&alarm->data);
    *alarm = (gf_alarm){0};
}

void gf_alarms_clear(gf_alarms *alarms)
{
    for (size_t i = 0; i < alarms->count; i++)
        clear_alarm(&alarms->items[i]);
    free(alarms->items);
    *alarms = (gf_alarms){0};
}

static const char *after(const char *line, const char *marker)
{
    const char *found = line ? strstr(line, marker) : NULL;
    return found ? found + strlen(marker) : NULL;
}

/* A copy of `text` up to `end`, or all of it. */
static char *until(const char *text, const char *end)
{
    const char *found = strstr(text, end);
    return found ? gf_format("%.*s", (int)(found - text), text) : gf_strdup(text);
}

/* Without its address, a title reads the same in every run. */
static void set_title(reader *state, const char *line)
{
    const char *text = line + strspn(line, " ");
    if (strncmp(text, "==", 2) == 0 && after(text + 2, "==") != NULL)
        text = after(text + 2, "==");
    if (text[0] == '\0' || strncmp(text, "Hint: ", 6) == 0 || strncmp(text, "0x", 2) == 0)
        return;
    const char *rest = after(text, " at 0x");
    rest = rest ? rest + strspn(rest, "0123456789abcdef") : "";
    char *start = until(text, " at 0x");
    char *title = gf_format("%s%s", start, rest);
    size_t length = strlen(title);
    if (length > 0 && strchr(":.", title[length - 1]) != NULL)
        title[length - 1] = '\0';
    gf_string_replace(&state->title, title);
    free(start);
}

static void finish(reader *state)
{
    if (state->alarm.kind == NULL || (state->doubtful && state->alarm.stacks.count == 0))
        clear_alarm(&state->alarm);
    else
        GF_PUSH(state->alarms, state->alarm);
    free(state->title);
    *state = (reader){.alarms = state->alarms};
}

static bool read_heading(reader *state, const char *line)
{
    const char *warning = after(line, "WARNING: ThreadSanitizer: ");
    const char *fatal = after(after(line, "==ERROR: "), "Sanitizer: ");
    const char *undefined = after(line, ": runtime error: ");
    if (warning == NULL && fatal == NULL && (undefined == NULL || state->named))
        return false;
    finish(state);
    if (warning != NULL) {
        state->alarm.kind = until(warning, " (");
        state->title = gf_strdup(state->alarm.kind);
        state->named = true;
    } else if (fatal != NULL) {
        state->alarm.kind = until(fatal, " ");
        state->title = until(fatal, " on ");
    } else {
        state->alarm.kind = gf_strdup("undefined-behavior");
        state->title = gf_strdup(undefined);
        state->doubtful = true;
    }
    return true;
}

/* Finds "(MODULE+0xOFFSET)". The module's path may hold brackets itself. */
static gf_frame read_location(const char *text)
{
    const char *open = strchr(text, '('), *plus = NULL;
    for (const char *next = open; next && (next = strstr(next + 1, "+0x")) != NULL;)
        plus = next;
    if (plus == NULL)
        return (gf_frame){0};
    return (gf_frame){.module = gf_format("%.*s", (int)(plus - open - 1), open + 1),
                      .offset = strtoull(plus + 1, NULL, 16)};
}

/* Without a symbolizer, newer TSans do not say which global was hit. If it is one, it lies in the
 * module that starts nearest below it. A frame gives that start, to within an instruction. */
static void guess_data(reader *state, const char *text, const gf_frame *frame)
{
    const uint64_t page = 4096;
    uint64_t address = strtoull(text + strcspn(text, " "), NULL, 16);
    uint64_t start = (address - frame->offset) / page * page;
    gf_frame *data = &state->alarm.data;
    if (address < frame->offset || state->raced <= start ||
        (data->module != NULL && data->offset <= state->raced - start))
        return;
    gf_string_replace(&data->module, gf_strdup(frame->module));
    data->offset = state->raced - start;
}

static bool read_frame(reader *state, const char *line)
{
    const char *text = line + strspn(line, " ");
    if (text == line || text[0] != '#' || strspn(text + 1, "0123456789") == 0)
        return false;
    gf_alarm *alarm = &state->alarm;
    if (text[1] == '0' || alarm->stacks.count == 0) {
        GF_PUSH(&alarm->stacks, (gf_stack){.title = state->title ? state->title : gf_strdup("")});
        state->title = NULL;
    }
    gf_frame frame = read_location(text);
    if (frame.module == NULL)
        return true;
    GF_PUSH(&alarm->stacks.items[alarm->stacks.count - 1].frames, frame);
    if (alarm->stacks.count == 1)
        guess_data(state, text, &frame);
    return true;
}

/* TSan names a variable's module by the last part of its path; a frame may have all of it. */
static void complete_module(const gf_alarm *alarm, gf_frame *data)
{
    for (size_t i = 0; data->module != NULL && i < alarm->stacks.count; i++) {
        const gf_stack *stack = &alarm->stacks.items[i];
        for (size_t j = 0; j < stack->frames.count; j++)
            if (strcmp(basename(stack->frames.items[j].module), data->module) == 0)
                gf_string_replace(&data->module, gf_strdup(stack->frames.items[j].module));
    }
}

static void read_variable(gf_alarm *alarm, const char *line)
{
    const char *raced = after(line, "Location is global '");
    const char *overrun = after(line, " of global variable '");
    if (raced != NULL) {
        gf_frame_clear(&alarm->data);
        alarm->data = read_location(raced);
        complete_module(alarm, &alarm->data);
        if (strncmp(raced, "<null>", 6) != 0 && strncmp(raced, "??", 2) != 0)
            gf_string_replace(&alarm->variable, until(raced, "'"));
    } else if (overrun != NULL) {
        /* ASan lists both neighbours of the address. Overruns go forwards far more often. */
        bool next_one = strstr(line, " to the left ") || strstr(line, " before ");
        if (alarm->variable == NULL || !next_one)
            gf_string_replace(&alarm->variable, until(overrun, "'"));
    } else if (after(line, " after global variable '") != NULL) { /* LLVM 16's wording */
        gf_string_replace(&alarm->variable, until(after(line, " variable '"), "'"));
    }
}

static void read_line(reader *state, const char *line)
{
    const char *summary = after(after(line, "SUMMARY: "), "Sanitizer: ");
    if (read_heading(state, line) || state->alarm.kind == NULL || read_frame(state, line))
        return;
    if (summary == NULL) {
        const char *address = after(after(line, " of size "), " at 0x");
        if (address != NULL && state->named && state->alarm.stacks.count == 0)
            state->raced = strtoull(address, NULL, 16);
        read_variable(&state->alarm, line);
        /* UBSan's heading says more than the notes that follow it. */
        if (!state->doubtful || state->alarm.stacks.count > 0)
            set_title(state, line);
        return;
    }
    if (!state->named)
        gf_string_replace(&state->alarm.kind, until(summary, " "));
    state->doubtful = false;
    finish(state);
}

void gf_alarms_parse(gf_bytes log, gf_alarms *alarms)
{
    gf_text copy = {0};
    gf_text_append(&copy, log.size > 0 ? log.data : "", log.size);
    for (size_t i = 0; i < copy.size; i++)
        if (copy.data[i] == '\0')
            copy.data[i] = ' ';
    reader state = {.alarms = alarms};
    for (char *rest = copy.data, *line; (line = strsep(&rest, "\n")) != NULL;)
        read_line(&state, line);
    finish(&state);
    gf_text_clear(&copy);
}
