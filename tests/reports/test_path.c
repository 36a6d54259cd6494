#include <stdlib.h>

#include "base/memory.h"
#include "base/path.h"
#include "tests/unit/unit.h"

TEST(the_way_between_two_paths_goes_by_whole_names)
{
    static const char *const cases[][3] = {
        {"/no/such", "/no/such/a.py", "a.py"},
        {"/no/such", "/no/such", "."},
        {"/no/such/", "/no/such/a/b", "a/b"},
        {"/no/such", "/no/such-thing", "../such-thing"},
        {"/no/such/a", "/no", "../.."},
        {"/", "/no/such", "no/such"},
        {"/no/such", "/", "../.."},
        {".", "no/such", "no/such"},
        {"/no/such", "/no/such/../b", "../b"},
        {"/no/such", "/no/./such/b", "b"},
    };
    for (size_t i = 0; i < GF_COUNT(cases); i++) {
        char *way = gf_path_from(cases[i][0], cases[i][1]);
        assert_string_equal(way, cases[i][2]);
        free(way);
    }
}

TEST(a_neighbour_with_a_longer_name_is_not_within)
{
    assert_true(gf_path_within("/no/such/..a", "/no/such"));
    assert_true(gf_path_within("/no/such", "/no/such"));
    assert_false(gf_path_within("/no/such-thing", "/no/such"));
    assert_false(gf_path_within("/no", "/no/such"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_way_between_two_paths_goes_by_whole_names),
        cmocka_unit_test(a_neighbour_with_a_longer_name_is_not_within),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
