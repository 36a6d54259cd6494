/* context-lost: a hand-off to a thread whose work reads a context variable that nothing carries
 * over. */
#include "scan/facts/caller.h"
#include "scan/facts/calls.h"
#include "scan/facts/state.h"
#include "scan/rules/rules.h"

enum { SEARCH_DEPTH = 4, SET_DEPTH = 3, MAX_IMPLEMENTATIONS = 16 };

static const struct {
    const char *callees, *keyword;
    unsigned position;
    bool on_pool; /* the name is too common to count on any other receiver */
} hand_offs[] = {
    {"Thread", "target", 1, false},
    {"Timer", "function", 1, false},
    {"run_in_executor", "func", 1, false},
    {"start_new_thread", NULL, 0, false},
    {"add_done_callback", "fn", 0, true},
    {"submit apply_async", "fn func", 0, false},
    {"map imap imap_unordered starmap map_async starmap_async apply", "fn func", 0, true},
};

static bool is_pool(const gf_node *receiver)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, receiver);
    gf_origins_add(&origins, gf_variable_of(receiver) ? receiver->variable->value : NULL);
    bool pool = false;
    for (size_t i = 0; i < origins.count; i++)
        pool |= (gf_node_tags(origins.items[i]) & GF_POOL) != 0;
    for (size_t i = 0; i < origins.count; i++)
        pool &= !gf_node_calls(origins.items[i], "run_in_executor create_task to_thread");
    gf_origins_clear(&origins);
    return pool;
}

/* The `run` of a class that derives from Thread. */
static const gf_node *run_method_of(const gf_node *call)
{
    const gf_variable *class = gf_variable_of(gf_node_first(call));
    if (!class || !gf_node_is(class->definition, GF_CLASS) ||
        !gf_node_named(gf_call_argument(class->definition, 0, NULL), "Thread"))
        return NULL;
    GF_EACH_CHILD (method, gf_node_child(class->definition, GF_AS_BODY))
        if (method->kind == GF_FUNCTION && gf_node_named(method, "run"))
            return method;
    return NULL;
}

static const gf_node *work_of(const gf_node *call)
{
    for (size_t i = 0; i < GF_COUNT(hand_offs); i++) {
        if (!gf_node_named(call, hand_offs[i].callees) ||
            (hand_offs[i].on_pool && !is_pool(gf_call_receiver(call))))
            continue;
        const gf_node *work = gf_call_argument(call, hand_offs[i].position, hand_offs[i].keyword);
        const gf_node *next =
            gf_node_next(work && work->role == GF_AS_VALUE ? gf_node_parent(work) : work);
        if (next && gf_node_means(work, "asyncio.run"))
            return next->kind == GF_KEYWORD ? gf_node_first(gf_node_first(next)) : next;
        return work;
    }
    return run_method_of(call);
}

static bool copies_context(const gf_node *node, const void *subject)
{
    (void)subject;
    return (node->kind == GF_NAME || node->kind == GF_FIELD) && gf_node_named(node, "copy_context");
}

static bool is_copying_class(const gf_node *call)
{
    const gf_variable *class = gf_variable_of(gf_node_first(call));
    return gf_node_is(call, GF_CALL) &&
           (((gf_node_tags(call) & GF_CONTEXT) && (gf_node_tags(call) & GF_POOL)) ||
            gf_call_argument(call, UINT8_MAX, "initializer context") ||
            (class && gf_node_is(class->definition, GF_CLASS) &&
             gf_search_down(&(gf_search){.wanted = copies_context}, class->definition)));
}

static bool carries_context(const gf_node *call, const gf_node *work)
{
    gf_origins origins = {0};
    gf_origins_add(&origins, work);
    gf_origins_add(&origins, gf_node_first(call));
    const gf_variable *pool = gf_variable_of(gf_call_receiver(call));
    bool carried = is_copying_class(call) || (pool && is_copying_class(pool->value)) ||
                   (gf_node_named(work, "run") && (gf_node_all_tags(work) & GF_CONTEXT)) ||
                   (call->function &&
                    gf_search_down(&(gf_search){.wanted = copies_context}, call->function->node));
    for (size_t i = 0; i < origins.count && !carried; i++) {
        const gf_node *origin = origins.items[i];
        bool wraps = origin->kind == GF_CALL && (origin == work || origin == gf_last_value(work));
        /* A copy that the work itself makes is of the other thread's context. */
        if (gf_node_within(origin,
                           gf_node_child(gf_node_is(work, GF_LAMBDA) ? work : NULL, GF_AS_BODY)) ||
            (gf_function_named(work) && gf_function_of(origin) == gf_function_named(work) &&
             copies_context(origin, NULL)))
            continue;
        carried =
            copies_context(origin, NULL) || is_copying_class(origin) ||
            (wraps && ((gf_node_tags(origin) & GF_CONTEXT) ||
                       gf_search_down(&(gf_search){.wanted = copies_context, .limit = 1}, origin)));
    }
    gf_origins_clear(&origins);
    return carried;
}

