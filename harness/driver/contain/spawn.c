#include "harness/driver/contain/contain.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/driver/contain/guards.h"

enum { FIRST_FD = 3, FILE_BYTES_MAX = 1 << 30 };

/* All that the child needs, made before the fork. */
typedef struct preparation {
    gf_strings argv, environment; /* a NULL ends each */
    char *work;
    int ruleset;
    scmp_filter_ctx filter;
    int *fds; /* the child's 0, 1, 2..., and last the pipe on which it reports a failure */
    size_t fd_count;
} preparation;

typedef struct failure {
    const char *step; /* a literal, so at the same address in the parent */
    int cause;
} failure;

/* Links stay as they are: a virtual environment's python is one. */
static char *absolute(const char *path)
{
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *whole = folder ? gf_format("%s/%s", folder, path) : gf_strdup(path);
    free(folder);
    return whole;
}

/* Looked up here, since the child has another working folder. */
static char *find_program(const char *name)
{
    if (strchr(name, '/') != NULL)
        return absolute(name);
    const char *path = getenv("PATH");
    char *folders = gf_strdup(path ? path : "/usr/bin:/bin"), *found = NULL;
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":")) != NULL;) {
        char *candidate = gf_format("%s/%s", folder[0] ? folder : ".", name);
        if (access(candidate, X_OK) == 0 && !gf_path_is_folder(candidate))
            found = absolute(candidate);
        free(candidate);
    }
    free(folders);
    return found;
}

/* Takes `setting`. The first one for a name wins. */
static void add_setting(gf_strings *environment, char *setting)
{
    size_t length = strcspn(setting, "=") + 1;
    for (size_t i = 0; i < environment->count; i++) {
        if (strncmp(environment->items[i], setting, length) == 0) {
            free(setting);
            return;
        }
    }
    GF_PUSH(environment, setting);
}

static bool is_let_in(const char *setting, const gf_allowance *allow)
{
    char *name = gf_format("%.*s", (int)strcspn(setting, "="), setting);
    bool let_in = strcmp(name, "PATH") == 0 || strcmp(name, "LANG") == 0 ||
                  strncmp(name, "LC_", 3) == 0 || gf_strings_find(&allow->env, name) >= 0;
    free(name);
    return let_in;
}

static void make_environment(const gf_launch *launch, const gf_allowance *allow, gf_strings *made)
{
    for (char *const *setting = launch->variables; setting && *setting; setting++)
        add_setting(made, gf_strdup(*setting));
    for (char **setting = environ; setting && *setting; setting++)
        if (is_let_in(*setting, allow))
            add_setting(made, gf_strdup(*setting));
    add_setting(made, gf_format("HOME=%s/home", launch->scratch));
    add_setting(made, gf_format("TMPDIR=%s/tmp", launch->scratch));
    GF_PUSH(made, NULL);
}

static void list_descriptors(const gf_launch *launch, preparation *made)
{
    made->fd_count = FIRST_FD + launch->fd_count + 1;
    made->fds = gf_alloc(made->fd_count, sizeof *made->fds);
    made->fds[STDIN_FILENO] = launch->talk ? launch->talk[0] : -1;
    made->fds[STDOUT_FILENO] = launch->talk ? launch->talk[1] : launch->output;
    made->fds[STDERR_FILENO] = launch->output;
    for (size_t i = 0; i < launch->fd_count; i++)
        made->fds[FIRST_FD + i] = launch->fds[i];
}

static bool prepare(const gf_launch *launch, preparation *made, gf_error *error)
{
    const gf_allowance *allow = launch->allow ? launch->allow : &(gf_allowance){0};
    made->work = gf_format("%s/work", launch->scratch);
    for (size_t i = 0; i < allow->env.count; i++)
        if (strchr(allow->env.items[i], '=') != NULL)
            return gf_fail(error, "cannot allow the variable \"%s\": give its name, and export it",
                           allow->env.items[i]);
    char *program = find_program(launch->argv[0]);
    if (program == NULL)
        return gf_fail(error, "cannot run %s: it is not on PATH", launch->argv[0]);
    GF_PUSH(&made->argv, program);
    for (char *const *word = launch->argv + 1; *word != NULL; word++)
        GF_PUSH(&made->argv, gf_strdup(*word));
    GF_PUSH(&made->argv, NULL);
    make_environment(launch, allow, &made->environment);
    return gf_landlock_prepare(launch->scratch, allow, &made->ruleset, error) &&
           gf_sockets_prepare(allow, &made->filter, error);
}

static void release(preparation *made)
{
    gf_strings_clear(&made->argv);
    gf_strings_clear(&made->environment);
    free(made->work);
    free(made->fds);
    if (made->ruleset >= 0)
        close(made->ruleset);
    if (made->filter != NULL)
        seccomp_release(made->filter);
}

/* Each is first moved out of the way, since any may sit where another is to go. */
static bool place_descriptors(int *fds, int count)
{
    if (fds[STDIN_FILENO] < 0)
        fds[STDIN_FILENO] = open("/dev/null", O_RDONLY);
    for (int i = 0; i < count; i++) {
        int moved = fcntl(fds[i], F_DUPFD, count);
        if (moved < 0)
            return false;
        fds[i] = moved;
    }
    for (int i = 0; i < count; i++) {
        if (dup3(fds[i], i, i == count - 1 ? O_CLOEXEC : 0) < 0)
            return false;
        fds[i] = i;
    }
    closefrom(count);
    return true;
}

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* These fail only where the limit is lower already. */
static void lower_limits(void)
{
    /* A crash collector behind a pipe ignores a limit of 0, but not of 1. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){FILE_BYTES_MAX, FILE_BYTES_MAX});
}

/* Returns only on failure, with what could not be done. */
static const char *become(const gf_launch *launch, preparation *made)
{
    setsid();
    reset_signals();
    lower_limits();
    if (launch->fixed_addresses)
        personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    if (chdir(made->work) != 0)
        return "enter the scratch folder for";
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !gf_landlock_enter(made->ruleset))
        return "apply Landlock to";
    if (made->filter != NULL && (errno = -seccomp_load(made->filter)) != 0)
        return "apply seccomp to";
    if (!place_descriptors(made->fds, (int)made->fd_count))
        return "pass descriptors to";
    execve(made->argv.items[0], made->argv.items, made->environment.items);
    return "run";
}

static pid_t start(const gf_launch *launch, preparation *made, gf_error *error)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0) {
        gf_fail(error, "cannot run %s: %s", launch->argv[0], strerror(errno));
        return -1;
    }
    int *reporter = &made->fds[made->fd_count - 1];
    *reporter = report[1];
    pid_t pid = fork();
    failure failed = {"fork for", errno};
    if (pid == 0) {
        failed.step = become(launch, made);
        failed.cause = errno;
        _exit(write(*reporter, &failed, sizeof failed) < 0 ? 126 : 127);
    }
    close(report[1]);
    if (pid > 0 && TEMP_FAILURE_RETRY(read(report[0], &failed, sizeof failed)) > 0) {
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
        pid = -1;
    }
    close(report[0]);
    if (pid < 0)
        gf_fail(error, "cannot %s %s: %s", failed.step, launch->argv[0], strerror(failed.cause));
    return pid;
}

pid_t gf_contain_spawn(const gf_launch *launch, gf_error *error)
{
    preparation made = {.ruleset = -1};
    list_descriptors(launch, &made);
    bool ready = prepare(launch, &made, error) && made.argv.items != NULL;
    pid_t pid = ready ? start(launch, &made, error) : -1;
    release(&made);
    return pid;
}
