/* Who holds and who waits, in words. */
#include <stdlib.h>
#include <string.h>

#include "harness/driver/forked/handle.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.->"

/* The lock's variable, or else what the source calls it: `with NAME:`, `NAME.acquire()` or
 * `lock(&NAME)`. The caller frees it. */
static char *name_of(gf_forked *worker, const gf_wait *wait)
{
    const char *global = gf_worker_global(&worker->base, wait->object);
    if (global != NULL)
        return gf_strdup(global);
    const char *text = gf_worker_site(&worker->base, wait->waits_at)->text;
    text += strncmp(text, "async with ", strlen("async with ")) == 0 ? strlen("async ") : 0;
    const char *method = strstr(text, ".acquire("), *call = strstr(text, "lock("), *start = NULL;
    if (method != NULL) {
        for (start = method; start > text && strchr(NAME_BYTES, start[-1]) != NULL;)
            start--;
    } else if (strncmp(text, "with ", strlen("with ")) == 0) {
        start = strchr(text, ',') ? NULL : text + strlen("with ");
    } else if (call != NULL) {
        start = call + strlen("lock(") + (call[strlen("lock(")] == '&');
    }
    size_t size = method ? (size_t)(method - start) : start ? strspn(start, NAME_BYTES) : 0;
    return size > 0 ? gf_format("%.*s", (int)size, start) : gf_strdup("a lock");
}

static void add_place(gf_forked *worker, gf_site site, unsigned session, const char *verb,
                      const char *lock)
{
    const gf_site_text *described = gf_worker_site(&worker->base, site);
    char *message = gf_format("session %c %s %s", 'A' + session % GF_SESSIONS_MAX, verb, lock);
    if (described->line > 0)
        GF_PUSH(&worker->waits,
                gf_place_make(described->file, described->line, message, described->text));
    free(message);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void gf_deadlock_clear(gf_forked *worker)
{
    for (size_t i = 0; i < worker->waits.count; i++)
        gf_place_clear(&worker->waits.items[i]);
    free(worker->waits.items);
    memset(&worker->waits, 0, sizeof worker->waits);
    gf_text_clear(&worker->locks);
}

void gf_deadlock_describe(gf_forked *worker)
{
    const gf_access_log *log = &worker->channel->buffer.accesses;
    gf_strings names = {0};
    gf_deadlock_clear(worker);
    worker->summary.size = 0;
    for (size_t i = 0; i < log->wait_count && i < GF_WAITS_MAX; i++) {
        const gf_wait *wait = &log->waits[i];
        char *name = name_of(worker, wait);
        gf_text_printf(&worker->summary, "%ssession %c waits for %s, which %c holds",
                       i > 0 ? "; " : "", 'A' + wait->session % GF_SESSIONS_MAX, name,
                       'A' + wait->holder % GF_SESSIONS_MAX);
        add_place(worker, wait->waits_at, wait->session, "waits for", name);
        add_place(worker, wait->taken_at, wait->holder, "took", name);
        gf_strings_add(&names, name);
        free(name);
    }
    if (names.count == 0)
        return;
    qsort(names.items, names.count, sizeof *names.items, compare_names);
    for (size_t i = 0; i < names.count; i++)
        gf_text_join(&worker->locks, " ", names.items[i]);
    gf_strings_clear(&names);
    worker->trace.summary = worker->summary.data;
    worker->trace.locks = worker->locks.data;
    worker->trace.waits = worker->waits.items;
    worker->trace.wait_count = worker->waits.count;
}
