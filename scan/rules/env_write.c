/* session-env-write: a write to the environment or working folder, made for one caller. */
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/carry.h"
#include "scan/facts/state.h"
#include "scan/rules/rules.h"

#define FORKS "fork vfork forkpty"
#define EXECS "execv execve execvp execvpe execl execle execlp"

static bool starts_process(const gf_node *node, const void *writer)
{
    return (gf_node_calls(node, FORKS " " EXECS " Process ProcessPoolExecutor") ||
            (node->kind == GF_KEYWORD && gf_node_named(node, "preexec_fn"))) &&
           gf_function_of(node) != writer;
}

/* A child process has an environment of its own. */
static bool is_in_child(const gf_node *node)
{
    const gf_function *function = gf_function_of(node);
    GF_EACH_NODE (each, function->node) {
        if (gf_node_calls(each, FORKS))
            return each < node;
        if (gf_node_calls(each, EXECS))
            return true;
    }
    return gf_search_up(&(gf_search){.wanted = starts_process,
                                     .subject = function,
                                     .limit = gf_node_in_c(node) ? 2 : 1},
                        node);
}

/* `self.tenant.token`, or any member of an object that stands for one session. */
static const gf_node *held_by_object(const gf_origins *origins)
{
    for (size_t i = 0; i < origins->count; i++) {
        const gf_node *origin = origins->items[i];
        const gf_variable *class = gf_function_of(origin)->class;
        if (class && origin->kind == GF_FIELD && gf_node_is_self(gf_node_root(origin)) &&
            (((gf_node_tags(origin) | class->name->tags) & (GF_SESSION | GF_SCOPE)) ||
             (gf_node_named(origin, "headers request") && origin->role == GF_AS_OBJECT)))
            return origin;
    }
    return NULL;
}

/* A constant is one session's only if the program itself acts on it. */
static const gf_node *served_by(const gf_write *write)
{
    const gf_node *caller = NULL;
    for (const gf_node *at = write->at; at && !caller;
         at = gf_node_parent(gf_function_of(at)->node))
        caller = gf_parameter_with(gf_function_of(at), GF_SESSION | GF_REQUEST);
    bool constant =
        gf_node_is_literal(write->value) && gf_node_is(write->key, GF_STRING) && write->key->name;
    if (constant && (gf_node_named(write->at, "setdefault") ||
                     !(write->key->name->is_looked_up ||
                       (write->key->name->tags & (GF_CALLER | GF_OVERRIDE | GF_ALLOW | GF_AUTH)))))
        return NULL;
    return gf_node_child(caller, GF_AS_VALUE) ? NULL : caller;
}

typedef struct evidence {
    gf_level level;
    const gf_node *from; /* NULL if there is none */
    const char *label;
} evidence;

/* Whether each call of the function around `node` is one piece of work among others: it runs on a
 * thread or as a task, or is picked from a table. */
static bool is_one_job(const gf_node *node, unsigned callers_deep)
{
    const gf_function *function = gf_function_of(node);
    if (gf_runs_concurrently(function))
        return true;
    GF_EACH_USE (use, function->variable ? function->variable->uses : NULL)
        if (gf_node_parent(use)->kind == GF_PAIR ||
            (callers_deep > 0 && use->role == GF_AS_CALLEE && is_one_job(use, callers_deep - 1) &&
             gf_flows_from_parameter(gf_node_parent(use))))
            return true;
    return false;
}

static bool is_taken_job(const gf_node *name, const gf_node *loop)
{
    const gf_node *taken = gf_last_value(name);
    return gf_node_is(taken, GF_CALL) && gf_node_within(taken, loop) &&
           ((gf_node_tags(name) | gf_parameter_tags(name->variable->definition)) & GF_CARRIER);
}

