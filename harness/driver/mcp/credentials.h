/* Callers' credentials: forging them, finding them, and keeping them out of reports. */
#ifndef GF_HARNESS_DRIVER_MCP_CREDENTIALS_H
#define GF_HARNESS_DRIVER_MCP_CREDENTIALS_H

#include <jansson.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/include/grantfence.h"

/* Adds `unsafe` with each text of `private` left out. */
void gf_mcp_redact(const gf_strings *private, const char *unsafe, gf_text *safe);
/* Adds `secret`, as it is and as JSON spells it. */
void gf_mcp_keep_private(gf_strings *private, const char *secret);
/* The parts of a header's value that may be secret: not a scheme such as "Bearer", nor a cookie's
 * name. */
gf_strings gf_mcp_credentials(const char *value);
/* `headers` with each credential made wrong in that way. */
json_t *gf_mcp_forge(gf_strings *private, const json_t *headers, gf_token_kind token);
/* Whether `text` holds the secret of a header that is named as one for credentials is. */
bool gf_mcp_holds_credential(const char *text, const char *header, const char *value);

#endif
