/* The profile that a step enters, and the route that it takes. */
#include "harness/model/field.h"
#include "harness/model/phrases.h"
#include "harness/model/words.h"

#include <string.h>

enum { ROUTES = 3 }; /* frozen: the compact form multiplies by it */

static bool read_field(gf_document_reader *in, const json_t *object, gf_step *step)
{
    const char *name = gf_json_get(object, "profile");
    while (name != NULL && strcmp(name, in->profiles[step->profile]) != 0)
        if (++step->profile == in->profile_count)
            return gf_fail(in->error, "the profile \"%.80s\" is not among \"profiles\"", name);
    return gf_read_word(in, object, "route", gf_route_words, &step->route);
}

static void write_field(json_t *object, const gf_step *step, const gf_policy *policy)
{
    (void)policy;
    json_object_set_new(object, "profile", gf_write_profile_name(step->profile));
    gf_write_word(object, "route", gf_route_words, step->route);
}

static void encode(gf_text *out, const gf_step *step)
{
    gf_put(out, step->route + ROUTES * step->profile);
}

static void decode(gf_decoder *in, gf_step *step)
{
    unsigned place = gf_get(in);
    step->route = place % ROUTES;
    step->profile = place / ROUTES % GF_PROFILES_MAX;
}

static void fit(gf_step *step, const gf_step *given, const gf_policy *policy)
{
    step->route = gf_allowed_or_first(given->route, policy->routes);
    step->profile = step->route == GF_ROUTE_UNSCOPED ? 0 : given->profile % GF_PROFILES_MAX;
}

static const char *find_nonsense(const gf_step *step)
{
    return step->route == GF_ROUTE_UNSCOPED && step->profile != 0
               ? "is unscoped, so its profile must be \"" GF_LAUNCH_PROFILE "\""
               : NULL;
}

static bool check(const gf_step *step, const gf_policy *policy, gf_error *error)
{
    return (policy->routes >> step->route & 1) != 0 ||
           gf_fail(error, "takes the route \"%s\", which this target does not declare",
                   gf_route_words[step->route]);
}

static void describe(gf_text *text, const gf_step *step, const gf_scenario *scenario,
                     const gf_policy *policy)
{
    static const char *const routes[] = {[GF_ROUTE_SCOPE] = "",
                                         [GF_ROUTE_UNSCOPED] = ", unscoped",
                                         [GF_ROUTE_HOME] = ", by the home variable"};
    gf_words_profile(text, policy, scenario, step->profile);
    gf_text_add(text, routes[step->route]);
}

const gf_field gf_field_profile = {
    .keys = {{"profile", JSON_STRING}, {"route", JSON_STRING}},
    .read = read_field,
    .write = write_field,
    .encode = encode,
    .decode = decode,
    .fit = fit,
    .find_nonsense = find_nonsense,
    .check = check,
    .describe = describe,
};