/* What a loop has waited for, while the work of its earlier rounds goes on. */
static const gf_node *received_in_loop(const gf_write *write, const gf_origins *origins)
{
    const gf_node *loop = gf_node_above(write->at, GF_LOOP);
    for (size_t i = 0; i < origins->count; i++)
        if (gf_node_within(origins->items[i], loop) && !gf_node_child(loop, GF_AS_TARGET) &&
            ((origins->items[i]->flags & GF_AWAITED) ||
             gf_node_calls(origins->items[i], "accept recv receive") ||
             is_taken_job(origins->items[i], loop)))
            return origins->items[i];
    return NULL;
}

static evidence weigh(const gf_write *write, const gf_origins *origins)
{
    const gf_node *from = gf_passed_in(origins, GF_SESSION | GF_SCOPE | GF_REQUEST);
    gf_scope_use scope = gf_scope_use_among(origins);
    if (from != NULL)
        return (evidence){GF_CERTAIN, from, "the value comes from here"};
    if ((from = gf_passed_by_caller(gf_passed_in(origins, 0), GF_SESSION | GF_SCOPE)) ||
        (from = gf_carried_among(origins, GF_CARRIER)) || (from = held_by_object(origins)))
        return (evidence){GF_LIKELY, from, "the value comes from here"};
    if ((from = served_by(write)) != NULL)
        return (evidence){GF_LIKELY, from, "it runs for each of these"};
    if (((from = gf_passed_in(origins, 0)) &&
         (gf_awaits_between(write->at, gf_node_end(gf_function_of(write->at)->node)) ||
          (gf_held_tags(gf_parameter_behind(from)) & (GF_SESSION | GF_SCOPE)) ||
          is_one_job(write->at, 1))) ||
        (from = received_in_loop(write, origins)))
        return (evidence){GF_LIKELY, from, "the value comes from here"};
    /* Who may call is each profile's own setting, and the environment has room for one. */
    if (gf_node_is(write->key, GF_STRING) && (gf_node_tags(write->key) & GF_PLURAL) &&
        gf_tags_name_grant(gf_node_tags(write->key)) && (from = gf_passed_in(origins, GF_CONFIG)))
        return (evidence){GF_LIKELY, from, "the value comes from here"};
    if (scope.at != NULL)
        return (evidence){scope.depth <= 1 ? GF_LIKELY : GF_POSSIBLE, scope.source,
                          "the value depends on the scope read here"};
    from = gf_passed_in(origins, GF_SECRET);
    if (from == NULL && (gf_node_tags(write->key) & GF_SESSION) &&
        !gf_node_is_literal(write->value))
        from = write->value;
    /* Nothing here calls an entry point, so each of its callers brings a credential of its own. */
    bool serves = from && (gf_serves_callers(from, 1) ||
                           (gf_parameter_behind(from) && !gf_function_of(from)->calls));
    return (evidence){serves ? GF_LIKELY : GF_POSSIBLE, from, "the value comes from here"};
}

/* The variable, unless the function exports several. */
static const void *cause_of(const gf_write *write)
{
    const gf_function *function = gf_function_of(write->at);
    GF_EACH_NODE (each, function->node) {
        gf_write other = gf_process_write_at(each);
        if (other.at && !(gf_node_is(other.key, GF_STRING) && gf_node_same(other.key, write->key)))
            return function;
    }
    return write->key ? (const void *)write->key->name : function;
}

/* `if not multiplexing():` leaves the write to a process that serves one profile. */
static bool is_for_lone_profile(const gf_node *node)
{
    const gf_node *branch = gf_node_above(node, GF_IF), *test = gf_node_first(branch);
    return gf_node_is(test, GF_NOT) && (gf_node_tags(test + 1) & GF_SHARING) &&
           gf_node_within(node, gf_node_second(branch));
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
    if (found.from == NULL || is_in_child(node) || gf_is_in_adapter(node) ||
        gf_is_in_adapter(found.from))
        return;
    gf_claim claim = {gf_serves_terminal(node) || is_for_lone_profile(node) ? GF_POSSIBLE
                                                                            : found.level,
                      write.at, write.key ? write.key : node, cause_of(&write)};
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
