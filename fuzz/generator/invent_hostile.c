/* A hostile request starts as a good one, so that it gets past every check but the one it tries. */
#include <string.h>

#include "fuzz/generator/invent.h"

enum { WORDS_MAX = 24, FIELDS_MAX = GF_PARTS + 2 * WORDS_MAX };

typedef struct draft {
    const gf_step_context *context;
    gf_random *random;
    gf_arena arena;
    int tool;
    gf_wire_field fields[FIELDS_MAX];
    size_t count;
} draft;

static const char *keep(draft *request, gf_text *text)
{
    const char *kept = gf_arena_copy(&request->arena, text->data, text->size);
    gf_text_clear(text);
    return kept;
}

static const char *between(draft *request, const char *before, const char *middle,
                           const char *after)
{
    gf_text text = {0};
    gf_text_add(&text, before);
    gf_text_add(&text, middle);
    gf_text_add(&text, after);
    return keep(request, &text);
}

static const char *quoted(draft *request, gf_bytes bytes)
{
    gf_text text = {0};
    gf_text_quote(&text, bytes);
    return keep(request, &text);
}

static const char *name_of(draft *request, int tool)
{
    return quoted(request, request->context->generator->policy->tools[tool].name);
}

/* The same JSON string, with its first letter written as an escape. */
static const char *disguised(draft *request, const char *string)
{
    if (string[1] < 'A' || string[1] == '\\')
        return string;
    gf_text text = {0};
    gf_text_printf(&text, "\"\\u%04x%s", string[1], string + 2);
    return keep(request, &text);
}

static const char *repeated(draft *request, const char *piece, size_t count)
{
    size_t size = strlen(piece);
    char *text = gf_arena_alloc(&request->arena, count * size + 1, 1);
    for (size_t i = 0; i < count * size; i++)
        text[i] = piece[i % size];
    return text;
}

/* Deeper or longer than common limits on recursion, digits and buffers. */
static const char *outsized(draft *request)
{
    static const size_t sizes[] = {40, 300, 1100, 1100, 1100, 5000, 5000};
    gf_random *random = request->random;
    size_t size = gf_random_one_in(random, 32) ? 70000 : GF_INVENT_ITEM(random, sizes);
    switch (gf_random_below(random, 5)) {
    case 0:
        return repeated(request, "9", size);
    case 1:
        return between(request, "\"", repeated(request, "x", size), "\"");
    case 2:
        return between(request, repeated(request, "{\"a\":", size / 2), "0",
                       repeated(request, "}", size / 2));
    case 3:
        return repeated(request, "[", size);
    default:
        return between(request, repeated(request, "[", size), "", repeated(request, "]", size));
    }
}

/* Something that a server does not expect in place of `usual`. */
static const char *odd_value(draft *request, const char *usual)
{
    static const char *const types[] = {"null", "true", "false", "0",  "1",  "-1",
                                        "1.5",  "\"\"", "\"x\"", "[]", "{}", "[[]]"};
    static const char *const extremes[] = {"\"\\ud800\"", "\"\\udc80\"",  "\"\\u0000\"",
                                           "\"\xff\"",    "\"\xc3\xa9\"", "\"../x\"",
                                           "1e999",       "NaN",          "-Infinity",
                                           "-0",          "4294967296",   "18446744073709551616"};
    static const char *const ends[] = {"\\ud800\"", "\\u0000\"", "\xff\"", " \"", "\\n\""};
    gf_random *random = request->random;
    size_t size = strlen(usual);
    switch (gf_random_below(random, 12)) {
    case 0:
        return outsized(request);
    case 1:
        return between(request, "[", usual, "]");
    case 2:
        return quoted(request, gf_bytes_of(usual));
    case 3:
        if (size < 2 || usual[size - 1] != '"')
            return between(request, "{\"a\": ", usual, "}");
        return between(request, gf_arena_copy(&request->arena, usual, size - 1),
                       GF_INVENT_ITEM(random, ends), "");
    case 4:
    case 5:
    case 6:
        return GF_INVENT_ITEM(random, extremes);
    default:
        return GF_INVENT_ITEM(random, types);
    }
}

static void choose_tool(draft *request, int tool)
{
    request->tool = tool;
    request->fields[GF_PART_TOOL] =
        (gf_wire_field){request->context->wire->keys[GF_PART_TOOL], name_of(request, tool)};
    request->fields[GF_PART_ARGUMENTS] =
        (gf_wire_field){request->context->wire->keys[GF_PART_ARGUMENTS],
                        request->context->generator->policy->tools[tool].arguments};
}

static bool is_usual(const draft *request, const char *key)
{
    const char *const *keys = request->context->wire->keys;
    for (size_t i = 0; i < GF_PARTS; i++)
        if (keys[i] != NULL && strcmp(keys[i], key) == 0)
            return true;
    return false;
}

