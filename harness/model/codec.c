/* The compact form: the magic, the format, the profiles, then steps until the bytes end. Numbers
 * are LEB128, and a string is its size and its bytes. Reading past the end gives zeros. */
#include <string.h>

#include "harness/model/scenario.h"

#define MAGIC "\x89GFS"
enum { MAGIC_SIZE = sizeof MAGIC - 1, FORMAT = 1 };
enum { EMPTY_TOKEN = 1, REUSE_KERNEL = 2, CHILD_FAILS = 4 }; /* of a step that sends */
enum { PAUSES = 0x80 };                                      /* beside a step's kind */
enum { GRANTS = 5, TOKENS = 6, FRAMINGS = 3, INJECTIONS = 5, ROUTES = 3 };

static void put(gf_text *out, size_t number)
{
    uint8_t digits[10];
    size_t count = 0;
    for (; number >= 0x80; number >>= 7)
        digits[count++] = (uint8_t)(number | 0x80);
    digits[count++] = (uint8_t)number;
    gf_text_append(out, digits, count);
}

static void put_bytes(gf_text *out, gf_bytes bytes)
{
    put(out, bytes.size);
    gf_text_append(out, bytes.data, bytes.size);
}

static void put_names(gf_text *out, gf_names names)
{
    put(out, names.count);
    for (size_t i = 0; i < names.count; i++)
        put_bytes(out, names.items[i]);
}

static void put_request(gf_text *out, const gf_step_request *request)
{
    bool raw = request->raw.data != NULL;
    put(out, raw + 2 * (request->framing + FRAMINGS * request->inject));
    if (!raw)
        put(out, request->token + TOKENS * (size_t)request->blocked);
    put_bytes(out, raw ? request->raw : request->tool);
}

static void put_step(gf_text *out, const gf_step *step)
{
    uint8_t head[] = {(uint8_t)(step->kind | (step->pause.hit > 0 ? PAUSES : 0)),
                      (uint8_t)step->session, (uint8_t)step->thread};
    gf_text_append(out, head, sizeof head);
    if (gf_step_has_grant(step)) {
        put(out, step->grant.kind);
        if (step->grant.kind == GF_GRANT_LIST || step->grant.kind == GF_GRANT_GROUPS)
            put_names(out, step->grant.names);
        if (step->grant.kind == GF_GRANT_GROUPS)
            put_names(out, step->grant.disabled);
    }
    if (gf_step_sends(step)) {
        put(out, step->transport);
        put(out, step->empty_token * EMPTY_TOKEN | step->reuse_kernel * REUSE_KERNEL |
                     step->child_fails * CHILD_FAILS);
        put(out, step->request_count);
        for (size_t i = 0; i < step->request_count; i++)
            put_request(out, &step->requests[i]);
    }
    if (step->kind == GF_STEP_SETTINGS)
        put(out, step->route + ROUTES * step->profile);
    if (step->pause.hit > 0) {
        put(out, step->pause.hit);
        put_bytes(out, gf_bytes_of(step->pause.file ? step->pause.file : ""));
        put_bytes(out, gf_bytes_of(step->pause.function ? step->pause.function : ""));
        put_bytes(out, gf_bytes_of(step->pause.text ? step->pause.text : ""));
    }
}

static size_t values_in(const gf_section *section)
{
    size_t count = GF_KEYS_MAX;
    while (count > 0 && section->values[count - 1] == 0)
        count--;
    return count;
}

void gf_scenario_encode(const gf_scenario *scenario, gf_text *bytes)
{
    const gf_section *sections = scenario->profiles;
    size_t count = GF_PROFILES_MAX;
    while (count > 0 && !sections[count - 1].unreadable && values_in(&sections[count - 1]) == 0)
        count--;
    gf_text_add(bytes, MAGIC);
    put(bytes, FORMAT);
    put(bytes, scenario->copy_launch_keys + 2 * count);
    for (size_t i = 0; i < count; i++) {
        put(bytes, sections[i].unreadable + 2 * values_in(&sections[i]));
        gf_text_append(bytes, sections[i].values, values_in(&sections[i]));
    }
    for (size_t i = 0; i < scenario->steps.count; i++)
        put_step(bytes, &scenario->steps.items[i]);
}

typedef struct reader {
    const char *at;
    size_t left;
    gf_arena *arena;
} reader;

static uint8_t get_byte(reader *in)
{
    if (in->left == 0)
        return 0;
    in->left--;
    return (uint8_t)*in->at++;
}

