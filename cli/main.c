#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cli/catalog.h"
#include "cli/command.h"
#include "cli/config.h"
#include "cli/job.h"
#include "cli/output.h"

/* A signal handler can reach nothing but a global. */
static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
    interrupted = number;
}

static void on_broken_pipe(int number)
{
    (void)number;
}

/* Handlers, unlike SIG_IGN, do not pass to the programs that we start. */
static void catch_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < GF_COUNT(endings); i++) {
        struct sigaction before;
        sigaction(endings[i], NULL, &before);
        if (endings[i] != SIGHUP || before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(endings[i],
                      &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART},
                      NULL);
    }
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_broken_pipe}, NULL);
}

static char *find_home(void)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (program == NULL)
        return NULL;
    for (int up = 0; up < 2; up++) {
        char *slash = strrchr(program, '/');
        if (slash != NULL)
            *slash = '\0';
    }
    char *home = gf_format("%s/lib/grantfence", program);
    free(program);
    return home;
}

static int show_help(const gf_command *command)
{
    gf_text text = {0};
    gf_help_write(&text, command);
    fputs(text.data, stdout);
    gf_text_clear(&text);
    return GF_EXIT_CLEAN;
}

/* `refusal` is NULL unless the command cannot start; even then each format gets its report. */
static int run_reporting(const gf_command *command, gf_options *options, const char *refusal)
{
    gf_report report = {.rules = gf_rule_at};
    if (refusal != NULL)
        gf_strings_add(&report.errors, refusal);
    else
        gf_job_run(command, options, &report);
    gf_report_set(&report, "command", json_string(command->name));
    report.stats.seconds = gf_clock_now() - options->started;
    gf_output_deliver(options, &report);
    int status = gf_report_status(&report);
    gf_report_clear(&report);
    return status;
}

static int run(char *const *arguments, gf_options *options)
{
    const gf_command *command = NULL;
    gf_error error;
    bool ok = gf_arguments_read(arguments, &command, options, &error);
    if (ok && (options->help || command == NULL))
        return show_help(command);
    if (ok && options->home == NULL)
        ok = gf_fail(&error, "cannot find this program's folder through /proc/self/exe; "
                             "mount /proc");
    ok = ok && gf_config_apply(command, options, &error);
    if (command != NULL && command->report != NULL)
        return run_reporting(command, options, ok ? NULL : error.message);
    if (ok && command->act(options, &error))
        return GF_EXIT_CLEAN;
    fflush(stdout);
    gf_output_complain(error.message);
    return GF_EXIT_UNTRUSTED;
}

int main(int count, char **words)
{
    gf_options options;
    gf_options_init(&options);
    char *home = find_home();
    options.home = home;
    options.interrupted = &interrupted;
    catch_signals();

    int status = run(words + (count > 0), &options);
    if (fflush(stdout) != 0 && errno != EPIPE) {
        gf_output_complain("cannot write to standard output");
        status = GF_EXIT_UNTRUSTED;
    }
    gf_options_clear(&options);
    free(home);
    return status;
}
