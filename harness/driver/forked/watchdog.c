#include "harness/driver/forked/watchdog.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/processes.h"

/* Runnable, or waiting for a disk. */
static bool thread_is_busy(DIR *threads, const char *thread)
{
    char path[300], status[128] = "";
    snprintf(path, sizeof path, "%s/stat", thread);
    int fd = openat(dirfd(threads), path, O_RDONLY | O_CLOEXEC);
    bool known = fd >= 0 && read(fd, status, sizeof status - 1) > 0;
    if (fd >= 0)
        close(fd);
    const char *name_end = known ? strrchr(status, ')') : NULL;
    return name_end != NULL && name_end[1] != '\0' && (name_end[2] == 'R' || name_end[2] == 'D');
}

static bool is_busy(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", (int)pid);
    DIR *threads = opendir(path);
    bool busy = false;
    for (const struct dirent *entry; threads && !busy && (entry = readdir(threads)) != NULL;)
        busy = entry->d_name[0] != '.' && thread_is_busy(threads, entry->d_name);
    if (threads != NULL)
        closedir(threads);
    return busy;
}

static double processor_seconds(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

double gf_watchdog_sample(gf_watchdog *watchdog, pid_t runner, uint32_t progress, double interval)
{
    if (progress != watchdog->progress || runner <= 0) {
        *watchdog = (gf_watchdog){.progress = progress};
        return 0;
    }
    gf_pids family = {0};
    GF_PUSH(&family, runner);
    gf_processes_below("/proc", runner, &family);
    double now = gf_clock_now(), processor = 0;
    bool busy = false;
    for (size_t i = 0; i < family.count; i++) {
        processor += processor_seconds(family.items[i]);
        busy = busy || is_busy(family.items[i]);
    }
    free(family.items);

    double passed = watchdog->sampled > 0 ? now - watchdog->sampled : 0;
    double used = processor - watchdog->processor;
    if (used < 0) /* a descendant has ended, and taken its seconds with it */
        used = interval;
    double most = busy ? used : 2 * interval;
    double charge = passed < most ? passed : most;
    watchdog->spent += charge;
    watchdog->asleep += busy ? 0 : charge;
    watchdog->sampled = now;
    watchdog->processor = processor;
    return watchdog->spent;
}
