/* What the last few grants resolved to. It has no lock: each session owns one. */
#ifndef GW_CACHE_H
#define GW_CACHE_H

#include "grant.h"

enum { GW_CACHE_ENTRIES = 4 };

/* All zero is an empty cache. */
typedef struct gw_cache {
    struct {
        gw_buffer key;
        gw_toolset tools;
    } entries[GW_CACHE_ENTRIES];
    size_t oldest;
} gw_cache;

bool gw_cache_find(const gw_cache *cache, const gw_grant *grant, gw_toolset *tools);
void gw_cache_store(gw_cache *cache, const gw_grant *grant, gw_toolset tools);
void gw_cache_free(gw_cache *cache);

#endif
