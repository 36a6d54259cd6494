#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/triage/reproducer.h"
#include "tests/scenario/fixture.h"

enum { ROUNDS = 600 };

static gf_error error;

static gf_loading load(const char *name, gf_bytes contents, unsigned which, gf_scenario *scenario)
{
    gf_policy *policy = sample_policy(which);
    assert_true(gf_file_write(name, contents, &error));
    gf_loading loading = gf_reproducer_load(name, policy, scenario, NULL, &error);
    gf_policy_free(policy);
    return loading;
}

/* JSON with ' for ", which C strings hold more readably. */
static gf_loading load_text(const char *text, unsigned which, gf_scenario *scenario)
{
    gf_text json = {0};
    gf_text_replace(&json, gf_bytes_of(text), "'", "\"");
    gf_loading loading = load("a.json", gf_text_bytes(&json), which, scenario);
    gf_text_clear(&json);
    return loading;
}

TEST(what_is_saved_loads_the_same)
{
    gf_random random = {1};
    json_t *about = json_pack("{ss si}", "rule", "crash", "seed", 7), *notes = NULL;
    for (unsigned which = 0; which < POLICIES; which++) {
        gf_policy *policy = sample_policy(which);
        for (int i = 0; i < ROUNDS; i++) {
            gf_scenario saved = wild_scenario(&random), loaded = {0};
            gf_scenario_fit(&saved, policy);
            if (saved.steps.count > 0) {
                assert_true(gf_reproducer_save("a.json", &saved, policy, about, &error));
                if (gf_reproducer_load("a.json", policy, &loaded, &notes, &error) != GF_LOADED)
                    fail_msg("%s", error.message);
                assert_same_scenario(&saved, &loaded);
                assert_true(json_equal(about, notes));
                json_decref(notes);
            }
            gf_scenario_clear(&saved);
            gf_scenario_clear(&loaded);
        }
        gf_policy_free(policy);
    }
    json_decref(about);
}

static void assert_same_meaning(const gf_scenario *written, const gf_scenario *loaded)
{
    assert_int_equal(written->steps.count, loaded->steps.count);
    for (size_t i = 0; i < written->steps.count; i++) {
        const gf_step *left = &written->steps.items[i], *right = &loaded->steps.items[i];
        assert_true(left->type == right->type && left->grant.kind == right->grant.kind &&
                    left->route == right->route && left->empty_token == right->empty_token &&
                    left->reuse_kernel == right->reuse_kernel &&
                    left->pause.hit == right->pause.hit);
        assert_int_equal(left->request_count, right->request_count);
        for (size_t request = 0; request < left->request_count; request++)
            assert_true(gf_request_equal(&left->requests[request], &right->requests[request]));
        for (size_t j = 0; j < i; j++)
            assert_int_equal(left->thread == written->steps.items[j].thread,
                             right->thread == loaded->steps.items[j].thread);
    }
}

TEST(a_file_loads_as_written_or_not_at_all)
{
    gf_random random = {2};
    gf_policy *full = sample_policy(FULL), *strict = sample_policy(STRICT);
    size_t outcomes[GF_UNREADABLE + 1] = {0};
    for (int i = 0; i < 4 * ROUNDS; i++) {
        gf_scenario written = wild_scenario(&random), loaded = {0};
        assert_true(gf_reproducer_save("a.json", &written, full, NULL, &error));
        gf_loading loading =
            gf_reproducer_load("a.json", i % 2 ? full : strict, &loaded, NULL, &error);
        if (loading == GF_LOADED)
            assert_same_meaning(&written, &loaded);
        outcomes[loading]++;
        gf_scenario_clear(&written);
        gf_scenario_clear(&loaded);
    }
    assert_true(outcomes[GF_LOADED] > 100 && outcomes[GF_INAPPLICABLE] > 100 &&
                outcomes[GF_UNREADABLE] > 100);
    gf_policy_free(full);
    gf_policy_free(strict);
}

TEST(a_hand_written_file_needs_little)
{
    gf_scenario scenario = {0};
    assert_int_equal(
        load_text(
            "\xef\xbb\xbf{'steps': [\r\n"
            "{'do': 'resolve', 'grant': ['read', {'undeclared': 'a\\\\x00b'}], 'session': 'B'},\r\n"
            "{'session': 'A', 'do': 'execute', 'grant': 'session',\r\n"
            " 'requests': ['read', {'tool': 'shell', 'blocked': ['cwd'], 'times': 3}]}],\r\n"
            "'format': 1}\r\n",
            FULL, &scenario),
        GF_LOADED);
    const gf_step *steps = scenario.steps.items;
    assert_true(gf_bytes_equal(steps[0].grant.names.items[1], (gf_bytes){"a\0b", 3}));
    assert_int_not_equal(steps[0].thread, steps[1].thread);
    assert_int_equal(steps[1].request_count, 4);
    assert_int_equal(steps[1].requests[3].blocked, 2);
    gf_scenario_clear(&scenario);
}

#define STEPS(steps) "{'format': 1, 'steps': [" steps "]}"
#define STEP(rest) STEPS("{'session': 'A', 'do': " rest "}")
#define SENDS(rest) STEP("'execute', 'grant': [], 'requests': [" rest "]")

typedef struct refusal {
    const char *text;
    unsigned policy;
    const char *cause;
} refusal;

