/* The proposer, as a custom mutator that afl-fuzz loads. */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/afl/plan.h"
#include "fuzz/proposer.h"
#include "harness/wire/wires.h"

#define EXPORTED __attribute__((visibility("default")))

enum { PLAN_MAX_BYTES = 1 << 26, MUTANTS_OF_EACH = 32 };

typedef struct mutator {
    gf_policy *policy;
    gf_strings constants;
    char *folder;
    gf_queue queue;
    gf_proposer proposer;
} mutator;

EXPORTED void *afl_custom_init(void *afl, unsigned seed);
EXPORTED unsigned afl_custom_fuzz_count(void *data, const uint8_t *input, size_t size);
EXPORTED size_t afl_custom_fuzz(void *data, uint8_t *input, size_t size, const uint8_t **output,
                                uint8_t *other, size_t other_size, size_t limit);
EXPORTED void afl_custom_deinit(void *data);

static bool follow(mutator *self, const json_t *plan, gf_error *error)
{
    gf_text folder = {0};
    gf_text_unescape(&folder, gf_bytes_of(gf_json_get(plan, "queue")));
    self->folder = gf_text_take(&folder);
    self->queue =
        (gf_queue){self->folder, ".", .shared = json_is_true(json_object_get(plan, "shared"))};
    gf_json_to_strings(json_object_get(plan, "constants"), &self->constants);

    self->policy = gf_policy_parse(gf_json_get(plan, "policy"), gf_json_get(plan, "abilities"),
                                   gf_wire_find, error);
    self->proposer =
        (gf_proposer){self->policy, &self->constants, &self->queue,
                      .random = {(uint64_t)json_integer_value(json_object_get(plan, "seed"))}};
    if (self->policy != NULL)
        self->policy->reads_clock = json_is_true(json_object_get(plan, "reads_clock"));
    return self->policy != NULL;
}

void *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    (void)seed;
    gf_error error = {GF_AFL_PLAN " is not set"};
    mutator *self = gf_alloc(1, sizeof *self);
    const char *path = getenv(GF_AFL_PLAN);
    json_t *plan = path ? gf_json_load(path, PLAN_MAX_BYTES, &error) : NULL;
    if (plan == NULL || !follow(self, plan, &error)) {
        fprintf(stderr, "grantfence's mutator: %s\n", error.message);
        exit(1); /* afl-fuzz takes no refusal */
    }
    json_decref(plan);
    return self;
}

unsigned afl_custom_fuzz_count(void *data, const uint8_t *input, size_t size)
{
    (void)data;
    (void)input;
    (void)size;
    return MUTANTS_OF_EACH;
}

size_t afl_custom_fuzz(void *data, uint8_t *input, size_t size, const uint8_t **output,
                       uint8_t *other, size_t other_size, size_t limit)
{
    gf_bytes next = gf_propose(&((mutator *)data)->proposer, (gf_bytes){(char *)input, size},
                               (gf_bytes){(char *)other, other_size});
    *output = (const uint8_t *)next.data;
    return next.size < limit ? next.size : limit;
}

void afl_custom_deinit(void *data)
{
    mutator *self = data;
    gf_proposer_clear(&self->proposer);
    gf_queue_clear(&self->queue);
    gf_strings_clear(&self->constants);
    gf_policy_free(self->policy);
    free(self->folder);
    free(self);
}
