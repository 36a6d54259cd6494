/* What the runs so far have shown of the target: how rare each piece of its code is, with an input
 * that reaches it, and what it compares its inputs with. */
#ifndef GF_LEADS_H
#define GF_LEADS_H

#include "base/clock.h"
#include "harness/driver/driver.h"

enum { GF_TARGET_STATES = 1 << 12, GF_CLUE_CELLS = 1 << 16 };

/* A coverage counter, or a small value that the target compared at one place: a state of its own.
 * Inputs are JSON strings of the compact form, so that many can share one. */
typedef struct gf_lead {
    uint32_t hits, picks;
    uint16_t site;      /* of a state: its cell in `site_picks` */
    bool trimmed, worn; /* a worn input gives way to the next that gets there */
    json_t *input;      /* or NULL */
} gf_lead;

/* A comparison whose second operand is the wanted one, and an input that made it. */
typedef struct gf_clue {
    gf_compared comparison;
    unsigned tries;
    bool reached;      /* a count */
    size_t least_size; /* of its inputs */
    json_t *input;     /* NULL for a count that is only among the target's constants */
} gf_clue;

typedef GF_ARRAY(gf_clue) gf_clues;

typedef struct gf_leads {
    const gf_facts *facts;
    gf_random random;
    gf_lead *items; /* the counters, and then the states */
    size_t count;
    uint8_t *last; /* for each: whether the last run reached it */
    gf_clues clues, counts;
    uint16_t clue_at[GF_CLUE_CELLS]; /* by hash: an index plus 1 */
    uint8_t of_site[GF_CLUE_CELLS];
    uint16_t site_tries[GF_CLUE_CELLS], site_picks[GF_CLUE_CELLS];
    uint64_t runs, traced_runs;
} gf_leads;

gf_leads *gf_leads_new(const gf_facts *facts, uint64_t seed);
/* Takes NULL. */
void gf_leads_free(gf_leads *leads);
/* Takes in a run that ended well. */
void gf_leads_note(gf_leads *leads, gf_bytes input, const gf_trace *trace);
/* The one that is rarest, least tried and nearest to unreached code; NULL if there is none. */
gf_lead *gf_leads_pick(gf_leads *leads);
/* Of those with fewer than `most_tries`, the least tried at the least tried site; or NULL. It lasts
 * until the next note. */
gf_clue *gf_leads_pick_clue(gf_leads *leads, unsigned most_tries);
void gf_leads_count_try(gf_leads *leads, gf_clue *clue);
/* A number to count up to: rather one that the target was seen to compare with, and not yet to
 * reach, than any other of its constants. NULL if there is none. */
const gf_clue *gf_leads_pick_count(gf_leads *leads);
/* Gives `trimmed` to the leads that have the input `whole`, and that the last run reached. */
void gf_leads_trim(gf_leads *leads, const json_t *whole, gf_bytes trimmed);

#endif
