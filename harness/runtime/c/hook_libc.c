/* A point before each string, memory and environment call that touches what sessions could share.
 */
#include <printf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/runtime/annotations.h"
#include "harness/runtime/c/hooked.h"
#include "harness/runtime/c/hooks.h"

/* A string's first byte stands for it: measuring it would be an access of our own. */
enum { STRING = 1, FORMAT_ARGUMENTS_MAX = 32, NAME_MAX_BYTES = 256 };

void *__tsan_memcpy(void *to, const void *from, size_t size);
void *__tsan_memmove(void *to, const void *from, size_t size);
void *__tsan_memset(void *to, int byte, size_t size);
#define DECLARE(name) __typeof__(name) __wrap_##name;
GF_HOOKED_LIBC(DECLARE)

/* `second` is read, and may be NULL. */
static void enter(const void *caller, const void *first, gf_access_kind kind, const void *second,
                  size_t size)
{
    if (gf_preempt_is_wanted() && (gf_hook_is_shared(first) || gf_hook_is_shared(second))) {
        gf_site site = gf_hook_point(caller);
        gf_hook_access(site, second, size, GF_ACCESS_READ);
        gf_hook_access(site, first, size, kind);
    }
    gf_hook_enter(caller);
}

static void enter_variable(const void *caller, const char *name, gf_access_kind kind)
{
    if (gf_preempt_is_wanted() && name != NULL) {
        char bare[NAME_MAX_BYTES];
        gf_hide_accesses();
        snprintf(bare, sizeof bare, "%.*s", (int)strcspn(name, "="), name);
        gf_show_accesses();
        gf_access_variable(kind, gf_hook_point(caller), bare);
    }
    gf_hook_enter(caller);
}

/* NOLINTBEGIN(bugprone-macro-parentheses, clang-analyzer-security.insecureAPI.strcpy) */
#define HOOK(type, name, parameters, call, entry)                                                  \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        entry;                                                                                     \
        type result = call;                                                                        \
        gf_hook_leave();                                                                           \
        return result;                                                                             \
    }
#define WRITES(from, size) enter(GF_CALLER, to, GF_ACCESS_WRITE, from, size)
#define READS(other, size) enter(GF_CALLER, one, GF_ACCESS_READ, other, size)
#define VARIABLE(kind) enter_variable(GF_CALLER, name, GF_ACCESS_##kind)

#define COPY(name, real)                                                                           \
    HOOK(void *, name, (void *to, const void *from, size_t size), real(to, from, size),            \
         WRITES(from, size))
#define FILL(name)                                                                                 \
    HOOK(void *, name, (void *to, int byte, size_t size), memset(to, byte, size),                  \
         WRITES(NULL, size))
#define COPY_STRING(name)                                                                          \
    HOOK(char *, name, (char *to, const char *from), name(to, from), WRITES(from, STRING))
#define COPY_SOME(name)                                                                            \
    HOOK(char *, name, (char *to, const char *from, size_t size), name(to, from, size),            \
         WRITES(from, size > 0))

/* clang-format off */
COPY(memcpy, memcpy) COPY(__tsan_memcpy, memcpy)
COPY(memmove, memmove) COPY(__tsan_memmove, memmove)
FILL(memset) FILL(__tsan_memset)
COPY_STRING(strcpy) COPY_STRING(stpcpy) COPY_STRING(strcat)
COPY_SOME(strncpy) COPY_SOME(strncat)
HOOK(int, memcmp, (const void *one, const void *other, size_t size), memcmp(one, other, size),
     READS(other, size))
HOOK(int, strcmp, (const char *one, const char *other), strcmp(one, other), READS(other, STRING))
HOOK(int, strncmp, (const char *one, const char *other, size_t size), strncmp(one, other, size),
     READS(other, size > 0))
HOOK(char *, strstr, (const char *one, const char *other), strstr(one, other), READS(other, STRING))
HOOK(size_t, strlen, (const char *one), strlen(one), READS(NULL, STRING))
HOOK(char *, strdup, (const char *one), strdup(one), READS(NULL, STRING))
HOOK(char *, strndup, (const char *one, size_t size), strndup(one, size), READS(NULL, size > 0))
HOOK(char *, getenv, (const char *name), getenv(name), VARIABLE(READ))
HOOK(char *, secure_getenv, (const char *name), secure_getenv(name), VARIABLE(READ))
HOOK(int, setenv, (const char *name, const char *value, int replace), setenv(name, value, replace),
     VARIABLE(WRITE))
HOOK(int, unsetenv, (const char *name), unsetenv(name), VARIABLE(WRITE))
HOOK(int, putenv, (char *name), putenv(name), VARIABLE(WRITE))
/* NOLINTEND(bugprone-macro-parentheses, clang-analyzer-security.insecureAPI.strcpy) */

/* The last argument for a %s that is shared, or NULL. */
static const char *shared_string(const char *format, va_list given)
/* clang-format on */
{
    int types[FORMAT_ARGUMENTS_MAX];
    size_t count = parse_printf_format(format, FORMAT_ARGUMENTS_MAX, types);
    const char *shared = NULL;
    va_list arguments;
    va_copy(arguments, given);
    for (size_t i = 0; i < count && i < FORMAT_ARGUMENTS_MAX; i++) {
        if (types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE))
            break;
        if (types[i] == PA_DOUBLE) {
            (void)va_arg(arguments, double);
            continue;
        }
        const char *word = va_arg(arguments, const char *); /* a number takes as much room */
        shared = types[i] == PA_STRING && gf_hook_is_shared(word) ? word : shared;
    }
    va_end(arguments);
    return shared;
}

/* A `size` of NULL is no limit. */
__attribute__((format(printf, 4, 0))) static int
print(const void *caller, char *to, const size_t *size, const char *format, va_list arguments)
{
    const char *shared = gf_preempt_is_wanted() ? shared_string(format, arguments) : NULL;
    enter(caller, to, GF_ACCESS_WRITE, shared, STRING);
    int result = size ? vsnprintf(to, *size, format, arguments) : vsprintf(to, format, arguments);
    gf_hook_leave();
    return result;
}

__attribute__((format(printf, 3, 0))) int __wrap_vsnprintf(char *to, size_t size,
                                                           const char *format, va_list arguments)
{
    return print(GF_CALLER, to, &size, format, arguments);
}

__attribute__((format(printf, 3, 4))) int __wrap_snprintf(char *to, size_t size, const char *format,
                                                          ...)
{
    va_list arguments;
    va_start(arguments, format);
    int result = print(GF_CALLER, to, &size, format, arguments);
    va_end(arguments);
    return result;
}

__attribute__((format(printf, 2, 3))) int __wrap_sprintf(char *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int result = print(GF_CALLER, to, NULL, format, arguments);
    va_end(arguments);
    return result;
}
