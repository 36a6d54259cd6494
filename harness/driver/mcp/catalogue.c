/* Learning which tools there are to try: all that any caller is shown, and those that are named. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/merge.h"
#include "harness/driver/mcp/worker.h"

enum { SOURCE_MAX = 1 << 20, WORDS_MAX = 1024, WORD_MAX = 48 };

const gf_mcp_kind gf_mcp_kinds[] = {{"tools", "name", "tools/call"},
                                    {"prompts", "name", "prompts/get"},
                                    {"resources", "uri", "resources/read"}};

static json_t *prompt_arguments(const json_t *declared)
{
    json_t *arguments = json_object();
    for (size_t i = 0; i < json_array_size(declared); i++)
        if (gf_json_get(json_array_get(declared, i), "name") != NULL)
            json_object_set_new(arguments, gf_json_get(json_array_get(declared, i), "name"),
                                json_string("{id}"));
    return arguments;
}

/* `item` is its entry in a listing, or NULL. */
static void add_tool(gf_mcp_worker *worker, const char *name, const gf_mcp_kind *kind,
                     const json_t *item)
{
    const json_t *root = worker->config.root;
    if (name == NULL || *name == '\0' || gf_list_has(json_object_get(root, "skip"), name))
        return;
    for (size_t i = 0; i < worker->tools.count; i++) {
        if (strcmp(worker->tools.items[i].name, name) != 0)
            continue;
        char *twin = gf_format("%s among the %s, since one of the %s has its name", name,
                               kind->plural, worker->tools.items[i].kind->plural);
        if (item != NULL && worker->tools.items[i].kind != kind)
            gf_strings_add(&worker->base.facts.unchecked, twin);
        return free(twin);
    }
    json_t *schema = json_object_get(item, "inputSchema"),
           *given = json_object_get(json_object_get(root, "arguments"), name);
    const char *support = gf_json_get(json_object_get(item, "execution"), "taskSupport");
    json_t *arguments = given                  ? json_incref(given)
                        : kind == gf_mcp_kinds ? gf_mcp_sample(schema)
                        : kind == gf_mcp_kinds + 1
                            ? prompt_arguments(json_object_get(item, "arguments"))
                            : NULL;
    GF_PUSH(&worker->tools,
            (gf_mcp_tool){gf_strdup(name), kind, json_incref(schema), arguments,
                          .task = support != NULL && strcmp(support, "forbidden") != 0});
}

static void add_literals(const json_t *list, gf_strings *names)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strchr(json_string_value(json_array_get(list, i)), '*') == NULL)
            gf_strings_add(names, json_string_value(json_array_get(list, i)));
}

static gf_strings named_tools(const gf_mcp_config *config)
{
    gf_strings names = {0};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(config->root, "arguments"), name, value)
        gf_strings_add(&names, name);
    for (const gf_mcp_caller *caller = config->callers;
         caller < config->callers + config->caller_count; caller++) {
        add_literals(caller->allow, &names);
        add_literals(caller->deny, &names);
        json_object_foreach (caller->scopes, name, value)
            gf_strings_add(&names, name);
    }
    return names;
}

/* The quoted words of the scripts in its command, for the search and for a caller that takes a
 * grant. */
