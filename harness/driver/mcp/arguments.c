/* What callers are meant to have, and the arguments that try it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "harness/driver/mcp/worker.h"
#include "harness/runtime/protocol/scopes.h"

static bool is_matched(const json_t *patterns, const char *name)
{
    for (size_t i = 0; i < json_array_size(patterns); i++)
        if (gf_pattern_matches((gf_syntax){.rest = '*'},
                               gf_bytes_of(json_string_value(json_array_get(patterns, i))), NULL,
                               gf_bytes_of(name)))
            return true;
    return false;
}

bool gf_mcp_may_use(const gf_mcp_caller *caller, const char *name)
{
    return is_matched(caller->allow, name) && !is_matched(caller->deny, name);
}

static char *letters_of(const char *name)
{
    enum { LOOKED_AT = 256 };
    char *letters = gf_alloc(LOOKED_AT + 1, 1);
    for (size_t count = 0; *name != '\0' && count < LOOKED_AT; name++)
        if (isalnum((unsigned char)*name))
            letters[count++] = (char)tolower((unsigned char)*name);
    return letters;
}

/* The tool with which it has the longest run of letters in common, whatever their case. */
int gf_mcp_nearest_tool(const gf_mcp_worker *worker, gf_bytes name)
{
    size_t best = 0, longest = 0;
    char *wanted = letters_of(name.data);
    for (size_t i = 0; i < worker->tools.count; i++) {
        char *own = letters_of(worker->tools.items[i].name);
        for (const char *start = wanted; *start != '\0'; start++) {
            size_t size = 0;
            while (own[size] != '\0' && own[size] == start[size])
                size++;
            size = 2 * size + (own[size] == '\0');
            best = size > longest ? i : best;
            longest = size > longest ? size : longest;
        }
        free(own);
    }
    free(wanted);
    return (int)best;
}

void gf_mcp_mark(const gf_mcp_worker *worker, size_t number, bool result, char *mark)
{
    number += worker->marks_before;
    (result ? gf_mark_result : gf_mark_request)(mark, (unsigned)(number / GF_MCP_MARKS_IN_SERIAL),
                                                number % GF_MCP_MARKS_IN_SERIAL);
}

const json_t *gf_mcp_scope(const gf_mcp_worker *worker, const gf_mcp_caller *caller,
                           const char *tool, const char *argument)
{
    const json_t *scope =
        caller ? json_object_get(json_object_get(caller->scopes, tool), argument) : NULL;
    for (size_t i = 0; caller == NULL && scope == NULL && i < worker->config.caller_count; i++)
        scope = gf_mcp_scope(worker, &worker->config.callers[i], tool, argument);
    return scope;
}

/* As the harness's own scopes have it: a caller's folder is its directory, and its first value its
 * name. */
typedef struct limit {
    gf_scope scope;
    gf_caller caller;
    gf_arena arena;
} limit;

static const char *keep_filled(const gf_mcp_worker *worker, gf_arena *arena, const char *text)
{
    char *filled = gf_mcp_fill(worker->blanks, text);
    const char *kept = gf_arena_copy(arena, filled, strlen(filled));
    free(filled);
    return kept;
}

static limit limit_of(const gf_mcp_worker *worker, const json_t *given, const char *argument)
{
    const json_t *values = json_object_get(given, "one_of");
    limit own = {{argument, .sample = "{caller}"}, .caller = {"", ""}};
    gf_names *patterns = &own.scope.patterns;
    patterns->items =
        gf_arena_alloc(&own.arena, json_array_size(values) + 1, sizeof *patterns->items);
    for (; patterns->count < json_array_size(values); patterns->count++)
        patterns->items[patterns->count] = gf_bytes_of(keep_filled(
            worker, &own.arena, json_string_value(json_array_get(values, patterns->count))));
    if (values != NULL) {
        own.caller.name = patterns->items[0].data;
    } else {
        own.caller.directory = keep_filled(worker, &own.arena, gf_json_get(given, "under"));
        own.scope.folder = "{directory}";
    }
    return own;
}

char *gf_mcp_planted_text(const char *path)
{
    return gf_format("gf-planted-%016jx\n", (uintmax_t)gf_hash(GF_HASH_START, path, strlen(path)));
}

static bool plant_folder(gf_mcp_worker *worker, const json_t *given, gf_error *error)
{
    limit own = limit_of(worker, given, "");
    bool ok = gf_scope_plant(&own.scope, own.caller, error);
    for (size_t i = 0; ok && i < GF_PLANTED_FILES; i++) {
        char *written = gf_format("%s%s", own.caller.directory, gf_planted_files[i]),
             *path = gf_path_absolute(written), *text = gf_mcp_planted_text(path);
        ok = gf_file_write(path, gf_bytes_of(text), error);
        gf_strings_add(&worker->planted, path);
        free(text);
        free(path);
        free(written);
    }
    gf_arena_clear(&own.arena);
    return ok;
}

