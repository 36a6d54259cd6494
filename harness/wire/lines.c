/* A JSON object on each line of a socket. */
#include "harness/wire/object.h"
#include "harness/wire/wires.h"

static bool is_request(gf_bytes raw)
{
    return !gf_bytes_contain(raw, "\n") && gf_object_is_request(raw, NULL);
}

const gf_wire gf_wire_lines = {
    .transport = "socket",
    .keys = {GF_OBJECT_KEYS},
    .write = gf_object_write,
    .is_request = is_request,
};
