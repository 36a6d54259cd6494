/* The "fuzz" variant's comparisons: clang reports those of numbers, and the linker sends those of
 * strings through here. */
#include <string.h>
#include <strings.h>

#include "harness/runtime/c/hooked.h"
#include "harness/runtime/c/hooks.h"
#include "harness/runtime/comparisons.h"

enum { CASES_MAX = 32, COUNT_MAX = 1 << 17 };

#define DECLARE(name) __typeof__(name) __wrap_##name;
GF_HOOKED_COMPARISONS(DECLARE)

static uint32_t site_of(const void *caller)
{
    return (uint32_t)gf_hook_object(caller);
}

/* The test that follows a comparison of strings is of its result, which says nothing more. */
static _Thread_local bool follows_strings;

/* Most other pairs are addresses, hashes, or the sanitizers' own tests. */
static void note_numbers(const void *caller, uint64_t found, uint64_t wanted, bool fixed)
{
    bool address = found > UINT32_MAX && wanted <= UINT32_MAX;
    bool result = follows_strings && wanted == 0;
    follows_strings = false;
    if ((found | wanted) != 0 && !address && !result &&
        (fixed || (found < COUNT_MAX && wanted < COUNT_MAX)))
        gf_compared_numbers(site_of(caller), found, wanted, fixed);
}

#define NUMBERS(name, bits, found, wanted, fixed)                                                  \
    void name(uint##bits##_t first, uint##bits##_t second);                                        \
    void name(uint##bits##_t first, uint##bits##_t second)                                         \
    {                                                                                              \
        if (gf_comparisons_buffer != NULL)                                                         \
            note_numbers(GF_CALLER, found, wanted, fixed);                                         \
    }
#define NUMBERS_OF(bytes, bits)                                                                    \
    NUMBERS(__sanitizer_cov_trace_cmp##bytes, bits, first, second, false)                          \
    NUMBERS(__sanitizer_cov_trace_const_cmp##bytes, bits, second, first, true)

NUMBERS_OF(1, 8)
NUMBERS_OF(2, 16)
NUMBERS_OF(4, 32)
NUMBERS_OF(8, 64)

/* `cases` holds their count, their width and then each. */
void __sanitizer_cov_trace_switch(uint64_t found, const uint64_t *cases);
void __sanitizer_cov_trace_switch(uint64_t found, const uint64_t *cases)
{
    for (size_t i = 0; gf_comparisons_buffer != NULL && i < cases[0] && i < CASES_MAX; i++)
        note_numbers(GF_CALLER, found, cases[2 + i], true);
}

/* Not with strnlen(): AddressSanitizer would blame the target for what only we read. */
static gf_bytes copy_string(char *copy, const volatile char *string, size_t most)
{
    size_t size = 0;
    while (string != NULL && size < most && size < GF_OPERAND_MAX &&
           (copy[size] = string[size]) != '\0')
        size++;
    return (gf_bytes){copy, size};
}

/* Whether it lies in the target's library, as its constants do. */
static bool is_own(const void *address)
{
    return gf_hook_object(address) != (uintptr_t)address;
}

static void note_strings(const void *caller, gf_comparison_kind kind, const void *found,
                         size_t found_most, const void *wanted, size_t wanted_most)
{
    char copies[2][GF_OPERAND_MAX];
    gf_bytes texts[] = {copy_string(copies[0], found, found_most),
                        copy_string(copies[1], wanted, wanted_most)};
    bool swap = kind == GF_COMPARED_WHOLE && is_own(found) && !is_own(wanted);
    follows_strings = true;
    gf_compared_texts(site_of(caller), kind, texts[swap], texts[!swap],
                      kind == GF_COMPARED_PART || is_own(found) != is_own(wanted));
}

static void note_each(const void *caller, const char *found, const char *set)
{
    for (size_t i = 0; i < CASES_MAX && set[i] != '\0'; i++)
        note_strings(caller, GF_COMPARED_PART, found, SIZE_MAX, set + i, 1);
}

/* The real call comes last, so that a sanitizer's report has no frame of ours. */
#define HOOK(type, name, parameters, arguments, note)                                              \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        if (gf_comparisons_buffer != NULL)                                                         \
            (note);                                                                                \
        return name arguments; /* NOLINT(bugprone-macro-parentheses) */                            \
    }
#define WHOLE(name)                                                                                \
    HOOK(int, name, (const char *one, const char *other), (one, other),                            \
         note_strings(GF_CALLER, GF_COMPARED_WHOLE, one, SIZE_MAX, other, SIZE_MAX))
#define START(name, pointer)                                                                       \
    HOOK(int, name, (pointer one, pointer other, size_t size), (one, other, size),                 \
         note_strings(GF_CALLER, GF_COMPARED_WHOLE, one, size, other, size))
#define PART(name)                                                                                 \
    HOOK(char *, name, (const char *one, const char *other), (one, other),                         \
         note_strings(GF_CALLER, GF_COMPARED_PART, one, SIZE_MAX, other, SIZE_MAX))
#define LETTER(name)                                                                               \
    HOOK(char *, name, (const char *one, int letter), (one, letter),                               \
         note_strings(GF_CALLER, GF_COMPARED_PART, one, SIZE_MAX, &(char){(char)letter}, 1))
#define BYTE(name)                                                                                 \
    HOOK(void *, name, (const void *one, int byte, size_t size), (one, byte, size),                \
         note_strings(GF_CALLER, GF_COMPARED_PART, one, size, &(char){(char)byte}, 1))
#define SET(type, name)                                                                            \
    HOOK(type, name, (const char *one, const char *set), (one, set), note_each(GF_CALLER, one, set))

/* clang-format off */
WHOLE(strcmp) WHOLE(strcasecmp)
START(strncmp, const char *) START(strncasecmp, const char *) START(memcmp, const void *)
PART(strstr) PART(strcasestr)
LETTER(strchr) LETTER(strrchr) BYTE(memchr) BYTE(memrchr)
SET(size_t, strspn) SET(size_t, strcspn) SET(char *, strpbrk)
HOOK(char *, strtok, (char *one, const char *set), (one, set), note_each(GF_CALLER, one, set))
HOOK(char *, strtok_r, (char *one, const char *set, char **rest), (one, set, rest), note_each(GF_CALLER, one, set))
HOOK(char *, strsep, (char **one, const char *set), (one, set), note_each(GF_CALLER, *one, set))
HOOK(void *, memmem, (const void *one, size_t size, const void *other, size_t length), (one, size, other, length),
     note_strings(GF_CALLER, GF_COMPARED_PART, one, size, other, length))
