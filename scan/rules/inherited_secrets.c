/* inherited-secrets: a program that is not ours is started with the whole environment. */
#include "scan/analysis/state.h"
#include "scan/rules/rules.h"

static bool walks_a_collection(const gf_function *function)
{
    GF_EACH_VALUE (value, function)
        if (value->op == GF_IR_ITEM)
            return true;
    return false;
}

static gf_advice is_sifted(const gf_value *value, void *context)
{
    (void)context;
    return value->op == GF_IR_CHANGED && value->operands[1]->op == GF_IR_REMOVE &&
                   value->operands[1]->name == NULL
               ? GF_FOUND
               : GF_GO_ON;
}

/* It follows copies and merges. Reading one variable ends the search, and so does a loop or a
 * function that picks some: those have been thought about. */
static gf_advice is_whole_environment(const gf_value *value, void *context)
{
    (void)context;
    if (value->op == GF_IR_ENVIRONMENT)
        return GF_FOUND;
    bool picks =
        value->op == GF_IR_ITEM || (value->op == GF_IR_GET && value->symbol == NULL) ||
        value->op == GF_IR_TEXT || gf_slice(value, 0, is_sifted, NULL) != NULL ||
        (value->op == GF_IR_CALL && value->function && walks_a_collection(value->function));
    return picks ? GF_GO_NO_FURTHER : GF_GO_ON;
}

enum { MAX_VISITS = 32 };

typedef struct options {
    const gf_value *program, *environment;
    bool has_shell;
    bool may_hide_more; /* some are passed in a variable */
} options;

static gf_advice read_option(const gf_value *value, void *context)
{
    options *found = context;
    if (value->op == GF_IR_KEYWORD || value->op == GF_IR_SET) {
        const gf_value *given = value->operands[value->count - 1];
        if (gf_is_one_of(gf_name_text(value->name), "env"))
            found->environment = given;
        else if (gf_is_one_of(gf_name_text(value->name), "command") && found->program == NULL)
            found->program = given;
        found->has_shell |=
            gf_is_one_of(gf_name_text(value->name), "shell") && given->kinds == GF_IS_TRUE;
        return GF_GO_NO_FURTHER;
    }
    if (value->op == GF_IR_COLLECTION || value->op == GF_IR_CHANGED || value->op == GF_IR_PHI ||
        value->op == GF_IR_COPY)
        return GF_GO_ON;
    found->may_hide_more |= value->op != GF_IR_CONSTANT && value->op != GF_IR_TEXT &&
                            value->op != GF_IR_CLOSURE && !(gf_value_labels(value) & GF_PROGRAM);
    return GF_GO_NO_FURTHER;
}

static options read_options(const gf_value *start)
{
    bool is_positional = gf_function_of(start)->module->semantics->errors_are_values;
    options found = {start->op == GF_IR_SPAWN || is_positional ? start->operands[0] : NULL, NULL,
                     false, false};
    if (is_positional)
        found.environment =
            start->op == GF_IR_LAUNCH && start->count > 1 ? start->operands[1] : NULL;
    for (uint32_t i = start->op == GF_IR_SPAWN; i < start->count && !is_positional; i++) {
        found.may_hide_more = false;
        gf_slice(start->operands[i], GF_VIA_PARTS, read_option, &found);
    }
    return found;
}

typedef struct choice {
    gf_labels labels; /* that the input must have, if any */
    const gf_value *input;
    size_t visits;
} choice;