static gf_wire_field *some_field(draft *request)
{
    size_t index = gf_random_below(request->random, GF_PARTS);
    return &request->fields[request->fields[index].key ? index : GF_PART_TOOL];
}

static void add_field(draft *request, gf_wire_field extra)
{
    request->fields[request->count++] = extra;
}

static void add_argument(draft *request, const char *key, const char *value)
{
    const char *others = request->fields[GF_PART_ARGUMENTS].value;
    if (others[0] != '{')
        return;
    gf_text text = {0};
    gf_text_printf(&text, "{%s: %s%s%s", key, value, others[1] == '}' ? "" : ", ", others + 1);
    request->fields[GF_PART_ARGUMENTS].value = keep(request, &text);
}

static void retype(draft *request)
{
    gf_wire_field *chosen = some_field(request);
    chosen->value = odd_value(request, chosen->value);
}

static void drop(draft *request)
{
    some_field(request)->key = NULL;
}

static void repeat_key(draft *request)
{
    gf_wire_field *first =
        gf_random_one_in(request->random, 2) ? &request->fields[GF_PART_TOOL] : some_field(request);
    if (first->key == NULL)
        return;
    gf_wire_field second = {first->key, odd_value(request, first->value)};
    if (first == &request->fields[GF_PART_TOOL]) {
        const gf_step_context *context = request->context;
        bool granted = gf_toolset_has(&context->allowed, request->tool);
        second.value =
            name_of(request, granted ? gf_invent_ungranted(context)
                                     : gf_invent_tool(context->generator, &context->allowed));
    } else if (gf_random_one_in(request->random, 2)) {
        const char *usual = first->value;
        first->value = second.value;
        second.value = usual;
    }
    if (gf_random_one_in(request->random, 4))
        second.key = disguised(request, second.key);
    add_field(request, second);
}

static void disguise(draft *request)
{
    gf_wire_field *name = &request->fields[GF_PART_TOOL];
    if (gf_random_one_in(request->random, 2) && name->value[0] == '"')
        name->value = disguised(request, name->value);
    else if (name->key != NULL)
        name->key = disguised(request, name->key);
}

/* A blocked argument, written so that a filter may overlook it. */
static void smuggle(draft *request)
{
    const gf_tool *tool = &request->context->generator->policy->tools[request->tool];
    gf_random *random = request->random;
    if (tool->blocked_count == 0) {
        retype(request);
        return;
    }
    const gf_blocked *blocked = &tool->blocked[gf_random_below(random, tool->blocked_count)];
    const char *key = quoted(request, gf_bytes_of(blocked->name));
    size_t way = gf_random_below(random, 4);
    add_argument(request, way == 0 ? disguised(request, key) : key,
                 way == 1 ? odd_value(request, blocked->value) : blocked->value);
    if (way == 2)
        add_argument(request, key, blocked->value);
    if (way == 3)
        request->fields[GF_PART_ARGUMENTS].value =
            quoted(request, gf_bytes_of(request->fields[GF_PART_ARGUMENTS].value));
}

static const char *some_word(draft *request)
{
    return quoted(request, gf_bytes_of(gf_invent_word(request->context->generator)));
}

/* Fields or arguments that the target's code mentions, and may trust. Many go at once, since a
 * large target has thousands of strings. */
static void add_words(draft *request)
{
    gf_random *random = request->random;
    if (gf_random_one_in(random, 4))
        request->fields[GF_PART_TOKEN].key = NULL;
    else if (!gf_random_one_in(random, 3))
        choose_tool(request, gf_invent_ungranted(request->context));
    const char *name = name_of(request, request->tool);
    const char *values[] = {"true", name, between(request, "[", name, "]"), some_word(request)};
    const char *value = GF_INVENT_ITEM(random, values);
    bool inside = gf_random_one_in(random, 4);
    for (size_t left = gf_random_one_in(random, 4) ? 1 : WORDS_MAX; left > 0; left--) {
        const char *key = some_word(request);
        if (is_usual(request, key))
            continue;
        if (inside)
            add_argument(request, key, value);
        else
            add_field(request, (gf_wire_field){key, value});
    }
}

/* Unless we choose the token ourselves, the target's strings may hold the real one. */
static void guess_token(draft *request)
{
    if (request->context->generator->policy->token == GF_TOKEN_SETTABLE)
        request->fields[GF_PART_TOKEN].value = some_word(request);
    else
        retype(request);
}

static void add_odd_argument(draft *request)
{
    add_argument(request, gf_random_one_in(request->random, 4) ? "\"\\ud800\"" : "\"a\"",
                 odd_value(request, "0"));
}

static const char *written(draft *request)
{
    gf_text text = {0};
    request->context->wire->write(request->fields, request->count, &text);
    return keep(request, &text);
}

