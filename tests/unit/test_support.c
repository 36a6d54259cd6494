#include "tests/unit/unit.h"

#include "base/report.h"

TEST(every_byte_survives_escaping)
{
    char all[256];
    for (size_t i = 0; i < sizeof all; i++)
        all[i] = (char)i;
    gf_text escaped = {0}, back = {0};
    gf_text_escape(&escaped, (gf_bytes){all, sizeof all});
    assert_true(gf_bytes_are_text(gf_text_bytes(&escaped)));
    assert_true(gf_text_unescape(&back, gf_text_bytes(&escaped)));
    assert_int_equal(back.size, sizeof all);
    assert_memory_equal(back.data, all, sizeof all);
    assert_false(gf_text_unescape(&back, gf_bytes_of("\\q")));
    gf_text_clear(&escaped);
    gf_text_clear(&back);
}

TEST(sanitized_text_keeps_letters_and_cannot_steer_a_terminal)
{
    gf_text text = {0};
    gf_text_sanitize(&text, "caf\xc3\xa9 \x1b[2J \xff \xed\xa0\x80");
    assert_string_equal(text.data, "caf\xc3\xa9 \\x1b[2J \\xff \\xed\\xa0\\x80");
    gf_text_clear(&text);
}

TEST(a_fingerprint_is_stable_and_listed_once)
{
    gf_findings findings = {0};
    for (int i = 0; i < 2; i++) {
        gf_finding *finding = gf_finding_new("crash", GF_LEVEL_ERROR);
        gf_finding_identify(finding, "x");
        assert_int_equal(gf_findings_add(&findings, finding), i == 0);
    }
    assert_int_equal(gf_hash(GF_HASH_START, "a", 1), 0xaf63dc4c8601ec8c);
    gf_findings_clear(&findings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_survives_escaping),
        cmocka_unit_test(sanitized_text_keeps_letters_and_cannot_steer_a_terminal),
        cmocka_unit_test(a_fingerprint_is_stable_and_listed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
