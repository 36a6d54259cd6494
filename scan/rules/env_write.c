/* session-env-write: a write to the process's environment or folder, of a value that one caller's
 * request led to. */

#include "scan/analysis/state.h"
#include "scan/rules/rules.h"

static bool follows_fork(const gf_value *write)
{
    GF_EACH_VALUE (value, gf_function_of(write))
        if (value < write && value->op == GF_IR_FORK && value->count == 0)
            return true;
    return false;
}

static gf_level judge(const gf_value *write, const gf_value **source)
{
    const gf_function *function = gf_function_of(write);
    const gf_value *value = gf_write_value(write);
    gf_labels named = gf_name_labels(write->name);
    /* What was read from the environment is only being put back. */
    const gf_value *saved = gf_slice_op(value, GF_VIA_MEMORY, GF_IR_GET);
    if ((saved != NULL && saved->operands[0]->op == GF_IR_ENVIRONMENT) ||
        (gf_name_labels(function->name) & GF_LEAVE))
        return GF_LEVEL_NOTE;
    if ((*source = gf_value_origin(value, GF_VIA_DATA, GF_SESSION | GF_REQUEST)) != NULL)
        return gf_value_stands_for(*source, GF_SESSION) && (named & GF_OF_CALLER) &&
                       gf_slice_reaches(value, GF_VIA_PARTS, *source)
                   ? GF_LEVEL_ERROR
                   : GF_LEVEL_WARNING;
    if ((*source = gf_value_origin(value, GF_VIA_DATA, GF_SCOPE | GF_SECRET)) != NULL &&
        (function->has_self || !gf_value_stands_for(*source, GF_SECRET) ||
         (*source)->op != GF_IR_PARAMETER))
        return GF_LEVEL_WARNING;
    /* A function that is given just a key is as often how the operator sets it for everyone. */
    const gf_value *key = *source;
    if (key != NULL)
        return gf_value_origin(key, GF_VIA_PARTS | GF_VIA_CALLERS, GF_SESSION) ? GF_LEVEL_WARNING
                                                                               : GF_LEVEL_NOTE;
    if ((*source = gf_value_origin(value, GF_VIA_DATA | GF_VIA_CALLERS | GF_VIA_MEMORY,
                                   GF_SESSION | GF_REQUEST | GF_SCOPE)) != NULL)
        return gf_value_origin(value, GF_VIA_PARTS | GF_VIA_CALLERS | GF_VIA_MEMORY,
                               GF_SESSION | GF_REQUEST | GF_SCOPE)
                   ? GF_LEVEL_WARNING
                   : GF_LEVEL_NOTE;
    /* A constant counts if it is a switch that one request throws for all. */
    if (value->op == GF_IR_CONSTANT && value->kinds != GF_IS_EMPTY &&
        (named & (GF_OF_CALLER | GF_OVERRIDE | GF_GRANT)))
        return (*source = gf_function_parameter(function, GF_SESSION | GF_REQUEST))
                   ? GF_LEVEL_WARNING
                   : GF_LEVEL_NOTE;
    const gf_value *parameter = gf_slice_op(value, GF_VIA_OPERANDS, GF_IR_PARAMETER);
    bool is_given = parameter != NULL && !gf_value_is_self(parameter) &&
                    !(gf_value_labels(parameter) & GF_CONFIG);
    gf_labels labels = named | gf_value_labels(value);
    /* Each thread is given an argument of its own. */
    bool is_per_thread = is_given && function->summary.role == GF_IR_THREAD;
    if (is_per_thread || (parameter != NULL && (labels & (GF_CALLER | GF_GRANT))))
        *source = parameter;
    /* So is each object, such as a client of some provider. */
    const gf_value *member = gf_slice_op(value, GF_VIA_OPERANDS, GF_IR_GET);
    bool is_own_secret = member != NULL && gf_value_is_self(member->operands[0]) &&
                         (gf_name_labels(member->name) & GF_SECRET);
    bool is_per_object =
        function->has_self &&
        (is_given ? labels & GF_SECRET
                  : is_own_secret && !(function->class->name->labels & (GF_CONFIG | GF_SERVER)));
    return is_per_thread || is_per_object ? GF_LEVEL_WARNING : GF_LEVEL_NOTE;
}

void gf_check_env_write(gf_candidates *out, const gf_function *function)
{
    GF_EACH_VALUE (write, function) {
        if ((write->op != GF_IR_SET && write->op != GF_IR_MERGE) || write->count < 2 ||
            function->summary.at_startup)
            continue;
        const gf_value *target = write->operands[0], *source = NULL;
        while (target->op == GF_IR_CHANGED && target->operands[0] < target)
            target = target->operands[0];
        bool is_folder =
            target->op == GF_IR_PROCESS && !(gf_name_labels(target->name) & GF_SESSION);
        if ((target->op != GF_IR_ENVIRONMENT && !is_folder) || follows_fork(write) ||
            function->module->is_adapter)
            continue;
        gf_level level = judge(write, &source);
        if (source == NULL)
            continue;
        const char *name =
            gf_access_key(write) || !write->name || write->op != GF_IR_SET
                ? gf_candidates_spell(out, gf_access_key(write) ? gf_access_key(write) : target)
                : write->name->text;
        gf_spot spot = {gf_function_is_aside(function) ? GF_LEVEL_NOTE : level, write, name,
                        write->op == GF_IR_SET && write->name ? (const void *)write->name
                                                              : function};
        if (is_folder)
            gf_candidates_add(out, spot,
                              "the working folder, which every session shares, is changed for one");
        else if (write->name != NULL && write->op == GF_IR_SET)
            gf_candidates_add(
                out, spot, "%s is set for one session in the environment, which all share", name);
        else
            gf_candidates_add(out, spot,
                              "one session's values are put in the environment, which all share");
        gf_candidates_relate(out, source, "one caller's value comes from here");
    }
}
