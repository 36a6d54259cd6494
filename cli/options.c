#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/nearest.h"
#include "reports/format.h"

enum { MOST_JOBS = 256, MOST_PORT = 65535, MOST_SECONDS = 366 * 24 * 3600 };

static bool read_number(const char *text, uint64_t least, uint64_t most, uint64_t *number,
                        gf_error *error)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && *number >= least && *number <= most)
        return true;
    if (most == INT64_MAX && *number <= most)
        return gf_fail(error, "\"%.80s\" is not a whole number of %ju or more", text, least);
    return gf_fail(error, "\"%.80s\" is not a whole number from %ju to %ju", text, least, most);
}

static bool read_seconds(const char *text, double *seconds, gf_error *error)
{
    char *end = NULL;
    *seconds = strtod(text, &end);
    return (*end == '\0' && *seconds > 0 && *seconds <= MOST_SECONDS) ||
           gf_fail(error, "\"%.80s\" is not a number of seconds above 0, such as 60", text);
}

static bool check_runs(const char *value, gf_error *error)
{
    return read_number(value, 1, INT64_MAX, &(uint64_t){0}, error);
}

static bool check_jobs(const char *value, gf_error *error)
{
    return read_number(value, 1, MOST_JOBS, &(uint64_t){0}, error);
}

static bool check_port(const char *value, gf_error *error)
{
    return read_number(value, 1, MOST_PORT, &(uint64_t){0}, error);
}

static bool check_variable(const char *value, gf_error *error)
{
    return strchr(value, '=') == NULL ||
           gf_fail(error, "give the variable's name alone; its value comes from the environment");
}

static bool check_engine(const char *value, gf_error *error)
{
    return strcmp(value, "libfuzzer") == 0 || strcmp(value, "afl") == 0 ||
           gf_fail_unknown(error, "engine", value, "libfuzzer afl");
}

static bool check_format(const char *value, gf_error *error)
{
    if (gf_format_find(value) != NULL)
        return true;
    gf_text names = {0};
    for (const gf_report_format *format = gf_format_table; format->name != NULL; format++)
        gf_text_join(&names, " ", format->name);
    gf_fail_unknown(error, "format", value, names.data);
    gf_text_clear(&names);
    return false;
}

#define IS(KIND, field) .kind = GF_OPTION_##KIND, .offset = offsetof(gf_options, field)

const gf_option gf_option_table[] = {
    {"time", "SECONDS", IS(SECONDS, time), "limit for the whole command"},
    {"runs", "N", IS(NUMBER, runs), "scenarios for each search, in place of a time limit",
     .check = check_runs},
    {"seed", "N", IS(NUMBER, seed), "with --runs, makes a one-job run repeatable (else random)"},
    {"first", NULL, IS(FLAG, first), "stop at the first new finding"},
    {"engine", "NAME", IS(STRING, engine), "libfuzzer or afl", "libfuzzer", check_engine},
    {"jobs", "N", IS(NUMBER, jobs), "searches at once, or threads to scan with", "1", check_jobs},
    {"corpus", "DIR", IS(STRING, corpus), "keeps reproducers and inputs", ".grantfence"},
    {"python", "EXE", IS(STRING, python), "interpreter for a Python target (else python3)"},
    {"scan", "PATH", IS(LIST, scan), "scan this, not the target's own folder"},
    {"no-scan", NULL, IS(FLAG, no_scan), "leave out the static rules"},
    {"exclude", "PATTERN", IS(LIST, exclude), "do not scan what matches, as in a .gitignore"},
    {"grant-word", "WORD", IS(LIST, grant_words), "a word that your code uses for a grant"},
    {"session-word", "WORD", IS(LIST, session_words), "a word that your code uses for a session"},
    {"scope-word", "WORD", IS(LIST, scope_words), "a word that your code uses for a profile"},
    {"all", NULL, IS(FLAG, all), "add the scanner's less certain findings"},
    {"watch", "FILE", IS(LIST, watch), "watch this file too, beside those of the policy"},
    {"allow-env", "NAME", IS(LIST, allow.env), "pass this variable to the target",
     .check = check_variable},
    {"allow-write", "DIR", IS(LIST, allow.write), "let the target write below this folder"},
    {"allow-port", "PORT", IS(LIST, allow.ports), "let the target reach this loopback TCP port",
     .check = check_port},
    {"allow-network", NULL, IS(FLAG, allow.network),
     "run an MCP server even if it cannot be kept to its own ports"},
    {"step-timeout", "SECONDS", IS(SECONDS, step_timeout),
     "a step that takes longer has hung (else 1.5); replies wait in proportion"},
    {"verbose", NULL, IS(FLAG, verbose), "show what the target prints"},
    {"baseline", "FILE", IS(STRING, baseline), "hide the findings that this file lists"},
    {"update-baseline", NULL, IS(FLAG, update_baseline), "write today's findings to the baseline"},
    {"since", "GIT_REF", IS(STRING, since), "fail only on findings introduced since that commit"},
    {"format", "NAME", IS(LIST, formats), "text, json, sarif, junit or html",
     .check = check_format},
    {"output", "FILE", IS(LIST, outputs), "write to this file (also -o)"},
    {"quiet", NULL, IS(FLAG, quiet), "print the summary alone, without the findings"},
    {"config", "FILE", IS(STRING, config), "read this file in place of ./grantfence.yml"},
    {"help", NULL, IS(FLAG, help), "show this help (also -h)"},
    {0},
};
_Static_assert(GF_COUNT(gf_option_table) <= 64, "`given` has a bit for each option");

