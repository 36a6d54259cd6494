/* grantfence init: a configuration, and an adapter that runs at once. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/nearest.h"
#include "cli/command.h"
#include "cli/init_mcp.h"
#include "scan/scan.h"

#define CONFIG "grantfence.yml"
#define PYTHON_ADAPTER "grantfence_adapter.py"
#define C_ADAPTER "grantfence_adapter.c"
#define C_TARGET "boundary.gf"

/* Every watched line slows the search. */
enum { FILES_MAX = 8, FOUND_MAX = 2, TEMPLATE_MAX_BYTES = 1 << 16 };

typedef struct language {
    const char *name, *suffix, *adapter, *target;
    const char *mark; /* what the template has where the files go */
    void (*fill)(gf_text *text, const gf_strings *files);
} language;

static void fill_python(gf_text *text, const gf_strings *files)
{
    gf_text_add(text, "WATCH = [\n    \"" PYTHON_ADAPTER "\",\n");
    for (size_t i = 0; i < files->count; i++) {
        gf_text_add(text, "    ");
        gf_text_quote(text, gf_bytes_of(files->items[i]));
        gf_text_add(text, ",\n");
    }
    gf_text_add(text, "]");
}

static void fill_c(gf_text *text, const gf_strings *files)
{
    gf_text_add(text, files->count > 0 ? "to the first command. A scan suggests:\n *"
                                       : "to the first command.\n *");
    for (size_t i = 0; i < files->count; i++)
        gf_text_printf(text, "   %s\n *", files->items[i]);
}

static const language languages[] = {
    {"python", ".py", PYTHON_ADAPTER, PYTHON_ADAPTER, "WATCH = [\"" PYTHON_ADAPTER "\"]",
     fill_python},
    {"c", ".c", C_ADAPTER, C_TARGET, "to the first command.", fill_c},
};

/* The path goes into source code, where a star could end a comment. */
static bool suits(const char *path, const language *chosen)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcmp(dot, chosen->suffix) == 0 &&
           gf_bytes_are_text(gf_bytes_of(path)) && strpbrk(path, "*\n") == NULL;
}

static bool has_error(const gf_report *report, const char *path)
{
    for (size_t i = 0; i < report->findings.count; i++)
        if (report->findings.items[i]->level == GF_LEVEL_ERROR &&
            strcmp(report->findings.items[i]->place.path, path) == 0)
            return true;
    return false;
}

/* The files that resolve, dispatch and check; after the best few, those that hold an error. */
static gf_strings find_boundary(const gf_options *options, size_t *scanned)
{
    gf_strings here = {0}, boundary = {0}, files = {0};
    gf_report report = {0};
    gf_strings_add(&here, ".");
    gf_scan(&here, &(gf_scan_options){.boundary = &boundary, .grant_words = options->grant_words},
            &report);
    for (size_t i = 0; i < boundary.count && i < FILES_MAX - FOUND_MAX; i++)
        gf_strings_add(&files, boundary.items[i]);
    for (size_t i = 0; i < boundary.count && files.count < FILES_MAX; i++)
        if (has_error(&report, boundary.items[i]))
            gf_strings_add(&files, boundary.items[i]);
    for (size_t i = 0; i < boundary.count; i++)
        gf_strings_add(&files, boundary.items[i]);
    *scanned = report.stats.files;
    gf_report_clear(&report);
    gf_strings_clear(&boundary);
    gf_strings_clear(&here);
    return files;
}

static const language *language_named(const char *name)
{
    for (size_t i = 0; i < GF_COUNT(languages); i++)
        if (strcasecmp(name, languages[i].name) == 0)
            return &languages[i];
    return NULL;
}

static const language *language_of(const gf_strings *files)
{
    for (size_t i = 0; i < files->count; i++)
        for (size_t row = 0; row < GF_COUNT(languages); row++)
            if (suits(files->items[i], &languages[row]))
                return &languages[row];
    return &languages[0];
}

static bool check_absent(const char *path, gf_error *error)
{
    return lstat(path, &(struct stat){0}) != 0 ||
           gf_fail(error, "%s is there already, and init replaces nothing: move it away", path);
}

