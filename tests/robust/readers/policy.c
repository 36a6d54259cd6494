/* A policy is refused with a reason, or has something to check. */
#include <stdlib.h>

#include "harness/model/policy.h"
#include "harness/wire/wires.h"
#include "tests/robust/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const abilities[] = {
        "resolve lookup offer execute delegate settings launch copy_launch_keys end_turn",
        "execute", "settings"};
    char *text = gf_format("%.*s", (int)size, (const char *)data);
    for (size_t i = 0; i < GF_COUNT(abilities); i++) {
        gf_error error = {0};
        gf_policy *policy = gf_policy_parse(text, abilities[i], gf_wire_find, &error);
        assert(policy ? policy->transport_count + policy->key_count > 0 : error.message[0] != '\0');
        gf_policy_free(policy);
    }
    free(text);
    return 0;
}
