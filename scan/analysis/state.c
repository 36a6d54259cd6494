#include "scan/analysis/state.h"

#include "scan/analysis/summary.h"

enum { MAX_USES = 16 };

static bool is_kept_for_good(const gf_value *made, int depth);

static bool is_shared(const gf_symbol *class, int depth)
{
    size_t count = 0;
    if (class == NULL || depth == 0)
        return false;
    for (const gf_use *use = class->uses; use != NULL && count++ < MAX_USES; use = use->next)
        if (is_kept_for_good(use->value, depth))
            return true;
    /* A `ChatService` is as likely to be one chat's. */
    return (class->name->labels & GF_SERVER) && !(class->name->labels & GF_OF_CALLER) &&
           !gf_class_is_per_caller(class);
}

/* Whether a new object goes into a global, or into a member of a shared object. */
static bool is_kept_for_good(const gf_value *made, int depth)
{
    const gf_function *maker = gf_function_of(made);
    if (maker->module->labels & GF_ASIDE)
        return false;
    GF_EACH_VALUE (store, made->block) {
        if (store < made || !gf_value_is_write(store) || store->symbol == NULL ||
            gf_write_value(store) != made)
            continue;
        if (store->op == GF_IR_STORE)
            return store->symbol->storage != GF_CAPTURED;
        return !store->symbol->per_instance ||
               (maker->is_constructor && is_shared(maker->class, depth - 1));
    }
    return false;
}

bool gf_class_is_per_caller(const gf_symbol *class)
{
    if ((class->name->labels & (GF_SESSION | GF_SCOPE | GF_REQUEST)) &&
        !(class->name->labels & GF_PLURAL))
        return true;
    size_t count = 0;
    for (const gf_use *use = class->uses; use != NULL && count++ < MAX_USES; use = use->next)
        if (gf_function_of(use->value)->summary.takes_request &&
            !gf_function_of(use->value)->is_constructor)
            return true;
    GF_EACH_FUNCTION (function, class->module)
        if (function->class == class && function->is_constructor)
            return gf_function_parameter(function, GF_SESSION) != NULL;
    return false;
}

/* It makes handlers and returns, so that its variables live on with them. */
static bool sets_up(const gf_function *function)
{
    const gf_function_summary *summary = &function->summary;
    if (summary->is_served || summary->takes_request)
        return false;
    GF_EACH_VALUE (value, function)
        if ((value->flags & GF_IS_AWAITED) && !summary->at_startup)
            return false;
    return summary->at_startup || function->callers == NULL;
}

static gf_lifetime lifetime_of(const gf_value *root)
{
    const gf_symbol *symbol = root->symbol;
    /* An object literal's `this` is no global. */
    if (symbol->per_thread != 0 || symbol->is_self || gf_is_one_of(symbol->name->text, "this"))
        return GF_FOR_A_CALL;
    if (symbol->storage == GF_CAPTURED) {
        const gf_function *owner = symbol->owner;
        bool outlives = owner != gf_function_of(root) && sets_up(owner) &&
                        gf_function_of(root)->summary.takes_request;
        return owner->outer == NULL ? GF_FOR_EVERYONE : outlives ? GF_WITH_OBJECT : GF_FOR_A_CALL;
    }
    if (symbol->storage == GF_GLOBAL || !symbol->per_instance)
        return GF_FOR_EVERYONE;
    const gf_symbol *class = gf_function_class(gf_function_of(root));
    return is_shared(class ? class : symbol->holder, 3) ? GF_FOR_EVERYONE : GF_WITH_OBJECT;
}

gf_variable gf_variable_of(const gf_value *access)
{
    gf_variable state = {0};
    for (const gf_value *each = access;; each = each->operands[0]) {
        bool is_step = each->op == GF_IR_GET || each->op == GF_IR_CHANGED ||
                       each->op == GF_IR_ITEM ||
                       (each->op >= GF_IR_SET && each->op <= GF_IR_REMOVE);
        bool names_class = each->op == GF_IR_LOAD && each->symbol->bases != NULL;
        bool is_own = is_step && each->symbol != NULL &&
                      (gf_value_is_self(each->operands[0]) ||
                       (each->operands[0]->op == GF_IR_LOAD && each->operands[0]->symbol->bases));
        if (is_own || ((each->op == GF_IR_LOAD || each->op == GF_IR_STORE) &&
                       !each->symbol->is_self && !names_class)) {
            state.symbol = each->symbol;
            state.root = each;
            /* An object's member hides the class's, unless the class is named. */
            state.lifetime = is_own && !gf_value_is_self(each->operands[0]) ? GF_FOR_EVERYONE
                                                                            : lifetime_of(each);
            return state;
        }
        if (!is_step || each->operands[0] >= each)
            return state;
        /* `request.app` leads back to the server. */
        if (each->op == GF_IR_GET && (gf_name_labels(each->name) & GF_SERVER) &&
            each->operands[0]->op == GF_IR_PARAMETER &&
            gf_value_stands_for(each->operands[0], GF_REQUEST))
            return (gf_variable){NULL, each, state.field, GF_FOR_EVERYONE};
        if (state.field == NULL && each->op != GF_IR_ADD && each->op != GF_IR_MERGE)
            state.field = each->name;
    }
}

