#include "harness/driver/mcp/config.h"

#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/path.h"
#include "base/yaml/yaml.h"
#include "harness/driver/mcp/credentials.h"

enum { MOST_VALUES = 1 << 16 };

typedef struct reader {
    gf_yaml yaml;
    gf_mcp_config *config;
    gf_error *error;
    size_t values; /* aliases multiply them, and may form a ring */
} reader;

typedef enum shape_kind { TEXT, LIST, MAP, ANY } shape_kind;

/* A mapping has either `fields`, or any keys with values of the shape `each`. */
typedef struct shape {
    const char *key;
    shape_kind kind;
    const struct shape *fields, *each;
} shape;

static const shape text = {.kind = TEXT}, any = {.kind = ANY};
static const shape limit_fields[] = {{.key = "under"}, {"one_of", .kind = LIST}, {0}};
static const shape limit = {.kind = MAP, .fields = limit_fields},
                   limits = {.kind = MAP, .each = &limit};
static const shape caller_fields[] = {{"headers", MAP, .each = &text},
                                      {"args", .kind = LIST},
                                      {"env", MAP, .each = &text},
                                      {"allow", .kind = LIST},
                                      {"deny", .kind = LIST},
                                      {"scopes", MAP, .each = &limits},
                                      {0}};
static const shape caller = {.kind = MAP, .fields = caller_fields},
                   arguments = {.kind = MAP, .each = &any};
static const shape upstream_fields[] = {{"tools", .kind = LIST}, {0}};
static const shape file_fields[] = {{.key = "format"},
                                    {"command", .kind = LIST},
                                    {.key = "url"},
                                    {"env", MAP, .each = &text},
                                    {"stubs", .kind = LIST},
                                    {"secret_for", .kind = LIST},
                                    {"upstream", MAP, .fields = upstream_fields},
                                    {"arguments", MAP, .each = &arguments},
                                    {"callers", MAP, .each = &caller},
                                    {"shared", .kind = LIST},
                                    {"skip", .kind = LIST},
                                    {0}};

static json_t *read_value(reader *self, const yaml_node_t *node, const shape *wanted,
                          unsigned depth);

static bool refuse(reader *self, const yaml_node_t *node, const char *why)
{
    return gf_fail(self->error, "%s", why) || gf_yaml_blame(&self->yaml, node, self->error);
}

static bool read_variables(reader *self, const yaml_node_t *node, const char *value)
{
    for (const char *at = value, *end; (at = strstr(at, "{env:")) && (end = strchr(at, '}'));
         at = end) {
        char *whole = gf_format("%.*s", (int)(end + 1 - at), at),
             *name = gf_format("%.*s", (int)(end - at - 5), at + 5);
        const char *found = getenv(name);
        if (found == NULL)
            gf_fail(self->error, "the variable %.80s is not set: export it", name);
        else
            gf_mcp_keep_private(&self->config->private, found);
        json_object_set_new(self->config->variables, whole,
                            json_string_nocheck(found ? found : ""));
        free(whole);
        free(name);
        if (found == NULL)
            return gf_yaml_blame(&self->yaml, node, self->error);
    }
    return true;
}

static json_t *read_scalar(reader *self, const yaml_node_t *node, bool typed)
{
    const char *value = gf_yaml_text(node);
    if (value == NULL && !typed) {
        refuse(self, node,
               node->type == YAML_MAPPING_NODE
                   ? "expected text; put quotes around a placeholder such as \"{port}\""
                   : "expected text");
        return NULL;
    }
    bool plain = typed && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    json_t *parsed = value == NULL ? json_null()
                     : plain       ? json_loads(value, JSON_DECODE_ANY, NULL)
                                   : NULL;
    return parsed != NULL ? parsed : read_variables(self, node, value) ? json_string(value) : NULL;
}

