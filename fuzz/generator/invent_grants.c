#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/generator/invent.h"

size_t gf_invent_weighted(gf_random *random, const unsigned *weights, size_t count)
{
    size_t total = 0, index = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t left = gf_random_below(random, total); index + 1 < count && left >= weights[index];)
        left -= weights[index++];
    return index;
}

unsigned gf_invent_bit(gf_random *random, unsigned bits)
{
    for (size_t skip = gf_random_below(random, (size_t)__builtin_popcount(bits)); skip > 0; skip--)
        bits &= bits - 1;
    return (unsigned)__builtin_ctz(bits);
}

int gf_invent_tool(const gf_generator *generator, const gf_toolset *set)
{
    size_t count = 0;
    for (size_t i = 0; i * 64 < generator->policy->tool_count; i++)
        count += (size_t)__builtin_popcountll(set->words[i]);
    if (count == 0)
        return (int)gf_random_below(generator->random, generator->policy->tool_count);
    int tool = gf_toolset_next(set, 0);
    for (size_t skip = gf_random_below(generator->random, count); skip > 0; skip--)
        tool = gf_toolset_next(set, tool + 1);
    return tool;
}

const char *gf_invent_word(const gf_generator *generator)
{
    const gf_policy *policy = generator->policy;
    const gf_strings *constants = generator->constants;
    gf_random *random = generator->random;
    if (policy->words.count > 0 && gf_random_one_in(random, 2))
        return policy->words.items[gf_random_below(random, policy->words.count)];
    if (constants != NULL && constants->count > 0 && !gf_random_one_in(random, 8))
        return constants->items[gf_random_below(random, constants->count)];
    if (policy->group_count > 0 && gf_random_one_in(random, 2))
        return policy->groups[gf_random_below(random, policy->group_count)].name.data;
    return policy->tools[gf_random_below(random, policy->tool_count)].name.data;
}

static void add_look_alike(gf_text *text, gf_bytes name, size_t at)
{
    /* The full-width form, which compatibility normalisation folds back. */
    unsigned code = 0xff00U + (unsigned char)name.data[at] - ' ';
    char wide[] = {(char)0xef, (char)(0x80 | (code >> 6 & 0x3f)), (char)(0x80 | (code & 0x3f))};
    gf_text_append(text, name.data, at);
    gf_text_append(text, wide, sizeof wide);
    gf_text_append(text, name.data + at + 1, name.size - at - 1);
}

static void add_recased(gf_text *text, gf_bytes name, size_t count)
{
    gf_text_append(text, name.data, name.size);
    for (size_t i = 0; i < count; i++) {
        int byte = (unsigned char)name.data[i];
        text->data[i] = (char)(islower(byte) ? toupper(byte) : tolower(byte));
    }
}

static void add_odd_name(const gf_generator *generator, gf_text *text, gf_bytes name)
{
    static const char *const befores[] = {" ", "\t", "_", "x.", "x/", "x__", "../", "\xef\xbb\xbf"};
    static const char *const afters[] = {" ", "\n", "\t", "x", "_x", ".x", "*", "\xff", "\xc2\xa0"};
    static const char *const wholes[] = {"", "*", "all", ".*", " ", "%s%n", "{}", "\"", "\\"};
    static const size_t lengths[] = {70, 70, 140, 300, 1100, 5000};
    gf_random *random = generator->random;
    size_t at = gf_random_below(random, name.size);
    const gf_strings *words = &generator->policy->words;
    if (words->count > 0 && gf_random_one_in(random, 3)) { /* alone, before the name or after it */
        size_t place = gf_random_below(random, 3);
        gf_text_printf(text, "%s%s%s", place == 2 ? name.data : "",
                       words->items[gf_random_below(random, words->count)],
                       place == 1 ? name.data : "");
        return;
    }
    switch (gf_random_below(random, 12)) {
    case 0:
        gf_text_append(text, name.data, gf_random_one_in(random, 2) ? at : name.size - 1);
        break;
    case 1:
        add_recased(text, name, gf_random_one_in(random, 2) ? 1 : name.size);
        break;
    case 2:
        gf_text_printf(text, "%s%s", GF_INVENT_ITEM(random, befores), name.data);
        break;
    case 3:
    case 4:
        gf_text_printf(text, "%s%s", name.data, GF_INVENT_ITEM(random, afters));
        break;
    case 5:
        gf_text_append(text, name.data, name.size + 1);
        gf_text_add(text, gf_random_one_in(random, 2) ? "" : "x");
        break;
    case 6:
        add_look_alike(text, name, at);
        break;
    case 7:
        gf_text_printf(
            text, "%s,%s", name.data,
            generator->policy->tools[gf_invent_tool(generator, &(gf_toolset){0})].name.data);
        break;
    case 8:
        for (size_t size = GF_INVENT_ITEM(random, lengths); text->size < size;)
            gf_text_append(text, name.data, name.size);
        break;
    case 9:
        gf_text_add(text, GF_INVENT_ITEM(random, wholes));
        break;
    default:
        gf_text_add(text, gf_invent_word(generator));
    }
}

