#include "base/yaml/yaml.h"

#include <string.h>

#include "base/file.h"
#include "base/nearest.h"

enum {
    MOST_BYTES = 256 * 1024,
    DEEPEST = 16,
    MOST_VALUES = 4096,
    LONGEST = 4096,
    MOST_ALIASES = 256
};

/* Two causes that an editor does not show. */
static const char *advise(gf_bytes source)
{
    if (gf_bytes_contain(source, "\xc2\xa0"))
        return "; replace its no-break spaces with plain ones";
    return gf_bytes_contain(source, "\t") ? "; indent with spaces, not tabs" : "";
}

typedef struct extent {
    size_t depth, values, aliases;
} extent;

static bool count_event(extent *seen, const yaml_event_t *event, gf_error *error)
{
    yaml_event_type_t type = event->type;
    bool opens = type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
    seen->depth += opens;
    seen->depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
    seen->values += opens || type == YAML_SCALAR_EVENT;
    seen->aliases += type == YAML_ALIAS_EVENT;
    if (seen->depth > DEEPEST)
        return gf_fail(error, "nested more than %d deep", DEEPEST);
    if (seen->values > MOST_VALUES)
        return gf_fail(error, "more than %d keys and values", MOST_VALUES);
    if (seen->aliases > MOST_ALIASES)
        return gf_fail(error, "more than %d aliases", MOST_ALIASES);
    return type != YAML_SCALAR_EVENT || event->data.scalar.length <= LONGEST ||
           gf_fail(error, "a value of more than %d bytes", LONGEST);
}

/* libyaml takes quadratic time over nesting and anchors, and aliases multiply what we copy. Syntax
 * errors are left to the loader. */
static bool check_extent(const char *path, gf_bytes source, gf_error *error)
{
    yaml_parser_t parser;
    yaml_event_t event;
    extent seen = {0};
    bool ok = true, more = yaml_parser_initialize(&parser);
    if (more)
        yaml_parser_set_input_string(&parser, (const unsigned char *)source.data, source.size);
    while (ok && more && yaml_parser_parse(&parser, &event)) {
        more = event.type != YAML_STREAM_END_EVENT;
        ok = count_event(&seen, &event, error) ||
             gf_fail_within(error, "%s:%zu", path, event.start_mark.line + 1);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ok;
}

static bool load_next(yaml_parser_t *parser, const char *path, gf_bytes source,
                      yaml_document_t *document, gf_error *error)
{
    if (yaml_parser_load(parser, document))
        return true;
    size_t line = parser->problem_mark.line + 1;
    bool undecodable = parser->error == YAML_READER_ERROR;
    for (size_t i = 0; undecodable && i < parser->problem_offset && i < source.size; i++)
        line += source.data[i] == '\n';
    const char *advice = undecodable ? "; save it as UTF-8" : advise(source);
    return gf_fail(error, "%s:%zu: not valid YAML: %s%s", path, line,
                   parser->problem ? parser->problem : "cannot be read", advice);
}

static bool is_null(const yaml_node_t *node)
{
    return node == NULL ||
           (node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
            (node->data.scalar.length == 0 ||
             gf_words_have("~ null Null NULL", (char *)node->data.scalar.value)));
}

static bool check_end(yaml_parser_t *parser, const gf_yaml *yaml, gf_bytes source, gf_error *error)
{
    yaml_document_t second;
    if (!load_next(parser, yaml->path, source, &second, error))
        return false;
    const yaml_node_t *root = yaml_document_get_root_node(&second);
    bool ok = is_null(root) ||
              gf_fail(error, "a second document starts here; take out the \"---\" above it") ||
              gf_yaml_blame(yaml, root, error);
    yaml_document_delete(&second);
    return ok;
}

bool gf_yaml_open(gf_yaml *yaml, const char *path, gf_error *error)
{
    gf_text text = {0};
    yaml_parser_t parser;
    yaml->path = path;
    if (!yaml_parser_initialize(&parser))
        return gf_fail(error, "%s: out of memory", path);
    bool ok = gf_file_read(path, MOST_BYTES, &text, error);
    gf_bytes source = gf_text_bytes(&text);
    yaml_parser_set_input_string(&parser, (const unsigned char *)source.data, source.size);
    ok = ok && check_extent(path, source, error) &&
         load_next(&parser, path, source, &yaml->document, error);
    if (ok && !check_end(&parser, yaml, source, error)) {
        gf_yaml_close(yaml);
        ok = false;
    }
    yaml_parser_delete(&parser);
    gf_text_clear(&text);
    return ok;
}

void gf_yaml_close(gf_yaml *yaml)
{
    yaml_document_delete(&yaml->document);
}

static const yaml_node_t *node_at(const gf_yaml *yaml, int index)
{
    return yaml_document_get_node((yaml_document_t *)&yaml->document, index);
}

const yaml_node_t *gf_yaml_root(const gf_yaml *yaml)
{
    return is_null(node_at(yaml, 1)) ? NULL : node_at(yaml, 1);
}

bool gf_yaml_blame(const gf_yaml *yaml, const yaml_node_t *node, gf_error *error)
{
    return gf_fail_within(error, "%s:%zu", yaml->path, node->start_mark.line + 1);
}

const char *gf_yaml_text(const yaml_node_t *node)
{
    if (is_null(node) || node->type != YAML_SCALAR_NODE)
        return NULL;
    const char *text = (const char *)node->data.scalar.value;
    return strlen(text) == node->data.scalar.length ? text : NULL;
}

const yaml_node_t *gf_yaml_item(const gf_yaml *yaml, const yaml_node_t *node, size_t index)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return index == 0 ? node : NULL;
    const yaml_node_item_t *first = node->data.sequence.items.start;
    bool there = index < (size_t)(node->data.sequence.items.top - first);
    return there ? node_at(yaml, first[index]) : NULL;
}

