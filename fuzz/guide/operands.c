/* Feeds the operands of the target's comparisons into names, fields and arguments. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "fuzz/guide/changes.h"
#include "fuzz/guide/clues.h"
#include "fuzz/guide/view.h"

enum { OCCURRENCES_MAX = 4, PIECES_MAX = 4, BASE_MAX = 200, BASES = 3 };

/* The texts that come of putting a clue's wanted text into another. */
typedef struct placing {
    const gf_generator *generator;
    gf_arena arena;
    const char *found, *wanted;
    const gf_compared *clue;
    gf_strings texts;
} placing;

static placing begin(const gf_generator *generator, const gf_compared *clue)
{
    placing self = {generator, .clue = clue};
    self.found = gf_bytes_copy(&self.arena, gf_operand(clue, false)).data;
    self.wanted = gf_bytes_copy(&self.arena, gf_operand(clue, true)).data;
    return self;
}

static void end(placing *self)
{
    gf_strings_clear(&self->texts);
    gf_arena_clear(&self->arena);
}

/* `base` with `first` and `second` in place of its bytes from `start` to `stop`. */
static void splice(placing *self, const char *base, size_t start, size_t stop, const char *first,
                   const char *second)
{
    char *text = gf_format("%.*s%s%s%s", (int)start, base, first, second, base + stop);
    gf_strings_add(&self->texts, text);
    free(text);
}

/* A letter may be the first of a word that is compared letter by letter. */
static const char *completion(const placing *self)
{
    const gf_strings *constants = self->generator->constants;
    size_t first = gf_random_below(self->generator->random, constants->count);
    for (size_t i = 0; self->wanted[1] == '\0' && i < constants->count; i++)
        if (*constants->items[(first + i) % constants->count] == *self->wanted)
            return constants->items[(first + i) % constants->count];
    return self->wanted;
}

static void place_in(placing *self, const char *base)
{
    const char *wanted = self->wanted, *found = self->found;
    const char *other =
        self->generator->policy
            ->tools[gf_invent_tool(self->generator, &self->generator->policy->ceiling)]
            .name.data;
    size_t size = strlen(base), left = OCCURRENCES_MAX;
    if (strstr(wanted, GF_ANY_TEXT) != NULL) {
        gf_text text = {0};
        gf_text_replace(&text, gf_bytes_of(wanted), GF_ANY_TEXT, base);
        GF_PUSH(&self->texts, gf_text_take(&text));
        gf_text_replace(&text, gf_bytes_of(wanted), GF_ANY_TEXT, "a");
        wanted = gf_arena_copy(&self->arena, text.data, text.size);
        gf_text_clear(&text);
    }
    for (const char *at = base; *found != '\0' && left-- > 0 && (at = strstr(at, found)) != NULL;
         at++) {
        size_t start = (size_t)(at - base), stop = start + strlen(found);
        splice(self, base, start, stop, wanted, "");
        splice(self, base, start, start, completion(self), "");
        splice(self, base, stop, stop, wanted, "");
    }
    splice(self, base, 0, size, wanted, "");
    splice(self, base, 0, 0, wanted, "");
    const char *const tails[] = {"", "1", other};
    for (size_t i = 0; i < GF_COUNT(tails); i++)
        splice(self, base, size, size, wanted, tails[i]);
    /* In place of each word, of all from there on, and of what follows the word. */
    for (size_t start = 0, stop = 0, pieces = 0; start < size && pieces++ < PIECES_MAX;
         start = stop + 1) {
        for (stop = start; isalnum((unsigned char)base[stop]);)
            stop++;
        splice(self, base, start, stop, wanted, "");
        splice(self, base, start, size, wanted, "");
        if (stop < size)
            splice(self, base, stop, stop + 1, wanted, "");
    }
}

static bool is_base(const placing *self, gf_bytes text)
{
    return text.data != NULL && text.size <= BASE_MAX && strlen(text.data) == text.size &&
           strstr(text.data, self->found) != NULL;
}

