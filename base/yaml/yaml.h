/* A YAML file as a tree that remembers its lines. */
#ifndef GF_YAML_H
#define GF_YAML_H

#include <yaml.h>

#include "base/error.h"

typedef struct gf_yaml {
    const char *path; /* borrowed */
    yaml_document_t document;
} gf_yaml;

typedef struct gf_yaml_pair {
    const char *key;
    const yaml_node_t *name, *value;
} gf_yaml_pair;

/* After success, close it. The file must hold at most one document. */
GF_MUST_USE bool gf_yaml_open(gf_yaml *yaml, const char *path, gf_error *error);
void gf_yaml_close(gf_yaml *yaml);
/* NULL for a file with nothing in it. */
const yaml_node_t *gf_yaml_root(const gf_yaml *yaml);
/* Puts the file and the line of `node` before the message. Returns false. */
bool gf_yaml_blame(const gf_yaml *yaml, const yaml_node_t *node, gf_error *error);

/* The text of a scalar; NULL for a null, a list, a mapping, or text with a NUL in it. */
const char *gf_yaml_text(const yaml_node_t *node);
/* The items of a list, or else `node` as a list of one. NULL past the last. */
const yaml_node_t *gf_yaml_item(const gf_yaml *yaml, const yaml_node_t *node, size_t index);
/* False past the last pair of a mapping, and for anything else. */
bool gf_yaml_pair_at(const gf_yaml *yaml, const yaml_node_t *node, size_t index,
                     gf_yaml_pair *pair);
/* The value under `key`, or NULL. */
const yaml_node_t *gf_yaml_get(const gf_yaml *yaml, const yaml_node_t *node, const char *key);
/* Checks that no key of a mapping comes twice, and that each is one of the space-separated
 * `keys`, unless that is NULL. */
GF_MUST_USE bool gf_yaml_check_keys(const gf_yaml *yaml, const yaml_node_t *node, const char *keys,
                                    gf_error *error);

#endif
