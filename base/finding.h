/* One fault, whichever engine or rule found it. */
#ifndef GF_FINDING_H
#define GF_FINDING_H

#include "base/json.h"

typedef enum gf_level { GF_LEVEL_ERROR, GF_LEVEL_WARNING, GF_LEVEL_NOTE } gf_level;

typedef struct gf_place {
    char *path; /* relative to the checkout or the scanned folder; NULL when unknown */
    unsigned line;
    char *message; /* "read here" */
    char *source;  /* the text of that line */
} gf_place;

/* One row of a dynamic finding's story. */
typedef struct gf_moment {
    unsigned step;   /* from 1; 0 for a row that goes on from the one before, or for set-up */
    char *session;   /* "A" */
    unsigned thread; /* from 1 */
    bool task;       /* that thread is a task of an event loop */
    char *text;
    gf_place place;
    bool broken; /* the property breaks here */
} gf_moment;

/* It owns every string. All but the first four may be NULL. */
typedef struct gf_finding {
    char *rule;
    gf_level level;
    char *message;
    char *fingerprint;
    gf_place place;
    GF_ARRAY(gf_place) related;
    char *fix;
    char *transport;
    char *reproducer;
    char *replay;     /* the command that shows it again */
    gf_strings needs; /* what production must do to reach it */
    GF_ARRAY(gf_moment) story;
    char *detail;       /* stacks or a traceback */
    char *confirmed_by; /* of a static finding: the fingerprint of a run that bears it out */
    char *cause;        /* findings that one change mends share it */
    char *passed;       /* when its reproducer passed, if that is known */
    char *intermittent; /* how often it failed, if not always */
} gf_finding;

gf_finding *gf_finding_new(const char *rule, gf_level level);
void gf_finding_free(gf_finding *finding);
/* Makes the fingerprint from the rule, the transport if there is one, and `identity`. */
void gf_finding_identify(gf_finding *finding, const char *identity);
/* Copies the strings, each of which may be NULL. */
gf_place gf_place_make(const char *path, unsigned line, const char *message, const char *source);
void gf_place_clear(gf_place *place);
const char *gf_level_name(gf_level level);

/* The form that a finding has in the JSON report. Reading returns NULL for anything else. */
json_t *gf_finding_to_json(const gf_finding *finding);
gf_finding *gf_finding_from_json(const json_t *object);

#endif
