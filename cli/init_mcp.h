/* `init mcp -- COMMAND...` */
#ifndef GF_CLI_INIT_MCP_H
#define GF_CLI_INIT_MCP_H

#include "cli/options.h"

/* Starts the server, and writes its target file. The first operand is "mcp". */
GF_MUST_USE bool gf_init_mcp(const gf_options *options, gf_error *error);

#endif
