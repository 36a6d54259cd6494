/* A request, parsed once: every check and the handler see the same values. */
#ifndef GW_REQUEST_H
#define GW_REQUEST_H

#include <jansson.h>

#include "catalog.h"

enum { GW_REQUEST_MAX_BYTES = 1 << 20 };

typedef struct gw_request {
    gw_text wire;        /* borrowed from the caller */
    json_t *document;    /* NULL if `wire` is not JSON */
    bool well_formed;    /* an object whose "tool" is a string, and "args", if any, an object */
    const gw_tool *tool; /* NULL if unknown */
    gw_text token;
    json_t *arguments; /* may be NULL */
    json_t *sequence;  /* "seq", of any type; may be NULL */
} gw_request;

/* Takes any bytes. Free the result even if it is not well formed. */
gw_request gw_request_parse(gw_text wire);
void gw_request_free(gw_request *request);

#endif
