/* A grantfence.yml is applied, or refused by its name, with a TARGET given and without. */
#include <string.h>

#include "cli/config.h"
#include "tests/robust/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const gf_command check = {
        .name = "check",
        .operands = "[TARGET]",
        .options = "time engine jobs no-scan" GF_SCAN_OPTIONS GF_TARGET_OPTIONS GF_BASELINE_OPTIONS,
    };
    const char *path = input_file("grantfence.yml", data, size);
    for (int named = 0; named < 2; named++) {
        gf_options options;
        gf_error error = {0};
        gf_options_init(&options);
        options.home = ".";
        if (named)
            gf_strings_add(&options.operands, "api");
        assert(gf_config_apply(&check, &options, &error) || strstr(error.message, path) != NULL);
        gf_options_clear(&options);
    }
    return 0;
}