static json_t *read_list(reader *self, const yaml_node_t *node, const shape *each, unsigned depth)
{
    json_t *list = json_array();
    const yaml_node_t *item = NULL;
    for (size_t i = 0; (item = gf_yaml_item(&self->yaml, node, i)) != NULL; i++) {
        if (json_array_append_new(list, read_value(self, item, each, depth + 1)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *read_map(reader *self, const yaml_node_t *node, const shape *wanted, unsigned depth)
{
    gf_text keys = {0};
    for (const shape *field = wanted->fields; field != NULL && field->key != NULL; field++)
        gf_text_join(&keys, " ", field->key);
    bool ok = gf_yaml_check_keys(&self->yaml, node, keys.data, self->error);
    json_t *object = json_object();
    gf_yaml_pair pair;
    for (size_t i = 0; ok && gf_yaml_pair_at(&self->yaml, node, i, &pair); i++) {
        const shape *inner = wanted->fields ? wanted->fields : wanted->each ? wanted->each : &any;
        while (wanted->fields != NULL && strcmp(inner->key, pair.key) != 0)
            inner++;
        ok = (*pair.key != '\0' || refuse(self, pair.name, "expected a name")) &&
             json_object_set_new(object, pair.key,
                                 read_value(self, pair.value, inner, depth + 1)) == 0;
    }
    gf_text_clear(&keys);
    if (!ok)
        json_decref(object);
    return ok ? object : NULL;
}

static json_t *read_value(reader *self, const yaml_node_t *node, const shape *wanted,
                          unsigned depth)
{
    enum { DEEPEST = 32 };
    bool blank = node->type == YAML_SCALAR_NODE && gf_yaml_text(node) == NULL;
    if (++self->values > MOST_VALUES || depth > DEEPEST)
        refuse(self, node, "its aliases make it too large");
    else if (wanted->kind == MAP && node->type != YAML_MAPPING_NODE && !blank)
        refuse(self, node, "expected keys and values");
    else if (wanted->kind == MAP || (wanted->kind == ANY && node->type == YAML_MAPPING_NODE))
        return read_map(self, node, wanted, depth);
    else if (wanted->kind == LIST || (wanted->kind == ANY && node->type == YAML_SEQUENCE_NODE))
        return blank ? json_array()
                     : read_list(self, node, wanted->kind == ANY ? &any : &text, depth);
    else
        return read_scalar(self, node, wanted->kind == ANY);
    return NULL;
}

/* Blames the value of `key` if there is one, and else the mapping. */
static bool refuse_at(reader *self, const yaml_node_t *map, const char *key, const char *why)
{
    const yaml_node_t *node = gf_yaml_get(&self->yaml, map, key);
    return refuse(self, node ? node : map, why);
}

static bool is_loopback(const char *url)
{
    static const char *const starts[] = {"http://127.0.0.1:", "http://localhost:", "http://[::1]:"};
    for (size_t i = 0; i < GF_COUNT(starts); i++) {
        const char *port =
            strncmp(url, starts[i], strlen(starts[i])) == 0 ? url + strlen(starts[i]) : "";
        size_t size = strncmp(port, "{port}", 6) == 0 ? 6 : strspn(port, "0123456789");
        if (size > 0 && strchr("/?", port[size]) != NULL)
            return true;
    }
    return false;
}

static const char *check_scopes(json_t *scopes)
{
    const char *tool = NULL, *argument = NULL;
    json_t *of_tool = NULL, *scope = NULL;
    json_object_foreach (scopes, tool, of_tool) {
        json_object_foreach (of_tool, argument, scope) {
            const char *folder = gf_json_get(scope, "under");
            if (json_object_size(scope) != 1 ||
                (folder == NULL && json_array_size(json_object_get(scope, "one_of")) == 0))
                return "a scope needs either \"under\" and a folder, or \"one_of\" and some values";
            if (folder != NULL && (strncmp(folder, "{scratch}", 9) != 0 ||
                                   strchr("/", folder[9]) == NULL || strstr(folder, "..")))
                return "\"under\" must lie in {scratch}, since files and links are planted around "
                       "it";
        }
    }
    return NULL;
}

static bool read_caller(reader *self, const yaml_node_t *node, const char *name, json_t *value)
{
    gf_mcp_config *config = self->config;
    if (config->caller_count == GF_MCP_CALLERS_MAX)
        return refuse(self, node, "there may be at most 26 callers");
    gf_mcp_caller *own = &config->callers[config->caller_count];
    *own = (gf_mcp_caller){name,
                           json_object_get(value, "headers"),
                           json_object_get(value, "args"),
                           json_object_get(value, "env"),
                           json_object_get(value, "allow"),
                           json_object_get(value, "deny"),
                           json_object_get(value, "scopes"),
                           .user = (unsigned)config->caller_count++};
    own->takes_grant =
        gf_mcp_mentions(own->args, "{grant}") || gf_mcp_mentions(own->env, "{grant}");
    for (gf_mcp_caller *other = own;
         json_object_size(own->headers) > 0 && other-- > config->callers;)
        own->user = json_equal(own->headers, other->headers) ? other->user : own->user;
    const char *key = NULL, *wrong = check_scopes(own->scopes);
    json_t *header = NULL;
    json_object_foreach (own->headers, key, header) {
        if (strpbrk(key, "\r\n: ") != NULL || strpbrk(json_string_value(header), "\r\n") != NULL)
            return refuse_at(self, node, "headers", "a header must be one line, with a plain name");
        gf_strings parts = gf_mcp_credentials(json_string_value(header));
        for (size_t i = 0; i < parts.count; i++)
            if (strcmp(parts.items[i], name) != 0)
                gf_mcp_keep_private(&config->private, parts.items[i]);
        gf_strings_clear(&parts);
    }
    if (config->url == NULL && own->headers != NULL)
        return refuse_at(
            self, node, "headers",
            "\"headers\" need a \"url\"; over stdio a caller has \"args\" and \"env\"");
    if (config->url != NULL && (own->args != NULL || own->env != NULL))
        return refuse_at(self, node, own->args ? "args" : "env",
                         "with a \"url\" all callers share one process, so a caller has "
                         "\"headers\", and no \"args\" or \"env\"");
    if (own->takes_grant && (own->allow != NULL || own->deny != NULL))
        return refuse_at(
            self, node, "allow",
            "a caller with {grant} has no \"allow\" or \"deny\": each scenario chooses its tools");
    return wrong == NULL || refuse_at(self, node, "scopes", wrong);
}

static bool check_file(reader *self, const yaml_node_t *top)
{
    gf_mcp_config *config = self->config;
    const json_t *root = config->root, *stubs = json_object_get(root, "stubs");
    const char *format = gf_json_get(root, "format");
    config->url = gf_json_get(root, "url");
    if (format != NULL && strcmp(format, "1") != 0)
        return refuse_at(self, top, "format", "this grantfence reads format 1; upgrade it");
    if (json_array_size(json_object_get(root, "command")) == 0)
        return refuse_at(self, top, "command",
                         "\"command\" must list the server's program and its arguments");
    if (gf_mcp_mentions(json_object_get(root, "command"), "{grant}") ||
        gf_mcp_mentions(json_object_get(root, "env"), "{grant}"))
        return refuse_at(self, top, "command", "{grant} belongs in a caller's \"args\" or \"env\"");
    if (config->url != NULL && !is_loopback(config->url))
        return refuse_at(self, top, "url",
                         "\"url\" must be on loopback, as in http://127.0.0.1:{port}/mcp: "
                         "grantfence starts the server itself");
    for (size_t i = 0; i < json_array_size(stubs); i++)
        if (strchr(json_string_value(json_array_get(stubs, i)), '/') != NULL)
            return refuse_at(self, top, "stubs", "a stub is found on PATH, so give its name alone");
    const yaml_node_t *callers = gf_yaml_get(&self->yaml, top, "callers");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(root, "callers"), name, value)
        if (!read_caller(self, gf_yaml_get(&self->yaml, callers, name), name, value))
            return false;
    return config->caller_count > 0 ||
           refuse_at(self, top, "callers",
                     "\"callers\" must name at least one, as in callers: {me: {allow: [\"*\"]}}");
}

bool gf_mcp_config_load(const char *path, gf_mcp_config *config, gf_error *error)
{
    char *folder = gf_path_folder(path);
    *config = (gf_mcp_config){.here = gf_path_absolute(folder), .variables = json_object()};
    free(folder);
    reader self = {.config = config, .error = error};
    if (!gf_yaml_open(&self.yaml, path, error))
        return false;
    const yaml_node_t *top = gf_yaml_root(&self.yaml);
    gf_fail(error, "%s: it is empty; grantfence init mcp -- COMMAND writes one", path);
    config->root =
        top ? read_value(&self, top, &(shape){.kind = MAP, .fields = file_fields}, 0) : NULL;
    bool ok = config->root != NULL && check_file(&self, top);
    gf_yaml_close(&self.yaml);
    return ok;
}

void gf_mcp_config_clear(gf_mcp_config *config)
{
    json_decref(config->root);
    json_decref(config->variables);
    gf_strings_clear(&config->private);
    free(config->here);
}

bool gf_mcp_mentions(const json_t *value, const char *placeholder)
{
    char *all = json_dumps(value, JSON_ENCODE_ANY);
    bool found = all != NULL && strstr(all, placeholder) != NULL;
    free(all);
    return found;
}

char *gf_mcp_fill(const json_t *blanks, const char *pattern)
{
    gf_text filled = {0};
    for (const char *at = pattern; *at != '\0'; at++) {
        size_t size = *at == '{' ? strcspn(at, "}") + 1 : 0;
        const json_t *value = size > 0 && at[size - 1] ? json_object_getn(blanks, at, size) : NULL;
        gf_text_append(&filled, value ? json_string_value(value) : at,
                       value ? json_string_length(value) : 1);
        at += value ? size - 1 : 0;
    }
    return gf_text_take(&filled);
}

json_t *gf_mcp_fill_all(const json_t *blanks, const json_t *value)
{
    char *filled = json_is_string(value) ? gf_mcp_fill(blanks, json_string_value(value)) : NULL;
    json_t *copy = filled ? json_string_nocheck(filled) : json_copy((json_t *)value), *item = NULL;
    const char *key = NULL;
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_set_new(copy, i, gf_mcp_fill_all(blanks, json_array_get(value, i)));
    json_object_foreach ((json_t *)value, key, item)
        json_object_set_new(copy, key, gf_mcp_fill_all(blanks, item));
    free(filled);
    return copy;
}
