#include "tsan/alarms/alarms.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

enum { FRAMES_SHOWN = 16, SOURCE_MAX = 16 << 20 };

static bool is_within(const gf_frame *frame, const char *module)
{
    struct stat one, other;
    return frame->module != NULL && module != NULL &&
           (strcmp(frame->module, module) == 0 ||
            (stat(frame->module, &one) == 0 && stat(module, &other) == 0 &&
             one.st_dev == other.st_dev && one.st_ino == other.st_ino));
}

const gf_frame *gf_stack_within(const gf_stack *stack, const char *module)
{
    for (size_t i = 0; i < stack->frames.count; i++)
        if (is_within(&stack->frames.items[i], module))
            return &stack->frames.items[i];
    return NULL;
}

/* The user's own line, in preference to one inlined from a system header. */
static const gf_frame *best_frame(const gf_stack *stack, const char *module, const char *root)
{
    const gf_frame *best = NULL;
    for (size_t i = 0; i < stack->frames.count; i++) {
        const gf_frame *frame = &stack->frames.items[i];
        if (frame->path == NULL || !is_within(frame, module))
            continue;
        if (gf_path_below(frame->path, root) != frame->path)
            return frame;
        best = best ? best : frame;
    }
    return best;
}

static gf_place place_of(const gf_frame *frame, const char *root, const char *message)
{
    gf_text text = {0};
    gf_error ignored;
    char *rest = gf_file_read(frame->path, SOURCE_MAX, &text, &ignored) ? text.data : NULL;
    const char *source = NULL;
    for (unsigned line = 0; line < frame->line; line++)
        source = strsep(&rest, "\n");
    gf_place place = gf_place_make(gf_path_below(frame->path, root), frame->line, message,
                                   source ? source + strspn(source, " \t") : NULL);
    gf_text_clear(&text);
    return place;
}

static void write_frame(gf_text *detail, const gf_frame *frame, const char *root)
{
    gf_text_printf(detail, "  %s%s", frame->function ? frame->function : "",
                   frame->function ? "  " : "");
    if (frame->path != NULL && frame->line > 0)
        gf_text_printf(detail, "%s:%u\n", gf_path_below(frame->path, root), frame->line);
    else
        gf_text_printf(detail, "(%s+0x%" PRIx64 ")\n", basename(frame->module), frame->offset);
}

/* What lies beyond the target's outermost frame is the harness, and is left out. */
static void write_stack(gf_text *detail, const gf_stack *stack, const char *module,
                        const char *root)
{
    size_t count = stack->frames.count;
    for (size_t i = 0; i < stack->frames.count; i++)
        if (is_within(&stack->frames.items[i], module))
            count = i + 1;
    gf_text_printf(detail, "%s:\n", stack->title);
    for (size_t i = 0; i < count && i < FRAMES_SHOWN; i++)
        write_frame(detail, &stack->frames.items[i], root);
    if (count > FRAMES_SHOWN)
        gf_text_printf(detail, "  and %zu more\n", count - FRAMES_SHOWN);
}

void gf_alarm_describe(gf_alarm *alarm, const char *module, const char *root, gf_finding *finding)
{
    gf_alarm_symbolize(alarm);
    gf_text detail = {0};
    bool placed = false;
    for (size_t i = 0; i < alarm->stacks.count; i++) {
        const gf_stack *stack = &alarm->stacks.items[i];
        /* The later ones tell where threads and locks were made, mostly by the harness. */
        if (i < 2 || gf_stack_within(stack, module) != NULL)
            write_stack(&detail, stack, module, root);
        const gf_frame *frame = best_frame(stack, module, root);
        if (frame != NULL && placed) {
            GF_PUSH(&finding->related, place_of(frame, root, stack->title));
        } else if (frame != NULL) {
            gf_place_clear(&finding->place);
            finding->place = place_of(frame, root, stack->title);
            placed = true;
        }
    }
    if (detail.size > 0) {
        free(finding->detail);
        finding->detail = gf_text_take(&detail);
    }
}
