#include "cache.h"

#include <string.h>

static bool add_number(gw_buffer *key, size_t number)
{
    return gw_buffer_add(key, (const char *)&number, sizeof number);
}

/* Lengths, not separators: a name may hold any byte, and two grants must never share a key. */
static bool add_names(gw_buffer *key, gw_names names)
{
    bool added = add_number(key, names.count);
    for (size_t i = 0; added && i < names.count; i++)
        added = add_number(key, names.items[i].size) &&
                gw_buffer_add(key, names.items[i].data, names.items[i].size);
    return added;
}

/* Empty when memory runs out. */
static gw_buffer key_of(const gw_grant *grant)
{
    gw_buffer key = {0};
    if (!add_number(&key, grant->kind) || !add_names(&key, grant->names) ||
        !add_names(&key, grant->disabled))
        gw_buffer_free(&key);
    return key;
}

bool gw_cache_find(const gw_cache *cache, const gw_grant *grant, gw_toolset *tools)
{
    gw_buffer key = key_of(grant);
    bool found = false;
    for (size_t i = 0; key.size > 0 && !found && i < GW_CACHE_ENTRIES; i++) {
        const gw_buffer *other = &cache->entries[i].key;
        found = other->size == key.size && memcmp(other->data, key.data, key.size) == 0;
        if (found)
            *tools = cache->entries[i].tools;
    }
    gw_buffer_free(&key);
    return found;
}

void gw_cache_store(gw_cache *cache, const gw_grant *grant, gw_toolset tools)
{
    gw_buffer_free(&cache->entries[cache->oldest].key);
    cache->entries[cache->oldest].key = key_of(grant);
    cache->entries[cache->oldest].tools = tools;
    cache->oldest = (cache->oldest + 1) % GW_CACHE_ENTRIES;
}

void gw_cache_free(gw_cache *cache)
{
    for (size_t i = 0; i < GW_CACHE_ENTRIES; i++)
        gw_buffer_free(&cache->entries[i].key);
}
