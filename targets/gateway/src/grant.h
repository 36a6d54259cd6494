/* A grant, and the one resolver that turns it into tools. */
#ifndef GW_GRANT_H
#define GW_GRANT_H

#include "catalog.h"

typedef struct gw_names {
    const gw_text *items;
    size_t count;
} gw_names;

/* "No grant" is a kind of its own, so that it is never inferred from an empty list. */
typedef enum gw_grant_kind {
    GW_GRANT_UNLOADED, /* loading failed: nothing. It is zero, so a blank grant fails closed. */
    GW_GRANT_LIST,     /* the tools that `names` match, less those that `disabled` match */
    GW_GRANT_GROUPS,   /* the groups in `names`, less those in `disabled` */
    GW_GRANT_OMITTED,  /* the caller sets no limit of its own: the ceiling */
} gw_grant_kind;

typedef struct gw_grant {
    gw_grant_kind kind;
    gw_names names;
    gw_names disabled;
} gw_grant;

/* The known tools that `grant` names, whether or not a sandbox can reach them. */
gw_toolset gw_grant_resolve(const gw_grant *grant);

#endif
