/* What the judges saw go wrong in one run. A symptom becomes a rule only once its scenario is
 * shrunk, since the same symptom has different causes. */
#ifndef GF_MODEL_VERDICT_H
#define GF_MODEL_VERDICT_H

#include "base/memory.h"
#include "base/text.h"

typedef struct gf_dynamic_rule gf_dynamic_rule;
typedef struct gf_failure gf_failure;

typedef enum gf_symptom_trait {
    GF_OF_TOOL = 1 << 0,       /* a tool was gained, lost or offered */
    GF_OF_PROCESS = 1 << 1,    /* the run's ending or a sanitizer's report tells the rest */
    GF_BY_NAME = 1 << 2,       /* violations with different names are different faults */
    GF_MANY_REQUESTS = 1 << 3, /* one request cannot show it, so shrinking starts with all */
    GF_BY_LOAD = 1 << 4,       /* a busy machine alone can cause it */
} gf_symptom_trait;

/* It stands in the file of its rule. In `message` and `outcome`, {session}, {transport}, {name},
 * {found}, {expected} and {count} are filled in from the violation. */
typedef struct gf_symptom {
    const gf_dynamic_rule *rule; /* unless another claims the shrunk case */
    /* What is broken. Fuzzing services tell one crash from another by these words. */
    const char *promise;
    const char *message;                                       /* a finding's first line */
    void (*explain)(const gf_failure *failure, gf_text *text); /* or else this writes it */
    const char *outcome;                                       /* the broken row of its story */
    unsigned traits;
    /* Whether a grant in the wrong place can cause it; may be NULL. See gf_failure_origin(). */
    bool (*follows_grant)(const gf_failure *failure);
} gf_symptom;

enum { GF_SITE_REPLY = 1 }; /* the `site` of a handler's run that only its reply shows */

#define GF_EXTENT(number) (UINT64_C(1) << (number) % 64)

typedef struct gf_violation {
    const gf_symptom *symptom;
    unsigned step;
    int request, tool, transport; /* indexes, or -1 */
    bool granted_something;       /* the step was allowed some tool */
    bool untaken;                 /* the step ended without taking the request */
    bool abandoned;    /* and it had taken an earlier one, which is the adapter's fault */
    bool unanswered;   /* no handler ran for the request, and no answer came */
    bool unrepeated;   /* it was seen once, so its scenario is not shrunk and tells nothing of its
                          cause */
    uint64_t extent;   /* a GF_EXTENT() for each request, or offered tool, that it stands for */
    uint32_t position; /* in the access trace, of the event that shows it; or 0 */
    unsigned count;    /* handler runs; or the session that a handler was told, plus 1 */
    uint64_t site;     /* of a race or a crash: tells one from another in the same build */
    /* Cut short if need be. `name` is the tool, source, argument, key or variable. */
    char name[80], found[80], expected[80];
} gf_violation;

/* At most one violation of each symptom, name and site for a step. It starts zeroed. */
typedef GF_ARRAY(gf_violation) gf_verdict;

/* Copies the three strings, each of which may be NULL, and adds the violation unless its like is
 * there already. */
void gf_verdict_add(gf_verdict *verdict, gf_violation violation, const char *name,
                    const char *found, const char *expected);
void gf_verdict_clear(gf_verdict *verdict);

/* Whether a busy machine alone can cause it. */
bool gf_violation_may_be_load(const gf_violation *violation);

/* Adds a word for each thing that went wrong: "2.3" for the third request of the second step, and
 * "*" if the run did not get to its end. Baselines store these words. */
void gf_verdict_spell(const gf_verdict *verdict, gf_strings *words);
/* Whether it has a word that `words` lack, and they are of a run that got to its end. */
bool gf_violation_is_beyond(const gf_violation *violation, const gf_strings *words);

#endif
