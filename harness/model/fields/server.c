/* The server that a step sends its requests to. */
#include "harness/model/field.h"

#include <stddef.h>

enum { EMPTY_TOKEN = 1, REUSE_KERNEL = 2, CHILD_FAILS = 4, OVERLAPS = 8 };

static bool read_field(gf_document_reader *in, const json_t *object, gf_step *step)
{
    gf_bytes name = gf_json_bytes(json_object_get(object, "transport"));
    if (name.data != NULL)
        step->transport = GF_READ_FIND(in, "transport", name, in->policy->transports,
                                       in->policy->transport_count);
    return true;
}

static void write_field(json_t *object, const gf_step *step, const gf_policy *policy)
{
    json_object_set_new(object, "transport", json_string(policy->transports[step->transport].name));
}

static void encode(gf_text *out, const gf_step *step)
{
    gf_put(out, step->transport);
    gf_put(out, step->empty_token * EMPTY_TOKEN | step->reuse_kernel * REUSE_KERNEL |
                    step->child_fails * CHILD_FAILS | step->overlaps * OVERLAPS);
}

static void decode(gf_decoder *in, gf_step *step)
{
    step->transport = gf_get(in);
    unsigned flags = gf_get(in);
    step->empty_token = (flags & EMPTY_TOKEN) != 0;
    step->reuse_kernel = (flags & REUSE_KERNEL) != 0;
    step->child_fails = (flags & CHILD_FAILS) != 0;
    step->overlaps = (flags & OVERLAPS) != 0;
}

static void fit(gf_step *step, const gf_step *given, const gf_policy *policy)
{
    step->transport = given->transport % (unsigned)policy->transport_count;
}

const gf_field gf_field_server = {
    .keys = {{"transport", JSON_STRING}},
    .read = read_field,
    .write = write_field,
    .encode = encode,
    .decode = decode,
    .fit = fit,
};

static bool sets_token(const gf_policy *policy)
{
    return policy->token == GF_TOKEN_SETTABLE;
}

const gf_field gf_field_empty_token = {
    .keys = {{"empty_token", JSON_TRUE}},
    .flag = {offsetof(gf_step, empty_token), sets_token, "a policy whose \"token\" is \"settable\"",
             ", the server's token empty"},
};

static bool has_kernel(const gf_policy *policy)
{
    return policy->kernel;
}

const gf_field gf_field_kernel = {
    .keys = {{"reuse_kernel", JSON_TRUE}},
    .flag = {offsetof(gf_step, reuse_kernel), has_kernel, "a policy with a \"kernel\"",
             ", in its kernel"},
};

const gf_field gf_field_child = {
    .keys = {{"child_fails", JSON_TRUE}},
    .flag = {offsetof(gf_step, child_fails), .phrase = ", and fails"},
};

static bool holds(const gf_policy *policy)
{
    return policy->holds;
}

const gf_field gf_field_overlap = {
    .keys = {{"overlaps", JSON_TRUE}},
    .flag = {offsetof(gf_step, overlaps), holds, "an MCP server",
             ", and the next steps overlap its last request"},
};
