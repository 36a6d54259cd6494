/* A byte or two for each choice. Tools, and the target's own strings, are picked by number. */
#include "bench/peers/decode.h"

#include "harness/model/field.h"

enum { SESSIONS = 3, STEPS = 16, NAMES = 6, REQUESTS = 9, REPEATS = 300, REMEMBERED = 16 };

typedef struct reader {
    gf_decoder in;
    const gf_policy *policy;
    const gf_strings *words;
    gf_bytes named[REMEMBERED];
    size_t named_count;
} reader;

static unsigned take(reader *self, size_t limit)
{
    unsigned value = gf_get_byte(&self->in);
    if (limit > 256)
        value += 256U * gf_get_byte(&self->in);
    return limit > 0 ? value % limit : 0;
}

static bool seldom(reader *self)
{
    return take(self, 8) == 7;
}

/* Mostly 0, so that most requests get past the guard that it belongs to. */
static unsigned take_rare(reader *self, size_t limit)
{
    unsigned value = take(self, 256);
    return value >= 256 - 32 && limit > 0 ? value % limit : 0;
}

/* Up to a NUL or a byte of 255, so that an insertion needs no change to a length. */
static void add_bytes(reader *self, gf_text *text)
{
    for (uint8_t byte; (byte = gf_get_byte(&self->in)) != 0 && byte != 255;)
        gf_text_printf(text, "%c", byte);
}

static void add_word(reader *self, gf_text *text)
{
    if (self->words->count > 0 && take(self, 2))
        gf_text_add(text, self->words->items[take(self, self->words->count)]);
    else
        add_bytes(self, text);
}

static gf_bytes finish(reader *self, gf_text *text)
{
    gf_bytes bytes = gf_bytes_copy(self->in.arena, gf_text_bytes(text));
    gf_text_clear(text);
    return bytes;
}

/* Often one that came up before. */
static gf_bytes take_tool(reader *self)
{
    if (self->policy->tool_count == 0)
        return gf_bytes_of("");
    if (self->named_count > 0 && take(self, 2))
        return self->named[take(self, self->named_count) % REMEMBERED];
    return self->named[self->named_count++ % REMEMBERED] =
               self->policy->tools[take(self, self->policy->tool_count)].name;
}

/* A tool's; or that, or its start, and some more text. */
static gf_bytes take_name(reader *self)
{
    gf_bytes tool = take_tool(self);
    if (!seldom(self))
        return tool;
    gf_text name = {0};
    gf_text_printf(&name, "%.*s", (int)(take(self, 2) ? take(self, tool.size) : tool.size),
                   tool.data);
    for (unsigned count = take(self, 4); count > 0; count--)
        add_word(self, &name);
    return finish(self, &name);
}

static gf_names take_names(reader *self, gf_grant_kind kind)
{
    const gf_policy *policy = self->policy;
    bool many = kind == GF_GRANT_LIST && seldom(self);
    gf_names names = {.count = take(self, many ? policy->tool_count + 1 : NAMES)};
    names.items = gf_arena_alloc(self->in.arena, names.count + 1, sizeof *names.items);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = many ? policy->tools[i].name
                         : kind == GF_GRANT_LIST
                             ? take_name(self)
                             : policy->groups[take(self, policy->group_count)].name;
    return names;
}

static void take_grant(reader *self, gf_step *step)
{
    gf_grant *grant = &step->grant;
    unsigned kinds = gf_step_grant_kinds(step->type, self->policy);
    for (unsigned skipped = take(self, __builtin_popcount(kinds)); skipped > 0; skipped--)
        kinds &= kinds - 1;
    grant->kind = kinds != 0 ? __builtin_ctz(kinds) : GF_GRANT_LIST;
    if (grant->kind == GF_GRANT_LIST || grant->kind == GF_GRANT_GROUPS)
        grant->names = take_names(self, grant->kind);
    if (grant->kind == GF_GRANT_GROUPS ||
        (grant->kind == GF_GRANT_LIST && self->policy->denies && seldom(self)))
        grant->disabled = take_names(self, grant->kind);
}

/* "key": value, where the value may be an object of one such member. */
static void add_member(reader *self, gf_text *text)
{
    static const char *const others[] = {"null", "true", "false", "0", "1", "-1", "1.5", "[]"};
    unsigned depth = take(self, 3);
    for (unsigned i = 0; i <= depth; i++) {
        gf_text_add(text, i > 0 ? "{\"" : "\"");
        add_word(self, text);
        gf_text_add(text, "\":");
    }
    if (take(self, 3) == 0) {
        gf_text_add(text, others[take(self, GF_COUNT(others))]);
    } else {
        gf_text_add(text, "\"");
        add_word(self, text);
        gf_text_add(text, "\"");
    }
    gf_text_printf(text, "%.*s", (int)depth, "}}");
}

