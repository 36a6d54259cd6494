/* The table of commands. To add one, define a gf_command in a file of its own, declare it here and
 * give it a row in command.c. A command reaches the scanner and the campaign through phase.h, which
 * records what baselines, --since and the reports need. */
#ifndef GF_COMMAND_H
#define GF_COMMAND_H

#include "base/report.h"
#include "cli/options.h"

/* Options that go together, for `gf_command.options`. */
#define GF_REPORT_OPTIONS " format output quiet "
#define GF_BASELINE_OPTIONS " baseline update-baseline since config "
#define GF_SCAN_OPTIONS " all exclude grant-word session-word scope-word config "
#define GF_TARGET_OPTIONS                                                                          \
    " corpus python watch allow-env allow-write allow-port allow-network step-timeout verbose "    \
    "config "

#define GF_ANY_NUMBER SIZE_MAX

typedef struct gf_command {
    const char *name;     /* one word, or two */
    const char *operands; /* as the help shows them: "TARGET PATH..." */
    size_t least, most;   /* how many of them it takes */
    const char *summary;  /* one line, with no full stop */
    const char *details;  /* the rest of its help, in lines that end with \n; may be NULL */
    const char *options;  /* names from the table of options, with spaces between */
    bool keeps_flags;     /* an option that it lacks is an operand, as for a compiler */
    double usual_seconds; /* its --time when given neither that nor --runs; 0 for no limit */

    /* One of the two. The first fills a report, which is then held against the baseline and
     * written in the formats asked for. The second prints for itself; its failure is exit 2. */
    void (*report)(const gf_options *options, gf_report *report);
    bool (*act)(const gf_options *options, gf_error *error);
} gf_command;

/* In the order of the help. A NULL ends it. */
extern const gf_command *const gf_command_table[];

extern const gf_command gf_command_demo;
extern const gf_command gf_command_check;
extern const gf_command gf_command_fuzz;
extern const gf_command gf_command_race;
extern const gf_command gf_command_replay;
extern const gf_command gf_command_scan;
extern const gf_command gf_command_export;
extern const gf_command gf_command_corpus_merge;
extern const gf_command gf_command_corpus_prune;
extern const gf_command gf_command_init;
extern const gf_command gf_command_cc;
extern const gf_command gf_command_explain;
extern const gf_command gf_command_version;

/* Whether its first operand is a TARGET. */
bool gf_command_takes_target(const gf_command *command);

/* Reads the arguments that follow the program's name. `command` stays NULL if they name none.
 * After a mistake it reads on, so that the error can still go out in the format asked for. */
GF_MUST_USE bool gf_arguments_read(char *const *arguments, const gf_command **command,
                                   gf_options *options, gf_error *error);
/* The help of `command`, or of the program for NULL. */
void gf_help_write(gf_text *text, const gf_command *command);

#endif
