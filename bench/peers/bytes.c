/* Plain libFuzzer behind grantfence's own worker and judge. Its stock mutators work on bytes, which
 * are read as FuzzedDataProvider would read them: a byte for each choice, tools by number. */
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz/engine.h"
#include "fuzz/feedback.h"

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*run)(const uint8_t *data, size_t size));
void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);

enum { SESSIONS = 3, STEPS = 16, NAMES = 6, REQUESTS = 9 };

static gf_feedback feedback;
static uint8_t *map;
static gf_bytes unread;

static unsigned take(size_t limit)
{
    if (unread.size == 0 || limit == 0)
        return 0;
    unread.size--;
    return (uint8_t)*unread.data++ % limit;
}

/* Other than 0 one time in four, so that most requests get past the guard that it belongs to. */
static unsigned take_rare(size_t limit)
{
    unsigned value = take(4 * limit);
    return value < limit ? value : 0;
}

static gf_bytes take_bytes(gf_arena *arena)
{
    size_t size = take(256);
    gf_bytes bytes = {unread.data, size < unread.size ? size : unread.size};
    unread = (gf_bytes){unread.data + bytes.size, unread.size - bytes.size};
    return gf_bytes_copy(arena, bytes);
}

static gf_bytes take_tool(const gf_policy *policy, gf_arena *arena)
{
    unsigned tool = take(policy->tool_count + 1);
    return tool < policy->tool_count ? policy->tools[tool].name : take_bytes(arena);
}

static gf_names take_names(const gf_policy *policy, gf_arena *arena, gf_grant_kind kind)
{
    gf_names names = {gf_arena_alloc(arena, NAMES, sizeof *names.items), take(NAMES)};
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = kind == GF_GRANT_LIST ? take_tool(policy, arena)
                                               : policy->groups[take(policy->group_count)].name;
    return names;
}

static void take_execution(const gf_policy *policy, gf_arena *arena, gf_step *step)
{
    step->transport = take(policy->transport_count);
    step->empty_token = take_rare(2);
    step->reuse_kernel = step->child_fails = take(2);
    step->request_count = take(REQUESTS);
    step->requests = gf_arena_alloc(arena, REQUESTS, sizeof *step->requests);
    for (gf_step_request *request = step->requests; request < step->requests + step->request_count;
         request++) {
        if (take_rare(2))
            request->raw = take_bytes(arena);
        else
            request->tool = take_tool(policy, arena);
        request->blocked = take(256);
        request->token = take_rare(GF_TOKEN_EXTENDED + 1);
        request->framing = take_rare(GF_FRAME_MERGED + 1);
        request->inject = take_rare(GF_INJECT_REPLY_FAILS + 1);
    }
}

static void take_step(const gf_policy *policy, gf_scenario *scenario)
{
    static const gf_step_type *const kinds[] = {
        &gf_step_execute, &gf_step_execute, &gf_step_execute,  &gf_step_resolve, &gf_step_resolve,
        &gf_step_lookup,  &gf_step_offer,   &gf_step_delegate, &gf_step_settings};
    gf_step step = {.type = kinds[take(GF_COUNT(kinds))]};
    step.session = take(SESSIONS);
    step.thread = take(SESSIONS);
    if (gf_step_has_grant(&step))
        step.grant.kind = take(GF_GRANT_UNLOADABLE + 1);
    if (gf_step_has_grant(&step) && step.grant.kind <= GF_GRANT_GROUPS)
        step.grant.names = take_names(policy, &scenario->arena, step.grant.kind);
    if (step.grant.kind == GF_GRANT_GROUPS)
        step.grant.disabled = take_names(policy, &scenario->arena, step.grant.kind);
    if (gf_step_sends(&step))
        take_execution(policy, &scenario->arena, &step);
    if (gf_step_reads_settings(&step)) {
        step.route = take(GF_ROUTE_HOME + 1);
        step.profile = take(SESSIONS);
        scenario->copy_launch_keys = take(2);
        gf_section *section = &scenario->profiles[step.profile];
        section->unreadable = take_rare(2);
        for (size_t i = 0; i < policy->key_count; i++)
            section->values[i] = (uint8_t)take(policy->keys[i].value_count + 1);
    }
    GF_PUSH(&scenario->steps, step);
}

static int run_input(const uint8_t *data, size_t size)
{
    if (gf_search_is_over(feedback.search))
        _exit(0);
    gf_scenario scenario = {0};
    gf_text input = {0};
    unread = (gf_bytes){(const char *)data, size};
    while (unread.size > 0 && scenario.steps.count < STEPS)
        take_step(feedback.search->facts->policy, &scenario);
    gf_scenario_fit(&scenario, feedback.search->facts->policy);
    gf_scenario_encode(&scenario, &input);
    gf_feedback_run(&feedback, gf_text_bytes(&input), map);
    gf_text_clear(&input);
    gf_scenario_clear(&scenario);
    return 0;
}

static void add_entry(gf_text *dictionary, const char *word)
{
    gf_text_add(dictionary, "\"");
    for (; *word != '\0'; word++)
        gf_text_printf(dictionary, "\\x%02x", (unsigned char)*word);
    gf_text_add(dictionary, "\"\n");
}

/* JSON's syntax, and for each tool its name, its field and a whole request. */
static bool write_dictionary(const char *path, const gf_policy *policy, gf_error *error)
{
    static const char *const words[] = {
        "[]", "{}",        "null",     "true", "1.5",        "\"\"",
        ",",  "\"args\":", "\"seq\":", "$SEQ", "\"token\":", "\"$TOKEN\""};
    gf_text text = {0};
    for (size_t i = 0; i < GF_COUNT(words); i++)
        add_entry(&text, words[i]);
    for (const gf_tool *tool = policy->tools; tool < policy->tools + policy->tool_count; tool++) {
        char *field = gf_format("\"tool\":\"%s\",", tool->name.data);
        char *request = gf_format("{%s\"token\":\"$TOKEN\",\"seq\":$SEQ}", field);
        add_entry(&text, tool->name.data);
        add_entry(&text, field);
        add_entry(&text, request);
        free(field);
        free(request);
    }
    bool ok = gf_file_write(path, gf_text_bytes(&text), error);
    gf_text_clear(&text);
    return ok;
}

static void run(gf_search *search)
{
    char *dictionary = gf_format("%s/words", search->scratch);
    gf_error error;
    if (!write_dictionary(dictionary, search->facts->policy, &error))
        gf_search_fail(search, error.message);
    char *words[] = {gf_strdup("bytes"),
                     gf_format("-dict=%s", dictionary),
                     gf_format("-seed=%u", (unsigned)(search->seed % INT32_MAX) + 1),
                     gf_strdup("-len_control=0"),
                     gf_strdup("-max_len=512"),
                     gf_strdup("-verbosity=0"),
                     gf_strdup("-handle_term=0"),
                     NULL};
    feedback = gf_feedback_make(search, "plain libFuzzer");
    map = gf_alloc(feedback.size, 1);
    __sanitizer_cov_8bit_counters_init(map, map + feedback.size);
    LLVMFuzzerRunDriver(&(int){GF_COUNT(words) - 1}, &(char **){words}, run_input);
    _exit(1);
}

const gf_engine *gf_engine_find(const char *name, gf_error *error)
{
    static const gf_engine engine = {"bytes", run};
    (void)name;
    (void)error;
    return &engine;
}