static void *field_of(const gf_options *options, const gf_option *option)
{
    return (char *)options + option->offset;
}

static uint64_t bit_of(const gf_option *option)
{
    return UINT64_C(1) << (option - gf_option_table);
}

const gf_option *gf_option_find(const char *name)
{
    for (const gf_option *option = gf_option_table; option->name != NULL; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

bool gf_option_set(gf_options *options, const gf_option *option, const char *value, gf_error *error)
{
    void *field = field_of(options, option);
    if (option->kind == GF_OPTION_FLAG) {
        options->given |= bit_of(option);
        return *(bool *)field = true;
    }
    if (*value == '\0')
        return gf_fail(error, "the value is empty; give %s", option->value_name);
    if (option->check != NULL && !option->check(value, error))
        return false;

    options->given |= bit_of(option);
    if (option->kind == GF_OPTION_SECONDS)
        return read_seconds(value, field, error);
    if (option->kind == GF_OPTION_NUMBER)
        return read_number(value, 0, INT64_MAX, field, error);
    if (option->kind == GF_OPTION_LIST) {
        GF_PUSH((gf_strings *)field, gf_strdup(value));
        return true;
    }
    free(*(char **)field);
    *(char **)field = gf_strdup(value);
    return true;
}

void gf_options_init(gf_options *options)
{
    *options = (gf_options){.started = gf_clock_now()};
    gf_error error;
    for (const gf_option *option = gf_option_table; option->name != NULL; option++)
        if (option->fallback != NULL && !gf_option_set(options, option, option->fallback, &error))
            abort();
    options->given = 0;

    uint32_t noise = 0;
    if (getrandom(&noise, sizeof noise, GRND_NONBLOCK) < 0)
        noise = (uint32_t)getpid();
    options->seed = noise % 999999 + 1; /* short enough to type again */
}

bool gf_options_given(const gf_options *options, const char *name)
{
    return (options->given & bit_of(gf_option_find(name))) != 0;
}

double gf_options_deadline(const gf_options *options)
{
    return options->time > 0 ? options->started + options->time : 0;
}

const gf_options *gf_options_target(const gf_options *options, size_t index)
{
    if (options->targets.count == 0)
        return index == 0 && options->operands.count > 0 ? options : NULL;
    return index < options->targets.count ? options->targets.items[index] : NULL;
}

static void own_strings(gf_strings *strings)
{
    gf_strings shared = *strings;
    *strings = (gf_strings){0};
    for (size_t i = 0; i < shared.count; i++)
        GF_PUSH(strings, gf_strdup(shared.items[i]));
}

gf_options gf_options_copy(const gf_options *options)
{
    gf_options copy = *options;
    memset(&copy.targets, 0, sizeof copy.targets);
    copy.root = gf_strdup(copy.root);
    copy.label = gf_strdup(copy.label);
    own_strings(&copy.operands);
    own_strings(&copy.known);
    for (const gf_option *option = gf_option_table; option->name != NULL; option++) {
        void *field = field_of(&copy, option);
        if (option->kind == GF_OPTION_LIST)
            own_strings(field);
        else if (option->kind == GF_OPTION_STRING)
            *(char **)field = gf_strdup(*(char **)field);
    }
    return copy;
}

void gf_options_clear(gf_options *options)
{
    for (size_t i = 0; i < options->targets.count; i++) {
        gf_options_clear(options->targets.items[i]);
        free(options->targets.items[i]);
    }
    free(options->targets.items);
    free(options->root);
    free(options->label);
    gf_strings_clear(&options->operands);
    gf_strings_clear(&options->known);
    for (const gf_option *option = gf_option_table; option->name != NULL; option++) {
        if (option->kind == GF_OPTION_LIST)
            gf_strings_clear(field_of(options, option));
        else if (option->kind == GF_OPTION_STRING)
            free(*(char **)field_of(options, option));
    }
    *options = (gf_options){0};
}
