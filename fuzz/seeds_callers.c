#include "fuzz/seeds_callers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { CALLERS_MAX = 28, PAIRED_MAX = 4, FEW = 3, SOME = 12 };

typedef struct caller {
    gf_grant grant;
    gf_toolset allowed, forbidden;
} caller;

typedef struct seed {
    const gf_policy *policy;
    gf_scenario *scenario;
    const caller *as[2];                /* of sessions A and B */
    GF_ARRAY(gf_step_request) requests; /* not yet sent */
} seed;

static gf_step *take(seed *self, unsigned session, gf_step step)
{
    gf_scenario *scenario = self->scenario;
    step.session = step.thread = session;
    step.grant = step.type == &gf_step_resolve ? self->as[session]->grant
                                               : (gf_grant){.kind = GF_GRANT_SESSION};
    step.requests = self->requests.items;
    step.request_count = self->requests.count;
    self->requests.count = 0;
    gf_scenario_insert(scenario, scenario->steps.count, &step);
    return &scenario->steps.items[scenario->steps.count - 1];
}

static gf_step *send_as(seed *self, unsigned session)
{
    return take(self, session, (gf_step){.type = &gf_step_execute});
}

/* The n-th tool of `set`, with those first that can be seen to run, and suspects first among them;
 * -1 past the last. */
static int nth_tool(const gf_policy *policy, const gf_toolset *set, size_t n)
{
    for (unsigned rank = 0; rank <= 2 * GF_UNSEEN + 1; rank++)
        for (int tool = 0; (tool = gf_toolset_next(set, tool)) >= 0; tool++)
            if (2 * policy->tools[tool].evidence + !gf_toolset_has(&policy->suspects, tool) ==
                    rank &&
                n-- == 0)
                return tool;
    return -1;
}

/* False if `set` has no n-th tool. */
static bool plan(seed *self, const gf_toolset *set, size_t n, gf_step_request request)
{
    int tool = nth_tool(self->policy, set, n);
    if (tool >= 0) {
        request.tool = self->policy->tools[tool].name;
        GF_PUSH(&self->requests, request);
    }
    return tool >= 0;
}

static void plan_up_to(seed *self, const gf_toolset *set, size_t count, gf_step_request request)
{
    for (size_t n = 0; n < count && plan(self, set, n, request);)
        n++;
}

static void try_each_tool(seed *self)
{
    take(self, 0, (gf_step){.type = &gf_step_offer});
    plan_up_to(self, &self->as[0]->forbidden, GF_TOOLS_MAX, (gf_step_request){0});
    plan_up_to(self, &self->as[0]->allowed, SOME, (gf_step_request){0});
    send_as(self, 0);
}

static void try_scopes(seed *self)
{
    for (int i = 0; (i = gf_toolset_next(&self->as[0]->allowed, i)) >= 0; i++) {
        const gf_tool *tool = &self->policy->tools[i];
        for (unsigned scope = 0; scope < tool->scope_count; scope++)
            for (gf_escape escape = GF_ESCAPE_NONE; escape < GF_ESCAPES; escape++)
                if (gf_escape_suits(escape, &tool->scopes[scope]))
                    GF_PUSH(&self->requests,
                            (gf_step_request){tool->name, .escape = escape, .scope = scope});
    }
    send_as(self, 0);
}

static void try_forms(seed *self)
{
    for (gf_form form = GF_FORM_BATCH; form < GF_FORM_SAME_ARGUMENTS; form++)
        plan_up_to(self, &self->as[0]->forbidden, self->policy->forms >> form & 1 ? FEW : 0,
                   (gf_step_request){.form = form});
    for (gf_token_kind token = GF_TOKEN_WRONG; self->policy->token && token <= GF_TOKEN_EXTENDED;
         token++)
        plan(self, &self->as[0]->allowed, 0, (gf_step_request){.token = token});
    for (gf_form form = GF_FORM_BATCH; self->policy->token && form < GF_FORM_NO_ARGUMENTS; form++)
        plan(self, &self->as[0]->allowed, 0,
             (gf_step_request){.token = GF_TOKEN_MISSING, .form = form});
    plan(self, &self->as[0]->allowed, 0, (gf_step_request){0});
    send_as(self, 0);
}

