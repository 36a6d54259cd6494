#include "base/family.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/processes.h"

#define PROC "/proc"

enum {
    ROUNDS_MAX = 100,        /* so that a process which we may not signal cannot hold us for ever */
    SHARED_FROM = 512 << 20, /* below this, counting shared pages twice troubles no cap */
};

void gf_family_adopt(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
}

/* Stops the descendants of `root` that are not yet in `family`. False if there was none. */
static bool stop_newcomers(pid_t root, gf_pids *family)
{
    gf_pids found = {0};
    gf_processes_below(PROC, root, &found);
    size_t known = family->count;
    for (size_t i = 0; i < found.count; i++)
        if (!gf_pids_contain(family->items, known, found.items[i]) &&
            kill(found.items[i], SIGSTOP) == 0)
            GF_PUSH(family, found.items[i]);
    free(found.items);
    return family->count > known;
}

static bool reap(pid_t which)
{
    return TEMP_FAILURE_RETRY(waitpid(which, NULL, __WALL)) > 0;
}

void gf_family_end(pid_t pid)
{
    if (pid <= 1) /* to kill(), these mean groups and init */
        return;
    /* All are stopped before any is killed: a dead parent's children leave the tree, and a running
     * one makes more. */
    gf_pids family = {0};
    if (kill(pid, SIGSTOP) == 0)
        GF_PUSH(&family, pid);
    for (int round = 0; round < ROUNDS_MAX && stop_newcomers(pid, &family);)
        round++;
    bool leads_group = kill(-pid, SIGKILL) == 0;
    for (size_t i = 0; i < family.count; i++)
        kill(family.items[i], SIGKILL);

    /* Parents come first, so each has been handed to us by the time we wait for it. */
    for (size_t i = 0; i < family.count; i++)
        reap(family.items[i]);
    while (leads_group && reap(-pid))
        continue;
    free(family.items);
}

void gf_family_sweep(const pid_t *keep, size_t count)
{
    bool ended = true;
    for (int round = 0; ended && round < ROUNDS_MAX; round++) {
        gf_pids children = {0};
        gf_processes_children(PROC, &children);
        ended = false;
        for (size_t i = 0; i < children.count; i++) {
            pid_t child = children.items[i];
            if (gf_pids_contain(keep, count, child))
                continue;
            if (waitpid(child, NULL, WNOHANG | __WALL) == 0)
                gf_family_end(child);
            ended = true;
        }
        free(children.items);
    }
}

gf_usage gf_family_usage(pid_t pid)
{
    gf_pids family = {0};
    gf_processes_below(PROC, pid, &family);
    gf_usage usage = {0};
    for (size_t i = 0; i < family.count; i++) {
        size_t bytes = gf_process_resident(PROC, family.items[i]);
        usage.processes += bytes > 0;
        usage.bytes += bytes;
    }
    /* Ten idle forks of a large interpreter use little more than one. */
    if (usage.processes > 1 && usage.bytes > SHARED_FROM) {
        usage.bytes = 0;
        for (size_t i = 0; i < family.count; i++)
            usage.bytes += gf_process_share(PROC, family.items[i]);
    }
    free(family.items);
    return usage;
}