static void read_words(gf_mcp_worker *worker)
{
    const json_t *command = json_object_get(worker->config.root, "command");
    gf_strings *words = &worker->base.facts.constants;
    for (size_t i = 0; i < json_array_size(command); i++) {
        char *path = gf_mcp_fill(worker->blanks, json_string_value(json_array_get(command, i)));
        gf_text source = {0};
        gf_error ignored;
        bool read =
            *path == '/' && gf_file_read(path, SOURCE_MAX, &source, &ignored) && source.size > 0;
        for (char *at = source.data;
             read && words->count < WORDS_MAX && (at = strpbrk(at, "\"'")) != NULL; at++) {
            size_t size =
                strspn(at + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
            char *word = gf_format("%.*s", (int)size, at + 1);
            if (size > 2 && size <= WORD_MAX && at[size + 1] == *at &&
                isalpha((unsigned char)*word) && gf_strings_find(&worker->config.private, word) < 0)
                gf_strings_add(words, word);
            free(word);
        }
        gf_text_clear(&source);
        free(path);
    }
}

static bool add_listed(gf_mcp_worker *worker, const gf_mcp_link *link, gf_error *error)
{
    const json_t *capabilities = json_object_get(link->client->welcome, "capabilities");
    for (size_t i = 0; i < GF_MCP_KINDS; i++) {
        const gf_mcp_kind *kind = &gf_mcp_kinds[i];
        if (i > 0 && json_object_get(capabilities, kind->plural) == NULL)
            continue;
        json_t *items = gf_mcp_list(link->client, kind->plural, NULL, gf_mcp_patience(worker));
        if (items == NULL)
            return gf_fail(
                error, "the server's list of %s has more than %d pages, or fails after its first",
                kind->plural, GF_MCP_PAGES_MAX);
        worker->offers[i] |= i == 0 || json_array_size(items) > 0;
        for (size_t j = 0; j < json_array_size(items) && worker->tools.count <= GF_TOOLS_MAX; j++)
            add_tool(worker, gf_json_get(json_array_get(items, j), kind->key), kind,
                     json_array_get(items, j));
        json_decref(items);
    }
    return true;
}

static bool list_as(gf_mcp_worker *worker, const gf_mcp_caller *caller, const char *grant,
                    gf_error *error)
{
    gf_mcp_link *link = gf_mcp_connect(worker, caller, grant, error);
    if (link == NULL)
        return false;
    if (link->client->welcome != NULL || (json_array_size(caller->allow) == 0 && !worker->hub.cut))
        return add_listed(worker, link, error);
    gf_text text = {0};
    if (link->client->status != 0)
        gf_text_printf(&text,
                       "the server answered HTTP %ld to the caller \"%s\": check its \"headers\" "
                       "and the \"url\"",
                       link->client->status, caller->name);
    else
        gf_text_printf(&text, "the server did not answer the caller \"%s\" as an MCP server does",
                       caller->name);
    gf_mcp_quote(worker, worker->hub.server, &text);
    gf_fail(error, "%s", text.data);
    gf_text_clear(&text);
    return false;
}

/* Such a caller is shown only what it is granted, so it is granted every guess. A server may refuse
 * those that are wrong. */
static bool list_with_guesses(gf_mcp_worker *worker, const gf_mcp_caller *caller,
                              const gf_strings *named, gf_error *error)
{
    const gf_strings *words = &worker->base.facts.constants;
    gf_text known = {0}, guessed = {0};
    gf_error ignored;
    for (size_t i = 0; i < named->count + worker->tools.count; i++)
        gf_text_join(&known, ",",
                     i < named->count ? named->items[i]
                                      : worker->tools.items[i - named->count].name);
    for (size_t i = 0; i < words->count; i++)
        gf_text_join(&guessed, ",", words->items[i]);
    const char *const lists[] = {gf_text_bytes(&known).data, gf_text_bytes(&guessed).data, "*",
                                 "all", ""};
    bool ok = false;
    for (size_t i = 0; i < GF_COUNT(lists); i++)
        ok |= list_as(worker, caller, lists[i], i == 0 ? error : &ignored);
    gf_text_clear(&known);
    gf_text_clear(&guessed);
    return ok;
}

void gf_mcp_find_endpoints(gf_mcp_worker *worker)
{
    const gf_mcp_endpoint own = worker->endpoints.items[0];
    const char *slash = strrchr(own.url, '/');
    int folder = slash > own.url + strlen("http://") && slash[1] != '\0'
                     ? (int)(slash - own.url)
                     : (int)(strlen("http://") + strcspn(own.url + strlen("http://"), "/?"));
    gf_mcp_endpoint others[] = {{gf_format("%.*s/sse", folder, own.url), GF_MCP_EVENT_STREAM},
                                {gf_format("%.*s/mcp", folder, own.url), GF_MCP_HANDSHAKE},
                                {gf_strdup(own.url), GF_MCP_STATELESS}};
    for (size_t i = 0; i < GF_COUNT(others); i++) {
        bool same = others[i].dialect == own.dialect &&
                    strncmp(others[i].url, own.url, strlen(others[i].url)) == 0;
        gf_mcp_client *client =
            same ? NULL : gf_mcp_visit(worker, &others[i], worker->config.callers[0].headers);
        /* A server without sessions answers a listing in any revision. */
        if (client != NULL && client->welcome != NULL &&
            (others[i].dialect != GF_MCP_STATELESS ||
             json_object_get(client->welcome, "supportedVersions") != NULL))
            GF_PUSH(&worker->endpoints, others[i]);
        else
            free(others[i].url);
        gf_mcp_client_close(client, 1);
    }
}

bool gf_mcp_find_tools(gf_mcp_worker *worker, gf_error *error)
{
    const gf_mcp_config *config = &worker->config;
    gf_strings named = named_tools(config);
    bool ok = true;
    read_words(worker);
    for (int takers = 0; takers < 2; takers++)
        for (const gf_mcp_caller *at = config->callers;
             ok && at < config->callers + config->caller_count; at++)
            if (at->takes_grant == takers)
                ok = takers ? list_with_guesses(worker, at, &named, error)
                            : list_as(worker, at, NULL, error);
    for (size_t i = 0; i < named.count; i++)
        add_tool(worker, named.items[i], &gf_mcp_kinds[strstr(named.items[i], "://") ? 2 : 0],
                 NULL);
    gf_strings_clear(&named);
    if (ok && worker->tools.count == 0) {
        gf_text text = {0};
        gf_text_add(&text, "the server showed no caller any tool, and the file names none");
        if (worker->hub.server != NULL || worker->links.count > 0)
            gf_mcp_quote(worker,
                         worker->hub.server ? worker->hub.server
                                            : worker->links.items[0]->client->process,
                         &text);
        ok = gf_fail(error, "%s", text.data);
        gf_text_clear(&text);
    }
    if (ok && worker->tools.count >= GF_TOOLS_MAX)
        return gf_fail(error, "the server has more than %d tools: name some under \"skip\"",
                       GF_TOOLS_MAX - 1);
    add_tool(worker, GF_MCP_NO_TOOL, gf_mcp_kinds, NULL);
    return ok;
}
