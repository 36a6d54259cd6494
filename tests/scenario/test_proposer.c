#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "fuzz/mutate.h"
#include "fuzz/proposer.h"
#include "tests/scenario/fixture.h"

enum { ROUNDS = 3000, POOL = 16 };

/* Runs the proposer as an engine would, and hands each scenario to `look`. Returns their hash. */
static uint64_t propose(unsigned which, uint64_t seed, int rounds,
                        void (*look)(const gf_scenario *, void *), void *context)
{
    gf_policy *policy = sample_policy(which);
    gf_strings constants = {0};
    gf_strings_add(&constants, "on_behalf_of");
    gf_proposer proposer = {policy, &constants, .random = {seed}};
    gf_text pool[POOL] = {0};
    uint64_t hash = GF_HASH_START;
    for (int i = 0; i < rounds; i++) {
        gf_bytes input = gf_propose(&proposer, gf_text_bytes(&pool[i % POOL]),
                                    gf_text_bytes(&pool[i * 7 % POOL]));
        gf_scenario scenario = {0};
        assert_true(gf_input_read(input, policy, &scenario));
        gf_text again = encoded(&scenario);
        assert_true(gf_bytes_equal(input, gf_text_bytes(&again)));
        if (look != NULL)
            look(&scenario, context);
        hash = gf_hash(hash, input.data, input.size);
        gf_text_clear(&pool[i % POOL]);
        pool[i % POOL] = again;
        gf_scenario_clear(&scenario);
    }
    for (size_t i = 0; i < POOL; i++)
        gf_text_clear(&pool[i]);
    gf_proposer_clear(&proposer);
    gf_strings_clear(&constants);
    gf_policy_free(policy);
    return hash;
}

TEST(a_mutation_leaves_the_names_that_a_grant_borrows)
{
    gf_policy *policy = sample_policy(FULL);
    gf_generator generator = {policy, .random = &(gf_random){1}};
    gf_bytes *borrowed = &policy->tools[0].name, name = *borrowed;
    for (int i = 0; i < ROUNDS; i++) {
        gf_scenario scenario = {0};
        GF_PUSH(&scenario.steps,
                (gf_step){&gf_step_resolve, .grant = {GF_GRANT_LIST, .names = {borrowed, 1}}});
        gf_mutate(&generator, &scenario);
        assert_true(gf_bytes_equal(*borrowed, name));
        gf_scenario_clear(&scenario);
    }
    gf_policy_free(policy);
}

TEST(proposals_fit_and_follow_from_the_seed)
{
    for (unsigned which = 0; which < POLICIES; which++) {
        uint64_t hash = propose(which, 1, ROUNDS / 3, NULL, NULL);
        assert_int_equal(hash, propose(which, 1, ROUNDS / 3, NULL, NULL));
        assert_int_not_equal(hash, propose(which, 2, ROUNDS / 3, NULL, NULL));
    }
}

static void collect_raw(const gf_scenario *scenario, void *text)
{
    for (const gf_step *step = scenario->steps.items; step < GF_END(&scenario->steps); step++)
        for (size_t i = 0; i < step->request_count; i++)
            gf_text_printf(text, "<%.200s>",
                           step->requests[i].raw.data ? step->requests[i].raw.data : "");
}

TEST(hostile_requests_come_in_every_kind)
{
    static const char *const kinds[] = {
        "<null>",           "<[{\"tool\"",    "{\"tool\": []", "\"token\": null",  "\"seq\": 1.5",
        "\"args\": \"{",    "\\ud800",        "\xff",          "[[[[[[[[[[[[[[[",  "9999999999999",
        "\"on_behalf_of\"", "\"\\u0074ool\"", "\"\\u0070ty\"", "$SEQ, \"tool\": ", "\"seq\": 1}"};
    gf_text seen = {0};
    propose(FULL, 1, 8 * ROUNDS, collect_raw, &seen);
    for (size_t i = 0; i < GF_COUNT(kinds); i++)
        if (!gf_bytes_contain(gf_text_bytes(&seen), kinds[i]))
            fail_msg("no request held %s", kinds[i]);
    gf_text_clear(&seen);
}

static void count_costly(const gf_scenario *scenario, void *count)
{
    *(size_t *)count += gf_scenario_reads_settings(scenario);
}

TEST(scenarios_that_cost_a_process_are_a_small_share)
{
    size_t count = 0;
    propose(FULL, 1, 4 * ROUNDS, count_costly, &count);
    assert_in_range(count, 50, 4 * ROUNDS / 100);
}

TEST(the_queue_gives_each_input_of_others_once)
{
    char folder[] = "/tmp/grantfence-test-XXXXXX";
    gf_error error;
    gf_text input = {0};
    char scratch[] = "/tmp/grantfence-test-XXXXXX";
    gf_queue mine = {mkdtemp(folder), .scratch = mkdtemp(scratch)}, theirs = mine;
    assert_true(gf_queue_add(&mine, gf_bytes_of("mine"), false, &error));
    assert_true(gf_queue_add(&theirs, gf_bytes_of("theirs"), false, &error));
    assert_true(gf_queue_add(&theirs, gf_bytes_of("far too long"), false, &error));
    assert_true(gf_queue_take(&mine, 8, &input));
    assert_string_equal(input.data, "theirs");
    assert_false(gf_queue_take(&mine, 8, &input));
    /* One that is announced comes even after the folder has been listed. */
    assert_true(gf_queue_add(&theirs, gf_bytes_of("later"), true, &error));
    assert_true(gf_queue_take(&mine, 8, &input));
    assert_string_equal(input.data, "later");
    assert_false(gf_queue_take(&mine, 8, &input));
    gf_text_clear(&input);
    gf_queue_clear(&mine);
    gf_queue_clear(&theirs);
    gf_folder_remove(folder);
    gf_folder_remove(scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mutation_leaves_the_names_that_a_grant_borrows),
        cmocka_unit_test(proposals_fit_and_follow_from_the_seed),
        cmocka_unit_test(hostile_requests_come_in_every_kind),
        cmocka_unit_test(scenarios_that_cost_a_process_are_a_small_share),
        cmocka_unit_test(the_queue_gives_each_input_of_others_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
