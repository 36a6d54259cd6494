#include "tests/scenario/fixture.h"

#include <string.h>

#define TOOLS                                                                                      \
    "\"tools\": {\"read\": {}, \"mail\": {}, \"clock\": {\"arguments\": {}},"                      \
    "            \"shell\": {\"blocked\": {\"pty\": true, \"cwd\": \"/\"}}},"                      \
    "\"ceiling\": [\"read\", \"shell\", \"clock\"], \"groups\": {\"files\": [\"read\"]}"
#define KEYS                                                                                       \
    "\"keys\": {\"backend\": {\"values\": [\"docker\", \"ssh\"]},"                                 \
    "           \"image\": {\"values\": [\"a\", \"b\", \"c\"]}}"

gf_policy *sample_policy(unsigned which)
{
    static const struct {
        const char *text;
        const char *abilities;
    } samples[] = {
        [FULL] = {"{" TOOLS ", \"transports\": [\"socket\", \"file\", \"direct\"],"
                  "\"grants\": {\"resolve\": [\"list\", \"groups\", \"omitted\", \"unloadable\"],"
                  "             \"execute\": [\"list\", \"session\", \"omitted\", \"unloadable\"]},"
                  "\"token\": \"settable\", \"budget\": 5, \"kernel\": true,"
                  "\"settings\": {" KEYS ", \"routes\": [\"scope\", \"unscoped\", \"home\"]}}",
                  EVERY_ABILITY},
        /* clang-format off */
        [GUARDED] = {GF_JSON({"tools": {
                "read": {"arguments": {"path": "{id}", "topic": "{caller}/x"},
                         "scope": {"path": {"under": "{directory}"},
                                   "topic": {"matches": ["{caller}/*"]}}},
                "mail": {"arguments": {}, "approval": "always"}},
                "patterns": "glob", "token": "checked",
                "layers": {"names": ["team", "key"]}, "secrets": {"variables": ["KEY"]},)
                     "\"deny\": true, \"ownership\": true, \"reconnects\": true,"
                     "\"identity\": {\"names\": true, \"session_ids\": true, \"tokens\": true}}",
                     GRANT_STEPS " layer disconnect spawn wait open_session begin_turn"},
        /* clang-format on */
[BARE] = {"{\"tools\": [\"read\"]}", "execute"},
        [STRICT] = {"{" TOOLS ", \"transports\": [\"socket\", \"file\", \"direct\"],"
                    "\"grants\": {\"resolve\": [\"groups\"], \"execute\": [\"session\"]},"
                    "\"threads\": {\"reused\": false, \"sessions_move\": false},"
                    "\"settings\": {" KEYS "}}",
                    GRANT_STEPS " settings"},
        [SETTINGS_ONLY] = {"{\"threads\": {\"reused\": false}, \"settings\": {" KEYS "}}",
                           "settings"},
        [OFFER_ONLY] = {"{" TOOLS ", \"threads\": {\"sessions_move\": false}}", "offer"},
        [LIMITED] = {"{" TOOLS ", \"threads\": {\"concurrent\": false},"
                     "\"limits\": {\"sessions\": 2, \"names\": 3, \"odd_names\": false}}",
                     GRANT_STEPS},
    };
    gf_error error;
    gf_policy *policy =
        gf_policy_parse(samples[which].text, samples[which].abilities, gf_wire_find, &error);
    if (policy == NULL)
        fail_msg("%s", error.message);
    return policy;
}

static void disturb(gf_random *random, gf_step *step)
{
    unsigned value = (unsigned)gf_random_below(random, 30);
    gf_step_request spare = {0};
    gf_step_request *request = step->request_count
                                   ? &step->requests[gf_random_below(random, step->request_count)]
                                   : &spare;
    switch (gf_random_below(random, 8)) {
    case 0:
        step->session = value % 3;
        break;
    case 1:
        step->thread = value % 3;
        break;
    case 2:
        step->pause = (gf_pause){1 + value, "src/a.c", "resolve", "x = \"\\n\xff\";"};
        break;
    case 3:
        *step = (gf_step){value % 2 ? &gf_step_resume : &gf_step_close, step->session,
                          .thread = step->thread};
        break;
    case 4:
        step->transport = gf_step_sends(step) ? value % 3 : 0;
        break;
    case 5:
        step->route = gf_step_reads_settings(step) ? value % 3 : 0;
        break;
    case 6:
        request->framing = GF_FRAME_MERGED;
        break;
    default:
        request->inject = value % 5;
    }
}

gf_scenario wild_scenario(gf_random *random)
{
    static gf_policy *full; /* the scenario points into it */
    full = full ? full : sample_policy(FULL);
    gf_scenario scenario = {0};
    (gf_random_one_in(random, 3) ? gf_generate_concurrent
                                 : gf_generate)(&(gf_generator){full, .random = random}, &scenario);
    for (size_t left = gf_random_below(random, 5); left > 0; left--)
        disturb(random, &scenario.steps.items[gf_random_below(random, scenario.steps.count)]);
    return scenario;
}

gf_text encoded(const gf_scenario *scenario)
{
    gf_text bytes = {0};
    gf_scenario_encode(scenario, &bytes);
    return bytes;
}

void assert_same_scenario(const gf_scenario *left, const gf_scenario *right)
{
    gf_text first = encoded(left), second = encoded(right);
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.data, second.data, first.size);
    gf_text_clear(&first);
    gf_text_clear(&second);
}

void assert_says(const gf_error *error, const char *part)
{
    if (strstr(error->message, part) == NULL)
        fail_msg("\"%s\" is not in: %s", part, error->message);
}
