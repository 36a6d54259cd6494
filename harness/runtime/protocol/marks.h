/* The words that stand for a request, a session and a profile in what a target is given. Each kind
 * has one length, so that the target takes the same path in every run. `serial` is the number of
 * the scenario in this process. */
#ifndef GF_RUNTIME_MARKS_H
#define GF_RUNTIME_MARKS_H

#include "base/text.h"

enum { GF_MARK_SIZE = 16 };

void gf_mark_request(char *mark, unsigned serial, unsigned id);
void gf_mark_session(char *mark, unsigned serial, unsigned session);
void gf_mark_profile(char *mark, unsigned profile);

/* What a handler returned for a request, and a session's key for a backend. */
void gf_mark_result(char *mark, unsigned serial, unsigned id);
void gf_mark_credential(char *mark, unsigned serial, unsigned session);
/* The value of the policy's secret with that index. */
void gf_mark_secret(char *mark, unsigned index);

typedef enum gf_mark_kind {
    GF_MARK_REQUEST,
    GF_MARK_RESULT,
    GF_MARK_CREDENTIAL,
    GF_MARK_SECRET
} gf_mark_kind;

typedef struct gf_mark {
    gf_mark_kind kind;
    unsigned id;
    bool current; /* of this scenario */
    unsigned serial;
} gf_mark;

typedef GF_ARRAY(gf_mark) gf_marks;

/* Adds each of those in `text`, also where it is JSON-escaped or in base64. */
void gf_marks_find(const char *text, unsigned serial, gf_marks *marks);

/* The id of the request whose mark is in `text`; 0 for none; -1 for an earlier scenario's. */
int gf_mark_find_request(const char *text, unsigned serial);
/* The session whose mark is in `text`, or a GF_TOLD_ value. */
int gf_mark_find_session(const char *text, unsigned serial);

/* Whether `text` holds a mark of any kind, the server's token or a scratch folder's name. */
bool gf_marks_are_in(gf_bytes text);
/* Puts {id} in place of each request's mark, and {caller} in place of each session's. Returns the
 * new size, which is no greater. */
size_t gf_marks_restore(char *text, size_t size);

typedef struct gf_mark_owner {
    uint16_t session, number; /* among that session's requests, from 1 */
} gf_mark_owner;

/* What differs from one run of a step to the next. */
typedef struct gf_mark_scope {
    unsigned serial, session;
    int profile;           /* or -1 */
    const char *directory; /* the session's, or NULL */
    const char *scratch;
    const gf_mark_owner *owners; /* by a request's id, less 1 */
    const char *odd_name;        /* of a session that chose its own; or empty */
    unsigned oddly_named;
} gf_mark_scope;

/* Adds `value`, with all of that replaced by words that are the same in every run. */
void gf_marks_generalize(const gf_mark_scope *scope, const char *value, gf_text *general);

#endif
