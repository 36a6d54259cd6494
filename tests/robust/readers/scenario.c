/* Whatever loads as a reproducer or an engine's input can be saved, and loads again unchanged. */
#include <stdio.h>
#include <stdlib.h>

#include "harness/triage/reproducer.h"
#include "harness/wire/wires.h"
#include "targets/gateway/policy.h"
#include "tests/robust/input.h"

static gf_text encoded(const gf_scenario *scenario)
{
    gf_text bytes = {0};
    gf_scenario_encode(scenario, &bytes);
    return bytes;
}

static void load(const char *path, const gf_policy *policy)
{
    gf_scenario first = {0}, second = {0};
    gf_error error = {0};
    json_t *about = NULL;
    if (gf_reproducer_load(path, policy, &first, &about, &error) != GF_LOADED) {
        assert(error.message[0] != '\0');
    } else if (!gf_reproducer_save("saved.json", &first, policy, about, &error) ||
               gf_reproducer_load("saved.json", policy, &second, NULL, &error) != GF_LOADED) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    gf_text before = encoded(&first), after = encoded(&second);
    assert(gf_bytes_equal(gf_text_bytes(&before), gf_text_bytes(&after)));
    gf_text_clear(&before);
    gf_text_clear(&after);
    gf_scenario_clear(&first);
    gf_scenario_clear(&second);
    json_decref(about);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char abilities[] =
        "resolve execute offer delegate lookup revoke spawn settings launch copy_launch_keys";
    static gf_policy *policy;
    gf_error error;
    policy =
        policy ? policy : gf_policy_parse(GATEWAY_POLICY("false"), abilities, gf_wire_find, &error);
    assert(policy != NULL);
    bool is_json = size > 0 && data[0] == '{';
    load(input_file(is_json ? "input.json" : "crash-input", data, size), policy);
    return 0;
}
