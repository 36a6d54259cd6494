#include "fuzz/guide/view.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz/guide/clues.h"
#include "harness/model/fields/arguments.h"

enum { FIELDS_MAX = 96, RAW_MAX = 1 << 13 };

static json_t *view_of_raw(const gf_policy *policy, gf_bytes raw)
{
    if (raw.size > RAW_MAX ||
        (policy->token != GF_TOKEN_UNUSED && !gf_bytes_contain(raw, "\"$TOKEN\"")))
        return NULL;
    gf_text text = {0};
    gf_text_replace(&text, raw, "$SEQ", "0");
    json_t *view = json_loadb(text.data, text.size, 0, NULL);
    gf_text_clear(&text);
    json_object_del(view, "token");
    json_object_del(view, "seq");
    if (json_is_string(json_object_get(view, GF_VIEW_TOOL)) &&
        json_is_object(json_object_get(view, GF_VIEW_ARGUMENTS)))
        return view;
    json_decref(view);
    return NULL;
}

json_t *gf_view_of(const gf_policy *policy, const gf_step_request *request)
{
    if (request->raw.data != NULL)
        return view_of_raw(policy, request->raw);
    json_t *arguments = json_loads(gf_sample_arguments(policy, request->tool), 0, NULL);
    if (request->arguments.data != NULL)
        json_object_update_new(
            arguments, json_loadb(request->arguments.data, request->arguments.size, 0, NULL));
    return json_pack("{so so}", GF_VIEW_TOOL,
                     json_stringn_nocheck(request->tool.data, request->tool.size),
                     GF_VIEW_ARGUMENTS, arguments);
}

/* Takes `value`. What JSON cannot hold becomes null. */
static const char *dumped(gf_arena *arena, json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    const char *copy = gf_bytes_copy(arena, gf_bytes_of(text ? text : "null")).data;
    free(text);
    json_decref(value);
    return copy;
}

static gf_bytes written(const gf_step_context *context, const json_t *view)
{
    const char *const *keys = context->wire->keys;
    gf_wire_field fields[FIELDS_MAX] = {
        [GF_PART_TOKEN] = {context->generator->policy->token != GF_TOKEN_UNUSED
                               ? keys[GF_PART_TOKEN]
                               : NULL,
                           "\"$TOKEN\""},
        [GF_PART_NUMBER] = {keys[GF_PART_NUMBER], "$SEQ"}};
    size_t count = GF_PARTS;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)view, key, value) {
        size_t at = strcmp(key, GF_VIEW_TOOL) == 0        ? GF_PART_TOOL
                    : strcmp(key, GF_VIEW_ARGUMENTS) == 0 ? GF_PART_ARGUMENTS
                                                          : count;
        if (at == FIELDS_MAX || strcmp(key, "token") == 0 || strcmp(key, "seq") == 0)
            continue;
        fields[at] = (gf_wire_field){
            at < GF_PARTS ? keys[at] : dumped(context->arena, json_string_nocheck(key)),
            dumped(context->arena, json_incref(value))};
        count += at == count;
    }
    gf_text text = {0};
    context->wire->write(fields, count, &text);
    gf_bytes raw = gf_bytes_copy(context->arena, gf_text_bytes(&text));
    gf_text_clear(&text);
    return raw;
}

gf_step_request gf_view_request(const gf_step_context *context, const json_t *view)
{
    const gf_policy *policy = context->generator->policy;
    const json_t *tool = json_object_get(view, GF_VIEW_TOOL);
    gf_step_request request = {
        .tool = gf_bytes_copy(context->arena,
                              (gf_bytes){json_is_string(tool) ? json_string_value(tool) : "",
                                         json_string_length(tool)})};
    json_t *samples = json_loads(gf_sample_arguments(policy, request.tool), 0, NULL),
           *changed = json_object(), *value = NULL;
    const char *key = NULL;
    json_object_foreach (json_object_get(view, GF_VIEW_ARGUMENTS), key, value)
        if (!json_equal(value, json_object_get(samples, key)))
            json_object_set_nocheck(changed, key, value);
    if (json_object_size(changed) > 0)
        request.arguments = gf_bytes_of(dumped(context->arena, json_incref(changed)));
    json_decref(samples);
    json_decref(changed);
    bool plain = json_object_size(view) == 2 &&
                 (request.arguments.data == NULL || gf_arguments_fit(&request, policy));
    return plain || context->wire->write == NULL ? request
                                                 : (gf_step_request){.raw = written(context, view)};
}

void gf_view_aim(const gf_step_context *context, json_t *view, int other_tool)
{
    const gf_policy *policy = context->generator->policy;
    const json_t *tool = json_object_get(view, GF_VIEW_TOOL);
    gf_bytes name = {json_is_string(tool) ? json_string_value(tool) : "", json_string_length(tool)},
             held = {0};
    for (const gf_tool *at = policy->tools; at < policy->tools + policy->tool_count; at++)
        if (at->name.size > held.size && gf_bytes_contain(name, at->name.data))
            held = at->name;
    const char *other = policy->tools[other_tool].name.data;
    gf_text text = {0};
    bool ahead = gf_random_one_in(context->generator->random, 2);
    if (held.data != NULL)
        gf_text_replace(&text, name, held.data, other);
    else
        gf_text_printf(&text, "%s%s", ahead ? other : name.data, ahead ? name.data : other);
    json_object_set_new(view, GF_VIEW_TOOL, json_stringn_nocheck(text.data, text.size));
    gf_text_clear(&text);
}

void gf_view_list(json_t *view, gf_view_places *places)
{
    GF_PUSH(places, (gf_view_place){.object = view});
    for (size_t next = places->count - 1; next < places->count; next++) {
        json_t *object = places->items[next].key ? NULL : places->items[next].object, *value = NULL;
        const char *key = NULL;
        json_object_foreach (object, key, value) {
            GF_PUSH(places, (gf_view_place){object, key});
            json_t *inner = json_is_array(value) ? json_array_get(value, 0) : value;
            if (json_is_object(inner))
                GF_PUSH(places, (gf_view_place){.object = inner});
        }
    }
}

json_t *gf_view_value(const json_t *view, size_t which)
{
    json_t *tool = json_object_get(view, GF_VIEW_TOOL);
    switch (which) {
    case 0:
        return json_string("zq");
    case 1:
        return json_pack("{si}", "zq", 0);
    case 2:
        return json_true();
    case 3:
        return json_integer(GF_TELLING_NUMBER);
    case 4:
        return json_incref(tool);
    case 5:
        return json_pack("[O]", tool);
    case 6:
        return json_pack("[{si}]", "zq", 0);
    case 7:
        return json_false();
    default:
        return NULL;
    }
}