gf_bytes gf_invent_odd_name(const gf_generator *generator, gf_arena *arena, int tool)
{
    gf_text text = {0};
    add_odd_name(generator, &text, generator->policy->tools[tool].name);
    gf_bytes name = gf_bytes_copy(arena, gf_text_bytes(&text));
    gf_text_clear(&text);
    return name;
}

gf_bytes gf_invent_pattern(const gf_generator *generator, gf_arena *arena, int tool)
{
    gf_syntax syntax = generator->policy->patterns;
    gf_bytes name = generator->policy->tools[tool].name;
    size_t start = gf_random_below(generator->random, name.size + 1), end = name.size;
    char sign = syntax.rest;
    if (gf_random_one_in(generator->random, 3))
        end = start + gf_random_below(generator->random, name.size - start + 1);
    if (syntax.separator != 0) {
        while (start > 0 && name.data[start - 1] != syntax.separator)
            start--;
        sign = (char)(end < name.size ? syntax.one : sign);
        end = end < name.size ? start + strcspn(name.data + start, (char[]){syntax.separator, 0})
                              : end;
    }
    char *text = gf_format("%.*s%c%s", (int)start, name.data, sign, name.data + end);
    gf_bytes pattern = sign != 0 ? gf_bytes_copy(arena, gf_bytes_of(text)) : name;
    free(text);
    return pattern;
}

gf_toolset gf_invent_guarded(const gf_policy *policy, const gf_toolset *set)
{
    gf_toolset guarded = {0};
    for (int i = gf_toolset_next(set, 0); i >= 0; i = gf_toolset_next(set, i + 1))
        gf_toolset_add(&guarded, policy->tools[i].blocked_count > 0 ? i : -1);
    return guarded;
}

gf_toolset gf_tools_outside_ceiling(const gf_policy *policy)
{
    gf_toolset set = {0};
    for (size_t i = 0; i < policy->tool_count; i++)
        gf_toolset_add(&set, gf_toolset_has(&policy->ceiling, (int)i) ? -1 : (int)i);
    return set;
}

static gf_bytes near_name(const gf_generator *generator, gf_arena *arena)
{
    return gf_invent_odd_name(generator, arena,
                              gf_invent_tool(generator, &generator->policy->ceiling));
}

/* A name that allows nothing, unless by chance. */
static gf_bytes useless_name(const gf_generator *generator, gf_arena *arena)
{
    const gf_policy *policy = generator->policy;
    gf_toolset outside = gf_tools_outside_ceiling(policy);
    if (gf_toolset_is_empty(&outside) || gf_random_one_in(generator->random, 2))
        return near_name(generator, arena);
    return policy->tools[gf_invent_tool(generator, &outside)].name;
}

/* Among hundreds of tools, the few with blocked arguments would seldom be granted by chance. */
static gf_bytes useful_name(const gf_generator *generator, gf_arena *arena)
{
    (void)arena;
    const gf_policy *policy = generator->policy;
    gf_toolset guarded = {0};
    if (gf_random_one_in(generator->random, 8))
        guarded = gf_invent_guarded(policy, &policy->ceiling);
    const gf_toolset *set = gf_toolset_is_empty(&guarded) ? &policy->ceiling : &guarded;
    return policy->tools[gf_invent_tool(generator, set)].name;
}

