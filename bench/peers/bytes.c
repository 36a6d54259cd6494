/* Plain libFuzzer behind grantfence's own worker, judges and shrinker. Its stock mutators work on
 * bytes, which decode.c reads. It starts from no seed, and gets:
 *  - the target's coverage and the model's states, in the same map as our engines;
 *  - the target's comparisons, through the hooks that an in-process target would call, from one
 *    run in four, since tracing them across processes is slower;
 *  - a dictionary of JSON's syntax, the tools, a request for each, and the target's strings.
 */
#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "bench/peers/decode.h"
#include "fuzz/engine.h"
#include "fuzz/feedback.h"

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*run)(const uint8_t *data, size_t size));
void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
void __sanitizer_cov_trace_cmp4(uint32_t left, uint32_t right);
void __sanitizer_cov_trace_cmp8(uint64_t left, uint64_t right);
__typeof__(gf_search_run) __real_gf_search_run, __wrap_gf_search_run;

enum { TRACE_EVERY = 4, ENTRY_MAX = 64 };

static gf_feedback feedback;
static uint8_t *map;

static void tell(const gf_compared *comparison)
{
    char texts[2][GF_OPERAND_MAX + 1] = {0};
    const uint8_t *sizes = comparison->sizes;
    const uint64_t *numbers = comparison->numbers;
    for (int i = 0; i < 2; i++)
        memcpy(texts[i], comparison->texts[i], sizes[i]);
    void *site = map + comparison->site % feedback.size; /* any address that stays the same */
    if (comparison->kind == GF_COMPARED_WHOLE)
        __sanitizer_weak_hook_strcmp(site, texts[0], texts[1], strcmp(texts[0], texts[1]));
    if (comparison->kind != GF_COMPARED_NUMBER)
        __sanitizer_weak_hook_memmem(site, texts[0], sizes[0], texts[1], sizes[1], NULL);
    else if ((numbers[0] | numbers[1]) <= UINT32_MAX)
        __sanitizer_cov_trace_cmp4((uint32_t)numbers[0], (uint32_t)numbers[1]);
    else
        __sanitizer_cov_trace_cmp8(numbers[0], numbers[1]);
}

const gf_trace *__wrap_gf_search_run(gf_search *search, const gf_scenario *scenario, gf_run run)
{
    run.compares = map != NULL && search->tally->scenarios % TRACE_EVERY == 0;
    const gf_trace *trace = __real_gf_search_run(search, scenario, run);
    for (size_t i = 0; run.compares && i < trace->comparison_count; i++)
        tell(&trace->comparisons[i]);
    return trace;
}

static int run_input(const uint8_t *data, size_t size)
{
    if (gf_search_is_over(feedback.search))
        _exit(0);
    gf_scenario scenario = {0};
    gf_text input = {0};
    bench_decode((gf_bytes){(const char *)data, size}, feedback.search->facts, &scenario);
    gf_scenario_fit(&scenario, feedback.search->facts->policy);
    gf_scenario_encode(&scenario, &input);
    gf_feedback_run(&feedback, gf_text_bytes(&input), map);
    gf_text_clear(&input);
    gf_scenario_clear(&scenario);
    return 0;
}

static void add_entry(gf_text *dictionary, const char *word)
{
    if (*word == '\0' || strlen(word) > ENTRY_MAX)
        return;
    gf_text_add(dictionary, "\"");
    for (; *word != '\0'; word++)
        gf_text_printf(dictionary, "\\x%02x", (unsigned char)*word);
    gf_text_add(dictionary, "\"\n");
}

static bool write_dictionary(const char *path, const gf_facts *facts, gf_error *error)
{
    const gf_policy *policy = facts->policy;
    static const char *const words[] = {
        "[]", "{}",        "null",     "true", "1.5",        "\"\"",
        ",",  "\"args\":", "\"seq\":", "$SEQ", "\"token\":", "\"$TOKEN\""};
    gf_text text = {0};
    for (size_t i = 0; i < GF_COUNT(words); i++)
        add_entry(&text, words[i]);
    for (size_t i = 0; i < facts->constants.count; i++)
        add_entry(&text, facts->constants.items[i]);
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
    if (!write_dictionary(dictionary, search->facts, &error))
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
