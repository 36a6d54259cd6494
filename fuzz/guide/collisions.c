#include "fuzz/guide/collisions.h"

#include <stdlib.h>
#include <string.h>

/* By the birthday bound, so many grants meet a collision of up to 22 bits. */
enum { GRANTS_AT_ONCE = 48, GRANTS_MAX = 3072, NAMES_MAX = 12 };
enum { CELLS = 1 << 16, PAIRS_OF_SITE = 3, LEAST_VALUE = 64 };

typedef struct pair {
    size_t grants[2];
} pair;

struct gf_collisions {
    GF_ARRAY(gf_toolset) grants;
    GF_ARRAY(pair) waiting;
    struct {
        uint32_t value, grant; /* a hash of the site and the operand; an index plus 1 */
    } cells[CELLS];
    uint8_t of_site[CELLS];
};

gf_collisions *gf_collisions_new(void)
{
    return gf_alloc(1, sizeof(gf_collisions));
}

void gf_collisions_free(gf_collisions *collisions)
{
    if (collisions == NULL)
        return;
    free(collisions->grants.items);
    free(collisions->waiting.items);
    free(collisions);
}

static gf_grant list_of(const gf_policy *policy, gf_arena *arena, const gf_toolset *tools)
{
    gf_names names = {gf_arena_alloc(arena, policy->tool_count, sizeof *names.items), 0};
    for (int tool = 0; (tool = gf_toolset_next(tools, tool)) >= 0; tool++)
        names.items[names.count++] = policy->tools[tool].name;
    return (gf_grant){GF_GRANT_LIST, .names = names};
}

static const gf_step_type *granting(const gf_generator *generator)
{
    return gf_policy_recalls(generator->policy) ? &gf_step_resolve : gf_invent_witness(generator);
}

static void write_many(const gf_generator *generator, gf_scenario *scenario)
{
    const gf_policy *policy = generator->policy;
    for (int i = 0; i < GRANTS_AT_ONCE; i++) {
        gf_toolset tools = {0};
        for (size_t left = 1 + gf_random_below(generator->random, NAMES_MAX); left > 0; left--)
            gf_toolset_add(&tools, gf_invent_tool(generator, &policy->ceiling));
        GF_PUSH(&scenario->steps,
                (gf_step){granting(generator), .grant = list_of(policy, &scenario->arena, &tools)});
    }
}

/* One after the other in one session, and then the first again in another. */
static void write_pair(const gf_collisions *self, const gf_generator *generator, pair both,
                       gf_scenario *scenario)
{
    gf_plot plot = {generator, .scenario = scenario};
    for (unsigned i = 0; i < 3; i++) {
        unsigned session = i / 2;
        plot.grants[session] =
            list_of(generator->policy, &scenario->arena, &self->grants.items[both.grants[i % 2]]);
        if (gf_policy_recalls(generator->policy))
            GF_PUSH(&scenario->steps,
                    (gf_step){&gf_step_resolve, session, session, .grant = plot.grants[session]});
        gf_plot_act(&plot, session, '?');
    }
}

bool gf_collisions_next(gf_collisions *collisions, const gf_generator *generator,
                        gf_scenario *scenario)
{
    if (collisions->waiting.count > 0) {
        write_pair(collisions, generator, collisions->waiting.items[--collisions->waiting.count],
                   scenario);
        return false;
    }
    if (collisions->grants.count < GRANTS_MAX &&
        gf_step_grant_kinds(granting(generator), generator->policy) >> GF_GRANT_LIST & 1)
        write_many(generator, scenario);
    return true;
}

/* Lengths and indexes collide all the time, so each site gets only a few pairs. */
static void note_operand(gf_collisions *self, const gf_compared *seen, bool wanted, size_t grant)
{
    if (seen->kind == GF_COMPARED_NUMBER && seen->numbers[wanted] < LEAST_VALUE)
        return;
    uint64_t site = gf_hash(GF_HASH_START + wanted, &seen->site, sizeof seen->site),
             value = seen->kind == GF_COMPARED_NUMBER
                         ? gf_hash(site, &seen->numbers[wanted], sizeof *seen->numbers)
                         : gf_hash(site, seen->texts[wanted], seen->sizes[wanted]);
    uint8_t *pairs = &self->of_site[site % CELLS];
    __typeof__(*self->cells) *cell = &self->cells[(value >> 32) % CELLS];
    if (*pairs == PAIRS_OF_SITE)
        return;
    if (cell->grant > 0 && cell->value == (uint32_t)value &&
        memcmp(&self->grants.items[cell->grant - 1], &self->grants.items[grant],
               sizeof(gf_toolset)) != 0) {
        GF_PUSH(&self->waiting, (pair){{cell->grant - 1, grant}});
        ++*pairs;
    }
    cell->value = (uint32_t)value;
    cell->grant = (uint32_t)grant + 1;
}

void gf_collisions_note(gf_collisions *collisions, const gf_policy *policy,
                        const gf_scenario *scenario, const gf_trace *trace)
{
    size_t first = collisions->grants.count;
    for (const gf_step *step = scenario->steps.items; step < GF_END(&scenario->steps); step++)
        GF_PUSH(&collisions->grants, gf_policy_allowed(policy, &step->grant));
    for (size_t i = 0; trace != NULL && i < trace->comparison_count; i++) {
        const gf_compared seen = trace->comparisons[i]; /* the target can write to the original */
        for (int side = 0; side < 2; side++)
            if (!seen.fixed && seen.step < scenario->steps.count &&
                seen.sizes[side] <= GF_OPERAND_MAX)
                note_operand(collisions, &seen, side, first + seen.step);
    }
}