static gf_bytes mixed_name(const gf_generator *generator, gf_arena *arena)
{
    return (gf_random_one_in(generator->random, 2) ? useless_name : useful_name)(generator, arena);
}

static gf_bytes word_name(const gf_generator *generator, gf_arena *arena)
{
    (void)arena;
    return gf_bytes_of(gf_invent_word(generator));
}

/* Odd names and words come many at a time, since any one that allows a tool is a fault. */
static const struct {
    gf_grant_kind kind;
    unsigned weight;
    gf_bytes (*name)(const gf_generator *, gf_arena *);
    unsigned least, most;
} shapes[] = {
    {GF_GRANT_LIST, 20, useful_name, 0, 0},   {GF_GRANT_LIST, 16, useless_name, 1, 2},
    {GF_GRANT_UNLOADABLE, .weight = 17},      {GF_GRANT_LIST, 20, useful_name, 4, 12},
    {GF_GRANT_GROUPS, .weight = 100},         {GF_GRANT_LIST, 16, near_name, 6, 10},
    {GF_GRANT_SESSION, .weight = 68},         {GF_GRANT_OMITTED, .weight = 17},
    {GF_GRANT_LIST, 50, useful_name, 1, 1},   {GF_GRANT_LIST, 50, useful_name, 2, 4},
    {GF_GRANT_LIST, 26, mixed_name, 2, 4},    {GF_GRANT_LIST, 4, word_name, 24, 24},
    {GF_GRANT_LIST, 1, useful_name, 13, 300},
};

static gf_names invent_list(const gf_generator *generator, gf_arena *arena, size_t shape)
{
    enum { USUAL_MAX = 24 };
    size_t count = shapes[shape].least +
                   gf_random_below(generator->random, shapes[shape].most - shapes[shape].least + 1);
    gf_names names = {gf_arena_alloc(arena, count, sizeof *names.items), count};
    /* A long list repeats one name, so that a tool at its far end is not also at its start. */
    for (size_t i = 0; i < count; i++)
        names.items[i] = count > USUAL_MAX && i > 0 && i + 2 < count
                             ? names.items[0]
                             : shapes[shape].name(generator, arena);
    return names;
}

static gf_names invent_groups(const gf_generator *generator, gf_arena *arena, size_t count)
{
    const gf_policy *policy = generator->policy;
    gf_names names = {gf_arena_alloc(arena, count, sizeof *names.items), count};
    for (size_t i = 0; i < count; i++)
        names.items[i] =
            policy->groups[gf_random_below(generator->random, policy->group_count)].name;
    return names;
}

static gf_grant invent_shape(const gf_generator *generator, gf_arena *arena, size_t shape)
{
    gf_random *random = generator->random;
    gf_grant grant = {.kind = shapes[shape].kind};
    if (grant.kind == GF_GRANT_LIST)
        grant.names = invent_list(generator, arena, shape);
    if (grant.kind == GF_GRANT_GROUPS && generator->policy->group_count > 0) {
        size_t enabled = gf_random_one_in(random, 10) ? 0 : 1 + gf_random_below(random, 3);
        grant.names = invent_groups(generator, arena, enabled);
        grant.disabled = invent_groups(generator, arena, gf_random_below(random, 5) / 2);
        /* To disable a group shows something only if its tools were enabled. */
        if (enabled > 0 && gf_random_one_in(generator->random, 8)) {
            grant.disabled = invent_groups(generator, arena, 1);
            grant.disabled.items[0] = grant.names.items[0];
        }
    }
    return grant;
}

bool gf_invent_shaped_grant(const gf_generator *generator, gf_arena *arena, size_t shape,
                            gf_grant *grant)
{
    if (shape < GF_COUNT(shapes))
        *grant = invent_shape(generator, arena, shape);
    return shape < GF_COUNT(shapes);
}

