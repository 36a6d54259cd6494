/* Random parts of a scenario, for the generator and the mutator. Each lies in the given arena. */
#ifndef GF_FUZZ_GENERATOR_INVENT_H
#define GF_FUZZ_GENERATOR_INVENT_H

#include "fuzz/generator/generate.h"

/* What a step's requests are aimed at. */
typedef struct gf_step_context {
    const gf_generator *generator;
    gf_arena *arena;
    gf_toolset allowed;
    gf_toolset mentioned; /* by its grant or an earlier one, whether that allows them or not */
    gf_wire wire;
    bool numbered; /* raw requests get a `seq`, whatever the wire */
} gf_step_context;

/* One of `count` indexes, each as often as its weight says. Some weight must not be 0. */
size_t gf_invent_weighted(gf_random *random, const unsigned *weights, size_t count);
/* The same, once each index that has a weight has had its turn on the generator's tour. */
size_t gf_invent_choice(const gf_generator *generator, gf_menu menu, const unsigned *weights,
                        size_t count);
bool gf_invent_is_touring(const gf_generator *generator);
/* On the tour, which is to be thorough, always. */
bool gf_invent_one_in(const gf_generator *generator, size_t odds);
/* One of the bits that are set. */
unsigned gf_invent_bit(gf_random *random, unsigned bits);
#define GF_INVENT_ITEM(random, array) ((array)[gf_random_below(random, GF_COUNT(array))])

/* A tool of `set`; if that is empty, any tool. */
int gf_invent_tool(const gf_generator *generator, const gf_toolset *set);
/* The tools of `set` that have blocked arguments. */
gf_toolset gf_invent_guarded(const gf_policy *policy, const gf_toolset *set);
/* The tools outside the ceiling. */
gf_toolset gf_tools_outside_ceiling(const gf_policy *policy);
/* A tool that `context` does not allow, most often one in the ceiling; if there is none, any tool.
 */
int gf_invent_ungranted(const gf_step_context *context);
/* A string of the target's code, or of the policy. */
const char *gf_invent_word(const gf_generator *generator);
/* A name that is nearly `tool`'s, or otherwise odd. */
gf_bytes gf_invent_odd_name(const gf_generator *generator, gf_arena *arena, int tool);

/* A grant of one of `kinds`, which has a bit for each gf_grant_kind. */
gf_grant gf_invent_grant(const gf_generator *generator, gf_arena *arena, unsigned kinds);
/* The same, but one that allows some tool, if it can be had. */
gf_grant gf_invent_useful_grant(const gf_generator *generator, gf_arena *arena, unsigned kinds);
/* The kinds of grant that a kind of step takes. */
unsigned gf_invent_grant_kinds(const gf_policy *policy, gf_step_kind kind);

/* For `step`, were it to stand at `at` in `scenario`. */
gf_step_context gf_invent_context(const gf_generator *generator, gf_scenario *scenario, size_t at,
                                  const gf_step *step);
/* A request that a correct server must serve, if `context` allows anything. */
gf_step_request gf_invent_granted(const gf_step_context *context);
gf_injection gf_invent_injection(const gf_step_context *context);
/* A request of any sort. */
gf_step_request gf_invent_request(const gf_step_context *context);
/* Each gives `step` new requests: plain ones for the tools in turn, or some that try one guard. */
void gf_invent_each_tool(const gf_step_context *context, gf_step *step);
void gf_invent_guard_test(const gf_step_context *context, gf_step *step);

/* A raw request that is malformed, or well formed in an unusual way. */
gf_bytes gf_invent_hostile(const gf_step_context *context);
/* Changes a few bytes of a name or a raw request. */
gf_bytes gf_invent_damage(const gf_generator *generator, gf_arena *arena, gf_bytes bytes);

gf_section gf_invent_section(const gf_generator *generator);
/* A step of any kind but `settings` for `session`, to stand at `at`. Its thread is left at 0. */
gf_step gf_invent_step(const gf_generator *generator, gf_scenario *scenario, size_t at,
                       unsigned session);
/* Inserts, after the `execute` step at `at`, the same step on another transport. */
void gf_invent_twin(const gf_generator *generator, gf_scenario *scenario, size_t at);

/* Fill an empty scenario as gf_generate() does: with no `settings` step, and with several. The
 * first needs `execute` or `offer`, the second `settings`. */
void gf_generate_grants(const gf_generator *generator, gf_scenario *scenario);
void gf_generate_settings(const gf_generator *generator, gf_scenario *scenario);

#endif
