#include "harness/runtime/protocol/marks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/model/scenario.h"
#include "harness/model/trace.h"

#define REQUEST "gfm"
#define SESSION "gfs"
#define PROFILE "gfp"
#define RESULT "gfr"
#define CREDENTIAL "gfc"
#define SECRET "gfk"

enum { PREFIX = 3, SERIAL_DIGITS = 6, SERIAL_MASK = 0xffffff, ID_DIGITS = 3 };

static const char digits[] = "0123456789abcdef";

static char *put_number(char *at, unsigned number, int count)
{
    for (int i = count - 1; i >= 0; i--, number /= 16)
        at[i] = digits[number % 16];
    at[count] = '\0';
    return at + count;
}

/* -1 unless all are digits. */
static int get_number(const char *at, int count)
{
    int number = 0;
    for (int i = 0; i < count; i++) {
        bool letter = at[i] >= 'a' && at[i] <= 'f';
        if (!letter && (at[i] < '0' || at[i] > '9'))
            return -1;
        number = number * 16 + (letter ? at[i] - 'a' + 10 : at[i] - '0');
    }
    return number;
}

static char *put_prefix(char *mark, const char *prefix)
{
    for (int i = 0; i < PREFIX; i++)
        mark[i] = prefix[i];
    return mark + PREFIX;
}

void gf_mark_request(char *mark, unsigned serial, unsigned id)
{
    put_number(put_number(put_prefix(mark, REQUEST), serial, SERIAL_DIGITS), id, ID_DIGITS);
}

void gf_mark_session(char *mark, unsigned serial, unsigned session)
{
    put_number(put_number(put_prefix(mark, SESSION), serial, SERIAL_DIGITS), session, ID_DIGITS);
}

void gf_mark_profile(char *mark, unsigned profile)
{
    put_number(put_prefix(mark, PROFILE), profile, ID_DIGITS);
}

void gf_mark_result(char *mark, unsigned serial, unsigned id)
{
    put_number(put_number(put_prefix(mark, RESULT), serial, SERIAL_DIGITS), id, ID_DIGITS);
}

void gf_mark_credential(char *mark, unsigned serial, unsigned session)
{
    put_number(put_number(put_prefix(mark, CREDENTIAL), serial, SERIAL_DIGITS), session, ID_DIGITS);
}

void gf_mark_secret(char *mark, unsigned index)
{
    put_number(put_number(put_prefix(mark, SECRET), 0x5ec2e7, SERIAL_DIGITS), index, ID_DIGITS);
}

typedef struct match {
    const char *start; /* NULL if none was found */
    int id;
    bool current;
} match;

static match find(const char *text, const char *prefix, unsigned serial)
{
    for (const char *at = text; at != NULL && (at = strstr(at, prefix)) != NULL; at++) {
        int own = get_number(at + PREFIX, SERIAL_DIGITS);
        int id = own < 0 ? -1 : get_number(at + PREFIX + SERIAL_DIGITS, ID_DIGITS);
        if (id >= 0)
            return (match){at, id, (unsigned)own == (serial & SERIAL_MASK)};
    }
    return (match){0};
}

int gf_mark_find_request(const char *text, unsigned serial)
{
    match found = find(text, REQUEST, serial);
    return found.start == NULL ? 0 : found.current ? found.id : -1;
}

int gf_mark_find_session(const char *text, unsigned serial)
{
    match found = find(text, SESSION, serial);
    if (found.start == NULL || found.id >= GF_SESSIONS_MAX)
        return GF_TOLD_NOTHING;
    return found.current ? found.id : GF_TOLD_EARLIER;
}

bool gf_marks_are_in(gf_bytes text)
{
    for (const char *at = text.data; at + PREFIX < text.data + text.size; at++)
        if (at[0] == 'g' && at[1] == 'f' && (at[2] == '-' || get_number(at + PREFIX, 1) >= 0))
            return true;
    return false;
}

size_t gf_marks_restore(char *text, size_t size)
{
    enum { LENGTH = PREFIX + SERIAL_DIGITS + ID_DIGITS };
    size_t kept = 0;
    for (size_t i = 0; i < size;) {
        const char *word = i + LENGTH > size                        ? NULL
                           : memcmp(text + i, REQUEST, PREFIX) == 0 ? "{id}"
                           : memcmp(text + i, SESSION, PREFIX) == 0 ? GF_CALLER_WORD
                                                                    : NULL;
        size_t length = word ? strlen(word) : 1;
        memmove(text + kept, word ? word : text + i, length);
        kept += length;
        i += word ? LENGTH : 1;
    }
    return kept;
}

static void find_plain(const char *text, unsigned serial, gf_marks *marks)
{
    static const char *const prefixes[] = {REQUEST, RESULT, CREDENTIAL, SECRET};
    for (gf_mark_kind kind = 0; kind < GF_COUNT(prefixes); kind++)
        for (match found = find(text, prefixes[kind], serial); found.start != NULL;
             found = find(found.start + 1, prefixes[kind], serial))
            GF_PUSH(marks, (gf_mark){kind, (unsigned)found.id, found.current,
                                     (unsigned)get_number(found.start + PREFIX, SERIAL_DIGITS)});
}