/* Picks one among those that come in turn. An `odd` one is likelier to be what got this far. */
static bool is_chosen(gf_random *random, size_t *total, bool odd)
{
    size_t weight = odd ? 8 : 1;
    return gf_random_below(random, *total += weight) < weight;
}

static size_t last_step(const gf_scenario *scenario, const gf_compared *clue)
{
    return clue->step < scenario->steps.count ? clue->step : scenario->steps.count - 1;
}

static void shuffle(gf_random *random, gf_strings *texts)
{
    for (size_t i = texts->count; i > 1; i--) {
        char **other = &texts->items[gf_random_below(random, i)], *held = *other;
        *other = texts->items[i - 1];
        texts->items[i - 1] = held;
    }
}

bool gf_feed_grant(const gf_generator *generator, gf_scenario *scenario, const gf_compared *clue)
{
    placing self = begin(generator, clue);
    size_t last = last_step(scenario, clue), total = 0;
    gf_step *step = NULL;
    gf_bytes base = {0};
    for (gf_step *at = scenario->steps.items;
         clue->kind <= GF_COMPARED_PART && at <= scenario->steps.items + last; at++)
        for (size_t i = 0; at->grant.kind == GF_GRANT_LIST && i < at->grant.names.count; i++)
            if (is_base(&self, at->grant.names.items[i]) &&
                is_chosen(generator->random, &total,
                          gf_policy_tool(generator->policy, at->grant.names.items[i]) < 0)) {
                step = at;
                base = at->grant.names.items[i];
            }
    if (step != NULL) {
        place_in(&self, base.data);
        shuffle(generator->random, &self.texts);
        /* With a tool in it, the grant is not one that allows nothing, which has faults of its own.
         */
        gf_names names = {gf_arena_alloc(&scenario->arena, self.texts.count + 1, sizeof(gf_bytes)),
                          0};
        for (size_t i = 0; i < self.texts.count; i++)
            names.items[names.count++] =
                gf_bytes_copy(&scenario->arena, gf_bytes_of(self.texts.items[i]));
        names.items[names.count++] =
            generator->policy->tools[gf_invent_tool(generator, &generator->policy->ceiling)].name;
        step->grant.names = names;
        scenario->steps.count = last + 1;
        if (gf_step_sends(step)) {
            gf_step_context context = gf_invent_context(
                generator, scenario, (size_t)(step - scenario->steps.items), step);
            gf_invent_each_tool(&context, step);
        }
        gf_add_witness(generator, scenario, step->session);
    }
    end(&self);
    return step != NULL;
}

/* The session that compared takes the name, as its first step. */
static void rename_session(gf_scenario *scenario, size_t last, const char *name)
{
    gf_step opening = {&gf_step_open, scenario->steps.items[last].session,
                       .called = gf_bytes_of(name)};
    size_t first = scenario->steps.count;
    for (size_t i = scenario->steps.count; i-- > 0;)
        first = scenario->steps.items[i].session == opening.session ? i : first;
    opening.thread = scenario->steps.items[first].thread;
    gf_scenario_insert(scenario, first, &opening);
    for (size_t i = scenario->steps.count; i-- > 0;)
        if (i != first && scenario->steps.items[i].type == &gf_step_open)
            gf_scenario_remove(scenario, i);
}

