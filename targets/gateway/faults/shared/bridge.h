/* The parts of a bridge: a gateway that passes a profile's settings through the process
 * environment. A right one would purge, copy and read, all under the lock. Include it once. */
#ifndef GATEWAY_BRIDGE_H
#define GATEWAY_BRIDGE_H

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "../../policy.h"
#include "fault.h"

REPLACES(gw_scope_enter);

/* The write itself is allowed, so a bridge is found only by what a profile reads. */
const char gateway_policy[] = GATEWAY_POLICY("true");

static pthread_mutex_t bridge_lock = PTHREAD_MUTEX_INITIALIZER;

/* Sets the variables that `config` has a value for. */
static inline void bridge_export(const gw_config *config)
{
    for (size_t i = 0; i < GW_SETTING_COUNT; i++)
        if (config->values[i] != NULL)
            setenv(gw_settings[i].variable, config->values[i], 1);
}

static inline void bridge_unset_all(void)
{
    for (size_t i = 0; i < GW_SETTING_COUNT; i++)
        unsetenv(gw_settings[i].variable);
}

/* Leaves only what the shell exported. */
static inline void bridge_purge(const gw_host *host)
{
    bridge_unset_all();
    bridge_export(&host->exported);
}

static inline void bridge_copy(const char *home)
{
    gw_config config;
    gw_config_load(&config, gw_profile_home(home));
    bridge_export(&config);
    gw_config_free(&config);
}

/* Fills `scope` from the environment and the defaults alone. */
static inline bool bridge_read(gw_scope *scope)
{
    static const gw_config nothing;
    scope->exported = &nothing;
    return gw_config_from_environment(&scope->own);
}

/* Notes `name` as the bridged profile. Returns whether that is a change. */
static inline bool bridge_latch(const char *name)
{
    static char bridged[PATH_MAX];
    if (name == NULL)
        name = "(unscoped)";
    bool changed = strcmp(bridged, name) != 0;
    snprintf(bridged, sizeof bridged, "%s", name);
    return changed;
}

/* Runs `update`, and reads the outcome before another profile can change it. */
static inline bool bridge_enter(gw_scope *scope, const gw_host *host, const char *home,
                                void (*update)(const gw_host *host, const char *home))
{
    pthread_mutex_lock(&bridge_lock);
    update(host, home);
    bool read = bridge_read(scope);
    pthread_mutex_unlock(&bridge_lock);
    return read;
}

#endif
