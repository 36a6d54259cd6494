#include "harness/runtime/marks.h"

#include <string.h>

#include "harness/model/scenario.h"
#include "harness/model/trace.h"

#define REQUEST "gfm"
#define SESSION "gfs"
#define PROFILE "gfp"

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
    generalize_requests(scope, general);
    swap(general, scope->directory, "{directory}");
    if (scope->profile >= 0) {
        char own[GF_MARK_SIZE];
        gf_mark_profile(own, (unsigned)scope->profile);
        swap(general, own, "{profile}");
    }
    swap(general, scope->scratch, "{scratch}");
}