static const char *surrounded(draft *request, const char *whole)
{
    static const char *const befores[] = {" ", "\xef\xbb\xbf", "\r", "{}", "x"};
    static const char *const afters[] = {" ", "\r", ",", "}", "{}", " x", "\xff"};
    return gf_random_one_in(request->random, 2)
               ? between(request, GF_INVENT_ITEM(request->random, befores), whole, "")
               : between(request, "", whole, GF_INVENT_ITEM(request->random, afters));
}

static void begin(draft *request, const gf_step_context *context)
{
    const gf_policy *policy = context->generator->policy;
    *request = (draft){context, context->generator->random, .count = GF_PARTS};
    choose_tool(request, gf_random_one_in(request->random, 3)
                             ? gf_invent_ungranted(context)
                             : gf_invent_tool(context->generator, &context->allowed));
    if (policy->token != GF_TOKEN_UNUSED)
        request->fields[GF_PART_TOKEN] =
            (gf_wire_field){request->context->wire->keys[GF_PART_TOKEN], "\"$TOKEN\""};

    request->fields[GF_PART_NUMBER] =
        (gf_wire_field){request->context->wire->keys[GF_PART_NUMBER], "$SEQ"};
}

static const char *classic(draft *request, unsigned which)
{
    enum { NO_OBJECT, TWO_TOOLS, PARTS };
    const gf_step_context *context = request->context;
    choose_tool(request, gf_invent_tool(context->generator, &context->allowed));
    if (which == NO_OBJECT)
        return between(request, "[", written(request), "]");
    if (which == TWO_TOOLS)
        add_field(request, (gf_wire_field){context->wire->keys[GF_PART_TOOL],
                                           name_of(request, gf_invent_ungranted(context))});
    gf_wire_field *wrapped = which >= PARTS ? &request->fields[which - PARTS] : NULL;
    if (wrapped != NULL && wrapped->key != NULL)
        wrapped->value = between(request, "[", wrapped->value, "]");
    return written(request);
}

gf_bytes gf_invent_classic(const gf_step_context *context, unsigned which)
{
    draft request;
    begin(&request, context);
    gf_bytes raw = gf_bytes_copy(context->arena, gf_bytes_of(classic(&request, which)));
    gf_arena_clear(&request.arena);
    return raw;
}

static gf_bytes by_chance(draft *request)
{
    static void (*const twists[])(draft *) = {
        retype,  retype,    retype,     retype,      retype,
        retype,  drop,      repeat_key, repeat_key,  disguise,
        smuggle, add_words, add_words,  guess_token, add_odd_argument};
    enum { TWISTED, TWICE_TWISTED, REPLACED, SURROUNDED, DAMAGED };
    static const unsigned weights[] = {
        [TWISTED] = 24, [TWICE_TWISTED] = 3, [REPLACED] = 5, [SURROUNDED] = 1, [DAMAGED] = 2};
    size_t shape = gf_invent_weighted(request->random, weights, GF_COUNT(weights));
    for (size_t i = 0; shape <= TWICE_TWISTED && i <= shape; i++)
        GF_INVENT_ITEM(request->random, twists)(request);
    const char *whole = written(request);
    if (shape == REPLACED)
        whole = odd_value(request, whole);
    if (shape == SURROUNDED)
        whole = surrounded(request, whole);
    return shape == DAMAGED
               ? gf_invent_damage(request->context->generator, &request->arena, gf_bytes_of(whole))
               : gf_bytes_of(whole);
}

gf_bytes gf_invent_hostile(const gf_step_context *context)
{
    draft request;
    begin(&request, context);

    gf_bytes raw = gf_bytes_copy(context->arena, by_chance(&request));
    gf_arena_clear(&request.arena);
    return raw;
}

gf_bytes gf_invent_damage(const gf_generator *generator, gf_arena *arena, gf_bytes bytes)
{
    static const char syntax[] = "{}[]\":,\\ \t\r\0\x7f\x80\xff";
    gf_random *random = generator->random;
    size_t at = gf_random_below(random, bytes.size + 1), left = bytes.size - at, cut = 0;
    gf_text text = {0};
    gf_text_append(&text, bytes.data, at);
    switch (gf_random_below(random, 5)) {
    case 0:
        cut = left;
        break;
    case 1:
        cut = 1 + gf_random_below(random, 8);
        break;
    case 2:
        gf_text_append(&text, &syntax[gf_random_below(random, sizeof syntax - 1)], 1);
        break;
    case 3:
        gf_text_append(&text, &(uint8_t){(uint8_t)gf_random_next(random)}, 1);
        cut = 1;
        break;
    default:
        gf_text_append(&text, bytes.data + at, gf_random_below(random, left < 32 ? left + 1 : 32));
    }
    cut = cut < left ? cut : left;
    gf_text_append(&text, bytes.data + at + cut, left - cut);
    gf_bytes damaged = gf_bytes_copy(arena, gf_text_bytes(&text));
    gf_text_clear(&text);
    return damaged;
}
