/* One profile's settings, for one turn. A scope never writes the process environment. */
#ifndef GW_SCOPE_H
#define GW_SCOPE_H

#include "host.h"

typedef struct gw_scope {
    const gw_config *exported;
    gw_config own;
} gw_scope;

/* The folder of the profile at `home`. NULL stands for the process's own, which may be NULL too. */
const char *gw_profile_home(const char *home);

/* Loads the profile's configuration, once. If that fails the scope has no values of its own, and
 * the result is false. Leave it either way. */
bool gw_scope_enter(gw_scope *scope, const gw_host *host, const char *home);
/* The profile's own value, else what the shell exported, else the default. */
const char *gw_scope_get(const gw_scope *scope, const gw_setting *setting);
void gw_scope_leave(gw_scope *scope);

#endif
