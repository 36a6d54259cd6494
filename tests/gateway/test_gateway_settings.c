#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

static void write_profile(fixture *f, const char *name, const char *config)
{
    char file[64];
    snprintf(file, sizeof file, "%s/" GW_CONFIG_FILE, name);
    assert_int_equal(mkdir(PATH(f, name), 0700), 0);
    put_file(PATH(f, file), gw_text_of(config));
}

static int with_profiles(void **state)
{
    for (size_t i = 0; i < GW_SETTING_COUNT; i++)
        unsetenv(gw_settings[i].variable);
    setenv("GW_IMAGE", "exported", 1);
    on_socket(state);
    write_profile(*state, "launch", "{\"sandbox\": {\"backend\": \"ssh\", \"image\": \"own\"}}");
    write_profile(*state, "docker", "{\"sandbox\": {\"backend\": \"docker\"}}");
    write_profile(*state, "sectionless", "{}");
    write_profile(*state, "unreadable", "{\"sandbox\": ");
    return setenv(GW_HOME_VARIABLE, PATH(*state, "launch"), 1);
}

static void assert_scope(const gw_scope *scope, const char *backend, const char *image)
{
    assert_string_equal(gw_scope_get(scope, gw_setting_find("backend")), backend);
    assert_string_equal(gw_scope_get(scope, gw_setting_find("image")), image);
}

/* `name` is NULL for the process's own profile. */
static void assert_reads(fixture *f, const char *name, const char *backend, const char *image)
{
    gw_scope scope;
    gw_scope_enter(&scope, &f->host, name != NULL ? PATH(f, name) : NULL);
    assert_scope(&scope, backend, image);
    gw_scope_leave(&scope);
}

TEST(profile_reads_its_own_value_then_the_shells_then_the_default)
{
    assert_reads(*state, "docker", "docker", "exported");
    assert_reads(*state, NULL, "ssh", "own");
    assert_reads(*state, "sectionless", "local", "exported");
    assert_reads(*state, "docker", "docker", "exported");
    assert_reads(*state, "unreadable", "local", "exported");
    assert_reads(*state, "missing", "local", "exported");
}

TEST(keys_copied_by_a_launcher_reach_no_other_profile)
{
    setenv("GW_BACKEND", "ssh", 1);
    setenv("GW_IMAGE", "own", 1);
    assert_reads(*state, "sectionless", "local", "exported");
}

TEST(change_of_home_is_noticed)
{
    assert_reads(*state, NULL, "ssh", "own");
    setenv(GW_HOME_VARIABLE, PATH(*state, "docker"), 1);
    assert_reads(*state, NULL, "docker", "exported");
}

TEST(scope_loads_once_and_leaves_the_environment_alone)
{
    fixture *f = *state;
    gw_scope first;
    gw_scope second;
    assert_true(gw_scope_enter(&first, &f->host, PATH(f, "docker")));
    assert_null(getenv("GW_BACKEND"));
    assert_int_equal(unlink(PATH(f, "docker/" GW_CONFIG_FILE)), 0);
    assert_false(gw_scope_enter(&second, &f->host, PATH(f, "docker")));
    assert_scope(&first, "docker", "exported");
    gw_scope_leave(&second);
    gw_scope_leave(&first);
}

int main(void)
{
#define WITH_PROFILES(test) cmocka_unit_test_setup_teardown(test, with_profiles, tear_down)
    const struct CMUnitTest tests[] = {
        WITH_PROFILES(profile_reads_its_own_value_then_the_shells_then_the_default),
        WITH_PROFILES(keys_copied_by_a_launcher_reach_no_other_profile),
        WITH_PROFILES(change_of_home_is_noticed),
        WITH_PROFILES(scope_loads_once_and_leaves_the_environment_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
