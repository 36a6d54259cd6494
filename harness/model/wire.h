/* How a request looks on its way to the gateway. Each format is a file in harness/wire/. */
#ifndef GF_MODEL_WIRE_H
#define GF_MODEL_WIRE_H

#include "base/text.h"

typedef enum gf_request_part {
    GF_PART_TOOL,
    GF_PART_ARGUMENTS,
    GF_PART_TOKEN,
    GF_PART_NUMBER,
    GF_PARTS,
} gf_request_part;

/* Both are JSON text, which the generator may have damaged. A field with no key is left out. */
typedef struct gf_wire_field {
    const char *key, *value;
} gf_wire_field;

typedef struct gf_wire {
    const char *transport;      /* the name that selects it in a policy */
    const char *keys[GF_PARTS]; /* as JSON text; NULL for a part that it does not carry */
    bool reply_can_fail;        /* a client can make the reply impossible to write */
    /* Lays the fields out as one request: the parts in their order, then any others. NULL if the
     * adapter is handed values, so that no request can be raw, split or merged. */
    void (*write)(const gf_wire_field *fields, size_t count, gf_text *text);
    /* Whether every server must take these bytes as one request, once $SEQ is filled in. */
    bool (*is_request)(gf_bytes raw);
} gf_wire;

/* The format of the transport with that name. */
typedef const gf_wire *gf_wire_finder(const char *transport);

#endif
