/* Writing sites and accesses to the log. These run inside the target's calls, in ThreadSanitizer's
 * sight, so they call no function of libc without hiding it. */
#ifndef GF_RUNTIME_ACCESS_LOG_H
#define GF_RUNTIME_ACCESS_LOG_H

#include "harness/model/access.h"

/* The site that has `key`, which is added if it is new. 0 if the log is full. */
gf_site gf_access_log_site(gf_access_log *log, uint64_t key, const char *file, const char *function,
                           unsigned line);

/* `name` and `value` may be NULL. */
void gf_access_log_add(gf_access_log *log, gf_access access, const char *name, const char *value);
/* The same on a thread that has points. An access takes the entry of the point just before it,
 * which halves a C target's log. */
void gf_access_log_merge(gf_access_log *log, gf_access access, const char *name, const char *value);

#endif
