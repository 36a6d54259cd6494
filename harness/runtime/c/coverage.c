#include "harness/runtime/c/coverage.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/symbols.h"
#include "harness/runtime/c/image.h"

typedef struct table_row {
    const char *address;
    uintptr_t flags;
} table_row;

/* Global, because neither the compiler's hooks nor `locate` take a context. */
static struct {
    uint8_t *counters;
    size_t counter_count;
    const table_row *rows;
    size_t row_count;
    Dl_info library;
    GF_ARRAY(uint32_t) own; /* the rows of the target's own blocks, which alone are passed on */
    gf_frame *frames;       /* one for each of those, once asked for */
    const char *root;
    bool bound; /* a library that the target loads later must not take its place */
} loaded;

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end)
{
    if (loaded.bound)
        return;
    loaded.counters = start;
    loaded.counter_count = (size_t)(end - start);
}

void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end)
{
    if (loaded.bound)
        return;
    loaded.rows = (const table_row *)start;
    loaded.row_count = (size_t)((const table_row *)end - loaded.rows);
}

static uint64_t offset_of(size_t row)
{
    return (uintptr_t)loaded.rows[row].address - (uintptr_t)loaded.library.dli_fbase;
}

/* All at once: starting the symbolizer costs more than thousands of answers. */
static gf_frame *symbolize_rows(void)
{
    gf_frame *frames = gf_alloc(loaded.own.count, sizeof *frames);
    char *module = gf_strdup(loaded.library.dli_fname);
    for (size_t i = 0; i < loaded.own.count; i++)
        frames[i] = (gf_frame){.module = module, .offset = offset_of(loaded.own.items[i])};
    gf_frames_symbolize(frames, loaded.own.count);
    return frames;
}

static bool locate(size_t counter, char *path, size_t path_size, unsigned *line)
{
    if (counter >= loaded.own.count)
        return false;
    if (loaded.frames == NULL)
        loaded.frames = symbolize_rows();
    const gf_frame *frame = &loaded.frames[counter];
    if (frame->path == NULL || frame->line == 0)
        return false;
    *line = frame->line;
    int length = snprintf(path, path_size, "%s", gf_path_below(frame->path, loaded.root));
    return (size_t)length < path_size;
}

static void take_counters(uint8_t *taken)
{
    const uint8_t *counters = loaded.counters;
    const uint32_t *own = loaded.own.items;
    for (size_t i = 0, count = loaded.own.count; taken != NULL && i < count; i++)
        taken[i] = counters[own[i]];
    memset(loaded.counters, 0, loaded.counter_count);
}

static int compare_offsets(const void *left, const void *right)
{
    uint64_t one = *(const uint64_t *)left, other = *(const uint64_t *)right;
    return (one > other) - (one < other);
}

/* How many of the sorted `offsets` are at most `limit`. */
static size_t count_up_to(const gf_offsets *offsets, uint64_t limit)
{
    size_t low = 0, high = offsets->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (offsets->items[middle] <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* clang adds UBSan's checks before the counters, so each check has a counted block that reports
 * its failure. That is the last block to start before a call of UBSan. */
static void choose_own_rows(gf_bytes image)
{
    gf_offsets calls = {0},
               starts = {gf_alloc(loaded.row_count, sizeof(uint64_t)), .count = loaded.row_count};
    for (size_t row = 0; row < starts.count; row++)
        starts.items[row] = offset_of(row);
    qsort(starts.items, starts.count, sizeof *starts.items, compare_offsets);
    gf_image_find_uses(image, "__ubsan_handle_", &calls);
    bool *reports = gf_alloc(starts.count + 1, sizeof *reports);
    for (size_t i = 0; i < calls.count; i++)
        reports[count_up_to(&starts, calls.items[i])] = true;
    for (size_t row = 0; row < loaded.row_count && loaded.own.count < GF_COVERAGE_MAX; row++)
        if (!reports[count_up_to(&starts, offset_of(row))])
            GF_PUSH(&loaded.own, (uint32_t)row);
    free(reports);
    free(starts.items);
    free(calls.items);
}

void gf_counters_bind(gf_binding *binding, gf_bytes image, const char *root)
{
    if (loaded.row_count == 0 || loaded.row_count != loaded.counter_count ||
        dladdr(loaded.rows, &loaded.library) == 0)
        return;
    loaded.root = root;
    loaded.bound = true;
    choose_own_rows(image);
    binding->counter_count = loaded.own.count;
    binding->take_counters = take_counters;
    binding->locate = locate;
}
