#include "fuzz/guide/leads.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz/guide/clues.h"

enum {
    CLUES_MAX = 4096,
    CLUES_OF_SITE = 40,
    STATES_OF_SITE = 16,
    COUNTS_OF_SITE = 2,
    COUNTS_MAX = 512
};
enum { NEIGHBOURS = 3 };

/* One run that is being taken in. */
typedef struct run {
    gf_leads *leads;
    gf_bytes bytes;
    json_t *input; /* once something keeps it */
} run;

static void keep_input(run *self, json_t **place)
{
    if (self->input == NULL)
        self->input = json_stringn_nocheck(self->bytes.data, self->bytes.size);
    json_decref(*place);
    *place = json_incref(self->input);
}

static bool has_count(const gf_leads *leads, uint64_t count, bool with_input)
{
    for (const gf_clue *at = leads->counts.items; at < GF_END(&leads->counts); at++)
        if (at->comparison.numbers[1] == count && (at->input != NULL) == with_input)
            return true;
    return false;
}

gf_leads *gf_leads_new(const gf_facts *facts, uint64_t seed)
{
    gf_leads *leads = gf_alloc(1, sizeof *leads);
    leads->facts = facts;
    leads->random.state = seed;
    leads->count = facts->counter_count + GF_TARGET_STATES;
    leads->items = gf_alloc(leads->count, sizeof *leads->items);
    leads->last = gf_alloc(leads->count, 1);
    for (size_t i = 0; i < facts->constants.count && leads->counts.count < COUNTS_MAX / 2; i++) {
        char *end = NULL;
        uint64_t count = strtoull(facts->constants.items[i], &end, 10);
        if (*end == '\0' && gf_is_count(count))
            GF_PUSH(&leads->counts, (gf_clue){.comparison.numbers[1] = count});
    }
    return leads;
}

static void clear_clues(gf_clues *clues)
{
    for (size_t i = 0; i < clues->count; i++)
        json_decref(clues->items[i].input);
    free(clues->items);
}

void gf_leads_free(gf_leads *leads)
{
    if (leads == NULL)
        return;
    for (size_t i = 0; i < leads->count; i++)
        json_decref(leads->items[i].input);
    clear_clues(&leads->clues);
    clear_clues(&leads->counts);
    free(leads->items);
    free(leads->last);
    free(leads);
}

static void hit(run *self, gf_lead *lead)
{
    if (lead->input == NULL || lead->worn) {
        keep_input(self, &lead->input);
        lead->trimmed = lead->worn = false;
    }
    lead->hits += lead->hits < UINT32_MAX;
}

/* Whether a site has room for one more of a sort. A loop would otherwise crowd out all others. */
static bool take_room(gf_leads *leads, uint32_t site, unsigned most)
{
    uint8_t *taken = &leads->of_site[gf_hash(most, &site, sizeof site) % GF_CLUE_CELLS];
    return *taken < most && ++*taken > 0;
}

static uint16_t cell_of(uint32_t site)
{
    return gf_hash(GF_HASH_START, &site, sizeof site) % GF_CLUE_CELLS;
}

static void note_state(run *self, const gf_compared *seen)
{
    gf_leads *leads = self->leads;
    uint64_t state = gf_comparison_state(seen, leads->facts);
    size_t index = leads->facts->counter_count + state % GF_TARGET_STATES;
    bool known = leads->items[index].hits > 0;
    if (state == 0 || leads->last[index] ||
        !(known || take_room(leads, seen->site, STATES_OF_SITE)))
        return;
    leads->last[index] = 1;
    leads->items[index].site = cell_of(seen->site);
    hit(self, &leads->items[index]);
}

static void note_count(run *self, const gf_compared *seen)
{
    gf_leads *leads = self->leads;
    if (seen->kind != GF_COMPARED_NUMBER || !gf_is_count(seen->numbers[1]))
        return;
    for (gf_clue *at = leads->counts.items;
         seen->numbers[0] >= seen->numbers[1] && at < GF_END(&leads->counts); at++)
        at->reached |= at->comparison.site == seen->site;
    if (seen->numbers[0] >= seen->numbers[1] || leads->counts.count == COUNTS_MAX ||
        !take_room(leads, seen->site, COUNTS_OF_SITE) || has_count(leads, seen->numbers[1], true))
        return;
    GF_PUSH(&leads->counts, (gf_clue){.comparison = *seen});
    keep_input(self, &leads->counts.items[leads->counts.count - 1].input);
}

/* A known clue starts afresh with an input that is far shorter, where the compared part is easier
 * to hit. Now and then it takes one that is merely newer, since the first may lead nowhere. */
