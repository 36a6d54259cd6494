#include "file_loop.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "spool.h"

/* The folder may be a mount that another machine writes to, where inotify sees nothing. */
enum { IDLE_MS = 5 };

static int is_request(const struct dirent *entry)
{
    if (strncmp(entry->d_name, GW_REQUEST_PREFIX, strlen(GW_REQUEST_PREFIX)) != 0)
        return false;
    const char *number = entry->d_name + strlen(GW_REQUEST_PREFIX);
    return *number != '\0' && number[strspn(number, "0123456789")] == '\0';
}

static bool for_each_request(int folder, gw_gate *gate,
                             bool (*visit)(int folder, const char *name, gw_gate *gate))
{
    struct dirent **entries = NULL;
    int count = scandirat(folder, ".", &entries, is_request, alphasort);
    bool any = false;
    for (int i = 0; i < count; i++) {
        any |= visit(folder, entries[i]->d_name, gate);
        free(entries[i]);
    }
    free(entries);
    return any;
}

bool gw_files_step(int folder, gw_gate *gate)
{
    return gate->open && for_each_request(folder, gate, gw_spool_serve);
}

void gw_files_serve(int folder, gw_gate *gate, int stop_fd)
{
    struct pollfd stop = {stop_fd, POLLIN, 0};
    while (gate->open && stop.revents == 0)
        if (poll(&stop, 1, gw_files_step(folder, gate) ? 0 : IDLE_MS) < 0 && errno != EINTR)
            return;
}

static bool discard(int folder, const char *name, gw_gate *gate)
{
    (void)gate;
    return gw_spool_remove(folder, name);
}

void gw_files_discard(int folder)
{
    for_each_request(folder, NULL, discard);
}
