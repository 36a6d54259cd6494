#include "tests/scenario/fixture.h"

#define EXECUTE "execute"
#define RESOLVE "resolve"
#define SETTINGS "settings"

TEST(defaults_are_those_documented)
{
    gf_error error;
    gf_policy *policy =
        gf_policy_parse("{\"tools\": [\"a\", \"b\"]}", EXECUTE " " RESOLVE, gf_wire_find, &error);
    assert_non_null(policy);
    assert_true(gf_toolset_has(&policy->ceiling, 0) && gf_toolset_has(&policy->ceiling, 1));
    assert_string_equal(policy->tools[1].arguments, "{\"ref\": \"{id}\"}");
    assert_false(policy->omitted_gives_ceiling);
    assert_int_equal(policy->resolve_grants, 1 << GF_GRANT_LIST);
    assert_int_equal(policy->execute_grants, 1 << GF_GRANT_LIST | 1 << GF_GRANT_SESSION);
    assert_int_equal(policy->transport_count, 1);
    assert_string_equal(policy->transports[0].name, "direct");
    assert_int_equal(policy->token, GF_TOKEN_UNUSED);
    assert_int_equal(policy->budget, 0);
    assert_true(policy->threads_reused && policy->sessions_move && policy->writes_environment);
    assert_false(gf_policy_can(policy, &gf_step_end_turn));
    assert_true(gf_policy_can(policy, &gf_step_close));
    gf_policy_free(policy);
}

TEST(tools_keep_their_order_marks_and_blocked_values)
{
    gf_policy *policy = sample_policy(FULL);
    assert_int_equal(gf_policy_tool(policy, gf_bytes_of("shell")), 3);
    assert_int_equal(gf_policy_tool(policy, (gf_bytes){"shell\0", 6}), -1);
    assert_true(policy->tools[0].marked);
    assert_false(policy->tools[2].marked);
    assert_string_equal(policy->tools[3].blocked[1].value, "\"/\"");
    assert_ptr_equal(policy->transports[1].wire, &gf_wire_files);
    assert_null(policy->transports[2].wire->write);
    gf_policy_free(policy);
}

TEST(ports_are_numbers_or_strings)
{
    gf_error error;
    gf_policy *policy = gf_policy_parse(
        GF_JSON({"tools" : ["a"], "watch" : ["a.py"], "allow" : {"ports" : [ 6379, "80" ]}}),
        EXECUTE, gf_wire_find, &error);
    assert_non_null(policy);
    assert_string_equal(policy->allow.ports.items[0], "6379");
    assert_string_equal(policy->allow.ports.items[1], "80");
    gf_policy_free(policy);
}

#define WITH(rest) "{\"tools\": [\"a\"], " rest "}"
#define SCOPE(sample, limit)                                                                       \
    "{\"tools\": {\"a\": {\"arguments\": {\"p\": \"" sample "\"}, \"scope\": {" limit "}}}}"
#define KEY(rest) WITH("\"settings\": {\"keys\": {\"k\": {" rest "}}}")

