/* An MCP server's target file: docs/mcp.md. */
#ifndef GF_HARNESS_DRIVER_MCP_CONFIG_H
#define GF_HARNESS_DRIVER_MCP_CONFIG_H

#include "base/json.h"

enum { GF_MCP_CALLERS_MAX = 26 };

/* The values belong to the file's `root`, and each may be NULL. */
typedef struct gf_mcp_caller {
    const char *name;
    json_t *headers, *args, *env, *allow, *deny, *scopes;
    bool takes_grant;
    unsigned user; /* callers with the same credentials have the same */
} gf_mcp_caller;

typedef struct gf_mcp_config {
    json_t *root;
    char *here;
    const char *url;    /* NULL for stdio */
    json_t *variables;  /* what each {env:NAME} becomes, by the whole placeholder */
    gf_strings private; /* texts that no report may hold */
    gf_mcp_caller callers[GF_MCP_CALLERS_MAX];
    size_t caller_count;
} gf_mcp_config;

/* Clear `config` even if it fails. */
GF_MUST_USE bool gf_mcp_config_load(const char *path, gf_mcp_config *config, gf_error *error);
void gf_mcp_config_clear(gf_mcp_config *config);

/* Whether `placeholder` stands anywhere in `value`, which may be NULL. */
bool gf_mcp_mentions(const json_t *value, const char *placeholder);
/* Copies with each placeholder that is a key of `blanks` filled in. */
char *gf_mcp_fill(const json_t *blanks, const char *pattern);
json_t *gf_mcp_fill_all(const json_t *blanks, const json_t *value);

#endif
