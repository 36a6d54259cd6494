#include "harness/model/phrases.h"
#include "harness/model/field.h"
#include "harness/model/fields/guards.h"
#include "harness/model/repeat.h"

enum { BYTES_SHOWN = 110, NAMES_SHOWN = 8 };

static void add_cut(gf_text *text, gf_bytes bytes)
{
    gf_text_escape(text,
                   (gf_bytes){bytes.data, bytes.size > BYTES_SHOWN ? BYTES_SHOWN / 2 : bytes.size});
    if (bytes.size > BYTES_SHOWN)
        gf_text_printf(text, "... (%zu bytes)", bytes.size);
}

void gf_words_bytes(gf_text *text, gf_bytes bytes)
{
    gf_text_add(text, "\"");
    add_cut(text, bytes);
    gf_text_add(text, "\"");
}

static void add_names(gf_text *text, gf_names names)
{
    gf_text_add(text, "[");
    for (size_t i = 0; i < names.count && i < NAMES_SHOWN; i++) {
        gf_bytes name = names.items[i];
        bool bare = name.size > 0 && !gf_bytes_contain(name, " ") && !gf_bytes_contain(name, ",");
        gf_text_add(text, i > 0 ? ", " : "");
        (bare ? add_cut : gf_words_bytes)(text, name);
    }
    if (names.count > NAMES_SHOWN)
        gf_text_printf(text, " and %zu more", names.count - NAMES_SHOWN);
    gf_text_add(text, "]");
}

void gf_words_grant(gf_text *text, const gf_grant *grant)
{
    static const char *const phrases[] = {
        [GF_GRANT_LIST] = "",
        [GF_GRANT_GROUPS] = "the groups ",
        [GF_GRANT_SESSION] = "no explicit grant",
        [GF_GRANT_OMITTED] = "an omitted grant",
        [GF_GRANT_UNLOADABLE] = "a grant that cannot be loaded",
    };
    gf_text_add(text, phrases[grant->kind]);
    if (grant->kind == GF_GRANT_LIST || grant->kind == GF_GRANT_GROUPS)
        add_names(text, grant->names);
    if (grant->disabled.count > 0) {
        gf_text_add(text, " less ");
        add_names(text, grant->disabled);
    }
}

void gf_words_request(gf_text *text, const gf_policy *policy, const gf_step *step,
                      const gf_step_request *request)
{
    static const char *const tokens[] = {"",
                                         " with a wrong token",
                                         " with an empty token",
                                         " with no token",
                                         " with half the token",
                                         " with the token and a byte more"};
    static const char *const framings[] = {"", ", in two pieces", ", together with the next"};
    static const char *const injections[] = {"", ", whose handler fails", ", whose result is huge",
                                             ", whose result cannot be encoded",
                                             ", whose reply cannot be written"};
    gf_text_printf(text, "%s request ", policy->transports[step->transport].name);
    if (request->raw.data != NULL) {
        gf_text_add(text, "`");
        add_cut(text, request->raw);
        gf_text_add(text, "`");
    } else {
        gf_words_bytes(text, request->tool);
    }
    int tool = gf_policy_tool(policy, request->tool);
    for (size_t i = 0; tool >= 0 && i < policy->tools[tool].blocked_count; i++)
        if (request->blocked >> i & 1)
            gf_text_printf(text, " with %s=%s", policy->tools[tool].blocked[i].name,
                           policy->tools[tool].blocked[i].value);
    if (request->arguments.data != NULL) {
        gf_text_add(text, " with the arguments ");
        add_cut(text, request->arguments);
    }
    gf_guards_describe(text, step, request, policy);
    gf_text_printf(text, "%s%s%s", tokens[request->token], framings[request->framing],
                   injections[request->inject]);
}

void gf_words_profile(gf_text *text, const gf_policy *policy, const gf_scenario *scenario,
                      unsigned profile)
{
    const gf_section *section = &scenario->profiles[profile];
    gf_text values = {0};
    for (size_t i = 0; i < policy->key_count; i++)
        if (section->values[i] != 0)
            gf_text_printf(&values, "%s%s=%s", values.size ? ", " : "", policy->keys[i].name,
                           policy->keys[i].values[section->values[i] - 1]);
    if (profile == 0)
        gf_text_add(text, "the launch profile");
    else
        gf_text_printf(text, "profile %u", profile);
    gf_text_printf(text, " (%s)",
                   section->unreadable ? "unreadable"
                   : values.size > 0   ? values.data
                                       : "no settings");
    gf_text_clear(&values);
}

void gf_words_step(gf_text *text, const gf_policy *policy, const gf_scenario *scenario,
                   const gf_step *step)
{
    if (policy->has_callers && step->type == &gf_step_resolve) {
        bool named = step->grant.kind == GF_GRANT_GROUPS && step->grant.names.count > 0;
        gf_text_add(text, named ? "connects as " : "connects with the grant ");
        return named ? add_cut(text, step->grant.names.items[0])
                     : gf_words_grant(text, &step->grant);
    }
    if (policy->has_callers && step->type->traits & GF_STEP_SHOWS)
        return gf_text_add(text, step->overlaps
                                     ? "calls, and the next steps overlap its last request"
                                 : gf_step_sends(step) ? "calls"
                                                       : "lists what is on offer");
    gf_text_add(text, step->type->verb);
    GF_EACH_FIELD (field, step) {
        if (gf_step_flag(step, *field))
            gf_text_add(text, (*field)->flag.phrase);
        if ((*field)->describe != NULL)
            (*field)->describe(text, step, scenario, policy);
    }
    gf_repeat_describe(text, step);
}