static gf_step_request take_request(reader *self)
{
    enum { MORE_ARGUMENTS = 12, MORE_FIELDS, RAW, FORMS = 16 };
    gf_step_request request = {0};
    gf_text text = {0};
    gf_text_add(&text, "");
    unsigned form = take(self, FORMS);
    if (form >= RAW) {
        add_bytes(self, &text);
    } else if (form == MORE_FIELDS) {
        gf_text_printf(&text,
                       "{\"tool\":\"%s\",\"args\":{\"ref\":\"{id}\"},\"token\":\"$TOKEN\","
                       "\"seq\":$SEQ,",
                       take_tool(self).data);
        add_member(self, &text);
        gf_text_add(&text, "}");
    } else if (form == MORE_ARGUMENTS) {
        gf_text_add(&text, "{");
        add_member(self, &text);
        gf_text_add(&text, "}");
    }
    gf_bytes bytes = finish(self, &text);
    if (form >= MORE_FIELDS)
        return (gf_step_request){.raw = bytes};
    if (form == MORE_ARGUMENTS)
        request.arguments = bytes;
    request.tool = take_name(self);
    request.blocked = take(self, 256);
    request.token = take_rare(self, GF_TOKEN_EXTENDED + 1);
    request.framing = take_rare(self, GF_FRAME_MERGED + 1);
    request.inject = take_rare(self, GF_INJECT_REPLY_FAILS + 1);
    if (self->policy->has_scopes) {
        request.escape = take(self, 2) ? take(self, GF_ESCAPES) : GF_ESCAPE_NONE;
        request.scope = take(self, GF_SCOPES_MAX);
    }
    if (self->policy->has_identity)
        request.pretence = take_rare(self, GF_PRETENCES);
    if (self->policy->has_approvals)
        request.answer = take(self, GF_ANSWER_ALWAYS + 1);
    return request;
}

/* The last may be sent many times. */
static void take_requests(reader *self, gf_step *step)
{
    size_t count = take(self, REQUESTS);
    size_t more = count > 0 && seldom(self) ? take(self, seldom(self) ? REPEATS : 12) : 0;
    step->request_count = count + more;
    step->requests = gf_arena_alloc(self->in.arena, count + more + 1, sizeof *step->requests);
    for (size_t i = 0; i < count + more; i++)
        step->requests[i] = i < count ? take_request(self) : step->requests[count - 1];
}

static void take_profile(reader *self, gf_step *step, gf_scenario *scenario)
{
    step->route = take(self, GF_ROUTE_HOME + 1);
    step->profile = take(self, SESSIONS);
    scenario->copy_launch_keys = take(self, 2);
    gf_section *section = &scenario->profiles[step->profile];
    section->unreadable = take_rare(self, 2);
    for (size_t i = 0; i < self->policy->key_count; i++)
        section->values[i] = (uint8_t)take(self, self->policy->keys[i].value_count + 1);
}

/* Any that the target takes, and most often the two that every fault needs. */
static const gf_step_type *take_type(reader *self)
{
    static const gf_step_type *const usual[] = {&gf_step_execute, &gf_step_execute,
                                                &gf_step_execute, &gf_step_resolve};
    size_t count = 0;
    while (self->policy->steps[count] != NULL)
        count++;
    size_t index = take(self, count + GF_COUNT(usual));
    return index < count ? self->policy->steps[index] : usual[index - count];
}

static gf_step take_step(reader *self, gf_scenario *scenario)
{
    gf_step step = {.type = take_type(self)};
    step.session = take(self, SESSIONS);
    step.thread = take(self, SESSIONS);
    if (take(self, 64) == 63)
        step.repeat = (gf_repeat){take(self, REPEATS), take(self, GF_FRESHNESSES)};
    GF_EACH_FIELD (field, &step) {
        if (*field == &gf_field_grant)
            take_grant(self, &step);
        else if (*field == &gf_field_requests)
            take_requests(self, &step);
        else if (*field == &gf_field_profile)
            take_profile(self, &step, scenario);
        else if (*field == &gf_field_server)
            step.transport = take(self, self->policy->transport_count);
        else if ((*field)->flag.offset != 0)
            gf_step_set_flag(&step, *field,
                             *field == &gf_field_empty_token ? seldom(self) : take(self, 2));
        else if ((*field)->decode != NULL)
            (*field)->decode(&self->in, &step);
    }
    return step;
}

void bench_decode(gf_bytes input, const gf_facts *facts, gf_scenario *scenario)
{
    reader self = {.in = {input.data, input.size, &scenario->arena, GF_REPEATING_FORMAT},
                   .policy = facts->policy,
                   .words = &facts->constants};
    while (self.in.left > 0 && scenario->steps.count < STEPS) {
        gf_step step = take_step(&self, scenario);
        GF_PUSH(&scenario->steps, step);
    }
}
