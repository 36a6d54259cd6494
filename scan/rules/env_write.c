/* session-env-write: a write to the environment or working folder, made for one caller. */
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/state.h"
#include "scan/rules/rules.h"

static bool starts_process(const gf_node *node, const void *subject)
{
    (void)subject;
    return gf_node_calls(node, "fork vfork forkpty execv execve execvp execvpe execl execle execlp "
                               "Process ProcessPoolExecutor") ||
           (node->kind == GF_KEYWORD && gf_node_named(node, "preexec_fn"));
}

/* A child process has an environment of its own. */
static bool is_in_child(const gf_node *node)
{
    return gf_search_up(&(gf_search){.wanted = starts_process, .limit = gf_node_in_c(node) ? 2 : 1},
                        node);
}

/* An argument at some call of this function that carries a session's value into `passed`. */
static const gf_node *passed_by_caller(const gf_node *passed)
{
    const gf_node *parameter = gf_parameter_of(gf_node_root(passed)), *found = NULL;
    GF_EACH_USE (call, parameter ? gf_function_of(parameter)->calls : NULL) {
        gf_origins origins = {0};
        gf_origins_add(&origins, gf_argument_for(call, parameter));
        if (found == NULL && !gf_runs_at_startup(gf_function_of(call)))
            found = gf_passed_in(&origins, GF_SESSION | GF_SCOPE);
        gf_origins_clear(&origins);
    }
    return found;
}

typedef struct evidence {
    gf_level level;
    const gf_node *from; /* NULL if there is none */
    const char *label;
} evidence;

static evidence weigh(const gf_write *write, const gf_origins *origins)
{
    const gf_function *function = gf_function_of(write->at);
    const gf_node *from = gf_passed_in(origins, GF_SESSION | GF_SCOPE | GF_REQUEST);
    gf_scope_use scope = gf_scope_use_among(origins);
    if (from != NULL)
        return (evidence){GF_CERTAIN, from, "the value comes from here"};
    if ((from = passed_by_caller(gf_passed_in(origins, 0))) != NULL)
        return (evidence){GF_LIKELY, from, "the value comes from here"};
    if ((from = gf_parameter_with(function, GF_SESSION | GF_REQUEST)) != NULL)
        return (evidence){GF_LIKELY, from, "it runs for each of these"};
    if (scope.at != NULL)
        return (evidence){scope.depth <= 1 ? GF_LIKELY : GF_POSSIBLE, scope.source,
                          "the value depends on the scope read here"};
    from = gf_passed_in(origins, GF_SECRET);
    if (from == NULL && (gf_node_tags(write->key) & GF_SESSION) &&
        !gf_node_is_literal(write->value))
        from = write->value;
    return (evidence){from && gf_serves_callers(from, 1) ? GF_LIKELY : GF_POSSIBLE, from,
                      "the value comes from here"};
}

static void check(gf_suspects *suspects, const gf_node *node)
{
    gf_write write = gf_process_write_at(node);
    if (write.at == NULL || gf_runs_at_startup(gf_function_of(node)))
        return;
    gf_origins origins = {0};
    gf_origins_add(&origins, write.value);
    gf_origins_add(&origins, write.key);
    evidence found = weigh(&write, &origins);
    gf_origins_clear(&origins);
    if (found.from == NULL || is_in_child(node))
        return;
    gf_claim claim = {found.level, write.at, write.key ? write.key : node, gf_function_of(node)};
    gf_finding *finding =
        gf_node_calls(node, "chdir fchdir")
            ? gf_suspect_add(suspects, claim,
                             "the working folder, which every session shares, is changed for one")
        : gf_node_is(write.key, GF_STRING)
            ? gf_suspect_add(suspects, claim,
                             "%s is set for one session in the environment, which all share",
                             gf_spelled(suspects, write.key))
            : gf_suspect_add(suspects, claim,
                             "one session's values are put in the environment, which all share");
    gf_relate(finding, found.from, found.label);
}

const gf_static_rule gf_rule_env_write = {
    "session-env-write", GF_KIND(GF_NAME) | GF_KIND(GF_FIELD) | GF_KIND(GF_CALL), check};
