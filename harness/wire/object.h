/* What the formats that send one flat JSON object share. */
#ifndef GF_WIRE_OBJECT_H
#define GF_WIRE_OBJECT_H

#include "harness/model/wire.h"

#define GF_OBJECT_KEYS                                                                             \
    [GF_PART_TOOL] = "\"tool\"", [GF_PART_ARGUMENTS] = "\"args\"", [GF_PART_TOKEN] = "\"token\""

void gf_object_write(const gf_wire_field *fields, size_t count, gf_text *text);
/* Whether `raw` is a small object with a tool and its arguments, and its own number under
 * `number_key` unless that is NULL. */
bool gf_object_is_request(gf_bytes raw, const char *number_key);

#endif
