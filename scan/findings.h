/* What rules report through. */
#ifndef GF_SCAN_FINDINGS_H
#define GF_SCAN_FINDINGS_H

#include "scan/facts/project.h"

/* How sure a rule is. The last is reported only when the user asks for all. */
#define GF_CERTAIN GF_LEVEL_ERROR
#define GF_LIKELY GF_LEVEL_WARNING
#define GF_POSSIBLE GF_LEVEL_NOTE

typedef struct gf_suspect {
    gf_finding *finding;
    const gf_node *at;
    const void *cause;
    char *identity; /* the file, function and subject: no line */
    size_t order;
} gf_suspect;

typedef struct gf_suspects {
    GF_ARRAY(gf_suspect) list;
    const char *rule; /* the one that is running */
    gf_arena spellings;
} gf_suspects;

typedef struct gf_claim {
    gf_level level;
    const gf_node *at;
    const gf_node *subject; /* the expression that it is about; NULL: `at` */
    /* A rule's claims with one cause become one finding; may be NULL. A module as the cause gathers
     * a habit of that file, and then the fingerprint changes when another place joins it. */
    const void *cause;
} gf_claim;

/* The finding stays the list's. */
__attribute__((format(printf, 3, 4))) gf_finding *
gf_suspect_add(gf_suspects *suspects, gf_claim claim, const char *format, ...);
/* Adds another place that matters, unless `node` is NULL or its line is there already. */
void gf_relate(gf_finding *finding, const gf_node *node, const char *message);
/* An expression's spelling for a message. It lasts as long as the list. */
const char *gf_spelled(gf_suspects *suspects, const gf_node *node);

/* Merges, sorts and identifies the findings, moves those up to `least` into `report`, and frees
 * the rest. A suspect whose finding is NULL is passed over. */
void gf_suspects_report(gf_suspects *suspects, gf_level least, gf_report *report);

#endif
