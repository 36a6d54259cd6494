/* The one error convention: a function that can fail returns false or NULL, and fills a gf_error
 * with the place, the cause and the way out. */
#ifndef GF_ERROR_H
#define GF_ERROR_H

#include <stdbool.h>

#define GF_MUST_USE __attribute__((warn_unused_result))

typedef struct gf_error {
    char message[8192]; /* room for a traceback */
} gf_error;

/* Both return false, for `return gf_fail(...)`. The second puts "<text>: " before the message. */
__attribute__((format(printf, 2, 3))) bool gf_fail(gf_error *error, const char *format, ...);
__attribute__((format(printf, 2, 3))) bool gf_fail_within(gf_error *error, const char *format, ...);

#endif
