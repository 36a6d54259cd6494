/* A target that does next to nothing, so that what is timed is the harness. */
#include "grantfence.h"

static _Atomic unsigned calls;

static void offer(void *session, const gf_grant *grant)
{
    (void)session;
    (void)grant;
    calls += 1;
}

const gf_target gf_adapter = {GF_ABI_VERSION, GF_JSON({"tools" : [ "a", "b" ]}), .offer = offer};