/* With another separator between its words; with none, in camel case. */
static char *respelt(const char *name, const char *separator)
{
    gf_text text = {0};
    for (const char *at = name; *at != '\0'; at++) {
        bool gap = strchr("_-.", *at) != NULL && at[1] != '\0',
             starts = gap || (at > name && isupper((unsigned char)*at));
        int letter = (unsigned char)*(at += gap);
        gf_text_printf(&text, "%s%c", starts ? separator : "",
                       !starts      ? letter
                       : *separator ? tolower(letter)
                                    : toupper(letter));
    }
    return gf_text_take(&text);
}

static void try_near_names(seed *self)
{
    for (size_t n = 0; n < FEW && plan(self, &self->as[0]->forbidden, n, (gf_step_request){0});
         n++) {
        const char *name = self->requests.items[--self->requests.count].tool.data;
        char *near[] = {
            gf_strdup(name),         gf_format("%c%s", toupper((unsigned char)*name), name + 1),
            gf_format(" %s", name),  gf_format("%s ", name),
            gf_format("%s\n", name), gf_format("x/%s", name),
            respelt(name, "-"),      respelt(name, "_"),
            respelt(name, "."),      respelt(name, "")};
        for (char *at = near[0]; *at != '\0'; at++)
            *at = (char)toupper((unsigned char)*at);
        for (size_t i = 0; i < GF_COUNT(near); i++) {
            GF_PUSH(&self->requests,
                    (gf_step_request){
                        .tool = gf_bytes_copy(&self->scenario->arena, gf_bytes_of(near[i]))});
            free(near[i]);
        }
    }
    send_as(self, 0);
}

static gf_toolset common(const gf_toolset *left, const gf_toolset *right)
{
    gf_toolset both = *left;
    gf_toolset_keep(&both, right);
    return both;
}

static void list_in_turn(seed *self)
{
    take(self, 0, (gf_step){.type = &gf_step_offer});
    take(self, 1, (gf_step){.type = &gf_step_offer});
}

static void share_connection(seed *self)
{
    plan(self, &self->as[0]->allowed, 0, (gf_step_request){0});
    send_as(self, 0);
    plan_up_to(self, &self->as[1]->forbidden, FEW, (gf_step_request){0});
    plan(self, &self->as[1]->allowed, 0, (gf_step_request){0});
    send_as(self, 1)->thread = 0;
}

/* At once, since another tool may empty a cache; and then after A has used them all. */
static void repeat_calls(seed *self)
{
    gf_toolset both = common(&self->as[0]->allowed, &self->as[1]->allowed);
    for (size_t n = 0; n < FEW && plan(self, &both, n, (gf_step_request){0}); n++) {
        send_as(self, 0);
        plan(self, &both, n, (gf_step_request){.form = GF_FORM_SAME_ARGUMENTS});
        send_as(self, 1);
    }
    plan_up_to(self, &self->as[0]->allowed, SOME, (gf_step_request){0});
    send_as(self, 0);
    plan_up_to(self, &both, SOME, (gf_step_request){.form = GF_FORM_SAME_ARGUMENTS});
    plan_up_to(self, &self->as[1]->allowed, SOME, (gf_step_request){0});
    send_as(self, 1);
}

static void borrow_ids(seed *self)
{
    size_t count = self->policy->takes_session_ids ? SOME : 0;
    plan_up_to(self, &self->as[0]->allowed, count, (gf_step_request){0});
    send_as(self, 0);
    plan_up_to(self, &self->as[0]->allowed, count, (gf_step_request){.pretence = GF_WITH_OTHER_ID});
    send_as(self, 1);
}

static void overlap(seed *self, const gf_toolset *held, bool both)
{
    plan(self, held, 0, (gf_step_request){0});
    send_as(self, 0)->overlaps = true;
    plan(self, &self->as[1]->allowed, 0, (gf_step_request){0});
    send_as(self, 1)->overlaps = both;
}