TEST(a_bad_policy_is_refused_with_its_cause)
{
    static const struct {
        const char *text;
        const char *abilities;
        const char *cause;
    } cases[] = {
        {NULL, EXECUTE, "declares no policy"},
        {"{\"tools\": [", EXECUTE, "the policy: line 1: not valid JSON"},
        {"[]", EXECUTE, "expected an object"},
        {"{}", EXECUTE, "\"tools\" must name a tool"},
        {"{\"tools\": [\"a\"]}", RESOLVE, "nothing to check"},
        {"{\"tools\": [\"a\", \"a\"]}", EXECUTE, "\"a\" is declared twice"},
        {"{\"tools\": [1]}", EXECUTE, "must be a name"},
        {"{\"tools\": {\"a\": {\"argument\": {}}}}", EXECUTE, "tool \"a\": unknown key"},
        {"{\"tools\": {\"a\": {\"arguments\": {\"x\": 1}, \"blocked\": {\"x\": 1}}}}", EXECUTE,
         "both among its arguments and blocked"},
        {WITH("\"cieling\": []"), EXECUTE, "unknown key \"cieling\""},
        {WITH("\"ceiling\": []"), EXECUTE, "\"ceiling\" must name a tool"},
        {WITH("\"ceiling\": [\"b\"]"), EXECUTE, "\"b\" is not among \"tools\""},
        {WITH("\"groups\": {\"g\": \"a\"}"), EXECUTE, "group \"g\": expected a list"},
        {WITH("\"grants\": {\"execute\": [\"groups\"]}"), EXECUTE, "cannot take \"groups\""},
        {WITH("\"grants\": {\"resolve\": [\"groups\"]}"), EXECUTE, "none is declared"},
        {WITH("\"grants\": {\"execute\": [\"session\"]}"), EXECUTE, "can allow a tool"},
        {WITH("\"transports\": [\"file\", \"file\"]"), EXECUTE, "listed twice"},
        {WITH("\"token\": \"yes\""), EXECUTE, "not one of: none, checked, settable"},
        {WITH("\"budget\": 0"), EXECUTE, "leave it out for no limit"},
        {WITH("\"budget\": \"5\""), EXECUTE, "must be a whole number"},
        {WITH("\"allow\": {\"ports\": [70000]}"), EXECUTE, "from 1 to 65535"},
        {"{\"tools\": [\"a\"]}", SETTINGS, "must declare the keys"},
        {KEY("\"values\": [\"x\"]"), SETTINGS, "from 2 to 16"},
        {KEY("\"values\": [\"x\", \"x\"]"), SETTINGS, "listed twice"},
        {KEY("\"values\": [\"x\", \"y\"], \"exported\": \"z\""), SETTINGS, "needs a \"variable\""},
        {WITH("\"settings\": {\"keys\": {\"k\": {\"values\": [\"x\", \"y\"]}},"
              "\"routes\": [\"scope\", \"unscoped\"]}"),
         SETTINGS, "needs a `launch` step"},
        {SCOPE("x", "\"q\": {\"under\": \"d\"}"), EXECUTE,
         "\"scope\": \"q\" is not a string among the tool's"},
        {SCOPE("x", "\"p\": {\"one_of\": [\"y\"]}"), EXECUTE,
         "its own sample, \"x\", lies outside"},
        {SCOPE("../x", "\"p\": {\"under\": \"d\"}"), EXECUTE, "its own sample"},
        {SCOPE("x", "\"p\": {\"under\": \"/etc\"}"), EXECUTE, "links are planted"},
        {SCOPE("x", "\"p\": {\"under\": \"d\", \"one_of\": []}"), EXECUTE, "just one of"},
        {SCOPE("x", "\"p\": {\"matches\": [\"x?\"]}"), EXECUTE, "no pattern of that syntax"},
        {"{\"tools\": {\"a\": {\"shared\": true}}}", EXECUTE, "without \"ownership\""},
        {"{\"tools\": {\"a\": {\"approval\": \"yes\"}}}", EXECUTE, "\"approval\""},
        {WITH("\"patterns\": \"regex\""), EXECUTE, "\"patterns\""},
        {WITH("\"layers\": {\"names\": [\"team\"]}"), EXECUTE, "no `layer` step"},
        {WITH("\"identity\": {\"tokens\": true}"), EXECUTE, "needs a policy with a \"token\""},
        {WITH("\"secrets\": {\"variables\": [\"A=B\"]}"), EXECUTE,
         "cannot be the name of a variable"},
        {WITH("\"reconnects\": true"), EXECUTE, "`disconnect` step"},
        {WITH("\"limits\": {\"name_bytes\": \"b-z\"}"), EXECUTE, "rule out the tool \"a\""},
        {WITH("\"words\": [1]"), EXECUTE, "\"words\" must be a list of strings"},
    };
    for (size_t i = 0; i < GF_COUNT(cases); i++) {
        gf_error error = {""};
        assert_null(gf_policy_parse(cases[i].text, cases[i].abilities, gf_wire_find, &error));
        assert_says(&error, cases[i].cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_those_documented),
        cmocka_unit_test(tools_keep_their_order_marks_and_blocked_values),
        cmocka_unit_test(ports_are_numbers_or_strings),
        cmocka_unit_test(a_bad_policy_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
