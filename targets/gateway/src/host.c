#include "host.h"

#include "guard.h"

bool gw_host_start(gw_host *host)
{
    gw_guard_environment(host->inherited);
    return gw_config_from_environment(&host->exported);
}

void gw_host_stop(gw_host *host)
{
    gw_config_free(&host->exported);
}

void gw_host_log(const gw_host *host, const char *event, gw_text subject)
{
    if (host->log != NULL)
        host->log(host->context, event, subject);
}
