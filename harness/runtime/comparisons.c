#include "harness/runtime/comparisons.h"

#include <string.h>

enum { CELLS = 1 << 13, OF_ONE_SITE = 96, OF_ONE_OPERAND = 8 };

gf_event_buffer *volatile gf_comparisons_buffer;

/* By hash. Threads may race here, which at worst loses or doubles a record. */
static struct {
    uint8_t pairs[8 * CELLS], wanted[CELLS], sites[CELLS];
} counts;

void gf_comparisons_trace(gf_event_buffer *buffer)
{
    if (buffer != NULL)
        memset(&counts, 0, sizeof counts);
    gf_comparisons_buffer = buffer;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* The place for a record whose operands have these hashes, or NULL. */
static gf_compared *admit(uint32_t site, uint64_t found, uint64_t wanted)
{
    gf_event_buffer *buffer = gf_comparisons_buffer;
    uint64_t of_site = mix(0, site), of_wanted = mix(of_site, wanted);
    uint8_t *pair = &counts.pairs[mix(of_wanted, found) % sizeof counts.pairs];
    uint8_t *alike = &counts.wanted[of_wanted % CELLS], *here = &counts.sites[of_site % CELLS];
    if (buffer == NULL || *pair != 0 || *alike >= OF_ONE_OPERAND || *here >= OF_ONE_SITE)
        return NULL;
    ++*pair, ++*alike, ++*here;
    uint32_t index = buffer->comparison_count++;
    if (index >= GF_COMPARISONS_MAX)
        return NULL;
    buffer->comparisons[index].site = site;
    buffer->comparisons[index].step = (uint16_t)buffer->step;
    return &buffer->comparisons[index];
}

static uint8_t cut(gf_bytes text)
{
    return text.size < GF_OPERAND_MAX ? (uint8_t)text.size : GF_OPERAND_MAX;
}

void gf_compared_texts(uint32_t site, gf_comparison_kind kind, gf_bytes found, gf_bytes wanted,
                       bool fixed)
{
    gf_compared *record = admit(site, gf_hash(GF_HASH_START, found.data, cut(found)),
                                gf_hash(GF_HASH_START, wanted.data, cut(wanted)));
    if (record == NULL)
        return;
    record->kind = kind;
    record->fixed = fixed;
    memcpy(record->texts[0], found.data, record->sizes[0] = cut(found));
    memcpy(record->texts[1], wanted.data, record->sizes[1] = cut(wanted));
}

void gf_compared_numbers(uint32_t site, uint64_t found, uint64_t wanted, bool fixed)
{
    gf_compared *record = admit(site, found, wanted);
    if (record == NULL)
        return;
    record->kind = GF_COMPARED_NUMBER;
    record->fixed = fixed;
    record->sizes[0] = record->sizes[1] = 0;
    record->numbers[0] = found;
    record->numbers[1] = wanted;
}
