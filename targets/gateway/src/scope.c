#include "scope.h"

#include <stdlib.h>

const char *gw_profile_home(const char *home)
{
    return home != NULL ? home : getenv(GW_HOME_VARIABLE);
}

bool gw_scope_enter(gw_scope *scope, const gw_host *host, const char *home)
{
    scope->exported = &host->exported;
    return gw_config_load(&scope->own, gw_profile_home(home));
}

const char *gw_scope_get(const gw_scope *scope, const gw_setting *setting)
{
    ptrdiff_t index = setting - gw_settings;
    if (scope->own.values[index] != NULL)
        return scope->own.values[index];
    if (scope->exported->values[index] != NULL)
        return scope->exported->values[index];
    return setting->fallback;
}

void gw_scope_leave(gw_scope *scope)
{
    gw_config_free(&scope->own);
}
