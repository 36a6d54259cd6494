/* The C client against requests.txt. tests/python/test_clients.py holds Python's to the same. */
#include <string.h>

#include "base/file.h"
#include "harness/runtime/client.h"
#include "tests/unit/unit.h"

enum { WELL_FORMED, FORM, BODY, TOKEN, REAL_TOKEN, INJECTION, SENT, COLUMNS };

static const char *const tokens[] = {"right",     "wrong",    "empty", "missing",
                                     "truncated", "extended", NULL};
static const char *const injections[] = {
    "nothing", "handler_fails", "huge_result", "unencodable_result", "reply_fails", NULL};

static int index_of(const char *const *words, const char *word)
{
    int index = 0;
    while (words[index] != NULL && strcmp(words[index], word) != 0)
        index++;
    assert_non_null(words[index]);
    return index;
}

static void check_vector(const gf_bytes *columns)
{
    gf_request request = {7, .arguments = "{}", .token = index_of(tokens, columns[TOKEN].data),
                          .inject = index_of(injections, columns[INJECTION].data)};
    bool raw = strcmp(columns[FORM].data, "raw") == 0;
    *(raw ? &request.raw : &request.tool) = columns[BODY];
    const char *token = columns[REAL_TOKEN].data;
    gf_text sent = {0};
    gf_client_encode(&gf_wire_lines, &(gf_endpoint){.token = strcmp(token, "-") ? token : NULL},
                     &request, &sent);

    if (!gf_bytes_equal(gf_text_bytes(&sent), columns[SENT]))
        fail_msg("sent %s in place of %s", sent.data, columns[SENT].data);
    if (strcmp(gf_client_is_well_formed(&request) ? "yes" : "no", columns[WELL_FORMED].data) != 0)
        fail_msg("%s: well formed should be %s", sent.data, columns[WELL_FORMED].data);
    gf_text_clear(&sent);
}

static void check_line(char *line)
{
    gf_text texts[COLUMNS] = {0};
    gf_bytes columns[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        assert_true(gf_text_unescape(&texts[i], gf_bytes_of(strsep(&line, "|"))));
        columns[i] = gf_text_bytes(&texts[i]);
    }
    check_vector(columns);
    for (size_t i = 0; i < COLUMNS; i++)
        gf_text_clear(&texts[i]);
}

TEST(requests_are_classed_and_encoded_as_the_shared_vectors_say)
{
    gf_text file = {0};
    gf_error error;
    size_t checked = 0;
    assert_true(gf_file_read(VECTORS, 1 << 20, &file, &error));
    for (char *rest = file.data, *line; (line = strsep(&rest, "\n")) != NULL;) {
        if (line[0] == '#' || line[0] == '\0')
            continue;
        check_line(line);
        checked++;
    }
    assert_true(checked > 0);
    gf_text_clear(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_are_classed_and_encoded_as_the_shared_vectors_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