static bool reads_context(const gf_node *node, const void *subject)
{
    (void)subject;
    return node->kind == GF_CALL && gf_context_read_at(node) != NULL;
}

static bool sets_context(const gf_node *node, const void *variable)
{
    return node->kind == GF_CALL && gf_variable_of(gf_call_receiver(node)) == variable &&
           gf_node_named(node, "set");
}

static bool sets_any_context(const gf_node *node, const void *subject)
{
    (void)subject;
    return gf_node_calls(node, "set") &&
           gf_is_context_variable(gf_variable_of(gf_call_receiver(node)));
}

static const char *spelled_work(gf_suspects *suspects, const gf_node *work)
{
    if (gf_node_calls(work, "partial") && gf_node_second(work))
        work = gf_node_second(work);
    return work->kind == GF_LAMBDA ? "lambda" : gf_spelled(suspects, work);
}

static const gf_node *code_of(const gf_node *work)
{
    const gf_node *made = gf_last_value(work) ? gf_last_value(work) : work;
    if (gf_node_calls(made, "partial") && gf_node_second(made))
        made = gf_node_second(made);
    const gf_node *body = gf_node_is(made, GF_LAMBDA) ? gf_node_child(made, GF_AS_BODY) : NULL;
    if (gf_node_calls(body, "run") && gf_function_named(gf_node_second(body)))
        made = gf_node_second(body);
    const gf_variable *class = gf_node_is(made, GF_CALL) ? gf_variable_of(made + 1) : NULL;
    GF_EACH_CHILD (method, class && gf_node_is(class->definition, GF_CLASS)
                               ? gf_node_child(class->definition, GF_AS_BODY)
                               : NULL)
        if (method->kind == GF_FUNCTION && gf_node_named(method, "__call__"))
            return method;
    return gf_function_named(made) ? gf_function_named(made)->node : made;
}

/* Whether the work runs a callable or a coroutine that the function around it was given. */
static const gf_node *runs_given_work(const gf_node *call, const gf_node *code)
{
    GF_EACH_NODE (each, code) {
        const gf_node *parameter = each->kind == GF_NAME ? gf_parameter_of(each) : NULL;
        if (parameter && gf_node_within(call, gf_node_parent(parameter)) &&
            (each == code || each->role == GF_AS_CALLEE ||
             gf_node_calls(gf_node_parent(each), "run run_until_complete")))
            return each;
    }
    return NULL;
}

/* What some caller passes for it may read the context. */
static bool search_given_work(gf_search *search, const gf_node *given)
{
    const gf_node *parameter = gf_parameter_of(given);
    GF_EACH_USE (call, gf_function_of(parameter)->calls) {
        const gf_node *argument = gf_argument_for(call, parameter);
        if (argument && !carries_context(call, argument) &&
            gf_search_down(search, code_of(argument)))
            return true;
    }
    const gf_variable *decorator = gf_function_of(parameter)->variable;
    GF_EACH_USE (use, decorator ? decorator->uses : NULL)
        if (use->role == GF_AS_DECORATOR && gf_search_down(search, gf_node_parent(use)))
            return true;
    return false;
}

/* Whether the work runs `node` as a method of an object from the function that hands it off. The
 * methods of files, queues and collections are too common to tell anything. */
static bool is_method_of_given(const gf_node *node, const gf_node *call, const gf_node *code)
{
    const gf_variable *object =
        node->kind == GF_FIELD && node->name ? gf_variable_of(gf_node_first(node)) : NULL;
    return object && object->owner == gf_function_of(call)->node && !gf_node_is_self(node + 1) &&
           (node == code || node->role == GF_AS_CALLEE) &&
           !gf_node_named(
               node,
               "get set add put pop append update close start join run items read write wait send");
}

/* A method of an object whose class is unknown may be any class's method of that name. */
static bool search_implementations(gf_search *search, const gf_node *call, const gf_node *code)
{
    GF_EACH_NODE (each, code) {
        if (!is_method_of_given(each, call, code) || each->variable != NULL)
            continue;
        unsigned count = 0;
        for (const gf_function *method = each->name->methods; method; method = method->next_method)
            count++;
        for (const gf_function *method = each->name->methods;
             method && count <= MAX_IMPLEMENTATIONS; method = method->next_method)
            if (gf_search_down(search, method->node)) {
                search->depth += 2;
                return true;
            }
    }
    return false;
}