static bool write_adapter(const char *home, const language *chosen, const gf_strings *files,
                          gf_error *error)
{
    char *path = gf_format("%s/templates/%s", home, chosen->adapter);
    gf_text template = {0}, filling = {0}, adapter = {0};
    bool ok = gf_file_read(path, TEMPLATE_MAX_BYTES, &template, error);
    chosen->fill(&filling, files);
    gf_text_replace(&adapter, gf_text_bytes(&template), chosen->mark, filling.data);
    ok = ok && gf_file_write(chosen->adapter, gf_text_bytes(&adapter), error);
    gf_text_clear(&adapter);
    gf_text_clear(&filling);
    gf_text_clear(&template);
    free(path);
    return ok;
}

static bool write_config(const gf_options *options, const language *chosen, size_t scanned,
                         gf_error *error)
{
    static const char *const interpreters[] = {".venv/bin/python", "venv/bin/python"};
    gf_text text = {0};
    gf_text_printf(&text, "# Read by `grantfence check`: docs/configuration.md.\nformat: 1\n");
    gf_text_printf(&text, "target: %s\n", chosen->target);
    for (size_t i = 0; chosen == &languages[0] && i < GF_COUNT(interpreters); i++) {
        if (access(interpreters[i], X_OK) == 0) {
            gf_text_printf(&text, "python: %s\n", interpreters[i]);
            break;
        }
    }
    gf_text_add(&text, scanned > 0 ? "scan: .\n" : "");
    for (size_t i = 0; i < options->grant_words.count; i++) {
        gf_text_add(&text, i == 0 ? "grant-word:\n  - " : "  - ");
        gf_text_quote(&text, gf_bytes_of(options->grant_words.items[i]));
        gf_text_add(&text, "\n");
    }
    bool ok = gf_file_write(CONFIG, gf_text_bytes(&text), error);
    gf_text_clear(&text);
    return ok;
}

static void tell(const language *chosen, const gf_strings *files)
{
    gf_text text = {0};
    gf_text_printf(&text, "Wrote " CONFIG " and %s.\n", chosen->adapter);
    gf_text_add(&text, files->count > 0 ? "The boundary seems to be in:\n"
                                        : "No file here speaks of grants; --grant-word gives your "
                                          "code's own word for one.\n");
    for (size_t i = 0; i < files->count; i++) {
        gf_text_add(&text, "  ");
        gf_text_sanitize(&text, files->items[i]);
        gf_text_add(&text, "\n");
    }
    gf_text_add(&text, "\nThe adapter tests a stand-in until you follow its numbered comments. "
                       "Try it:\n");
    if (strcmp(chosen->adapter, chosen->target) != 0)
        gf_text_printf(&text, "  grantfence cc -o %s %s\n", chosen->target, chosen->adapter);
    printf("%s  grantfence check --time 10\n", text.data);
    gf_text_clear(&text);
}

static bool init(const gf_options *options, gf_error *error)
{
    const char *name = options->operands.count > 0 ? options->operands.items[0] : NULL;
    if (name != NULL && strcmp(name, "mcp") == 0)
        return gf_init_mcp(options, error);
    if (name != NULL && language_named(name) == NULL)
        return gf_fail_unknown(error, "language", name, "python c mcp");
    if (options->operands.count > 1)
        return gf_fail(error, "unexpected argument \"%.200s\"; only init mcp takes a command",
                       options->operands.items[1]);
    if (!check_absent(CONFIG, error) || !check_absent("grantfence.yaml", error))
        return false;

    size_t scanned = 0;
    gf_strings found = find_boundary(options, &scanned), files = {0};
    const language *chosen = name ? language_named(name) : language_of(&found);
    for (size_t i = 0; i < found.count && files.count < FILES_MAX; i++)
        if (suits(found.items[i], chosen))
            gf_strings_add(&files, found.items[i]);
    bool ok = check_absent(chosen->adapter, error) &&
              write_adapter(options->home, chosen, &files, error) &&
              write_config(options, chosen, scanned, error);
    if (ok)
        tell(chosen, &files);
    gf_strings_clear(&files);
    gf_strings_clear(&found);
    return ok;
}

const gf_command gf_command_init = {
    .name = "init",
    .operands = "[python|c|mcp -- COMMAND...]",
    .most = SIZE_MAX,
    .summary = "write an adapter, or an MCP server's target file, to start from",
    .details = "It scans this folder for the files that hold the boundary, and takes their\n"
               "language unless told. With mcp, it starts the server and writes server.yml.\n"
               "It replaces no file.\n",
    .options = "grant-word allow-env allow-write allow-port allow-network",
    .act = init,
};
