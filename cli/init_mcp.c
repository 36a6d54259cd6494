#include "cli/init_mcp.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/driver/driver.h"

#define FILE_NAME "server.yml"

/* JSON's strings are YAML's too. */
static void write_command(const gf_strings *operands, gf_text *text)
{
    gf_text_add(text, "command: [");
    for (size_t i = 1; i < operands->count; i++) {
        const char *word = operands->items[i];
        /* The server runs in a scratch folder. */
        bool here = *word != '/' && (i > 1 || strchr(word, '/') != NULL) &&
                    access(word, F_OK) == 0 &&
                    !(gf_path_is_folder(word) && strpbrk(word, "./") == NULL);
        char *whole = gf_format("%s%s", here ? "{here}/" : "", word);
        gf_text_add(text, i > 1 ? ", " : "");
        gf_text_quote(text, gf_bytes_of(whole));
        free(whole);
    }
    gf_text_add(text, "]\n");
}

static void write_start(const gf_options *options, gf_text *text)
{
    gf_text_add(text, "format: 1\n");
    write_command(&options->operands, text);
    bool http = strstr(text->data, "{port}") != NULL;
    gf_text_add(text, http ? "url: http://127.0.0.1:{port}/mcp\n" : "");
    gf_text_printf(
        text,
        "callers:\n"
        "  admin: {allow: [\"*\"]}\n"
        "# 1. Add a caller who is meant to have less, and say how the server knows it:\n"
        "#  reader:\n"
        "#    %s\n"
        "#    allow: [read_*]\n"
        "# 2. Let grantfence see which calls get through, in one of these ways:\n"
        "#    scopes: {read_file: {path: {under: \"{scratch}/reader\"}}}  # for files\n"
        "#env: {API_URL: \"{backend}\", API_KEY: \"{secret}\"}  # or \"{upstream}\", or \"{log}\"\n"
        "#stubs: [git]  # the programs that it starts\n",
        http ? "headers: {Authorization: \"Bearer {env:READER_TOKEN}\"}" : "args: [--read-only]");
}

static void write_tools(const gf_policy *policy, gf_text *text)
{
    gf_text_add(text, "# It offers:\n");
    for (int tool = 0; (tool = gf_toolset_next(&policy->ceiling, tool)) >= 0; tool++) {
        gf_text_add(text, "#   ");
        gf_text_escape(text, policy->tools[tool].name);
        gf_text_add(text, "\n");
    }
}

bool gf_init_mcp(const gf_options *options, gf_error *error)
{
    if (options->operands.count < 2)
        return gf_fail(error, "give the server's command: grantfence init mcp -- node server.js");
    gf_text text = {0};
    bool made = false;
    write_start(options, &text);
    gf_worker_plan plan = {options->home, "mcp:" FILE_NAME, .allow = options->allow,
                           .interrupted = options->interrupted, .lists_only = true};
    bool ok = gf_file_create(FILE_NAME, gf_text_bytes(&text), &made, error) &&
              (made || gf_fail(error, FILE_NAME " is there already, and init replaces no file"));
    gf_worker *worker = ok ? gf_worker_open(&plan, error) : NULL;
    if (ok && worker == NULL) {
        gf_error cause = *error;
        gf_fail(
            error,
            "%s\n" FILE_NAME
            " is written: add what the server needs, such as \"env\", or a caller's \"headers\"",
            cause.message);
    }
    if (worker != NULL)
        write_tools(gf_worker_facts(worker)->policy, &text);
    ok = worker != NULL && gf_file_write(FILE_NAME, gf_text_bytes(&text), error);
    if (ok)
        printf("wrote " FILE_NAME " for a server with %zu tools\nfill in its two numbered parts, "
               "then run: grantfence check mcp:" FILE_NAME "\n",
               gf_worker_facts(worker)->policy->tool_count - 1);
    gf_worker_close(worker);
    gf_text_clear(&text);
    return ok;
}
