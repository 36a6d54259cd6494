/* Texts that describe an allow-list. They enforce nothing: the gate does. */
#ifndef GW_OFFER_H
#define GW_OFFER_H

#include "catalog.h"

/* The caller frees each. NULL when memory runs out. */

/* A Python module for the script to import, with a function for each tool. */
char *gw_offer_stubs(gw_toolset allowed);
/* The line shown to the model after its script fails. */
char *gw_offer_hint(gw_toolset allowed);

#endif
