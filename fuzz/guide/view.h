/* A request as one JSON object, whether it is plain, has arguments of its own, or is raw. */
#ifndef GF_VIEW_H
#define GF_VIEW_H

#include "fuzz/generator/invent.h"

/* Its other members are fields that the wire does not have. The token and the number are left out.
 */
#define GF_VIEW_TOOL "tool"
#define GF_VIEW_ARGUMENTS "args"

/* NULL for a raw request that is malformed, or that lacks the token. */
json_t *gf_view_of(const gf_policy *policy, const gf_step_request *request);
/* The plainest request that has this view. */
gf_step_request gf_view_request(const gf_step_context *context, const json_t *view);
/* Makes it a request for another tool, and keeps what surrounds the tool's name. */
void gf_view_aim(const gf_step_context *context, json_t *view, int other_tool);

/* A member of an object in a view, or with no `key` that object. */
typedef struct gf_view_place {
    json_t *object;
    const char *key;
} gf_view_place;

typedef GF_ARRAY(gf_view_place) gf_view_places;

/* Adds each, the outermost first. */
void gf_view_list(json_t *view, gf_view_places *places);
/* One of a few values of every type, for a field whose meaning is unknown. NULL past the last. */
json_t *gf_view_value(const json_t *view, size_t which);

#endif
