#include "file_loop.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "spool.h"

/* The folder may be a mount that another machine writes to, where inotify sees nothing. */
enum { IDLE_MS = 5 };

enum { NAME_BYTES = NAME_MAX + 1 };

static bool is_request(const char *name)
{
    if (strncmp(name, GW_REQUEST_PREFIX, strlen(GW_REQUEST_PREFIX)) != 0)
        return false;
    const char *number = name + strlen(GW_REQUEST_PREFIX);
    return *number != '\0' && number[strspn(number, "0123456789")] == '\0';
}

static int compare_names(const void *left, const void *right)
{
    return strverscmp(left, right);
}

/* The requests' names in order, NAME_BYTES to each. */
static gw_buffer list_requests(DIR *folder)
{
    gw_buffer names = {0};
    rewinddir(folder);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        char name[NAME_BYTES];
        if (is_request(entry->d_name) &&
            !gw_buffer_add(&names, strncpy(name, entry->d_name, sizeof name), sizeof name))
            break;
    }
    if (names.size > 0)
        qsort(names.data, names.size / NAME_BYTES, NAME_BYTES, compare_names);
    return names;
}

bool gw_files_step(DIR *folder, gw_gate *gate)
{
    gw_buffer names = list_requests(folder);
    bool any = false;
    for (size_t at = 0; gate->open && at < names.size; at += NAME_BYTES)
        any |= gw_spool_serve(dirfd(folder), names.data + at, gate);
    gw_buffer_free(&names);
    return any;
}

void gw_files_serve(DIR *folder, gw_gate *gate, int stop_fd)
{
    struct pollfd stop = {stop_fd, POLLIN, 0};
    while (gate->open && stop.revents == 0)
        if (poll(&stop, 1, gw_files_step(folder, gate) ? 0 : IDLE_MS) < 0 && errno != EINTR)
            return;
}

void gw_files_discard(DIR *folder)
{
    gw_buffer names = list_requests(folder);
    for (size_t at = 0; at < names.size; at += NAME_BYTES)
        gw_spool_remove(dirfd(folder), names.data + at);
    gw_buffer_free(&names);
}