/* The program is the first word of a command, and the first item of a list. */
static gf_advice is_chosen_elsewhere(const gf_value *value, void *context)
{
    choice *search = context;
    const gf_value *base = gf_value_base(value);
    uint32_t first = 0, end = 0;
    if (value->op == GF_IR_COLLECTION || value->op == GF_IR_TEXT || value->op == GF_IR_PLUS ||
        value->op == GF_IR_SPLIT || value->op == GF_IR_ITEM) {
        end = 1;
    } else if (base->op == GF_IR_CALL && base->count > 1) {
        value = base;
        first = 1;
        end = 3;
    } else if ((value->op == GF_IR_PARAMETER ||
                (value->op == GF_IR_GET && !gf_value_is_fixed(value) &&
                 base->op != GF_IR_OWN_PROGRAM)) &&
               (search->labels == 0 || (gf_value_labels(value) & search->labels))) {
        search->input = value;
        return GF_FOUND;
    }
    for (uint32_t i = first; i < end && i < value->count && search->visits++ < MAX_VISITS; i++)
        if (gf_slice(value->operands[i], 0, is_chosen_elsewhere, search) != NULL)
            return GF_FOUND;
    return end > 0 ? GF_GO_NO_FURTHER : GF_GO_ON;
}

/* The parameter or field that says which program runs, or NULL. */
static const gf_value *chooser_of(const gf_value *program, gf_labels labels)
{
    choice search = {.labels = labels};
    gf_slice(program, 0, is_chosen_elsewhere, &search);
    return search.input;
}

static bool is_tool(const gf_function *function)
{
    const gf_symbol *class = gf_function_class(function);
    for (const gf_function *each = function; each != NULL; each = each->outer)
        if (each->summary.role == GF_IR_AS_TOOL || each->summary.role == GF_IR_AS_TOOL_CALL ||
            (gf_name_labels(each->name) & (GF_AGENT_TOOL | GF_VERIFY)) == GF_AGENT_TOOL)
            return true;
    for (size_t i = 0; class != NULL && i < GF_MAX_BASES; i++)
        if (class->bases[i] != NULL && (class->bases[i]->name->labels & GF_AGENT_TOOL))
            return true;
    return class != NULL && (class->name->labels & GF_AGENT_TOOL);
}

static void check_start(gf_candidates *out, const gf_value *start)
{
    const gf_function *function = gf_function_of(start);
    options given = read_options(start);
    const gf_value *whole =
        gf_slice(given.environment, GF_VIA_PARTS | GF_VIA_PROJECT, is_whole_environment, NULL);
    bool inherits = start->op == GF_IR_SPAWN && given.environment == NULL && !given.may_hide_more;
    if (whole == NULL && !inherits)
        return;
    const gf_value *command = chooser_of(given.program, GF_PROGRAM);
    const gf_value *chosen = command ? command : chooser_of(given.program, 0);
    bool is_server = start->op == GF_IR_LAUNCH && !function->module->semantics->errors_are_values;
    bool runs_for_model =
        command != NULL && is_tool(function) &&
        (!gf_value_is_self(gf_value_base(command)) || (gf_name_labels(command->name) & GF_ABILITY));
    if (!is_server && !runs_for_model && (chosen == NULL || whole == NULL))
        return;
    /* A command that is configured, or handed to a shell, is someone else's. A path may be ours. */
    bool is_foreign =
        command != NULL && function->outer != NULL &&
        (gf_name_labels(command->name) & GF_ABILITY) &&
        (command->op == GF_IR_GET || given.has_shell || (gf_name_labels(start->name) & GF_PROGRAM));
    gf_level level = !(is_server || runs_for_model || is_foreign) || gf_function_is_aside(function)
                         ? GF_LEVEL_NOTE
                     : runs_for_model && whole && command->op == GF_IR_PARAMETER ? GF_LEVEL_ERROR
                                                                                 : GF_LEVEL_WARNING;
    const char *name = given.program ? gf_candidates_spell(out, given.program) : "(...)";
    gf_candidates_add(out, (gf_spot){level, start, name, whole ? (const void *)whole : function},
                      "%s `%s` is started with the whole environment",
                      is_server ? "the tool server" : "the command", name);
    gf_candidates_relate(out, whole, "the whole environment is taken here");
    gf_candidates_relate(out, chosen, "what runs is chosen here");
}

void gf_check_inherited_secrets(gf_candidates *out, const gf_function *function)
{
    GF_EACH_VALUE (start, function)
        if ((start->op == GF_IR_SPAWN || start->op == GF_IR_LAUNCH) && start->count > 0 &&
            !gf_candidates_are_late(out))
            check_start(out, start);
}