bool gf_variable_is_keyed(const gf_value *access)
{
    for (; access->op != GF_IR_STORE && access->count > 0 && access->operands[0] < access;
         access = access->operands[0]) {
        const gf_value *key = gf_access_key(access);
        if (access->op == GF_IR_ITEM || (key != NULL && !gf_value_is_fixed(key)))
            return true;
    }
    return false;
}

bool gf_value_stands_for(const gf_value *value, gf_labels labels)
{
    if (value->op != GF_IR_PARAMETER && value->op != GF_IR_GET && value->op != GF_IR_CALL &&
        value->op != GF_IR_LOAD && value->op != GF_IR_ITEM)
        return false;
    gf_labels own = gf_value_labels(value);
    if (gf_value_is_self(value) || (own & (GF_PLUMBING | GF_NOISE | GF_COUNTED | GF_ASK)) ||
        (value->op == GF_IR_LOAD && (own & GF_CAPITALS)))
        return false;
    return own & labels & (own & GF_PLURAL ? ~(GF_SCOPE | GF_TOOL) : ~(GF_GRANT));
}

/* A request also leads to the server and its settings, which are everyone's. */
static bool is_common(const gf_value *value)
{
    return value->op == GF_IR_GET && value->name != NULL &&
           (value->name->labels & (GF_SERVER | GF_NOISE | GF_COUNTED | GF_CONFIG));
}

static gf_advice is_origin(const gf_value *value, void *context)
{
    gf_labels wanted = *(gf_labels *)context;
    const gf_function_summary *summary = &gf_function_of(value)->summary;
    if (is_common(value) || summary->at_startup || value->op == GF_IR_LENGTH ||
        gf_function_is_aside(gf_function_of(value)))
        return GF_GO_NO_FURTHER;
    if (value->op == GF_IR_REQUEST)
        return wanted & GF_REQUEST ? GF_FOUND : GF_GO_ON;
    if (value->op == GF_IR_GET && gf_access_context(value) != NULL)
        return (gf_access_context(value)->name->labels | gf_name_labels(value->name)) & wanted
                   ? GF_FOUND
                   : GF_GO_ON;
    /* `run.user_id` is one caller's, whatever a run is. */
    const gf_value *base = gf_value_base(value);
    if (value->op == GF_IR_GET &&
        (gf_name_labels(value->name) & wanted & (GF_SESSION | GF_REQUEST)) &&
        base->op == GF_IR_PARAMETER && !gf_value_is_self(base) &&
        !((gf_value_labels(base) | gf_value_labels(value->operands[0])) &
          (GF_CONFIG | GF_SERVER)) &&
        gf_value_stands_for(value, wanted))
        return GF_FOUND;
    if (value->op != GF_IR_PARAMETER || gf_value_is_self(value) ||
        (gf_value_labels(value) & GF_CONFIG))
        return GF_GO_ON;
    bool is_input = (wanted & GF_REQUEST) && summary->role >= GF_IR_AS_ROUTE &&
                    summary->role <= GF_IR_AS_TOOL_CALL;
    return is_input || gf_value_stands_for(value, wanted) ? GF_FOUND : GF_GO_ON;
}

const gf_value *gf_value_origin(const gf_value *value, unsigned via, gf_labels labels)
{
    return gf_slice(value, via, is_origin, &labels);
}

static gf_advice is_scoped(const gf_value *value, void *context)
{
    (void)context;
    return gf_value_scope_read(value) != NULL ? GF_FOUND : GF_GO_ON;
}

const gf_value *gf_value_scope(const gf_value *value)
{
    return gf_slice(value, GF_VIA_DATA, is_scoped, NULL);
}

bool gf_function_is_aside(const gf_function *function)
{
    const gf_symbol *class = gf_function_class(function);
    return (function->module->labels & (GF_ASIDE | GF_TERMINAL)) || function->module->is_adapter ||
           (class != NULL && (class->name->labels & GF_TERMINAL));
}