static unsigned get(reader *in)
{
    unsigned number = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        uint8_t digit = get_byte(in);
        number |= (digit & 0x7fU) << shift;
        if (digit < 0x80)
            break;
    }
    return number;
}

/* A count of things that each take `least` bytes or more. */
static size_t get_count(reader *in, size_t least)
{
    size_t count = get(in);
    return count < in->left / least ? count : in->left / least;
}

static gf_bytes get_bytes(reader *in)
{
    size_t size = get_count(in, 1);
    gf_bytes bytes = gf_bytes_copy(in->arena, (gf_bytes){in->at, size});
    in->at += size;
    in->left -= size;
    return bytes;
}

static gf_names get_names(reader *in)
{
    size_t count = get_count(in, 1);
    gf_names names = {count ? gf_arena_alloc(in->arena, count, sizeof *names.items) : NULL, 0};
    while (names.count < count && in->left > 0)
        names.items[names.count++] = get_bytes(in);
    return names;
}

static gf_step_request get_request(reader *in)
{
    unsigned shape = get(in);
    gf_step_request request = {.framing = shape / 2 % FRAMINGS,
                               .inject = shape / 2 / FRAMINGS % INJECTIONS};
    if (shape % 2 == 1) {
        request.raw = get_bytes(in);
        return request;
    }
    unsigned fields = get(in);
    request.token = fields % TOKENS;
    request.blocked = fields / TOKENS;
    request.tool = get_bytes(in);
    return request;
}

static void get_execution(reader *in, gf_step *step)
{
    step->transport = get(in);
    unsigned flags = get(in);
    step->empty_token = (flags & EMPTY_TOKEN) != 0;
    step->reuse_kernel = (flags & REUSE_KERNEL) != 0;
    step->child_fails = (flags & CHILD_FAILS) != 0;
    size_t count = get_count(in, 2);
    step->requests = count ? gf_arena_alloc(in->arena, count, sizeof *step->requests) : NULL;
    while (step->request_count < count && in->left > 0)
        step->requests[step->request_count++] = get_request(in);
}

static gf_step get_step(reader *in)
{
    uint8_t head = get_byte(in);
    gf_step step = {.kind = (head & ~PAUSES) % GF_STEP_KINDS};
    step.session = get_byte(in) % GF_SESSIONS_MAX;
    step.thread = get_byte(in) % GF_THREADS_MAX;
    if (gf_step_has_grant(&step)) {
        step.grant.kind = get(in) % GRANTS;
        if (step.grant.kind == GF_GRANT_LIST || step.grant.kind == GF_GRANT_GROUPS)
            step.grant.names = get_names(in);
        if (step.grant.kind == GF_GRANT_GROUPS)
            step.grant.disabled = get_names(in);
    }
    if (gf_step_sends(&step))
        get_execution(in, &step);
    if (step.kind == GF_STEP_SETTINGS) {
        unsigned place = get(in);
        step.route = place % ROUTES;
        step.profile = place / ROUTES % GF_PROFILES_MAX;
    }
    if (head & PAUSES) {
        step.pause.hit = get(in);
        step.pause.file = get_bytes(in).data;
        step.pause.function = get_bytes(in).data;
        step.pause.text = get_bytes(in).data;
    }
    return step;
}

bool gf_scenario_is_compact(gf_bytes bytes)
{
    return bytes.size >= MAGIC_SIZE && memcmp(bytes.data, MAGIC, MAGIC_SIZE) == 0;
}

bool gf_scenario_decode(gf_bytes bytes, gf_scenario *scenario, gf_error *error)
{
    reader in = {bytes.data, bytes.size, &scenario->arena};
    if (gf_scenario_is_compact(bytes)) {
        in = (reader){bytes.data + MAGIC_SIZE, bytes.size - MAGIC_SIZE, &scenario->arena};
        unsigned format = get(&in);
        if (format > FORMAT)
            return gf_fail(error,
                           "it is an engine's input of format %u, and this grantfence reads "
                           "format %d: upgrade it",
                           format, FORMAT);
    }
    unsigned head = get(&in);
    scenario->copy_launch_keys = head % 2;
    for (size_t i = 0; i < head / 2 % (GF_PROFILES_MAX + 1); i++) {
        unsigned shape = get(&in);
        scenario->profiles[i].unreadable = shape % 2;
        for (size_t key = 0; key < shape / 2 % (GF_KEYS_MAX + 1); key++)
            scenario->profiles[i].values[key] = get_byte(&in);
    }
    while (in.left > 0 && scenario->steps.count < GF_STEPS_MAX) {
        gf_step step = get_step(&in);
        GF_PUSH(&scenario->steps, step);
    }
    return true;
}
