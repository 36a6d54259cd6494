/* A policy is refused with a reason, or has something to check. */
#include <stdlib.h>

#include "harness/model/policy.h"
#include "tests/robust/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const unsigned abilities[] = {~0U, 1U << GF_STEP_EXECUTE, 1U << GF_STEP_SETTINGS};
    char *text = gf_format("%.*s", (int)size, (const char *)data);
    for (size_t i = 0; i < GF_COUNT(abilities); i++) {
        gf_error error = {0};
        gf_policy *policy = gf_policy_parse(text, abilities[i], &error);
        assert(policy ? policy->transport_count + policy->key_count > 0 : error.message[0] != '\0');
        gf_policy_free(policy);
    }
    free(text);
    return 0;
}
