/* Reading the process tree. `proc` is "/proc", except in tests. */
#ifndef GF_BASE_PROCESSES_H
#define GF_BASE_PROCESSES_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/memory.h"

typedef GF_ARRAY(pid_t) gf_pids;

bool gf_pids_contain(const pid_t *pids, size_t count, pid_t pid);
/* Adds this process's own children, ended or not. */
void gf_processes_children(const char *proc, gf_pids *children);
/* Adds all that descends from `root`, each after its parent. */
void gf_processes_below(const char *proc, pid_t root, gf_pids *descendants);

/* Resident bytes; 0 for a process that has ended. */
size_t gf_process_resident(const char *proc, pid_t pid);
/* The same with each shared page divided among its users. Far slower. */
size_t gf_process_share(const char *proc, pid_t pid);

#endif