static void find_escaped(const char *text, unsigned serial, gf_marks *marks)
{
    gf_text plain = {0};
    for (const char *at = text; *at != '\0'; at++) {
        int byte = strncmp(at, "u00", 3) == 0 && at > text && at[-1] == '\\'
                       ? get_number((char[]){at[3], (char)(at[3] ? tolower(at[4]) : 0)}, 2)
                       : -1;
        at += byte > 0 ? 4 : 0;
        if (*at != '\\')
            gf_text_append(&plain, &(char){(char)(byte > 0 ? byte : *at)}, 1);
    }
    find_plain(gf_text_bytes(&plain).data, serial, marks);
    gf_text_clear(&plain);
}

/* Both alphabets; -1 for anything else. */
static int sextet_of(char digit)
{
    return digit >= 'A' && digit <= 'Z'   ? digit - 'A'
           : digit >= 'a' && digit <= 'z' ? digit - 'a' + 26
           : digit >= '0' && digit <= '9' ? digit - '0' + 52
           : digit == '+' || digit == '-' ? 62
           : digit == '/' || digit == '_' ? 63
                                          : -1;
}

/* Where in a run of digits the encoding starts is not known, so all four places are tried. */
static void find_in_base64(const char *run, size_t size, unsigned serial, gf_marks *marks)
{
    char *plain = gf_alloc(size, 1);
    for (size_t start = 0; start < 4; start++) {
        size_t count = 0;
        unsigned held = 0;
        for (size_t i = start, bits = 0; i < size; i++) {
            held = held << 6 | (unsigned)sextet_of(run[i]);
            if ((bits += 6) >= 8) {
                char byte = (char)(held >> (bits -= 8));
                plain[count++] = (char)(byte != 0 ? byte : ' ');
            }
            held &= 0xff;
        }
        plain[count] = '\0';
        find_plain(plain, serial, marks);
    }
    free(plain);
}

void gf_marks_find(const char *text, unsigned serial, gf_marks *marks)
{
    enum { ENCODED_SIZE = 16 };
    (strstr(text, "\\u00") != NULL ? find_escaped : find_plain)(text, serial, marks);
    for (const char *run = text, *end = text; *run != '\0'; run = end = end + (*end != '\0')) {
        bool varied = false;
        for (; sextet_of(*end) >= 0; end++)
            varied |= *end != *run;
        if (end - run >= ENCODED_SIZE && varied)
            find_in_base64(run, (size_t)(end - run), serial, marks);
    }
}

static void swap(gf_text *text, const char *from, const char *to)
{
    if (from == NULL || !gf_bytes_contain(gf_text_bytes(text), from))
        return;
    gf_text changed = {0};
    gf_text_replace(&changed, gf_text_bytes(text), from, to);
    gf_text_clear(text);
    *text = changed;
}

/* A request's id counts those of other sessions too. */
static void generalize_requests(const gf_mark_scope *scope, gf_text *text)
{
    const char *value = gf_text_bytes(text).data;
    gf_text changed = {0};
    for (match found; (found = find(value, REQUEST, scope->serial)).start != NULL;) {
        gf_text_append(&changed, value, (size_t)(found.start - value));
        bool known = found.current && found.id > 0 && found.id <= GF_REQUESTS_MAX;
        gf_mark_owner owner = known ? scope->owners[found.id - 1] : (gf_mark_owner){0};
        if (!known)
            gf_text_add(&changed, "{an earlier request}");
        else if (owner.session == scope->session)
            gf_text_printf(&changed, "{request %u}", owner.number);
        else
            gf_text_printf(&changed, "{request %u of %c}", owner.number, 'A' + owner.session);
        value = found.start + PREFIX + SERIAL_DIGITS + ID_DIGITS;
    }
    gf_text_add(&changed, value);
    gf_text_clear(text);
    *text = changed;
}

/* A session that runs alone may have another number, so its own words go without one. */
void gf_marks_generalize(const gf_mark_scope *scope, const char *value, gf_text *general)
{
    gf_text named = {0};
    bool odd = *scope->odd_name != '\0' && scope->session == scope->oddly_named;
    gf_text_replace(&named, gf_bytes_of(value), odd ? scope->odd_name : "{session}", "{session}");
    value = gf_text_bytes(&named).data;
    for (match found; (found = find(value, SESSION, scope->serial)).start != NULL;) {
        gf_text_append(general, value, (size_t)(found.start - value));
        if (!found.current || found.id >= GF_SESSIONS_MAX)
            gf_text_add(general, "{an earlier session}");
        else if ((unsigned)found.id == scope->session)
            gf_text_add(general, "{session}");
        else
            gf_text_printf(general, "{session %c}", 'A' + found.id);
        value = found.start + PREFIX + SERIAL_DIGITS + ID_DIGITS;
    }
    gf_text_add(general, value);
    gf_text_clear(&named);
    for (match found; (found = find(general->data, RESULT, scope->serial)).start != NULL;)
        memcpy((char *)found.start, REQUEST,
               PREFIX); /* NOLINT(bugprone-not-null-terminated-result) */
    generalize_requests(scope, general);
    char credential[GF_MARK_SIZE];
    gf_mark_credential(credential, scope->serial, scope->session);
    swap(general, credential, "{credential}");
    swap(general, scope->directory, "{directory}");
    if (scope->profile >= 0) {
        char own[GF_MARK_SIZE];
        gf_mark_profile(own, (unsigned)scope->profile);
        swap(general, own, "{profile}");
    }
    swap(general, scope->scratch, "{scratch}");
}
