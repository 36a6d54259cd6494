#include "base/symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/program.h"

void gf_frame_clear(gf_frame *frame)
{
    free(frame->module);
    free(frame->function);
    free(frame->path);
    *frame = (gf_frame){0};
}

static void add_question(gf_text *questions, const char *kind, const gf_frame *frame)
{
    const char *module = frame->module && !strchr(frame->module, '\n') ? frame->module : "?";
    char quote = strchr(module, '"') ? '\'' : '"';
    gf_text_printf(questions, "%s %c%s%c 0x%" PRIx64 "\n", kind, quote, module, quote,
                   frame->offset);
}

/* An array with an answer for each question, or an empty one. Clears `questions`. */
static json_t *answer(gf_text *questions)
{
    char versioned[32];
    snprintf(versioned, sizeof versioned, "llvm-symbolizer-%d", __clang_major__);
    const char *programs[] = {"llvm-symbolizer", versioned};
    gf_text output = {0};
    gf_error ignored;
    for (size_t i = 0; output.size == 0 && i < GF_COUNT(programs); i++) {
        /* Some distributions set this, and it would make a report wait for a download. */
        const char *argv[] = {"env", "DEBUGINFOD_URLS=", programs[i], "--output-style=JSON", NULL};
        if (!gf_program_run((char *const *)argv, gf_text_bytes(questions), &output, &ignored))
            gf_text_clear(&output);
    }
    json_t *answers = json_array();
    for (char *rest = output.data, *line; (line = strsep(&rest, "\n")) != NULL && line[0];) {
        json_t *parsed = json_loads(line, 0, NULL);
        json_array_append_new(answers, parsed ? parsed : json_null());
    }
    gf_text_clear(&output);
    gf_text_clear(questions);
    return answers;
}

static char *known(const json_t *object, const char *key)
{
    const char *value = gf_json_get(object, key);
    return value && value[0] != '\0' && strcmp(value, "??") != 0 ? gf_strdup(value) : NULL;
}

static void fill(gf_frame *frame, const json_t *symbol)
{
    if (symbol == NULL)
        return;
    free(frame->function);
    free(frame->path);
    frame->function = known(symbol, "FunctionName");
    frame->line = (unsigned)json_integer_value(json_object_get(symbol, "Line"));
    char *written = known(symbol, "FileName");
    /* As the compiler was given it, it may hold ".." or a link, and so seem outside the root. */
    char *real = written && written[0] == '/' ? realpath(written, NULL) : NULL;
    frame->path = gf_strdup(real ? real : written);
    free(real);
    free(written);
}

/* The innermost function first, then those that it was inlined into. */
static const json_t *symbols_of(const json_t *answers, size_t index)
{
    return json_object_get(json_array_get(answers, index), "Symbol");
}

void gf_frames_symbolize(gf_frame *frames, size_t count)
{
    gf_text questions = {0};
    for (size_t i = 0; i < count; i++)
        add_question(&questions, "CODE", &frames[i]);
    json_t *answers = answer(&questions);
    for (size_t i = 0; i < count; i++)
        fill(&frames[i], json_array_get(symbols_of(answers, i), 0));
    json_decref(answers);
}

/* Gives inlined calls frames of their own. The stack's answers start at `first`. */
static void expand(gf_frames *stack, const json_t *answers, size_t first)
{
    gf_frames expanded = {0};
    for (size_t i = 0; i < stack->count; i++) {
        gf_frame *bare = &stack->items[i];
        const json_t *symbols = symbols_of(answers, first + i);
        for (size_t j = 0; j == 0 || j < json_array_size(symbols); j++) {
            gf_frame frame = {.module = gf_strdup(bare->module), .offset = bare->offset};
            fill(&frame, json_array_get(symbols, j));
            GF_PUSH(&expanded, frame);
        }
        gf_frame_clear(bare);
    }
    free(stack->items);
    *stack = expanded;
}

void gf_frames_expand(gf_frames *const *stacks, size_t count)
{
    gf_text questions = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < stacks[i]->count; j++)
            add_question(&questions, "CODE", &stacks[i]->items[j]);
    json_t *answers = answer(&questions);
    for (size_t i = 0, first = 0; i < count; i++) {
        size_t asked = stacks[i]->count;
        expand(stacks[i], answers, first);
        first += asked;
    }
    json_decref(answers);
}

char *gf_symbol_variable(const gf_frame *address)
{
    gf_text question = {0};
    add_question(&question, "DATA", address);
    json_t *answers = answer(&question);
    /* A symbol with no size, such as _end, is given for any address after it. */
    const json_t *data = json_object_get(json_array_get(answers, 0), "Data");
    const char *size = gf_json_get(data, "Size");
    char *name = size != NULL && strtoull(size, NULL, 16) > 0 ? known(data, "Name") : NULL;
    json_decref(answers);
    return name;
}