bool gf_yaml_pair_at(const gf_yaml *yaml, const yaml_node_t *node, size_t index, gf_yaml_pair *pair)
{
    if (node == NULL || node->type != YAML_MAPPING_NODE ||
        index >= (size_t)(node->data.mapping.pairs.top - node->data.mapping.pairs.start))
        return false;
    pair->name = node_at(yaml, node->data.mapping.pairs.start[index].key);
    pair->value = node_at(yaml, node->data.mapping.pairs.start[index].value);
    pair->key = gf_yaml_text(pair->name) ? gf_yaml_text(pair->name) : "";
    return true;
}

static size_t find_key(const gf_yaml *yaml, const yaml_node_t *node, const char *key,
                       gf_yaml_pair *pair)
{
    for (size_t i = 0; gf_yaml_pair_at(yaml, node, i, pair); i++)
        if (strcmp(pair->key, key) == 0)
            return i;
    return SIZE_MAX;
}

const yaml_node_t *gf_yaml_get(const gf_yaml *yaml, const yaml_node_t *node, const char *key)
{
    gf_yaml_pair pair = {0};
    return find_key(yaml, node, key, &pair) == SIZE_MAX ? NULL : pair.value;
}

bool gf_yaml_check_keys(const gf_yaml *yaml, const yaml_node_t *node, const char *keys,
                        gf_error *error)
{
    gf_yaml_pair pair, first;
    for (size_t i = 0; gf_yaml_pair_at(yaml, node, i, &pair); i++) {
        if (keys != NULL && !gf_words_have(keys, pair.key))
            gf_fail_unknown(error, "key", pair.key, keys);
        else if (find_key(yaml, node, pair.key, &first) < i)
            gf_fail(error, "\"%.80s\" is already set on line %zu; keep one", pair.key,
                    first.name->start_mark.line + 1);
        else
            continue;
        return gf_yaml_blame(yaml, pair.name, error);
    }
    return true;
}
