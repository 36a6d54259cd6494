#include "harness/runtime/c/coverage.h"

#include <dlfcn.h>
#include <stdio.h>

#include "base/file.h"
#include "base/symbols.h"
#include "base/text.h"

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
    gf_frame *frames; /* one for each row, once asked for */
    const char *root;
} loaded;

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end)
{
    loaded.counters = start;
    loaded.counter_count = (size_t)(end - start);
}

void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end)
{
    loaded.rows = (const table_row *)start;
    loaded.row_count = (size_t)((const table_row *)end - loaded.rows);
}

/* All at once: starting the symbolizer costs more than thousands of answers. */
static gf_frame *symbolize_rows(void)
{
    gf_frame *frames = gf_alloc(loaded.row_count, sizeof *frames);
    Dl_info library;
    if (dladdr(loaded.rows, &library) == 0)
        return frames;
    char *module = gf_strdup(library.dli_fname);
    for (size_t i = 0; i < loaded.row_count; i++) {
        frames[i].module = module;
        frames[i].offset = (uintptr_t)loaded.rows[i].address - (uintptr_t)library.dli_fbase;
    }
    gf_frames_symbolize(frames, loaded.row_count);
    return frames;
}

static bool locate(size_t counter, char *path, size_t path_size, unsigned *line)
{
    if (counter >= loaded.row_count)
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

void gf_counters_bind(gf_binding *binding, const char *root)
{
    loaded.root = root;
    binding->counters = loaded.counters;
    binding->counter_count =
        loaded.counter_count < GF_COVERAGE_MAX ? loaded.counter_count : GF_COVERAGE_MAX;
    binding->locate = locate;
}
