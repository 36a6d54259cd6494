#include "fuzz/queue.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

static const double LIST_SECONDS = 2;

void gf_queue_clear(gf_queue *queue)
{
    gf_strings_clear(&queue->waiting);
    json_decref(queue->known);
    if (queue->announcements != NULL)
        fclose(queue->announcements);
    *queue = (gf_queue){0};
}

/* Returns whether `path` is new. */
static bool meet(gf_queue *queue, const char *path)
{
    if (queue->known == NULL)
        queue->known = json_object();
    return json_object_get(queue->known, path) == NULL &&
           json_object_set_new_nocheck(queue->known, path, json_null()) == 0;
}

static void list_if_due(gf_queue *queue)
{
    if (queue->listed > 0 && (!queue->shared || gf_clock_now() < queue->listed + LIST_SECONDS))
        return;
    gf_error ignored; /* a folder that is gone is reported by the next write */
    gf_strings_clear(&queue->waiting);
    if (!gf_folder_list(queue->folder, &queue->waiting, &ignored))
        gf_strings_clear(&queue->waiting);
    queue->next = 0;
    queue->listed = gf_clock_now();
}

bool gf_queue_is_empty(gf_queue *queue)
{
    list_if_due(queue);
    return queue->waiting.count == 0;
}

static FILE *open_announcements(const gf_queue *queue)
{
    char *path = gf_format("%s/announced", queue->scratch);
    FILE *file = fopen(path, "a+e");
    free(path);
    return file;
}

static char *path_of(const gf_queue *queue, uint64_t name)
{
    return gf_format("%s/%016" PRIx64, queue->folder, name);
}

static bool take_announced(gf_queue *queue, size_t limit, gf_text *input)
{
    uint64_t name = 0;
    gf_error ignored;
    if (queue->announcements == NULL && (queue->announcements = open_announcements(queue)) == NULL)
        return false;
    clearerr(queue->announcements);
    if (fread(&name, sizeof name, 1, queue->announcements) != 1)
        return false;
    char *path = path_of(queue, name);
    meet(queue, path);
    input->size = 0;
    bool read = gf_file_read(path, limit, input, &ignored) && input->size > 0;
    free(path);
    return read;
}

static bool announce(const gf_queue *queue, uint64_t name, gf_error *error)
{
    FILE *file = open_announcements(queue);
    bool written = file != NULL && fwrite(&name, sizeof name, 1, file) == 1;
    return (file != NULL && fclose(file) == 0 && written) ||
           gf_fail(error, "%s: %s", queue->scratch, strerror(errno));
}

bool gf_queue_take(gf_queue *queue, size_t limit, gf_text *input)
{
    if (queue->next == queue->waiting.count)
        list_if_due(queue);
    while (queue->next < queue->waiting.count) {
        const char *path = queue->waiting.items[queue->next++];
        gf_error ignored;
        input->size = 0;
        if (meet(queue, path) && gf_file_read(path, limit, input, &ignored) && input->size > 0)
            return true;
    }
    return take_announced(queue, limit, input);
}

bool gf_queue_add(gf_queue *queue, gf_bytes input, bool announced, gf_error *error)
{
    uint64_t name = gf_hash(GF_HASH_START, input.data, input.size);
    char *path = path_of(queue, name);
    bool ok = !meet(queue, path) || access(path, F_OK) == 0 || gf_file_write(path, input, error);
    free(path);
    return ok && (!announced || announce(queue, name, error));
}