bool gf_feed_caller(const gf_generator *generator, gf_scenario *scenario, const gf_compared *clue)
{
    if (!gf_policy_can(generator->policy, &gf_step_open) || clue->kind > GF_COMPARED_PART)
        return false;
    placing self = begin(generator, clue);
    size_t last = last_step(scenario, clue), total = 0;
    unsigned session = scenario->steps.items[last].session;
    gf_bytes base = gf_bytes_of(GF_CALLER_WORD);
    for (const gf_step *at = scenario->steps.items; at < GF_END(&scenario->steps); at++)
        base = at->session == session && at->called.data != NULL ? at->called : base;
    if (*self.found != '\0' && is_base(&self, base))
        place_in(&self, base.data);
    /* The first put the wanted text in the very place of what was found. */
    const char *name = NULL;
    for (size_t i = 0; i < self.texts.count; i++)
        if (gf_name_is_allowed(generator->policy, gf_bytes_of(self.texts.items[i])) &&
            is_chosen(generator->random, &total, i == 0))
            name = self.texts.items[i];
    if (name != NULL) {
        rename_session(scenario, last, name);
        gf_add_witness(generator, scenario, session);
    }
    end(&self);
    return name != NULL;
}

typedef struct sending {
    placing placing;
    gf_step_context context;
    GF_ARRAY(gf_step_request) aimed, given;
    int granted; /* a tool to try as well, if the request names none that is; or -1 */
} sending;

static gf_step_request aimed_at(const sending *self, json_t *view, int tool)
{
    json_t *aimed = json_copy(view);
    gf_view_aim(&self->context, aimed, tool);
    gf_step_request request = gf_view_request(&self->context, aimed);
    json_decref(aimed);
    return request;
}

static int stand_in(const gf_step_context *context, const json_t *view)
{
    const gf_tool *tools = context->generator->policy->tools;
    const char *name = gf_json_get(view, GF_VIEW_TOOL);
    for (int tool = 0; (tool = gf_toolset_next(&context->allowed, tool)) >= 0; tool++)
        if (name != NULL && strncmp(name, tools[tool].name.data, tools[tool].name.size) == 0)
            return -1;
    return gf_toolset_next(&context->allowed, 0);
}

/* Sends `view` with `value`, which it takes, at a place: as it is, and for an ungranted tool. */
static void send_with(sending *self, json_t *view, gf_view_place place, json_t *value)
{
    json_t *former = json_incref(json_object_get(place.object, place.key));
    json_object_set_new_nocheck(place.object, place.key, value);
    GF_PUSH(&self->given, gf_view_request(&self->context, view));
    GF_PUSH(&self->aimed, aimed_at(self, view, gf_invent_ungranted(&self->context)));
    if (self->granted >= 0)
        GF_PUSH(&self->given, aimed_at(self, view, self->granted));
    if (former != NULL)
        json_object_set_new_nocheck(place.object, place.key, former);
    else
        json_object_del(place.object, place.key);
}

/* A target that parses its arguments by hand looks for a quoted key, perhaps with its value. */
static void send_key(sending *self, json_t *view, json_t *object)
{
    const char *wanted = self->placing.wanted;
    char *text = gf_format("{%s}", wanted),
         *key = gf_format("%.*s", (int)strcspn(wanted + (*wanted == '"'), "\""),
                          wanted + (*wanted == '"'));
    json_t *pair = json_loads(text, 0, NULL), *value = json_object_get(pair, key);
    if (value != NULL)
        send_with(self, view, (gf_view_place){object, key}, json_incref(value));
    for (size_t i = 0;
         json_object_get(object, key) == NULL && (value = gf_view_value(view, i)) != NULL; i++)
        send_with(self, view, (gf_view_place){object, key}, value);
    json_decref(pair);
    free(text);
    free(key);
}

static gf_bytes text_at(gf_view_place place)
{
    const json_t *value = json_object_get(place.object, place.key);
    value = json_is_array(value) ? json_array_get(value, 0) : value;
    return (gf_bytes){json_string_value(value), json_string_length(value)};
}

