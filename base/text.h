/* Byte strings: building, comparing, hashing, and showing them safely. */
#ifndef GF_TEXT_H
#define GF_TEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* The public header, which must stand alone, has the same. */
#ifndef GF_BYTES_DEFINED
#define GF_BYTES_DEFINED
/* Any bytes, NUL among them. A NUL that `size` does not count follows them. */
typedef struct gf_bytes {
    const char *data;
    size_t size;
} gf_bytes;
#endif

/* A growing buffer, always followed by a NUL once written to. It starts zeroed. */
typedef struct gf_text {
    char *data;
    size_t size, capacity;
} gf_text;

void gf_text_append(gf_text *text, const void *data, size_t size);
void gf_text_add(gf_text *text, const char *string);
__attribute__((format(printf, 2, 3))) void gf_text_printf(gf_text *text, const char *format, ...);
/* Adds `item`, after `separator` unless the text is empty. */
void gf_text_join(gf_text *text, const char *separator, const char *item);
/* Adds `bytes` with every `from` in it replaced by `to`. */
void gf_text_replace(gf_text *text, gf_bytes bytes, const char *from, const char *to);
/* Adds `bytes` as printable ASCII: a backslash doubled, and other bytes as \xNN. */
void gf_text_escape(gf_text *text, gf_bytes bytes);
/* The reverse. False if a backslash starts neither form. */
bool gf_text_unescape(gf_text *text, gf_bytes escaped);
/* Adds `string` as valid UTF-8 that cannot steer a terminal: what could becomes \xNN. */
void gf_text_sanitize(gf_text *text, const char *string);
/* Adds `bytes` as a JSON string. Bytes that are not UTF-8 pass unchanged. */
void gf_text_quote(gf_text *text, gf_bytes bytes);
/* Adds `word`, quoted if a shell would not take it as it stands. */
void gf_text_shell_word(gf_text *text, const char *word);
/* The contents, never NULL. */
gf_bytes gf_text_bytes(const gf_text *text);
/* Hands the contents to the caller, who frees them, and leaves the buffer empty. */
char *gf_text_take(gf_text *text);
void gf_text_clear(gf_text *text);

gf_bytes gf_bytes_of(const char *string);
gf_bytes gf_bytes_copy(gf_arena *arena, gf_bytes bytes);
bool gf_bytes_equal(gf_bytes left, gf_bytes right);
bool gf_bytes_contain(gf_bytes bytes, const char *needle);
/* Valid UTF-8 with no NUL. */
bool gf_bytes_are_text(gf_bytes bytes);

/* FNV-1a. Fingerprints and file names are made of it, so it must never change. */
#define GF_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t gf_hash(uint64_t hash, const void *data, size_t size);

#endif
