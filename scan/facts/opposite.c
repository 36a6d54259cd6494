#include "scan/facts/opposite.h"

#include <string.h>
#include <strings.h>

#include "scan/facts/caller.h"

/* Verbs that undo one another, where neither says so alone. */
static const struct {
    const char *does, *undoes;
} opposites[] = {
    {"add", "discard remove"},
    {"grant allow", "revoke disallow"},
    {"disable suspend pause", "enable resume"},
    {"raise gain acquire escalate elevate", "lower drop release deescalate"},
    {"begin start", "end stop"},
    {"activate enter bind", "deactivate exit leave unbind"},
};

static bool has_verb(const gf_node *call, const char *verbs, const char **rest)
{
    const char *name = gf_node_text(call) + strspn(gf_node_text(call), "_");
    char verb[16] = "";
    size_t size = strcspn(name, "_");
    memcpy(verb, name, size < sizeof verb ? size : 0);
    *rest = name + size;
    return gf_is_one_of(verb, verbs);
}

/* `execute(f"SET ROLE {role}")` and `execute("RESET ROLE")` */
static bool is_sql(const gf_node *call, const char *start)
{
    const gf_node *text =
        gf_node_calls(call, "execute") ? gf_node_find(gf_node_second(call), GF_STRING) : NULL;
    return text && strncasecmp(gf_node_text(text), start, strlen(start)) == 0;
}

static bool sets_database_session(const gf_node *call)
{
    return is_sql(call, "SET ROLE") || is_sql(call, "SET search_path") ||
           is_sql(call, "SET SESSION AUTH") || is_sql(call, "RESET ");
}

bool gf_are_opposites(const gf_node *swap, const gf_node *undo)
{
    const gf_node *receiver = gf_call_receiver(swap);
    gf_tags tags = gf_node_tags(swap) | gf_node_tags(receiver);
    /* `router.activate(tenant)` */
    if ((tags & GF_ENTER) && swap->kind == GF_CALL &&
        (gf_node_all_tags(gf_node_second(swap)) & (GF_SESSION | GF_SCOPE)))
        tags |= GF_OVERRIDE;
    if (sets_database_session(swap) && sets_database_session(undo))
        return gf_flows_from_parameter(gf_call_argument(swap, 1, NULL)
                                           ? gf_call_argument(swap, 1, NULL)
                                           : gf_node_second(swap)) &&
               gf_node_is_literal(gf_node_second(undo)) && !gf_call_argument(undo, 1, NULL);
    if (swap->kind != GF_CALL || undo->kind != GF_CALL || (tags & GF_NOISE) ||
        !((tags & (GF_AUTH | GF_OVERRIDE)) || gf_tags_name_grant(tags)) ||
        (receiver && !gf_node_same(receiver, gf_call_receiver(undo))) ||
        (gf_node_second(undo) && !gf_node_same(gf_node_second(swap), gf_node_second(undo))))
        return false;
    for (size_t i = 0; i < GF_COUNT(opposites); i++) {
        const char *noun = NULL, *other = NULL;
        if (has_verb(swap, opposites[i].does, &noun) && has_verb(undo, opposites[i].undoes, &other))
            return strcmp(noun, other) == 0;
    }
    return false;
}

bool gf_has_opposite(const gf_node *call)
{
    const char *noun = NULL;
    gf_tags tags = gf_node_tags(call) | gf_node_tags(gf_call_receiver(call));
    bool guards = (tags & (GF_AUTH | GF_OVERRIDE)) || gf_tags_name_grant(tags);
    for (size_t i = 0; guards && i < GF_COUNT(opposites); i++)
        if (has_verb(call, opposites[i].does, &noun) || has_verb(call, opposites[i].undoes, &noun))
            return true;
    return (tags & GF_DISPATCH) && sets_database_session(call);
}
