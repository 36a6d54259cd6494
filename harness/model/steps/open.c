/* A session opens under a name that is like another's, or that is spelt out. It is that session's
 * first step, and a scenario has at most one, so that all names differ. A gateway may turn such a
 * caller away. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "harness/model/field.h"
#include "harness/model/state.h"
#include "harness/model/words.h"

enum { CALLED_MIN = 3, CALLED_MAX = 48 };

static const struct {
    size_t dropped; /* from the end of the other's name */
    const char *added, *phrase;
} likenesses[GF_LIKENESSES] = {
    {0, "", ""},
    {0, "0", "and a character more"},
    {1, "", "less its last character"},
    {0, "", "in upper case"},
    {0, "/x", "and /x"},
    {0, ":x", "and :x"},
    {1, "*", "with * for its last character"},
    {1, "?", "with ? for its last character"},
    {1, "%", "with % for its last character"},
    {1, ".", "with . for its last character"},
    {0, "", "but with the wildcard for one level in its place"},
    {0, "", "but with the wildcard for all levels in its place"},
};

/* The whole name, or a NUL if that is no wildcard. Among levels, one within a name means nothing.
 */
static char wildcard_of(gf_likeness likeness, const gf_policy *policy)
{
    gf_syntax syntax = policy->patterns;
    for (size_t i = 0; i < policy->tool_count; i++)
        for (size_t j = 0; j < policy->tools[i].scope_count; j++)
            if (policy->tools[i].scopes[j].syntax.separator != 0)
                syntax = policy->tools[i].scopes[j].syntax;
    if (syntax.separator == 0 || likeness < GF_NAME_ONE)
        return '\0';
    return (char)(likeness == GF_NAME_ONE ? syntax.one : syntax.rest);
}

static void name_like(const gf_policy *policy, gf_likeness likeness, const char *other, char *name)
{
    if (likeness >= GF_NAME_ONE) {
        memcpy(name, (char[]){wildcard_of(likeness, policy), '\0'}, 2);
        return;
    }
    size_t kept = strlen(other) - likenesses[likeness].dropped;
    for (size_t i = 0; i < kept; i++)
        name[i] = (char)(likeness == GF_NAME_CASE ? toupper((unsigned char)other[i]) : other[i]);
    memcpy(name + kept, likenesses[likeness].added, strlen(likenesses[likeness].added) + 1);
}

void gf_name_choose(const gf_policy *policy, const gf_step *step, const char *other, char *own)
{
    if (step->called.data == NULL)
        return name_like(policy, step->likeness, other, own);
    gf_text name = {0};
    gf_text_replace(&name, step->called, GF_CALLER_WORD, own);
    snprintf(own, GF_CALLER_SIZE, "%s", name.data);
    gf_text_clear(&name);
}

/* It must be told from other text, be safe in JSON, and stay within a folder that is named for it.
 */
bool gf_name_is_allowed(const gf_policy *policy, gf_bytes called)
{
    if (called.data == NULL)
        return false;
    gf_text added = {0};
    gf_text_replace(&added, called, GF_CALLER_WORD, "");
    bool allowed = called.size >= CALLED_MIN && called.size <= CALLED_MAX && added.size > 0 &&
                   called.size - added.size <= strlen(GF_CALLER_WORD) &&
                   !gf_bytes_contain(called, "..") && called.data[0] != '/' &&
                   gf_spelling_allows(&policy->callers, gf_text_bytes(&added));
    for (size_t i = 0; i < added.size; i++)
        allowed &= isgraph((unsigned char)added.data[i]) && !strchr("\"\\{}", added.data[i]);
    gf_text_clear(&added);
    return allowed;
}

bool gf_scenario_has_fixed_name(const gf_scenario *scenario)
{
    for (const gf_step *step = scenario->steps.items; step < GF_END(&scenario->steps); step++)
        if (step->type == &gf_step_open &&
            (step->called.data != NULL ? !gf_bytes_contain(step->called, GF_CALLER_WORD)
                                       : step->likeness >= GF_NAME_ONE))
            return true;
    return false;
}

static bool is_allowed(gf_likeness likeness, const gf_policy *policy)
{
    if (likeness == GF_NAME_ONE || likeness == GF_NAME_REST) {
        const char name[] = {wildcard_of(likeness, policy), '\0'};
        return name[0] != '\0' && gf_spelling_allows(&policy->callers, gf_bytes_of(name));
    }
    return likeness > GF_NAME_PLAIN && likeness < GF_LIKENESSES &&
           gf_spelling_allows(
               &policy->callers,
               gf_bytes_of(likeness == GF_NAME_CASE ? "G" : likenesses[likeness].added));
}

static bool read_field(gf_document_reader *in, const json_t *object, gf_step *step)
{
    gf_bytes name = gf_json_bytes(json_object_get(object, "name"));
    if (name.size == 0 || name.data[0] != '=')
        return gf_read_word(in, object, "name", gf_likeness_words, &step->likeness);
    step->called = gf_bytes_copy(&in->scenario->arena, (gf_bytes){name.data + 1, name.size - 1});
    return true;
}

static void write_field(json_t *object, const gf_step *step, const gf_policy *policy)
{
    (void)policy;
    if (step->called.data != NULL)
        json_object_set_new(object, "name", json_sprintf("=%s", step->called.data));
    gf_write_word(object, "name", gf_likeness_words, step->likeness);
}

static void encode(gf_text *out, const gf_step *step)
{
    gf_put(out, step->likeness);
    if (step->likeness == GF_NAME_PLAIN)
        gf_put_bytes(out, step->called);
}

static void decode(gf_decoder *in, gf_step *step)
{
    step->likeness = gf_get(in) % GF_LIKENESSES;
    if (step->likeness == GF_NAME_PLAIN)
        step->called = gf_get_bytes(in);
}

static void fit(gf_step *step, const gf_step *given, const gf_policy *policy)
{
    if (given->likeness == GF_NAME_PLAIN && gf_name_is_allowed(policy, given->called))
        step->called = given->called;
    else
        step->likeness = is_allowed(given->likeness, policy) ? given->likeness : GF_NAME_SHORTER;
}

static bool check(const gf_step *step, const gf_policy *policy, gf_error *error)
{
    return is_allowed(step->likeness, policy) || gf_name_is_allowed(policy, step->called) ||
           gf_fail(error, "needs a \"name\" that the policy's \"identity\" allows");
}

static void describe(gf_text *text, const gf_step *step, const gf_scenario *scenario,
                     const gf_policy *policy)
{
    (void)scenario, (void)policy;
    if (step->called.data != NULL)
        return gf_text_quote(text, step->called);
    gf_text_printf(text, "of %c, %s", 'A' + gf_other_session(step->session),
                   likenesses[step->likeness].phrase);
}

static const gf_field likeness_field = {.keys = {{"name", JSON_STRING}},
                                        .choice = {offsetof(gf_step, likeness), GF_LIKENESSES},
                                        .read = read_field,
                                        .write = write_field,
                                        .encode = encode,
                                        .decode = decode,
                                        .fit = fit,
                                        .check = check,
                                        .describe = describe};

static void apply(gf_state *state, const gf_step *step)
{
    state->oddly_named |= 1U << step->session % GF_SESSIONS_MAX;
}

static void call(const gf_step_call *with)
{
    (void)with; /* the session is open by now */
}

const gf_step_type gf_step_open = {
    .name = "open",
    .verb = "opens under the name ",
    .fields = {&likeness_field},
    .apply = apply,
    .call = call,
    .first_weight = 3,
    .need = "a caller who chooses their own name",
};