static void assert_refused(const refusal *cases, size_t count, gf_loading loading)
{
    for (size_t i = 0; i < count; i++) {
        gf_scenario scenario = {0};
        if (load_text(cases[i].text, cases[i].policy, &scenario) != loading)
            fail_msg("%s: %s", cases[i].text, error.message);
        assert_says(&error, "a.json: ");
        assert_says(&error, cases[i].cause);
        assert_int_equal(scenario.steps.count, 0);
    }
}

TEST(what_the_target_lacks_is_named)
{
    static const refusal cases[] = {
        {SENDS("'shell'"), BARE,
         "step 1 names the tool \"shell\", which this target does not declare\n"
         "  (it declares: read)"},
        {SENDS("{'undeclared': 'read'}"), BARE, "this target declares it"},
        {SENDS("{'tool': 'read', 'blocked': ['pty']}"), FULL, "blocked argument \"pty\""},
        {SENDS("{'raw': '[]'}"), BARE, "needs the transport \"socket\" or \"file\""},
        {SENDS("{'tool': 'read', 'token': 'wrong'}"), BARE, "a policy with a \"token\""},
        {SENDS("{'tool': 'read', 'inject': 'reply_fails'}"), FULL, "the transport \"file\""},
        {SENDS("{'tool': 'clock', 'framing': 'merged'}, 'read'"), FULL, "{id}"},
        {STEP("'execute', 'grant': [], 'transport': 'file'"), BARE, "the transport \"file\""},
        {STEP("'execute', 'grant': 'omitted'"), BARE, "of the kind \"omitted\""},
        {STEP("'execute', 'grant': [], 'reuse_kernel': true"), BARE, "\"kernel\""},
        {STEP("'resolve', 'grant': {'groups': ['web']}"), FULL, "the group \"web\""},
        {STEP("'lookup'"), BARE, "needs the step `lookup`"},
        {STEP("'settings', 'route': 'home'"), STRICT, "the route \"home\""},
        {"{'format': 1, 'profiles': {'p': {'image': 'z'}}, 'steps': "
         "[{'session': 'A', 'do': 'settings', 'profile': 'p'}]}",
         FULL, "the value \"z\""},
        {STEPS("{'session': 'A', 'do': 'lookup'}, {'session': 'B', 'thread': 1, 'do': 'lookup'}"),
         STRICT, "step 2 reuses another session's thread"},
    };
    assert_refused(cases, GF_COUNT(cases), GF_INAPPLICABLE);
}

TEST(damage_is_named)
{
    static const refusal cases[] = {
        {"", FULL, "it is empty"},
        {"<<<<<<< HEAD", FULL, "line 1: not valid JSON"},
        {"{'format': 3, 'scenes': []}", FULL, "format 3"},
        {"{'format': 1, 'findings': []}", FULL, "no reproducer"},
        {STEPS(""), FULL, "from 1 to 256 steps"},
        {STEP("'run'"), FULL, "step 1: \"do\": \"run\" is not one of"},
        {STEP("'execute'"), FULL, "\"grant\": expected a list of tools"},
        {STEP("'execute', 'grant': null"), FULL, "\"grant\": expected a list of tools"},
        {STEP("'lookup', 'requests': []"), FULL, "unknown key \"requests\""},
        {STEP("'lookup', 'thread': 0"), FULL, "from 1 to 26"},
        {STEP("'resume'"), FULL, "not paused"},
        {STEP("'settings', 'profile': 'p'"), FULL, "not among \"profiles\""},
        {STEPS("{'session': 'AB', 'do': 'lookup'}"), FULL, "a letter"},
        {STEPS("{'session': 'A', 'do': 'close'}, {'session': 'A', 'do': 'lookup'}"), FULL,
         "step 2 comes after its session was closed"},
        {SENDS("'nope', 'a\\\\q'"), FULL, "request 2: in \"a\\q\", a backslash"},
        {SENDS("{'raw': '[]', 'token': 'wrong'}"), FULL, "$TOKEN"},
        {SENDS("{'tool': 'read', 'framing': 'merged'}"), FULL, "its last request"},
        {SENDS("{'tool': 'read', 'times': 2048}, 'read'"), FULL, "at most 2048 requests"},
    };
    assert_refused(cases, GF_COUNT(cases), GF_UNREADABLE);
}

TEST(loose_bytes_count_only_under_an_engines_name)
{
    static const gf_bytes loose = {"\0\3\0\0", 4}, compact = {"\x89GFS\1\0\3\0\0", 9};
    const struct {
        const char *name;
        gf_bytes contents;
        gf_loading loading;
    } cases[] = {{"crash-0a1b", loose, GF_LOADED},
                 {"id:000001,sig:06", loose, GF_LOADED},
                 {"any", compact, GF_LOADED},
                 {"notes.txt", loose, GF_UNREADABLE},
                 {"crash-0a1b.json", loose, GF_UNREADABLE},
                 {"crash-empty", {"", 0}, GF_INAPPLICABLE}};
    for (size_t i = 0; i < GF_COUNT(cases); i++) {
        gf_scenario scenario = {0};
        assert_int_equal(load(cases[i].name, cases[i].contents, FULL, &scenario), cases[i].loading);
        gf_scenario_clear(&scenario);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_saved_loads_the_same),
        cmocka_unit_test(a_file_loads_as_written_or_not_at_all),
        cmocka_unit_test(a_hand_written_file_needs_little),
        cmocka_unit_test(what_the_target_lacks_is_named),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(loose_bytes_count_only_under_an_engines_name),
    };
    char folder[] = "/tmp/grantfence-test-XXXXXX";
    if (mkdtemp(folder) == NULL || chdir(folder) != 0)
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    gf_folder_remove(folder);
    return failed;
}