static void note_clue(run *self, const gf_compared *seen, bool swapped)
{
    gf_leads *leads = self->leads;
    gf_compared clue;
    uint64_t identity = gf_comparison_clue(seen, swapped, leads->facts->policy, self->bytes, &clue);
    uint16_t *at = &leads->clue_at[identity % GF_CLUE_CELLS];
    if (identity == 0)
        return;
    if (*at == 0 && leads->clues.count < CLUES_MAX && take_room(leads, seen->site, CLUES_OF_SITE)) {
        GF_PUSH(&leads->clues, (gf_clue){.least_size = self->bytes.size});
        *at = (uint16_t)leads->clues.count;
    } else if (*at == 0) {
        return;
    } else {
        gf_clue *known = &leads->clues.items[*at - 1];
        size_t size = json_string_length(known->input);
        if (2 * self->bytes.size < known->least_size) {
            known->tries = 0;
            known->least_size = self->bytes.size;
        } else if (!gf_random_one_in(&leads->random, self->bytes.size > 2 * size ? 32 : 4)) {
            return;
        }
    }
    leads->clues.items[*at - 1].comparison = clue;
    keep_input(self, &leads->clues.items[*at - 1].input);
}

void gf_leads_note(gf_leads *leads, gf_bytes input, const gf_trace *trace)
{
    run self = {leads, .bytes = input};
    size_t counters = leads->facts->counter_count;
    leads->runs++;
    leads->traced_runs += trace->comparison_count > 0;
    memset(leads->last + counters, 0, GF_TARGET_STATES);
    memcpy(leads->last, trace->counters,
           trace->counter_count < counters ? trace->counter_count : counters);
    for (size_t i = 0; i < counters; i += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, leads->last + i, sizeof word); /* the states follow, and are zero */
        for (size_t j = i; word != 0 && j < i + sizeof word; j++)
            if (leads->last[j] != 0)
                hit(&self, &leads->items[j]);
    }
    for (size_t i = 0; i < trace->comparison_count; i++) {
        const gf_compared seen = trace->comparisons[i]; /* the target can write to the original */
        if (seen.kind >= GF_COMPARISON_KINDS || seen.sizes[0] > GF_OPERAND_MAX ||
            seen.sizes[1] > GF_OPERAND_MAX)
            continue;
        note_state(&self, &seen);
        note_count(&self, &seen);
        note_clue(&self, &seen, false);
        if (!seen.fixed)
            note_clue(&self, &seen, true);
    }
    json_decref(self.input);
}

/* Counters are in the order of the source, so the next few are mostly the branches beside it. */
static bool borders_unreached(const gf_leads *leads, size_t index)
{
    for (size_t i = index + 1; i <= index + NEIGHBOURS && i < leads->facts->counter_count; i++)
        if (leads->items[i].hits == 0)
            return true;
    return false;
}

gf_lead *gf_leads_pick(gf_leads *leads)
{
    gf_lead *best = NULL;
    double least = 0;
    for (size_t i = 0; i < leads->count; i++) {
        gf_lead *lead = &leads->items[i];
        if (lead->input == NULL)
            continue;
        /* A state shows only in a traced run, and the values of a counter are much alike. */
        double hits = i < leads->facts->counter_count
                          ? lead->hits
                          : (double)lead->hits * (double)leads->runs / (double)leads->traced_runs *
                                (2 + 2 * leads->site_picks[lead->site]);
        double picks = lead->picks + 1.0,
               price = hits * picks * picks / (borders_unreached(leads, i) ? 4 : 1);
        if (best == NULL || price < least) {
            best = lead;
            least = price;
        }
    }
    if (best >= leads->items + leads->facts->counter_count)
        leads->site_picks[best->site] += leads->site_picks[best->site] < UINT16_MAX;
    return best;
}

static uint16_t *site_tries(gf_leads *leads, const gf_clue *clue)
{
    return &leads->site_tries[cell_of(clue->comparison.site)];
}

gf_clue *gf_leads_pick_clue(gf_leads *leads, unsigned most_tries)
{
    gf_clue *best = NULL;
    unsigned least = 0;
    /* Of equals the newest, which continues a chain of comparisons. */
    for (gf_clue *clue = leads->clues.items; clue < GF_END(&leads->clues); clue++) {
        unsigned price =
            2 * clue->tries + (clue->comparison.kind != GF_COMPARED_KEY) + *site_tries(leads, clue);
        if (clue->tries < most_tries && (best == NULL || price <= least)) {
            best = clue;
            least = price;
        }
    }
    return best;
}

void gf_leads_count_try(gf_leads *leads, gf_clue *clue)
{
    clue->tries++;
    *site_tries(leads, clue) += *site_tries(leads, clue) < UINT16_MAX;
}

const gf_clue *gf_leads_pick_count(gf_leads *leads)
{
    const gf_clue *picked = NULL;
    size_t total = 0;
    for (const gf_clue *at = leads->counts.items; at < GF_END(&leads->counts); at++) {
        size_t weight = at->input == NULL ? 1 : at->reached ? 2 : 12;
        if (gf_random_below(&leads->random, total += weight) < weight)
            picked = at;
    }
    return picked;
}

void gf_leads_trim(gf_leads *leads, const json_t *whole, gf_bytes trimmed)
{
    run self = {leads, .bytes = trimmed};
    for (size_t i = 0; i < leads->count; i++) {
        if (leads->items[i].input != whole || !leads->last[i])
            continue;
        keep_input(&self, &leads->items[i].input);
        leads->items[i].trimmed = true;
    }
    json_decref(self.input);
}