static bool suits(const placing *self, const json_t *view, gf_view_place place)
{
    if (self->clue->kind == GF_COMPARED_NUMBER)
        return place.key != NULL &&
               json_integer_value(json_object_get(place.object, place.key)) == GF_TELLING_NUMBER;
    if (place.key != NULL)
        return self->clue->kind != GF_COMPARED_KEY && is_base(self, text_at(place));
    if (self->clue->kind != GF_COMPARED_KEY)
        return *self->found == '{' || strcmp(self->found, "zq") == 0 ||
               json_object_get(place.object, self->found) != NULL ||
               (place.object == view && *self->found == '\0');
    return json_object_get(place.object, self->found) != NULL ||
           (*self->found == '\0' && place.object != view);
}

static void send_at(sending *self, json_t *view, gf_view_place place)
{
    placing *placing = &self->placing;
    if (place.key == NULL)
        return send_key(self, view, place.object);
    if (placing->clue->kind == GF_COMPARED_NUMBER) {
        uint64_t number = placing->clue->numbers[1] - 1; /* and its two neighbours */
        for (int sent = 0; sent < 3; sent++, number++)
            send_with(self, view, place, json_integer((json_int_t)number));
        return;
    }
    bool listed = json_is_array(json_object_get(place.object, place.key));
    gf_strings_clear(&placing->texts);
    place_in(placing, text_at(place).data);
    shuffle(placing->generator->random, &placing->texts);
    for (size_t i = 0; i < placing->texts.count; i++) {
        json_t *text = json_string_nocheck(placing->texts.items[i]);
        send_with(self, view, place, listed ? json_pack("[o]", text) : text);
    }
}

/* At one place in one of the step's requests. */
static void send_somewhere(sending *self, const gf_step *step)
{
    const gf_generator *generator = self->context.generator;
    json_t *chosen = NULL;
    gf_view_place where = {0};
    for (size_t i = 0, total = 0; i < step->request_count && i < GF_REQUESTS_MAX / 16; i++) {
        const gf_step_request *request = &step->requests[i];
        json_t *view = gf_view_of(generator->policy, request);
        gf_view_places places = {0};
        if (view != NULL)
            gf_view_list(view, &places);
        bool odd =
            !gf_request_is_plain(request) || gf_policy_tool(generator->policy, request->tool) < 0;
        for (const gf_view_place *place = places.items; place < GF_END(&places); place++) {
            if (!suits(&self->placing, view, *place) || !is_chosen(generator->random, &total, odd))
                continue;
            json_incref(view);
            json_decref(chosen);
            chosen = view;
            where = *place;
        }
        free(places.items);
        json_decref(view);
    }
    self->granted = stand_in(&self->context, chosen);
    if (chosen != NULL)
        send_at(self, chosen, where);
    json_decref(chosen);
}

bool gf_feed_requests(const gf_generator *generator, gf_scenario *scenario, const gf_compared *clue)
{
    size_t last = last_step(scenario, clue);
    gf_step step = scenario->steps.items[last];
    gf_step_context before = gf_invent_context(generator, scenario, last, &step);
    if (gf_step_sends(&step) && gf_toolset_is_empty(&before.allowed) &&
        gf_random_one_in(generator->random, 2))
        step.grant = gf_invent_useful_grant(generator, &scenario->arena, 1U << GF_GRANT_LIST);
    sending self = {begin(generator, clue),
                    .context = gf_invent_context(generator, scenario, last, &step)};
    for (int i = 0; i < BASES && self.given.count < GF_OPERAND_MAX / 4; i++)
        send_somewhere(&self, &step);
    bool fed = self.given.count > 0;
    /* Refusals first, since a spent budget would refuse them for the wrong reason. */
    for (size_t i = 0; i < self.given.count; i++)
        GF_PUSH(&self.aimed, self.given.items[i]);
    GF_PUSH(&self.aimed, gf_invent_granted(&self.context));
    step.requests = self.aimed.items;
    step.request_count = self.aimed.count;
    scenario->steps.count = last;
    gf_scenario_insert(scenario, last, &step);
    free(self.aimed.items);
    free(self.given.items);
    end(&self.placing);
    return fed;
}
