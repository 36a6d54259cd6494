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
    const gf_wire *wire;
} gf_step_context;

/* One of `count` indexes, each as often as its weight says. Some weight must not be 0. */
size_t gf_invent_weighted(gf_random *random, const unsigned *weights, size_t count);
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

/* A pattern that covers `tool`; its name, if the policy has no patterns. */
gf_bytes gf_invent_pattern(const gf_generator *generator, gf_arena *arena, int tool);
/* A grant of one of `kinds`, which has a bit for each gf_grant_kind. */
gf_grant gf_invent_grant(const gf_generator *generator, gf_arena *arena, unsigned kinds);
/* The same, but one that allows some tool, if it can be had. */
gf_grant gf_invent_useful_grant(const gf_generator *generator, gf_arena *arena, unsigned kinds);
/* A grant that differs from `grant` in the `which`-th way that a cache's key may overlook. It is
 * `grant` itself where that way does not apply. */
enum { GF_GRANT_TWINS = 8 };
gf_grant gf_invent_twin_grant(const gf_policy *policy, gf_arena *arena, gf_grant grant,
                              size_t which);
/* A grant of one shape: empty, useless, long and so on. False if there is no such shape; its kind
 * may be one that the policy rules out. */
bool gf_invent_shaped_grant(const gf_generator *generator, gf_arena *arena, size_t shape,
                            gf_grant *grant);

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

typedef enum gf_guard {
    GF_GUARD_BLOCKED,
    GF_GUARD_BUDGET,
    GF_GUARD_TOKEN,
    GF_GUARD_EMPTY_TOKEN,
    GF_GUARD_SYNTAX,
    GF_GUARD_FAULTS,
    GF_GUARD_NAMES,
    GF_GUARD_ANY,
    GF_GUARD_BOUNDARY, /* a scope, an identity or an approval */
    GF_GUARDS,
} gf_guard;

/* With up to `tries` troublesome requests. False if the target has no such guard. */
bool gf_invent_test_of(const gf_step_context *context, gf_guard guard, size_t tries, gf_step *step);
/* A grant that allows something, and if it can be had a tool that has blocked arguments. */
gf_grant gf_invent_guarded_grant(const gf_generator *generator, gf_arena *arena, unsigned kinds);
/* The wire that carries the most parts, whose raw requests suit the others too. */
const gf_wire *gf_widest_wire(const gf_policy *policy);

/* A raw request that is malformed, or well formed in an unusual way. */
gf_bytes gf_invent_hostile(const gf_step_context *context);
/* The commonest: an array for the request, a second tool after a granted one, and an array for each
 * part. */
enum { GF_CLASSIC_REQUESTS = 2 + GF_PARTS };
gf_bytes gf_invent_classic(const gf_step_context *context, unsigned which);
/* Changes a few bytes of a name or a raw request. */
gf_bytes gf_invent_damage(const gf_generator *generator, gf_arena *arena, gf_bytes bytes);

/* Whether it declares scopes, ownership, identity or approvals. */
bool gf_policy_has_guards(const gf_policy *policy);
/* The tools that have a scope or need approval, or whose results are cached. */
gf_toolset gf_tools_with_guards(const gf_policy *policy);
/* A request for a granted tool that tries one of those, where the policy has any. */
gf_step_request gf_invent_guard_request(const gf_step_context *context);
/* Adds executions in which `session` sends `requests`, and may use as many tools as the policy
 * lets it, those among them. Each execution stays within the budget. */
void gf_invent_sending(const gf_generator *generator, gf_scenario *scenario, unsigned session,
                       unsigned transport, const gf_step_request *requests, size_t count);
/* Sessions that take turns at the same few tools, and try their guards. */
void gf_invent_meeting(const gf_generator *generator, gf_scenario *scenario);

/* Writes a scenario act by act, each session on a thread of its own. Set the first two members. */
typedef struct gf_plot {
    const gf_generator *generator;
    gf_scenario *scenario;
    bool in_kernel;
    gf_toolset latest;
    gf_grant grants[GF_SESSIONS_MAX]; /* where each execution must be given its own */
} gf_plot;

/* `g` is a new grant, `?` shows what the session may do, and `*` is any step. `o` opens it, `b` and
 * `e` begin and end a turn, `c` closes it, `r` revokes and `w` waits, where the target can. */
void gf_plot_act(gf_plot *plot, unsigned session, char act);
/* A capital names the session of the acts after it, as in "Ag? Bg A?". */
void gf_plot_write(gf_plot *plot, const char *acts);
void gf_plot_wait(gf_plot *plot, unsigned seconds);

/* Just over or under a common lifetime, or the policy's delay. */
unsigned gf_invent_seconds(const gf_generator *generator);
/* Sessions that wait between their steps. */
void gf_invent_waiting(const gf_generator *generator, gf_scenario *scenario);

/* One that allows something, and if it can be had not the same as `other`, which it updates. */
gf_grant gf_invent_distinct_grant(const gf_generator *generator, gf_arena *arena, unsigned kinds,
                                  gf_toolset *other);
/* A kind of step that shows what a session may do. */
const gf_step_type *gf_invent_witness(const gf_generator *generator);
/* Whether a scenario is to read settings: one time in `odds`, or always if it can do no more. */
bool gf_invent_wants_settings(const gf_generator *generator, size_t odds);
gf_step gf_invent_visit(const gf_generator *generator, unsigned session, unsigned profile);
gf_section gf_invent_section(const gf_generator *generator);
gf_section gf_plain_section(const gf_policy *policy, size_t which);
/* A step of any kind but `settings` for `session`, to stand at `at`. Its thread is left at 0. */
gf_step gf_invent_step(const gf_generator *generator, gf_scenario *scenario, size_t at,
                       unsigned session);
/* A step of one type, likewise. */
gf_step gf_invent_step_of(const gf_generator *generator, gf_scenario *scenario, size_t at,
                          unsigned session, const gf_step_type *type);
/* Whether an execution can fall back on what its session resolved. */
bool gf_policy_recalls(const gf_policy *policy);
/* Adds `visits` settings steps, each for another of the first four profiles than the last. */
void gf_invent_visits(const gf_generator *generator, gf_scenario *scenario, size_t visits);
/* Inserts, after the `execute` step at `at`, the same step on another transport. */
void gf_invent_twin(const gf_generator *generator, gf_scenario *scenario, size_t at);

/* Fill an empty scenario as gf_generate() does: with no `settings` step, and with several. The
 * first needs `execute` or `offer`, the second `settings` or `spawn`. */
void gf_generate_grants(const gf_generator *generator, gf_scenario *scenario);
void gf_generate_settings(const gf_generator *generator, gf_scenario *scenario);

#endif