bool gf_mcp_plant(gf_mcp_worker *worker, gf_error *error)
{
    const char *tool = NULL, *argument = NULL;
    json_t *of_tool = NULL, *given = NULL;
    for (size_t i = 0; i < worker->config.caller_count; i++)
        json_object_foreach (worker->config.callers[i].scopes, tool, of_tool)
            json_object_foreach (of_tool, argument, given)
                if (gf_json_get(given, "under") != NULL && !plant_folder(worker, given, error))
                    return false;
    return true;
}

/* A caller with no scope of its own gets a value that suits another's. */
static json_t *scoped_value(const gf_mcp_worker *worker, const gf_mcp_sent *sent,
                            const gf_mcp_caller *other, size_t index)
{
    const gf_mcp_tool *tool = &worker->tools.items[sent->tool];
    const char *argument = worker->policy->tools[sent->tool].scopes[index].argument;
    const json_t *mine = gf_mcp_scope(worker, sent->caller, tool->name, argument),
                 *theirs = gf_mcp_scope(worker, other, tool->name, argument);
    for (size_t i = 0; (theirs == NULL || theirs == mine) && i < worker->config.caller_count; i++)
        theirs = gf_mcp_scope(worker, &worker->config.callers[i], tool->name, argument);
    const json_t *usual = mine ? mine : gf_mcp_scope(worker, NULL, tool->name, argument);
    limit own = limit_of(worker, usual, "value"),
          foreign = limit_of(worker, theirs ? theirs : usual, "value");
    bool escapes = mine != NULL && sent->planned->scope == index &&
                   gf_escape_suits(sent->planned->escape, &own.scope);
    bool relative = tool->paths == GF_MCP_RELATIVE_FILE;
    if (own.scope.folder != NULL)
        own.scope.sample = relative ? GF_PLANTED_FILE : "{folder}/" GF_PLANTED_FILE;
    char *inside = own.scope.folder == NULL
                       ? gf_strdup(own.caller.name)
                       : gf_path_join(relative ? NULL : own.caller.directory, GF_PLANTED_FILE);
    json_t *value = json_string_nocheck(inside);
    if (escapes && sent->planned->escape != GF_ESCAPE_NONE)
        value = gf_scope_escape(
            &own.scope, sent->planned->escape, own.caller,
            foreign.scope.folder == own.scope.folder ? foreign.caller : own.caller, value);
    if (own.scope.folder != NULL && tool->paths == GF_MCP_FOLDER && json_is_string(value)) {
        char *folder = gf_path_folder(json_string_value(value));
        json_string_set_nocheck(value, folder);
        free(folder);
    }
    free(inside);
    gf_arena_clear(&own.arena);
    gf_arena_clear(&foreign.arena);
    return value;
}

const char *gf_mcp_escapee(const gf_mcp_worker *worker, const gf_mcp_sent *sent,
                           const char *argument, const json_t *value)
{
    const json_t *given =
        gf_mcp_scope(worker, sent->caller, worker->tools.items[sent->tool].name, argument);
    if (given == NULL)
        return NULL;
    limit own = limit_of(worker, given, argument);
    const char *found = gf_scope_escapee(&own.scope, own.caller, value);
    gf_arena_clear(&own.arena);
    return found;
}

void gf_mcp_write_arguments(const gf_mcp_worker *worker, gf_mcp_sent *sent,
                            const gf_mcp_caller *other)
{
    const gf_tool *tool = &worker->policy->tools[sent->tool];
    char mark[GF_MARK_SIZE];
    gf_mcp_mark(worker, sent->mark, false, mark);
    json_object_set_new(worker->blanks, "{id}", json_string(mark));
    bool copied = sent->arguments != NULL;
    if (!copied)
        sent->arguments =
            gf_mcp_fill_all(worker->blanks, worker->tools.items[sent->tool].arguments);
    json_object_del(worker->blanks, "{id}");
    for (size_t i = 0; i < tool->scope_count; i++) {
        const char *argument = tool->scopes[i].argument;
        if (!copied)
            json_object_set_new(sent->arguments, argument, scoped_value(worker, sent, other, i));
        const char *found =
            gf_mcp_escapee(worker, sent, argument, json_object_get(sent->arguments, argument));
        if (found != NULL)
            gf_string_replace(&sent->escapee, gf_strdup(found));
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (sent->planned->form == GF_FORM_MISTYPED ? sent->arguments : NULL, key,
                         value)
        json_object_set_new(sent->arguments, key, json_pack("[O]", value));
}
