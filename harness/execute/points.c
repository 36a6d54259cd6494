/* Sites, points and accesses. These run inside the target's calls, in ThreadSanitizer's sight, so
 * they call no function of libc without hiding it. */
#include <string.h>

#include "harness/execute/state.h"

bool gf_preempt_active;

gf_depth gf_preempt_depth(void)
{
    return gf_preempt_active ? gf_executor_current()->manner.survey : GF_SURVEY_NONE;
}

bool gf_preempt_is_wanted(void)
{
    if (!gf_preempt_active)
        return false;
    const gf_executor *executor = gf_executor_current();
    const gf_lane *lane = gf_lane_current();
    return executor->manner.survey != GF_SURVEY_NONE || (lane != NULL && lane->hits_left > 0);
}

static uint32_t copy_text(char *pool, uint32_t offset, const char *string, size_t size)
{
    if (offset == 0 || offset + size >= GF_SURVEY_TEXT)
        return 0;
    memcpy(pool + offset, string, size);
    return offset;
}

static uint32_t add_name(gf_survey *survey, const char *name)
{
    if (name == NULL)
        return 0;
    gf_hide_accesses();
    size_t size = strlen(name) + 1;
    uint32_t offset = copy_text(survey->names, survey->names_size + 1, name, size);
    survey->names_size += offset > 0 ? size : 0;
    gf_show_accesses();
    return offset;
}

static gf_site *slot_for(gf_survey *survey, uint64_t key)
{
    size_t at = (key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % GF_COUNT(survey->index);
    while (survey->index[at] != 0 && survey->sites[survey->index[at]].key != key)
        at = (at + 1) % GF_COUNT(survey->index);
    return &survey->index[at];
}

gf_site gf_site_get(uint64_t key, const char *file, const char *function, unsigned line)
{
    gf_executor *executor = gf_executor_current();
    if (executor == NULL)
        return 0;
    gf_survey *survey = &executor->tape->survey;
    gf_site site = *slot_for(survey, key);
    if (site != 0)
        return site;
    gf_latch_lock(&executor->latch);
    gf_site *slot = slot_for(survey, key);
    if (*slot == 0 && survey->site_count < GF_SITES_MAX) {
        survey->sites[survey->site_count + 1] =
            (gf_site_record){key, add_name(survey, file), add_name(survey, function), line, 0};
        *slot = (gf_site)++survey->site_count;
    }
    gf_latch_unlock(&executor->latch);
    return *slot;
}

static uint32_t add_text(gf_survey *survey, const char *string)
{
    if (string == NULL || survey->text_size >= GF_SURVEY_TEXT)
        return 0;
    gf_hide_accesses();
    size_t size = strlen(string) + 1;
    uint32_t offset =
        copy_text(survey->text, atomic_fetch_add(&survey->text_size, size), string, size);
    gf_show_accesses();
    return offset;
}

/* An access takes the entry of the point just before it, which halves a C target's survey. */
static gf_touch *entry_for(gf_survey *survey, const gf_touch *touch)
{
    uint32_t count = survey->touch_count;
    if (count > GF_TOUCHES_MAX)
        return NULL;
    gf_touch *last = count > 0 ? &survey->touches[count - 1] : NULL;
    if (last != NULL && !touch->is_point && last->kind == GF_TOUCH_NOTHING &&
        last->site == touch->site && last->part == touch->part && gf_lane_current() != NULL)
        return last;
    uint32_t index = atomic_fetch_add(&survey->touch_count, 1);
    if (index >= GF_TOUCHES_MAX)
        return NULL;
    survey->touches[index].is_point = touch->is_point;
    return &survey->touches[index];
}

void gf_touch_note(gf_touch touch, const char *name, const char *value)
{
    gf_depth depth = gf_preempt_depth();
    if (depth == GF_SURVEY_NONE)
        return;
    gf_executor *executor = gf_executor_current();
    gf_survey *survey = &executor->tape->survey;
    const gf_lane *lane = gf_lane_current() ? gf_lane_current() : executor->running;
    if (lane == NULL)
        return;
    touch.step = (uint16_t)lane->step;
    touch.part = executor->loose ? GF_NO_PART : (uint16_t)lane->part;
    gf_touch *entry = entry_for(survey, &touch);
    if (entry == NULL)
        return;
    touch.is_point = entry->is_point;
    touch.name = depth == GF_SURVEY_VALUES ? add_text(survey, name) : 0;
    touch.value = depth == GF_SURVEY_VALUES ? add_text(survey, value) : 0;
    *entry = touch;
}

void gf_touch_variable(gf_touch_kind kind, gf_site site, const char *name)
{
    if (gf_preempt_depth() == GF_SURVEY_NONE)
        return;
    gf_hide_accesses();
    uint64_t object = GF_NAMED_OBJECT(gf_hash(GF_HASH_START, name, strlen(name)));
    gf_show_accesses();
    gf_touch_note((gf_touch){object, 1, kind, site, .is_variable = true}, name, NULL);
}

bool gf_point_reach(gf_site site)
{
    gf_lane *lane = gf_lane_current();
    if (!gf_preempt_active || lane == NULL || lane->action != GF_ACTION_STEP || site == 0)
        return false;
    gf_touch_note((gf_touch){.site = site, .is_point = true}, NULL, NULL);
    return lane->hits_left > 0 && lane->executor->tape->survey.sites[site].place == lane->place &&
           --lane->hits_left == 0;
}

void gf_point_pause(void)
{
    gf_lane *lane = gf_lane_current();
    if (lane == NULL)
        return;
    gf_hide_accesses();
    gf_lane_suspend(lane, GF_LANE_PAUSED);
    gf_show_accesses();
}