/* `STEPS[name]`, or a loop's variable, may be any function in the collection. */
static bool search_members(gf_search *search, const gf_node *code)
{
    const gf_variable *table = gf_variable_of(code->kind == GF_INDEX ? code + 1 : code);
    const gf_node *members = table && code->kind == GF_INDEX ? table->value : NULL;
    GF_EACH_USE (use, table && table->storage == GF_LOCAL ? table->uses : NULL)
        if (gf_node_is(gf_node_binder(use), GF_LOOP))
            members = gf_node_child(gf_node_binder(use), GF_AS_VALUE);
    const gf_variable *named = gf_variable_of(members);
    members = named ? named->value : members;
    GF_EACH_NODE (each, gf_node_is(members, GF_COLLECTION) ? members : NULL)
        if (gf_function_named(each) && gf_search_down(search, gf_function_named(each)->node))
            return true;
    return false;
}

/* Work that passes the session to an object that it was given: some plug-in's code. */
static const gf_node *serves_through_given(const gf_node *call, const gf_node *code)
{
    GF_EACH_NODE (each, code)
        if (each != code && is_method_of_given(each, call, code) && gf_parameter_of(each + 1) &&
            (gf_node_all_tags(gf_node_parent(each)) & ~gf_node_all_tags(each) & GF_SESSION))
            return each;
    return NULL;
}

/* The caller reads the variable itself, and passes on what it finds. */
static bool is_handed_the_value(const gf_node *call, const gf_variable *variable)
{
    GF_EACH_NODE (each, call) {
        bool passed = each->role == GF_AS_ARGUMENT || each->role == GF_AS_ELSE;
        const gf_node *source = passed && each->kind == GF_CALL && each->size == 2
                                    ? gf_scope_use_at(each).source
                                    : NULL;
        if (source && gf_context_read_at(source) == variable)
            return true;
        if (each->kind == GF_LAMBDA)
            each += each->size - 1;
    }
    return false;
}

/* A global function that is told nothing does the whole process's work, whoever starts it. */
static bool is_for_a_caller(const gf_node *call, const gf_node *work, const gf_node *code,
                            const gf_variable *context)
{
    const gf_variable *named = gf_variable_of(work);
    if (named && named->storage == GF_GLOBAL && gf_node_named(call, "Thread Timer") &&
        !gf_call_argument(call, UINT8_MAX, "args kwargs"))
        return false;
    bool closure = gf_node_within(code, gf_function_of(call)->node) &&
                   (context->name->tags & (GF_CALLER | GF_OVERRIDE));
    GF_EACH_NODE (each, closure ? code : NULL)
        if (each->kind == GF_FIELD && gf_node_is_self(each + 1) &&
            (gf_node_tags(each) & GF_SESSION))
            return true;
    return gf_serves_callers(call, 0);
}

/* A tool that is looked up by name may be any tool, and so one that reads the context. */
static bool runs_any_tool(const gf_node *node, const void *subject)
{
    if (node == subject && (node->kind == GF_INDEX || gf_node_calls(node, "get")))
        return (gf_node_all_tags(node) & (GF_TOOL | GF_HANDLER)) != 0;
    /* `self.fn(...)`, in a class that wraps a tool's function. */
    const gf_variable *wrapped = node->kind == GF_FIELD && gf_node_within(node, subject) &&
                                         (node->role == GF_AS_CALLEE || node == subject)
                                     ? node->variable
                                     : NULL;
    if (wrapped && wrapped->set_on_self && gf_parameter_of(wrapped->value) && wrapped->holder &&
        (wrapped->holder->name->tags & GF_TOOL))
        return true;
    bool runs = node->kind == GF_CALL && (gf_node_tags(node) & GF_DISPATCH);
    gf_dispatch dispatch =
        runs || gf_node_is(gf_node_first(node), GF_INDEX) ? gf_dispatch_at(node) : (gf_dispatch){0};
    return dispatch.choice && (gf_node_tags(dispatch.choice) & GF_LABEL) &&
           ((gf_node_all_tags(dispatch.table) | gf_node_tags(dispatch.choice)) & GF_TOOL);
}

/* Whether every caller is known, and passes a function whose code has been searched. */
static bool is_always_own_code(const gf_node *given)
{
    const gf_node *parameter = gf_parameter_of(given);
    GF_EACH_USE (call, gf_function_of(parameter)->calls)
        if (!gf_function_named(gf_argument_for(call, parameter)))
            return false;
    return gf_function_of(parameter)->calls != NULL;
}

