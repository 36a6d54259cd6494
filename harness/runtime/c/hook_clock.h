/* The clocks that a C target sees: the real ones, plus all that this process has waited. */
#ifndef GF_RUNTIME_C_HOOK_CLOCK_H
#define GF_RUNTIME_C_HOOK_CLOCK_H

#include <time.h>

void gf_hook_advance_clocks(unsigned seconds);
/* The moment on the real clock that the target means by `limit`. */
struct timespec gf_hook_real_time(const struct timespec *limit);

/* The same as a pointer, which lasts as long as the block that it stands in. Passes NULL on. */
#define GF_REAL_TIME(limit) ((limit) ? (struct timespec[]){gf_hook_real_time(limit)} : NULL)

#endif
