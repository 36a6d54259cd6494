#include "fuzz/afl_start.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz/afl.h"
#include "fuzz/afl/plan.h"
#include "fuzz/proposer.h"

/* afl-fuzz runs in the job's scratch folder, where these lie. */
#define LOG "afl.log"
#define PLAN "afl-plan.json"
#define SEEDS "afl-in"
#define MUTATOR "afl-mutator.so"

enum { LOG_MAX_BYTES = 1 << 26, LOG_SHOWN = 1200 };

static bool write_plan(const gf_search *search, gf_error *error)
{
    const gf_facts *facts = search->facts;
    gf_text queue = {0};
    char *folder = realpath(search->queue, NULL), *path = gf_format("%s/" PLAN, search->scratch);
    gf_text_escape(&queue, gf_bytes_of(folder ? folder : search->queue));
    json_t *plan = json_pack("{ss ss so ss sb sI}", "policy", facts->policy->text, "abilities",
                             facts->policy->abilities, "constants",
                             gf_json_from_strings(&facts->constants), "queue", queue.data, "shared",
                             search->jobs > 1, "seed", (json_int_t)search->seed);
    json_object_set_new(plan, "reads_clock", json_boolean(facts->policy->reads_clock));
    bool ok = gf_json_save(path, plan, error);
    json_decref(plan);
    gf_text_clear(&queue);
    free(folder);
    free(path);
    return ok;
}

/* afl-fuzz wants a first input. This one has no step; the queue's come through the mutator. */
static bool write_seed(const gf_search *search, gf_error *error)
{
    gf_text bytes = {0};
    gf_scenario_encode(&(gf_scenario){0}, &bytes);
    char *path = gf_format("%s/" SEEDS "/empty", search->scratch);
    /* Without a main node's mark it would wait a second for one. */
    char *mark = gf_format("%s/afl-out/main/is_main_node", search->scratch);
    bool ok = gf_file_write(path, gf_text_bytes(&bytes), error) &&
              gf_file_write(mark, gf_bytes_of(""), error);
    free(mark);
    free(path);
    gf_text_clear(&bytes);
    return ok;
}

/* Through a link, since afl-fuzz splits the mutator's path at commas and colons. */
static bool link_mutator(const gf_search *search, gf_error *error)
{
    char *real = gf_format("%s/" MUTATOR, search->home);
    char *link = gf_format("%s/" MUTATOR, search->scratch);
    unlink(link);
    bool ok = (access(real, R_OK) == 0 && symlink(real, link) == 0) ||
              gf_fail(error, "%s: %s", real, strerror(errno));
    free(real);
    free(link);
    return ok;
}

static void become_afl(const gf_search *search, size_t map_size, int socket)
{
    /* The caller's own AFL_ and sanitizer variables are meant for other runs. */
    const char *variables[] = {(GF_AFL_PLAN "=" PLAN),
                               ("AFL_CUSTOM_MUTATOR_LIBRARY=./" MUTATOR),
                               "AFL_CUSTOM_MUTATOR_ONLY=1",
                               "AFL_DISABLE_TRIM=1",
                               "AFL_FAST_CAL=1",
                               "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
                               "AFL_NO_AFFINITY=1",
                               "AFL_IGNORE_UNKNOWN_ENVS=1",
                               "AFL_NO_UI=1",
                               "AFL_SKIP_BIN_CHECK=1",
                               "AFL_SKIP_CPUFREQ=1",
                               "AFL_TESTCACHE_SIZE=2", /* MB; the queue is in memory anyway */
                               gf_format("AFL_MAP_SIZE=%zu", map_size),
                               NULL};
    /* A run takes as long as the shrinking that it starts, so only the worker can time it. The
     * schedule `rare` takes no account of speed, which keeps a seeded run repeatable. So does -Z,
     * which takes the queue in order. Some versions refuse `rare` to a main node, so each job is a
     * secondary one, in a folder of its own. */
    const char *words[] = {GF_AFL_PROGRAM,
                           "-S",
                           gf_format("job%u", search->job),
                           "-Z",
                           "-i",
                           SEEDS,
                           "-o",
                           "afl-out",
                           "-t",
                           "86400000",
                           "-p",
                           "rare",
                           "-s",
                           gf_format("%u", (unsigned)(search->seed % INT32_MAX)),
                           "--",
                           gf_format("%s/afl-relay", search->home),
                           NULL};
    int moved = fcntl(socket, F_DUPFD_CLOEXEC, GF_AFL_SOCKET + 1);
    /* SIGKILL would leave behind any shared memory that the job has not yet seen. */
    if (setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || chdir(search->scratch) != 0)
        return;
    int log = open(LOG, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0 ||
        dup2(moved, GF_AFL_SOCKET) < 0)
        return;
    closefrom(GF_AFL_SOCKET + 1);
    execvpe(words[0], (char *const *)words, (char *const *)variables);
    perror(words[0]);
}

pid_t gf_afl_start(const gf_search *search, size_t map_size, int socket, gf_error *error)
{
    if (!write_plan(search, error) || !write_seed(search, error) || !link_mutator(search, error))
        return -1;
    pid_t pid = fork();
    if (pid == 0) {
        become_afl(search, map_size, socket);
        _exit(1);
    }
    if (pid < 0)
        gf_fail(error, "cannot start " GF_AFL_PROGRAM ": %s", strerror(errno));
    return pid;
}

/* Debian's build colours its output even in a file. */
static void drop_colours(gf_text *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++) {
        if (text->data[i] == '\x1b')
            i += strspn(text->data + i + 1, "[()?;0123456789") + 1;
        else
            text->data[kept++] = text->data[i];
    }
    text->size = kept;
}

bool gf_afl_blame(const gf_search *search, const char *what, gf_error *error)
{
    char *path = gf_format("%s/" LOG, search->scratch);
    gf_text log = {0};
    if (!gf_file_read(path, LOG_MAX_BYTES, &log, error))
        log.size = 0;
    drop_colours(&log);
    size_t skipped = log.size > LOG_SHOWN ? log.size - LOG_SHOWN : 0;
    gf_fail(error, GF_AFL_PROGRAM " %s; try --engine libfuzzer. It printed:\n%.*s", what,
            (int)(log.size - skipped), gf_text_bytes(&log).data + skipped);
    gf_text_clear(&log);
    free(path);
    return false;
}
