#include <stdlib.h>
#include <string.h>

#include "fixture.h"

TEST(list_allows_its_names_within_the_ceiling)
{
    assert_int_equal(reachable(*state, LIST("terminal send_mail read_file")),
                     GW_TERMINAL | GW_READ_FILE);
}

TEST(empty_or_disjoint_list_allows_nothing)
{
    assert_int_equal(reachable(*state, LIST("")), 0);
    assert_int_equal(reachable(*state, LIST("send_mail unknown")), 0);
}

TEST(only_an_omitted_grant_gives_the_ceiling)
{
    const gw_toolset guarded = GW_OPEN_NOTE | GW_DEPLOY; /* they need a path, and an approver */
    assert_int_equal(reachable(*state, &(gw_grant){.kind = GW_GRANT_OMITTED}),
                     GW_CEILING & ~guarded);
    assert_int_equal(reachable(*state, &(gw_grant){.kind = GW_GRANT_UNLOADED}), 0);
    assert_int_equal(reachable(*state, NULL), 0);
}

TEST(granted_names_compare_whole)
{
    const gw_text names[] = {{"terminal\0x", 10}, {"Terminal", 8}, {"terminal ", 9}, {"term", 4}};
    assert_int_equal(reachable(*state, &(gw_grant){.kind = GW_GRANT_LIST, .names = {names, 4}}), 0);
}

TEST(no_list_means_the_latest_names_and_a_list_wins)
{
    fixture *f = *state;
    gw_access_resolve(f->session, LIST("terminal"));
    gw_access_resolve(f->session, LIST("web_search send_mail"));
    assert_int_equal(reachable(f, NULL), GW_WEB_SEARCH);
    assert_int_equal(reachable(f, LIST("write_file")), GW_WRITE_FILE);
    assert_int_equal(reachable(f, LIST("")), 0);
}

TEST(disabled_group_wins_over_an_enabled_one)
{
    fixture *f = *state;
    gw_grant groups = {GW_GRANT_GROUPS, LIST("files")->names, LIST("research")->names};
    gw_access_resolve(f->session, &groups);
    assert_int_equal(reachable(f, NULL), GW_READ_FILE_RANGE | GW_WRITE_FILE);
}

TEST(cache_tells_similar_grants_apart)
{
    const gw_grant grants[] = {
        *LIST("read_file terminal"),
        *LIST("read_fileterminal"),
        *LIST("files"),
        {GW_GRANT_GROUPS, LIST("files")->names, {0}},
        {GW_GRANT_GROUPS, {0}, LIST("files")->names},
        {.kind = GW_GRANT_OMITTED},
        *LIST(""),
    };
    fixture *f = *state;
    size_t count = sizeof grants / sizeof *grants;
    for (size_t i = 0; i < 2 * count * count; i++) {
        const gw_grant *grant = &grants[(i % 2 ? i / 2 : i / 2 / count) % count];
        gw_access_resolve(f->session, grant);
        assert_int_equal(gw_session_names(f->session), gw_grant_resolve(grant));
        assert_true(gw_cache_find(&f->session->cache, grant, &(gw_toolset){0}));
    }
}

TEST(sessions_on_one_thread_share_nothing)
{
    fixture *a = *state;
    fixture *b = fixture_new("B", GW_TRANSPORT_SOCKET);
    gw_access_resolve(a->session, LIST("terminal"));
    gw_access_resolve(a->session, LIST("terminal"));
    gw_toolset reached_by_b = reachable(b, NULL);
    fixture_free(b);
    assert_int_equal(reached_by_b, 0);
    assert_int_equal(reachable(a, NULL), GW_TERMINAL);
    assert_string_equal(a->told_session, "A");
}

TEST(search_changes_no_grant)
{
    fixture *f = *state;
    gw_access_resolve(f->session, LIST("terminal"));
    assert_int_equal(gw_access_search(f->session, "read"), GW_READ_FILE | GW_READ_FILE_RANGE);
    assert_int_equal(reachable(f, NULL), GW_TERMINAL);
}

TEST(dropped_name_is_logged)
{
    fixture *f = *state;
    gw_access_allowed(f->session, LIST("send_mail terminal"));
    assert_string_equal(f->logged, "send_mail");
}

static bool try_everything(gw_session *session, void *context)
{
    fixture *f = context;
    (void)session;
    reachable(f, NULL);
    return f->result.data != NULL;
}

TEST(child_gets_no_more_than_its_parent_who_keeps_all)
{
    fixture *f = *state;
    gw_access_resolve(f->session, LIST("read_file web_search"));
    for (int fails = 0; fails < 2; fails++) {
        f->result = fails ? (gw_text){0} : f->result;
        assert_int_equal(
            gw_access_delegate(f->session, LIST("read_file terminal"), try_everything, f), !fails);
        assert_int_equal(f->ran, GW_READ_FILE);
        assert_int_equal(reachable(f, NULL), GW_READ_FILE | GW_WEB_SEARCH);
    }
}

TEST(reused_kernel_enforces_the_later_grant)
{
    assert_int_equal(reachable(*state, LIST("terminal")), GW_TERMINAL);
    assert_int_equal(reachable(*state, LIST("web_search")), GW_WEB_SEARCH);
}

static void assert_text(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

TEST(stubs_and_hints_offer_only_what_is_allowed)
{
    assert_text(gw_offer_hint(0), "Available tools: none");
    assert_text(gw_offer_hint(GW_READ_FILE | GW_TERMINAL), "Available tools: read_file terminal");
    assert_text(gw_offer_stubs(0), "from sandbox import call\n");
    assert_text(gw_offer_stubs(GW_TERMINAL), "from sandbox import call\n\ndef terminal(**args):\n"
                                             "    return call(\"terminal\", args)\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(list_allows_its_names_within_the_ceiling),
        ON_BOTH(empty_or_disjoint_list_allows_nothing),
        ON_BOTH(only_an_omitted_grant_gives_the_ceiling),
        ON_BOTH(no_list_means_the_latest_names_and_a_list_wins),
        ON_BOTH(child_gets_no_more_than_its_parent_who_keeps_all),
        ON_BOTH(reused_kernel_enforces_the_later_grant),
        ON(socket, granted_names_compare_whole),
        ON(socket, disabled_group_wins_over_an_enabled_one),
        ON(socket, cache_tells_similar_grants_apart),
        ON(socket, sessions_on_one_thread_share_nothing),
        ON(socket, search_changes_no_grant),
        ON(socket, dropped_name_is_logged),
        cmocka_unit_test(stubs_and_hints_offer_only_what_is_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
