/* Sites, points and accesses. These run inside the target's calls, in ThreadSanitizer's sight, so
 * they call no function of libc without hiding it. */
#include <string.h>

#include "harness/runtime/state.h"

bool gf_preempt_active;

gf_tracing gf_preempt_tracing(void)
{
    return gf_preempt_active ? gf_executor_current()->options.tracing : GF_TRACE_NOTHING;
}

bool gf_preempt_is_wanted(void)
{
    if (!gf_preempt_active)
        return false;
    const gf_executor *executor = gf_executor_current();
    const gf_thread *lane = gf_lane_current();
    return executor->options.tracing != GF_TRACE_NOTHING || (lane != NULL && lane->hits_left > 0);
}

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

gf_site gf_site_get(uint64_t key, const char *file, const char *function, unsigned line)
{
    gf_executor *executor = gf_executor_current();
    if (executor == NULL)
        return 0;
    gf_access_log *log = &executor->buffer->accesses;
    gf_site site = *slot_for(log, key);
    if (site != 0)
        return site;
    gf_spinlock_lock(&executor->spinlock);
    gf_site *slot = slot_for(log, key);
    if (*slot == 0 && log->site_count < GF_SITES_MAX) {
        log->sites[log->site_count + 1] =
            (gf_site_record){key, add_name(log, file), add_name(log, function), line, 0};
        *slot = (gf_site)++log->site_count;
    }
    gf_spinlock_unlock(&executor->spinlock);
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

/* An access takes the entry of the point just before it, which halves a C target's access trace. */
static gf_access *entry_for(gf_access_log *log, const gf_access *access)
{
    uint32_t count = log->access_count;
    if (count > GF_ACCESSES_MAX)
        return NULL;
    gf_access *last = count > 0 ? &log->accesses[count - 1] : NULL;
    if (last != NULL && !access->is_point && last->kind == GF_ACCESS_NOTHING &&
        last->site == access->site && last->part == access->part && gf_lane_current() != NULL)
        return last;
    uint32_t index = atomic_fetch_add(&log->access_count, 1);
    if (index >= GF_ACCESSES_MAX)
        return NULL;
    log->accesses[index].is_point = access->is_point;
    return &log->accesses[index];
}

void gf_access_note(gf_access access, const char *name, const char *value)
{
    gf_tracing depth = gf_preempt_tracing();
    if (depth == GF_TRACE_NOTHING)
        return;
    gf_executor *executor = gf_executor_current();
    gf_access_log *log = &executor->buffer->accesses;
    const gf_thread *lane = gf_lane_current() ? gf_lane_current() : executor->running;
    if (lane == NULL)
        return;
    access.step = (uint16_t)lane->step;
    access.part = executor->loose ? GF_NO_PART : (uint16_t)lane->part;
    gf_access *entry = entry_for(log, &access);
    if (entry == NULL)
        return;
    access.is_point = entry->is_point;
    access.name = depth == GF_TRACE_VALUES ? add_text(log, name) : 0;
    access.value = depth == GF_TRACE_VALUES ? add_text(log, value) : 0;
    *entry = access;
}

void gf_access_variable(gf_access_kind kind, gf_site site, const char *name)
{
    if (gf_preempt_tracing() == GF_TRACE_NOTHING)
        return;
    gf_hide_accesses();
    uint64_t object = GF_NAMED_OBJECT(gf_hash(GF_HASH_START, name, strlen(name)));
    gf_show_accesses();
    gf_access_note((gf_access){object, 1, kind, site, .is_variable = true}, name, NULL);
}

bool gf_point_reach(gf_site site)
{
    gf_thread *lane = gf_lane_current();
    if (!gf_preempt_active || lane == NULL || lane->action != GF_ACTION_STEP || site == 0)
        return false;
    gf_access_note((gf_access){.site = site, .is_point = true}, NULL, NULL);
    return lane->hits_left > 0 &&
           lane->executor->buffer->accesses.sites[site].place == lane->place &&
           --lane->hits_left == 0;
}

void gf_point_pause(void)
{
    gf_thread *lane = gf_lane_current();
    if (lane == NULL)
        return;
    gf_hide_accesses();
    gf_lane_suspend(lane, GF_LANE_PAUSED);
    gf_show_accesses();
}
