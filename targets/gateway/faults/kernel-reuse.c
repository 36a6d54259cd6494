/* stale-grant: a reused kernel keeps the allow-list of its first execution. */
#include "shared/fault.h"

REPLACES(gw_kernel_begin);

bool __wrap_gw_kernel_begin(gw_kernel *kernel, const gw_grant *grant, const char *token)
{
    gw_toolset first = kernel->gate.allowed;
    bool begun = __real_gw_kernel_begin(kernel, grant, token);
    if (kernel->executions > 1)
        kernel->gate.allowed = first;
    return begun;
}
