#include "base/processes.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum { ENTRY_MAX = 1 << 20 };

/* Never NULL, and empty if the process is gone. The caller frees it. */
static char *read_entry(const char *proc, pid_t pid, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d/%s", proc, (int)pid, name);
    gf_text text = {0};
    gf_error ignored;
    if (gf_file_read(path, ENTRY_MAX, &text, &ignored))
        return gf_text_take(&text);
    gf_text_clear(&text);
    return gf_strdup("");
}

static void list_numbers(const char *path, gf_pids *numbers)
{
    DIR *folder = opendir(path);
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        pid_t number = (pid_t)strtol(entry->d_name, NULL, 10);
        if (number > 0)
            GF_PUSH(numbers, number);
    }
    closedir(folder);
}

bool gf_pids_contain(const pid_t *pids, size_t count, pid_t pid)
{
    for (size_t i = 0; i < count; i++)
        if (pids[i] == pid)
            return true;
    return false;
}

/* Only a kernel built with CONFIG_PROC_CHILDREN does. */
static bool lists_children(const char *proc)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/thread-self/children", proc);
    return access(path, R_OK) == 0;
}

static void add_listed_children(const char *proc, pid_t parent, gf_pids *children)
{
    char path[PATH_MAX];
    gf_pids threads = {0};
    snprintf(path, sizeof path, "%s/%d/task", proc, (int)parent);
    list_numbers(path, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        snprintf(path, sizeof path, "task/%d/children", (int)threads.items[i]);
        char *list = read_entry(proc, parent, path), *rest = list;
        for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
            GF_PUSH(children, child);
        free(list);
    }
    free(threads.items);
}

static bool has_child(idtype_t kind, pid_t pid)
{
    siginfo_t unused;
    return waitid(kind, (id_t)pid, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

void gf_processes_children(const char *proc, gf_pids *children)
{
    if (!has_child(P_ALL, 0))
        return;
    if (lists_children(proc)) {
        add_listed_children(proc, getpid(), children);
        return;
    }
    gf_pids all = {0};
    list_numbers(proc, &all);
    for (size_t i = 0; i < all.count; i++)
        if (has_child(P_PID, all.items[i]))
            GF_PUSH(children, all.items[i]);
    free(all.items);
}

static pid_t parent_of(const char *proc, pid_t pid)
{
    /* "PID (NAME) STATE PARENT ...", where NAME may hold anything. */
    char *status = read_entry(proc, pid, "stat");
    const char *rest = strrchr(status, ')');
    pid_t parent = rest && strlen(rest) > 4 ? (pid_t)strtol(rest + 4, NULL, 10) : 0;
    free(status);
    return parent;
}

/* The parent of each of `pids`, or 0 where that cannot descend from `root`. A descendant is in its
 * session or a newer one, so one cheap call rules out the kernel's threads. */
static pid_t *parents_of(const char *proc, const gf_pids *pids, pid_t root)
{
    pid_t *parents = gf_alloc(pids->count + 1, sizeof *parents);
    bool has_session = getsid(root) > 0;
    for (size_t i = 0; i < pids->count; i++)
        if (!has_session || getsid(pids->items[i]) != 0)
            parents[i] = parent_of(proc, pids->items[i]);
    return parents;
}

void gf_processes_below(const char *proc, pid_t root, gf_pids *descendants)
{
    gf_pids all = {0};
    bool listed = lists_children(proc);
    if (!listed)
        list_numbers(proc, &all);
    pid_t *parents = parents_of(proc, &all, root);

    size_t next = descendants->count;
    for (pid_t parent = root; parent > 0;) {
        if (listed)
            add_listed_children(proc, parent, descendants);
        for (size_t i = 0; i < all.count; i++) {
            if (parents[i] == parent) {
                GF_PUSH(descendants, all.items[i]);
                parents[i] = 0; /* a number used again must not make a cycle */
            }
        }
        parent = next < descendants->count ? descendants->items[next++] : 0;
    }
    free(parents);
    free(all.items);
}

static size_t number_after(const char *proc, pid_t pid, const char *name, const char *label)
{
    char *text = read_entry(proc, pid, name);
    const char *found = strstr(text, label);
    size_t number = found ? strtoull(found + strlen(label), NULL, 10) : 0;
    free(text);
    return number;
}

size_t gf_process_resident(const char *proc, pid_t pid)
{
    return number_after(proc, pid, "statm", " ") * (size_t)getpagesize();
}

size_t gf_process_share(const char *proc, pid_t pid)
{
    size_t share = number_after(proc, pid, "smaps_rollup", "\nPss:") * 1024;
    return share > 0 ? share : gf_process_resident(proc, pid);
}
