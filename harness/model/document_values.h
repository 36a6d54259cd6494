/* Values in a reproducer's JSON. */
#ifndef GF_MODEL_DOCUMENT_VALUES_H
#define GF_MODEL_DOCUMENT_VALUES_H

#include "base/json.h"
#include "harness/model/document.h"

typedef struct gf_document_reader {
    const gf_policy *policy;
    gf_scenario *scenario;
    gf_error *error;
    /* The first name that the policy lacks. Reading goes on, since damage is the worse news. */
    gf_error lack;
    size_t step, requests; /* the one being read, from 1; those so far */
    const char *profiles[GF_PROFILES_MAX];
    size_t profile_count;
    unsigned threads[GF_SESSIONS_MAX]; /* each session's latest, from 1 */
} gf_document_reader;

/* The index of `name` among `count` names that lie `stride` bytes apart. Without it, 0. */
unsigned gf_read_find(gf_document_reader *in, const char *what, gf_bytes name, const void *first,
                      size_t count, size_t stride);
/* Each of these arrays' items starts with its name. */
#define GF_READ_FIND(in, what, name, items, count)                                                 \
    gf_read_find(in, what, name, items, count, sizeof *(items))

gf_bytes gf_json_bytes(const json_t *string);
bool gf_read_bytes(gf_document_reader *in, const json_t *value, gf_bytes *bytes);
bool gf_read_number(gf_document_reader *in, const json_t *object, const char *key, unsigned most,
                    unsigned *number);
bool gf_read_word(gf_document_reader *in, const json_t *object, const char *key,
                  const char *const *words, unsigned *index);
bool gf_read_declared(gf_document_reader *in, const json_t *value, gf_bytes *name);
bool gf_read_undeclared(gf_document_reader *in, const json_t *object, gf_bytes *name);
json_t *gf_write_bytes(gf_bytes bytes);
void gf_write_word(json_t *object, const char *key, const char *const *words, unsigned index);

json_t *gf_write_profile_name(unsigned profile);

#endif
