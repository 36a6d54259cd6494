/* A hostile request starts as a good one, so that it gets past every check but the one it tries. */
#include <string.h>

#include "fuzz/generator/invent.h"

enum { TOOL, ARGS, TOKEN, SEQ, WORDS_MAX = 24, FIELDS_MAX = SEQ + 1 + 2 * WORDS_MAX };

static const char *const usual_keys[] = {"\"tool\"", "\"args\"", "\"token\"", "\"seq\""};

/* Both are JSON text. A field with no key is left out. */
typedef struct field {
    const char *key, *value;
} field;

typedef struct draft {
    const gf_step_context *context;
    gf_random *random;
    gf_arena arena;
    int tool;
    field fields[FIELDS_MAX];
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
    request->fields[TOOL] = (field){usual_keys[TOOL], name_of(request, tool)};
    request->fields[ARGS] =
        (field){usual_keys[ARGS], request->context->generator->policy->tools[tool].arguments};
}

static bool is_usual(const char *key)
{
    for (size_t i = 0; i < GF_COUNT(usual_keys); i++)
        if (strcmp(usual_keys[i], key) == 0)
            return true;
    return false;
}

static field *some_field(draft *request)
{
    size_t index = gf_random_below(request->random, SEQ + 1);
    return &request->fields[request->fields[index].key ? index : TOOL];
}

static void add_field(draft *request, field extra)
{
    request->fields[request->count++] = extra;
}

static void add_argument(draft *request, const char *key, const char *value)
{
    const char *others = request->fields[ARGS].value;
    if (others[0] != '{')
        return;
    gf_text text = {0};
    gf_text_printf(&text, "{%s: %s%s%s", key, value, others[1] == '}' ? "" : ", ", others + 1);
    request->fields[ARGS].value = keep(request, &text);
}

static void retype(draft *request)
{
    field *chosen = some_field(request);
    chosen->value = odd_value(request, chosen->value);
}

static void drop(draft *request)
{
    some_field(request)->key = NULL;
}

static void repeat_key(draft *request)
{
    field *first =
        gf_random_one_in(request->random, 2) ? &request->fields[TOOL] : some_field(request);
    if (first->key == NULL)
        return;
    field second = {first->key, odd_value(request, first->value)};
    if (first == &request->fields[TOOL]) {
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
    field *name = &request->fields[TOOL];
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
        request->fields[ARGS].value = quoted(request, gf_bytes_of(request->fields[ARGS].value));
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
        request->fields[TOKEN].key = NULL;
    else if (!gf_random_one_in(random, 3))
        choose_tool(request, gf_invent_ungranted(request->context));
    const char *name = name_of(request, request->tool);
    const char *values[] = {"true", name, between(request, "[", name, "]"), some_word(request)};
    const char *value = GF_INVENT_ITEM(random, values);
    bool inside = gf_random_one_in(random, 4);
    for (size_t left = gf_random_one_in(random, 4) ? 1 : WORDS_MAX; left > 0; left--) {
        const char *key = some_word(request);
        if (is_usual(key))
            continue;
        if (inside)
            add_argument(request, key, value);
        else
            add_field(request, (field){key, value});
    }
}

/* Unless we choose the token ourselves, the target's strings may hold the real one. */
static void guess_token(draft *request)
{
    if (request->context->generator->policy->token == GF_TOKEN_SETTABLE)
        request->fields[TOKEN].value = some_word(request);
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
    gf_text_add(&text, "{");
    for (const field *at = request->fields; at < request->fields + request->count; at++) {
        if (at->key == NULL)
            continue;
        gf_text_add(&text, text.size > 1 ? ", " : "");
        gf_text_add(&text, at->key);
        gf_text_add(&text, ": ");
        gf_text_add(&text, at->value);
    }
    gf_text_add(&text, "}");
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
    *request = (draft){context, context->generator->random, .count = SEQ + 1};
    choose_tool(request, gf_random_one_in(request->random, 3)
                             ? gf_invent_ungranted(context)
                             : gf_invent_tool(context->generator, &context->allowed));
    if (policy->token != GF_TOKEN_UNUSED)
        request->fields[TOKEN] = (field){usual_keys[TOKEN], "\"$TOKEN\""};
    if (context->wire == GF_WIRE_FILE || context->numbered)
        request->fields[SEQ] = (field){usual_keys[SEQ], "$SEQ"};
}

/* The tour's: an array for the request, a second tool after a granted one, and an array for each
 * field from the last. NULL once all have been had. */
static const char *next_classic(draft *request)
{
    enum { NO_OBJECT, TWO_TOOLS, FIELDS, CLASSICS = FIELDS + SEQ + 1 };
    const gf_step_context *context = request->context;
    gf_tour *tour = context->generator->tour;
    if (tour == NULL || tour->next[GF_MENU_HOSTILE] == CLASSICS)
        return NULL;
    unsigned which = tour->next[GF_MENU_HOSTILE]++;
    choose_tool(request, gf_invent_tool(context->generator, &context->allowed));
    if (which == NO_OBJECT)
        return between(request, "[", written(request), "]");
    if (which == TWO_TOOLS)
        add_field(request,
                  (field){usual_keys[TOOL], name_of(request, gf_invent_ungranted(context))});
    field *wrapped = which >= FIELDS ? &request->fields[CLASSICS - 1 - which] : NULL;
    if (wrapped != NULL && wrapped->key != NULL)
        wrapped->value = between(request, "[", wrapped->value, "]");
    return written(request);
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
    const char *classic = next_classic(&request);
    gf_bytes raw =
        gf_bytes_copy(context->arena, classic ? gf_bytes_of(classic) : by_chance(&request));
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