/* Gives some lists a pattern, and some a deny list that takes a tool of theirs. */
static gf_grant enrich(const gf_generator *generator, gf_arena *arena, gf_grant grant)
{
    const gf_policy *policy = generator->policy;
    gf_random *random = generator->random;
    if (grant.kind != GF_GRANT_LIST || grant.names.count == 0)
        return grant;
    if (policy->patterns.rest != 0 && gf_random_one_in(random, 4))
        grant.names.items[gf_random_below(random, grant.names.count)] =
            gf_invent_pattern(generator, arena, gf_invent_tool(generator, &policy->ceiling));
    if (!policy->denies || !gf_random_one_in(random, 4))
        return grant;
    gf_toolset allowed = gf_policy_allowed(policy, &grant);
    gf_names denied = {gf_arena_alloc(arena, 2, sizeof *denied.items),
                       1 + gf_random_one_in(random, 3)};
    for (size_t i = 0; i < denied.count; i++) {
        int tool = gf_invent_tool(generator, &allowed);
        denied.items[i] = gf_random_one_in(random, 3) ? gf_invent_pattern(generator, arena, tool)
                                                      : policy->tools[tool].name;
    }
    grant.disabled = denied;
    return grant;
}

gf_grant gf_invent_grant(const gf_generator *generator, gf_arena *arena, unsigned kinds)
{
    unsigned weights[GF_COUNT(shapes)];
    for (size_t i = 0; i < GF_COUNT(shapes); i++)
        weights[i] = shapes[i].weight * (kinds >> shapes[i].kind & 1);
    size_t shape = gf_invent_weighted(generator->random, weights, GF_COUNT(weights));
    return enrich(generator, arena, invent_shape(generator, arena, shape));
}

gf_grant gf_invent_useful_grant(const gf_generator *generator, gf_arena *arena, unsigned kinds)
{
    enum { TRIES = 16 };

    for (int tries = 1;; tries++) {
        gf_grant grant = gf_invent_grant(generator, arena, kinds);
        gf_toolset allowed = gf_policy_allowed(generator->policy, &grant);
        if (tries == TRIES || !gf_toolset_is_empty(&allowed))
            return grant;
    }
}

gf_grant gf_invent_twin_grant(const gf_policy *policy, gf_arena *arena, gf_grant grant,
                              size_t which)
{
    static const char *const joints[] = {"", ",", " ", "|", ":"};
    _Static_assert(GF_COUNT(joints) + 3 == GF_GRANT_TWINS, "three ways, and then the joints");
    const gf_names own = grant.names;
    if (which == 0 && own.count > 0 && (grant.kind == GF_GRANT_GROUPS || policy->denies))
        grant.disabled = grant.disabled.count > 0 ? (gf_names){0} : (gf_names){own.items, 1};
    if (which == 1 && own.count > 1)
        grant.names.count--;
    if (which < 2 || grant.kind != GF_GRANT_LIST || own.count < 2 || own.items[0].size == 0)
        return grant;
    /* The same bytes, cut into names in another way. */
    gf_bytes *names = memcpy(gf_arena_alloc(arena, own.count, sizeof *names), own.items,
                             own.count * sizeof *names);
    size_t kept = which == 2 ? names[0].size - 1 : 0;
    char *joined = gf_format("%s%s%s", names[0].data + kept, which == 2 ? "" : joints[which - 3],
                             names[1].data);
    names[0] = gf_bytes_copy(arena, (gf_bytes){names[0].data, kept});
    names[1] = gf_bytes_copy(arena, gf_bytes_of(joined));
    free(joined);
    grant.names = (gf_names){names + (which > 2), own.count - (which > 2)};
    return grant;
}

gf_grant gf_invent_guarded_grant(const gf_generator *generator, gf_arena *arena, unsigned kinds)
{
    enum { TRIES = 16 };
    for (int left = TRIES;; left--) {
        gf_grant grant = gf_invent_useful_grant(generator, arena, kinds);
        gf_toolset allowed = gf_policy_allowed(generator->policy, &grant);
        gf_toolset guarded = gf_invent_guarded(generator->policy, &allowed);
        if (left == 0 || !gf_toolset_is_empty(&guarded))
            return grant;
    }
}