static bool check_tools(gf_suspects *suspects, const gf_node *call, const gf_node *work)
{
    const gf_node *read = gf_function_of(call)->module->project->session_read,
                  *code = code_of(work);
    gf_search tool = {.wanted = runs_any_tool, .subject = code, .limit = 2};
    /* So may whatever a session's caller hands in. */
    const gf_node *given = runs_given_work(call, code);
    if (gf_parameter_with(gf_function_of(call), GF_SESSION))
        tool.found = given && !is_always_own_code(given) ? given : serves_through_given(call, code);
    /* So may an agent. */
    if (work->kind == GF_FIELD && (gf_node_tags(work) & GF_DISPATCH) &&
        gf_node_named(gf_node_first(work), "agent"))
        tool.found = work;
    if (read == NULL || !(tool.found || gf_search_down(&tool, code)))
        return false;
    const gf_variable *variable = gf_context_read_at(read);
    if (gf_search_down(&(gf_search){.wanted = sets_any_context, .limit = 1}, code) ||
        gf_search_down(&(gf_search){.wanted = sets_context, .subject = variable, .limit = 2}, code))
        return false;
    gf_finding *finding =
        gf_suspect_add(suspects, (gf_claim){GF_LIKELY, call, work, gf_function_of(call)->module},
                       "`%s` runs a session's work on another thread, where context variables such "
                       "as `%s` are unset",
                       spelled_work(suspects, work), variable->name->text);
    gf_relate(finding, tool.found, "this may run anything");
    gf_relate(finding, read, "read here");
    return true;
}

/* The field of a thread-local, named for who is calling, that `node` reads or is. */
static const gf_node *thread_field_at(const gf_node *node)
{
    bool by_name = gf_node_calls(node, "getattr");
    const gf_node *object = by_name ? gf_node_second(node) : gf_node_first(node);
    const gf_node *field = by_name ? gf_node_next(object) : node;
    const gf_variable *local = by_name || node->kind == GF_FIELD ? gf_variable_of(object) : NULL;
    gf_tags tags = gf_node_tags(field);
    return local && gf_is_per_thread(local) &&
                   (gf_tags_name_grant(tags) || gf_scope_use_at(node).at == node) &&
                   !gf_is_context_variable(local) && !gf_node_is_self(object)
               ? field
               : NULL;
}

static bool reads_thread_field(const gf_node *node, const void *subject)
{
    (void)subject;
    return node->role != GF_AS_TARGET && thread_field_at(node) != NULL;
}

static bool sets_field(const gf_node *node, const void *name)
{
    return node->kind == GF_FIELD && node->role == GF_AS_TARGET && node->name == name;
}

/* A thread-local is lost in the same way, and no copy of the context carries it. */
static bool check_thread_local(gf_suspects *suspects, const gf_node *call, const gf_node *work)
{
    gf_search read = {.wanted = reads_thread_field, .limit = 2};
    const gf_node *code = code_of(work);
    const gf_node *field = gf_search_down(&read, code) ? thread_field_at(read.found) : NULL;
    if (field == NULL ||
        gf_search_down(
            &(gf_search){.wanted = sets_field, .subject = field->name, .limit = SET_DEPTH}, code))
        return false;
    gf_finding *finding = gf_suspect_add(
        suspects, (gf_claim){GF_LIKELY, call, work, gf_function_of(call)->module},
        "`%s` runs on another thread, where the thread-local `%s` that it reads is unset",
        spelled_work(suspects, work), gf_node_text(field));
    gf_relate(finding, read.found, "read here");
    return true;
}

static void check(gf_suspects *suspects, const gf_node *call)
{
    const gf_node *work = work_of(call);
    if (work == NULL || gf_runs_at_startup(gf_function_of(call)) || carries_context(call, work))
        return;
    const gf_node *code = code_of(work), *given = runs_given_work(call, code);
    gf_search read = {.wanted = reads_context, .limit = SEARCH_DEPTH};
    bool passed_on = given && search_given_work(&read, given);
    if (!passed_on && !gf_search_down(&read, code) && !search_implementations(&read, call, code) &&
        !search_members(&read, code)) {
        if (!check_tools(suspects, call, work))
            check_thread_local(suspects, call, work);
        return;
    }
    const gf_variable *variable = gf_context_read_at(read.found);
    if (gf_search_down(
            &(gf_search){.wanted = sets_context, .subject = variable, .limit = SET_DEPTH}, code) ||
        is_handed_the_value(call, variable)) {
        check_tools(suspects, call, work);
        return;
    }
    bool near = gf_function_of(read.found)->module == gf_function_of(call)->module;
    gf_level level = read.depth <= 1 && near ? GF_CERTAIN
                     : passed_on || near || is_for_a_caller(call, work, code, variable)
                         ? GF_LIKELY
                         : GF_POSSIBLE;
    if (level == GF_POSSIBLE && check_tools(suspects, call, work))
        return;
    gf_finding *finding = gf_suspect_add(
        suspects, (gf_claim){level, call, work, gf_function_of(call)->module},
        "`%s` runs on another thread, where the context variable `%s` that it reads is unset",
        spelled_work(suspects, work), variable->name->text);
    gf_relate(finding, work, "the work");
    gf_relate(finding, read.found, "read here");
}

const gf_static_rule gf_rule_context_lost = {"context-lost", GF_KIND(GF_CALL), check};
