"""A C target loads when its header's gf_target was shorter or longer than today's."""

import pytest

# The struct of another release: today's up to `execute`, and then MORE.
ADAPTER = """\
#include <stdlib.h>
#define gf_adapter todays_adapter
#include "grantfence.h"
#undef gf_adapter

static void execute(void *session, gf_execution *execution)
{
    for (const gf_request *request; (request = gf_request_next(execution));) {
        if (execution->grant.names.count > 0)
            gf_record_call(request->tool.data, request->arguments, session);
        gf_record_reply(request);
    }
}

#define POLICY GF_JSON({"tools": ["a"]})
struct shorter {
    unsigned version;
    const char *policy;
    void (*before[8])(void);
    void (*execute)(void *, gf_execution *);
};
_Static_assert(sizeof(struct shorter) == offsetof(gf_target, delegate), "");
"""
SHORTER = "const struct shorter gf_adapter = {GF_ABI_VERSION, POLICY, .execute = execute};"
# What lies after the symbol would pass for a `delegate`.
SHORTER_BEFORE_OTHER_DATA = """
__attribute__((used)) static const gf_target data = {
    GF_ABI_VERSION, POLICY, .execute = execute, .delegate = execute};
__asm__(".globl gf_adapter; .set gf_adapter, data; .size gf_adapter, 11 * 8");
"""
LONGER = """
const struct { gf_target today; void (*later[40])(void); } gf_adapter = {
    {GF_ABI_VERSION, POLICY, .execute = execute}, {[0 ... 39] = abort}};
"""


@pytest.mark.parametrize(
    "definition", [SHORTER, SHORTER_BEFORE_OTHER_DATA, LONGER], ids=["shorter", "packed", "longer"]
)
def test_an_adapter_has_only_the_steps_within_its_own_size(grantfence, definition):
    grantfence("cc", "-o", "other.gf", grantfence.write("other.c", ADAPTER + definition))
    step = {"grant": ["a"], "requests": [{"tool": "a"}]}
    executes = grantfence.scenario("a.json", {"do": "execute"} | step)
    assert grantfence("replay", "other.gf", executes).stdout.startswith("fixed")
    delegates = grantfence.scenario("b.json", {"do": "delegate"} | step)
    done = grantfence("replay", "other.gf", delegates, status=None)
    assert "delegate" in done.stdout + done.stderr and not done.stdout.startswith("fixed")
