/* A target whose steps record what the runtime tells them. probe.py does the same. */
#include "grantfence.h"

static void note(const char *key)
{
    gf_record_value(key, gf_is_confirming() ? "True" : "False");
}

static void begin_turn(void *session)
{
    (void)session;
    note("begin_turn");
}

static void lookup(void *session)
{
    (void)session;
    note("lookup");
}

static void offer(void *session, const gf_grant *grant)
{
    (void)session;
    (void)grant;
    note("offer");
}

const gf_target gf_adapter = {GF_ABI_VERSION, GF_JSON({"tools" : ["a"]}), .begin_turn = begin_turn,
                              .lookup = lookup, .offer = offer};
