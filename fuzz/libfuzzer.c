#include "fuzz/libfuzzer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/guide/guide.h"
#include "fuzz/proposer.h"

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*run)(const uint8_t *data, size_t size));
void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *output, size_t limit, unsigned seed);

/* Global, because libFuzzer's callbacks take no context. */
static struct {
    gf_guide guide;
    gf_proposer proposer;
    uint8_t *map;
    int errors; /* our standard error while libFuzzer starts; then -1 */
} job;

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *output, size_t limit, unsigned seed)
{
    (void)seed;
    return gf_propose_into(&job.proposer, data, size, other, other_size, output, limit);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed)
{
    return LLVMFuzzerCustomCrossOver(data, size, NULL, 0, data, limit, seed);
}

/* With -close_fd_mask=2, libFuzzer prints for good to what is standard error when it starts. */
static void mute_errors(void)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    job.errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

static int run_input(const uint8_t *data, size_t size)
{
    if (job.errors >= 0) {
        dup2(job.errors, STDERR_FILENO);
        close(job.errors);
        job.errors = -1;
    }
    if (gf_search_is_over(job.guide.feedback.search))
        _exit(0);
    gf_guide_run(&job.guide, (gf_bytes){(const char *)data, size}, job.map);
    return 0;
}

void gf_libfuzzer_run(gf_search *search)
{
    /* The worker watches for crashes, hangs and memory, and the command for signals. */
    static const char *const fixed[] = {
        "libfuzzer",       "-verbosity=0",    "-close_fd_mask=2", "-timeout=0",
        "-rss_limit_mb=0", "-detect_leaks=0", "-use_cmp=0",       "-report_slow_units=1000000",
        "-handle_segv=0",  "-handle_bus=0",   "-handle_abrt=0",   "-handle_ill=0",
        "-handle_fpe=0",   "-handle_int=0",   "-handle_term=0",   "-handle_xfsz=0",
        "-handle_usr1=0",  "-handle_usr2=0",  "-len_control=0",   "-reload=0"};
    gf_guide_start(&job.guide, search, "libFuzzer");
    if (gf_search_is_over(search))
        _exit(0);

    gf_strings words = {0};
    for (size_t i = 0; i < GF_COUNT(fixed); i++)
        gf_strings_add(&words, fixed[i]);
    GF_PUSH(&words, gf_format("-max_len=%d", GF_INPUT_MAX_BYTES));
    GF_PUSH(&words, gf_format("-seed=%u", (unsigned)(search->seed % INT32_MAX) + 1));
    GF_PUSH(&words, gf_format("-artifact_prefix=%s/", search->scratch));
    int count = (int)words.count;
    GF_PUSH(&words, NULL);

    job.proposer = (gf_proposer){search->facts->policy, &search->facts->constants,
                                 &job.guide.feedback.queue, .random = {search->seed}};
    job.map = gf_alloc(job.guide.feedback.size, 1);
    __sanitizer_cov_8bit_counters_init(job.map, job.map + job.guide.feedback.size);
    mute_errors();
    LLVMFuzzerRunDriver(&count, &words.items, run_input);
    gf_search_fail(search, "libFuzzer stopped before the search was over");
    _exit(0);
}
