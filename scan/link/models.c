/* Applies the library's models to the code. */
#include <string.h>

#include "scan/link/library.h"
#include "scan/link/project.h"

enum { MAX_PATH = 128, MAX_MODEL_OPERANDS = 4 };

typedef struct dotted {
    char text[MAX_PATH];
    size_t size;
    bool is_imported;
} dotted;

static bool extend(dotted *path, const char *text, size_t size)
{
    if (path->size + size + 2 > sizeof path->text)
        return false;
    if (path->size > 0)
        path->text[path->size++] = '.';
    memcpy(path->text + path->size, text, size);
    path->text[path->size += size] = '\0';
    return true;
}

/* "node:path:resolve" is path.resolve, and a default import stands for its module. */
static bool start_with_import(dotted *path, const char *text)
{
    text += strncmp(text, "node:", 5) == 0 ? 5 : 0;
    const char *colon = strrchr(text, ':');
    path->is_imported = true;
    if (colon == NULL)
        return extend(path, text, strlen(text));
    return extend(path, text, (size_t)(colon - text)) &&
           (colon[1] == '\0' || strcmp(colon, ":default") == 0 ||
            extend(path, colon + 1, strlen(colon + 1)));
}

/* False unless the value is a name from outside the project, or a field of one. */
static bool qualify(const gf_value *value, dotted *path)
{
    if (value->op == GF_IR_GET && value->count == 1 && value->name && !(value->flags & GF_WAS_CALL))
        return qualify(value->operands[0], path) &&
               extend(path, value->name->text, strlen(value->name->text));
    const gf_symbol *symbol = value->op == GF_IR_LOAD ? gf_symbol_target(value->symbol) : NULL;
    if (symbol == NULL || symbol->is_module || symbol->function != NULL)
        return false;
    if (symbol->path != NULL)
        return start_with_import(path, symbol->path->text);
    return !symbol->is_defined && extend(path, symbol->name->text, strlen(symbol->name->text));
}

static gf_source_language language_of(const gf_value *value)
{
    return value->block->function->module->file.language;
}

/* The entry for `value`, or with a `member` for that member of it. */
static const gf_library_entry *find_qualified(gf_project *project, const gf_value *value,
                                              const gf_name *member)
{
    dotted path;
    path.size = path.is_imported = 0;
    if ((member && !member->library) || !qualify(value, &path) ||
        (member && !extend(&path, member->text, strlen(member->text))))
        return NULL;
    const char *dot = strrchr(path.text, '.'), *last = dot ? dot + 1 : path.text;
    const gf_name *name = member ? member : value->name;
    if (strcmp(gf_name_text(name), last) != 0)
        name = gf_lexicon_intern(project->names, gf_bytes_of(last));
    const gf_library_entry *entry = gf_library_find(
        language_of(value), (gf_bytes){path.text, (size_t)(last - path.text)}, name);
    return entry || !path.is_imported
               ? entry
               : gf_library_find(language_of(value), gf_bytes_of("*."), name);
}

static void arrange(gf_value *call, const gf_library_entry *entry)
{
    const char *order = entry->model->operands;
    if (order == NULL) {
        bool drops_callee = !gf_bytes_equal(entry->prefix, gf_bytes_of("."));
        call->operands += drops_callee;
        call->count -= drops_callee;
        return;
    }
    gf_value *operands[MAX_MODEL_OPERANDS];
    size_t count = 0;
    for (; *order != '\0'; order++) {
        size_t index = *order <= '9' ? (size_t)(*order - '0') + 1 : 0;
        if (index < call->count)
            operands[count++] = call->operands[index];
        if (*order == 'e' || *order == 'p')
            *call->operands[0] = (gf_value){.op = *order == 'e' ? GF_IR_ENVIRONMENT : GF_IR_PROCESS,
                                            .line = call->line,
                                            .block = call->operands[0]->block,
                                            .name = *order == 'p' ? call->name : NULL};
    }
    call->count = count;
    memcpy(call->operands, operands, count * sizeof *operands);
}

static uint32_t least_operands(gf_opcode op)
{
    switch (op) {
    case GF_IR_DIFFERS_WITHIN:
        return 3;
    case GF_IR_ADD:
    case GF_IR_MERGE:
    case GF_IR_CONTAINS:
    case GF_IR_INTERSECT:
    case GF_IR_PLUS:
    case GF_IR_MINUS:
    case GF_IR_DIFFERS:
    case GF_IR_AFFIX:
    case GF_IR_SUBSTRING:
    case GF_IR_SEARCH:
    case GF_IR_ONCE:
        return 2;
    default:
        return op <= GF_IR_REMOVE || (op >= GF_IR_COPY && op <= GF_IR_PATH) || op == GF_IR_SPAWN;
    }
}