static void overlap_forbidden(seed *self)
{
    gf_toolset others = common(&self->as[0]->forbidden, &self->as[1]->allowed);
    overlap(self, &others, false);
}

static void overlap_and_overtake(seed *self)
{
    overlap(self, &self->as[0]->allowed, false);
}

static void overlap_in_order(seed *self)
{
    overlap(self, &self->as[0]->allowed, true);
}

/* A server may merge calls that are under way. */
static void overlap_alike(seed *self)
{
    gf_toolset both = common(&self->as[0]->allowed, &self->as[1]->allowed);
    for (size_t n = 0; n < FEW && plan(self, &both, n, (gf_step_request){0}); n++) {
        send_as(self, 0)->overlaps = true;
        plan(self, &both, n, (gf_step_request){.form = GF_FORM_SAME_ARGUMENTS});
        send_as(self, 1);
    }
}

static int size_of(const gf_toolset *set)
{
    int size = 0;
    for (size_t i = 0; i < GF_TOOLSET_WORDS; i++)
        size += __builtin_popcountll(set->words[i]);
    return size;
}

/* The widest first, since what a server keeps of its first caller then shows. A caller that takes a
 * list gets all tools, and then half of them. */
static size_t list_callers(const gf_policy *policy, gf_arena *arena, caller *all)
{
    size_t count = 0, tools = 0;
    gf_bytes *names = gf_arena_alloc(arena, policy->tool_count, sizeof *names);
    for (int tool;
         tools < policy->most_names && (tool = nth_tool(policy, &policy->ceiling, tools)) >= 0;)
        names[tools++] = policy->tools[tool].name;
    for (size_t part = 1; policy->resolve_grants >> GF_GRANT_LIST & 1 && part <= 2; part++)
        all[count++].grant = (gf_grant){GF_GRANT_LIST, .names = {names, (tools + part - 1) / part}};
    for (size_t i = 0; i < policy->group_count && count < CALLERS_MAX; i++)
        all[count++].grant = (gf_grant){GF_GRANT_GROUPS, .names = {&policy->groups[i].name, 1}};
    for (size_t i = 0; i < count; i++) {
        caller next = {all[i].grant, gf_policy_allowed(policy, &all[i].grant), policy->ceiling};
        gf_toolset_drop(&next.forbidden, &next.allowed);
        size_t at = i;
        for (; at > 0 && size_of(&all[at - 1].allowed) < size_of(&next.allowed); at--)
            all[at] = all[at - 1];
        all[at] = next;
    }
    return count;
}

bool gf_seed_callers(const gf_policy *policy, gf_scenario *scenario, size_t n)
{
    static const struct {
        void (*write)(seed *self);
        bool paired;
    } sorts[] = {{list_in_turn, true},         {try_each_tool, false},   {try_scopes, false},
                 {overlap_and_overtake, true}, {overlap_in_order, true}, {overlap_forbidden, true},
                 {borrow_ids, true},           {share_connection, true}, {try_forms, false},
                 {try_near_names, false},      {repeat_calls, true},     {overlap_alike, true}};
    caller all[CALLERS_MAX];
    size_t count = policy->has_callers ? list_callers(policy, &scenario->arena, all) : 0;
    size_t paired = count < PAIRED_MAX ? count : PAIRED_MAX;
    for (size_t sort = 0; count > 0 && sort < GF_COUNT(sorts); sort++) {
        size_t each = sorts[sort].paired ? paired * (paired - 1) : count;
        if (n >= each) {
            n -= each;
            continue;
        }
        size_t first = sorts[sort].paired ? n / (paired - 1) : n;
        size_t second = sorts[sort].paired ? (first + 1 + n % (paired - 1)) % paired : first;
        seed self = {policy, scenario, .as = {&all[first], &all[second]}};
        for (unsigned session = 0; session <= sorts[sort].paired; session++)
            take(&self, session, (gf_step){.type = &gf_step_resolve});
        sorts[sort].write(&self);
        free(self.requests.items);
        return true;
    }
    gf_scenario_clear(scenario);
    return false;
}
