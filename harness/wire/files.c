/* A JSON object in each req_NNNNNN file, answered in res_NNNNNN. */
#include "harness/wire/object.h"
#include "harness/wire/wires.h"

static bool is_request(gf_bytes raw)
{
    return gf_object_is_request(raw, "seq");
}

const gf_wire gf_wire_files = {
    .transport = "file",
    .keys = {GF_OBJECT_KEYS, [GF_PART_NUMBER] = "\"seq\""},
    .reply_can_fail = true,
    .write = gf_object_write,
    .is_request = is_request,
};
