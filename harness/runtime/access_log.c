#include "harness/runtime/access_log.h"

#include <string.h>

#include "base/memory.h"
#include "harness/runtime/annotations.h"
#include "harness/runtime/protocol/sync.h"

static uint32_t copy_text(char *pool, uint32_t offset, const char *string, size_t size)
{
    if (offset == 0 || offset + size >= GF_ACCESS_TEXT)
        return 0;
    memcpy(pool + offset, string, size);
    return offset;
}

static uint32_t add_name(gf_access_log *log, const char *name)
{
    if (name == NULL)
        return 0;
    gf_hide_accesses();
    size_t size = strlen(name) + 1;
    uint32_t offset = copy_text(log->names, log->names_size + 1, name, size);
    log->names_size += offset > 0 ? size : 0;
    gf_show_accesses();
    return offset;
}

static gf_site *slot_for(gf_access_log *log, uint64_t key)
{
    size_t at = (key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % GF_COUNT(log->index);
    while (log->index[at] != 0 && log->sites[log->index[at]].key != key)
        at = (at + 1) % GF_COUNT(log->index);
    return &log->index[at];
}

gf_site gf_access_log_site(gf_access_log *log, uint64_t key, const char *file, const char *function,
                           unsigned line)
{
    /* Not in the log, which outlives a process that is killed while it holds the lock. */
    static gf_spinlock spinlock;
    gf_site site = *slot_for(log, key);
    if (site != 0)
        return site;
    gf_spinlock_lock(&spinlock);
    gf_site *slot = slot_for(log, key);
    if (*slot == 0 && log->site_count < GF_SITES_MAX) {
        log->sites[log->site_count + 1] =
            (gf_site_record){key, add_name(log, file), add_name(log, function), line, 0};
        *slot = (gf_site)++log->site_count;
    }
    gf_spinlock_unlock(&spinlock);
    return *slot;
}

static uint32_t add_text(gf_access_log *log, const char *string)
{
    if (string == NULL || log->text_size >= GF_ACCESS_TEXT)
        return 0;
    gf_hide_accesses();
    size_t size = strlen(string) + 1;
    uint32_t offset = copy_text(log->text, atomic_fetch_add(&log->text_size, size), string, size);
    gf_show_accesses();
    return offset;
}

static void fill(gf_access_log *log, uint32_t index, gf_access access, const char *name,
                 const char *value)
{
    access.name = add_text(log, name);
    access.value = add_text(log, value);
    log->accesses[index] = access;
}

void gf_access_log_add(gf_access_log *log, gf_access access, const char *name, const char *value)
{
    if (log->access_count > GF_ACCESSES_MAX)
        return;
    uint32_t index = atomic_fetch_add(&log->access_count, 1);
    if (index < GF_ACCESSES_MAX)
        fill(log, index, access, name, value);
}

void gf_access_log_merge(gf_access_log *log, gf_access access, const char *name, const char *value)
{
    uint32_t index = log->access_count - 1;
    const gf_access *last = index < GF_ACCESSES_MAX ? &log->accesses[index] : NULL;
    if (last == NULL || access.is_point || last->kind != GF_ACCESS_NOTHING ||
        last->site != access.site || last->part != access.part)
        return gf_access_log_add(log, access, name, value);
    access.is_point = last->is_point;
    fill(log, index, access, name, value);
}