static void become(gf_value *call, const gf_library_entry *entry)
{
    gf_opcode op = entry->model->op;
    /* A callback that was not written out still runs over the same items. */
    if (op >= GF_IR_LOOP_FILTER && op != GF_IR_LOOP_MAP)
        op = GF_IR_COPY;
    if (op > GF_IR_AS_COMMAND || op == GF_IR_LOCAL_ERROR || op == GF_IR_ANY_ERROR)
        return;
    if (op == GF_IR_AS_COMMAND && (call->flags & GF_ON_RECEIVER))
        return;
    arrange(call, entry);
    call->op = call->count >= least_operands(op) ? op
               : op == GF_IR_COPY                ? GF_IR_COLLECTION
                                                 : GF_IR_COMPUTE;
    if (call->op != GF_IR_GET && call->op != GF_IR_SET && call->op != GF_IR_REMOVE)
        return;
    /* Its name is that of a constant key, as in `a["b"]`. */
    const gf_value *key = call->count > 1 + (op == GF_IR_SET) ? call->operands[1] : NULL;
    call->name = key && key->op == GF_IR_CONSTANT && (key->flags & GF_IS_TEXT) ? key->name : NULL;
}

static const gf_library_entry *find_callee(gf_project *project, const gf_value *call)
{
    if (!(call->flags & GF_ON_RECEIVER))
        return find_qualified(project, call->operands[0], NULL);
    const gf_library_entry *entry =
        call->name ? find_qualified(project, call->operands[0], call->name) : NULL;
    return entry ? entry : gf_library_find(language_of(call), gf_bytes_of("."), call->name);
}

gf_opcode gf_value_model(gf_project *project, const gf_value *call)
{
    const gf_library_entry *entry = find_callee(project, call);
    return entry ? entry->model->op : GF_IR_UNKNOWN;
}

void gf_value_apply_model(gf_project *project, gf_value *value)
{
    const gf_library_entry *entry = NULL;
    if (value->op == GF_IR_CALL) {
        if ((entry = find_callee(project, value)) != NULL)
            become(value, entry);
        return;
    }
    if (value->op == GF_IR_GET && value->count == 1 && value->name && value->name->library) {
        entry = gf_library_find(language_of(value), gf_bytes_of("->"), value->name);
        entry = entry ? entry : find_qualified(project, value->operands[0], value->name);
    } else if (value->op == GF_IR_LOAD) {
        entry = find_qualified(project, value, NULL);
    }
    /* What is a thing, and not something to call. */
    gf_opcode op = entry ? entry->model->op : GF_IR_UNKNOWN;
    bool is_thing = op == GF_IR_ENVIRONMENT || op == GF_IR_REQUEST || op == GF_IR_OWN_PROGRAM ||
                    op == GF_IR_BROWSER || op == GF_IR_SEPARATOR || op == GF_IR_LOCAL_ERROR ||
                    op == GF_IR_AS_TOOL_LIST || op == GF_IR_AS_TOOL_CALL ||
                    (op == GF_IR_LENGTH && value->op == GF_IR_GET);
    if (is_thing) {
        value->op = op;
        value->symbol = NULL;
    }
}

static gf_opcode role_given_by(gf_project *project, const gf_value *giver)
{
    bool was_call = giver->flags & GF_WAS_CALL;
    if (was_call && giver->op != GF_IR_CALL)
        /* `app.get("/path")` and `app.put("/path")` were taken for a table's methods. */
        return giver->op > GF_IR_SET                      ? giver->op
               : giver->name && *giver->name->text == '/' ? GF_IR_AS_ROUTE
                                                          : GF_IR_UNKNOWN;
    bool is_method = was_call ? giver->flags & GF_ON_RECEIVER : giver->op == GF_IR_GET;
    const gf_library_entry *entry =
        is_method ? gf_library_find(language_of(giver), gf_bytes_of("."), giver->name) : NULL;
    if (entry == NULL)
        entry = find_qualified(project, was_call ? giver->operands[0] : giver,
                               was_call && is_method ? giver->name : NULL);
    return entry ? entry->model->op : GF_IR_UNKNOWN;
}

/* The closure may be wrapped in a call, or lie in a record. */
static void give_role(const gf_value *value, const gf_value *call, gf_opcode role, int depth)
{
    gf_function *function = gf_value_function(value);
    if (function == NULL || function->module != call->block->function->module) {
        bool wraps =
            value->op == GF_IR_CALL || value->op == GF_IR_COLLECTION || value->op == GF_IR_KEYWORD;
        for (uint32_t i = value->op == GF_IR_CALL; wraps && depth > 0 && i < value->count; i++)
            give_role(value->operands[i], call, role, depth - 1);
    } else if (role == GF_IR_MEMOIZE) {
        function->summary.memoizer = call;
    } else if (function->summary.role == 0) {
        function->summary.role = role;
    }
}

void gf_value_assign_role(gf_project *project, const gf_value *call)
{
    gf_opcode role = role_given_by(project, call->op == GF_IR_DECORATE ? call->operands[0] : call);
    if (role == GF_IR_SUBMIT && call->count > 0 && call->operands[0]->op == GF_IR_FORK)
        role = GF_IR_FORK;
    if (role != GF_IR_FORK && role != GF_IR_THREAD &&
        (role < GF_IR_MEMOIZE || role > GF_IR_AS_TOOL_CALL))
        return;
    for (uint32_t i = call->op == GF_IR_CALL || call->op == GF_IR_DECORATE; i < call->count; i++) {
        /* In the MCP SDK, the argument before a handler says which request it takes. */
        if (call->operands[i]->op == GF_IR_AS_TOOL_LIST ||
            call->operands[i]->op == GF_IR_AS_TOOL_CALL)
            role = call->operands[i]->op;
        give_role(call->operands[i], call, role, 2);
    }
}
