/* The search for schedules, on tiny programs. Each session has one step, which runs a string of
 * two-letter instructions: r(ead), w(rite), l(ock), s(hare) or u(nlock), then the object. */
#include <string.h>

#include "harness/driver/driver_type.h"
#include "tests/model/steps.h"
#include "tests/unit/unit.h"
#include "tsan/explorer.h"

enum { SESSIONS = 2, LENGTH = 16, NO_LIMIT = 10000 };

typedef struct machine {
    const char *programs[SESSIONS];
    gf_access accesses[SESSIONS * LENGTH];
    size_t access_count;
    unsigned run_count, stop_after, most_pauses;
    unsigned broken_at, broken_pauses; /* of the first run that read another's write over its own */
} machine;

/* An instruction's site is its index plus 1, and a pause's text is that as a letter. */
static const gf_site_text *site_text(gf_worker *unused, gf_site site)
{
    static char words[LENGTH + 1][2];
    static gf_site_text texts[LENGTH + 1];
    (void)unused;
    char *word = words[site];
    word[0] = (char)('a' + site);
    texts[site] = (gf_site_text){.file = word, .function = word, .text = word, .place = site};
    return &texts[site];
}

static const gf_driver_type driver = {
    .name = "fake", .abilities = GF_DRIVER_PREEMPTION, .site = site_text};
static gf_worker worker = {.type = &driver};

#define TWO_SESSIONS SCENARIO(STEP(resolve, ON('A', 0)), STEP(resolve, ON('B', 1)))

/* Objects are four bytes each, so "a" and "b" share a word of memory. */
static gf_access access_of(const char *program, size_t index)
{
    static const char kinds[] = {[GF_ACCESS_NOTHING] = '-',
                                 [GF_ACCESS_READ] = 'r',
                                 [GF_ACCESS_WRITE] = 'w',
                                 [GF_ACCESS_LOCK] = 'l',
                                 [GF_ACCESS_SHARE] = 's',
                                 [GF_ACCESS_UNLOCK] = 'u',
                                 '\0'};
    return (gf_access){.object = 64 + 4 * (uint64_t)(program[3 * index + 1] - 'a'),
                       .size = 4,
                       .kind = (uint8_t)(strchr(kinds, program[3 * index]) - kinds),
                       .site = (gf_site)(index + 1),
                       .is_point = true};
}

/* Locks are recorded and never waited for, so a switch into a held lock shows as a failure. */
static gf_trace execute(machine *self, const gf_scenario *schedule)
{
    size_t next[SESSIONS] = {0};
    uint16_t began[SESSIONS] = {0};
    self->access_count = 0;
    for (size_t part = 0; part < schedule->steps.count; part++) {
        const gf_step *step = &schedule->steps.items[part];
        const char *program = self->programs[step->session];
        if (step->type != &gf_step_resume)
            began[step->session] = (uint16_t)part;
        for (size_t *at = &next[step->session]; 3 * *at < strlen(program); ++*at) {
            gf_access access = access_of(program, *at);
            if (step->pause.hit == 1 && step->pause.text[0] == 'a' + access.site)
                break;
            access.step = began[step->session];
            access.part = (uint16_t)part;
            self->accesses[self->access_count++] = access;
        }
    }
    return (gf_trace){.accesses = self->accesses, .access_count = self->access_count};
}

static bool lost_a_write(const machine *self)
{
    for (size_t i = 0; i < self->access_count; i++) {
        const gf_access *read = &self->accesses[i];
        bool wrote = false, overwritten = false;
        for (const gf_access *write = self->accesses; write < read; write++) {
            if (write->kind != GF_ACCESS_WRITE || write->object != read->object)
                continue;
            overwritten = write->step != read->step;
            wrote |= !overwritten;
        }
        if (read->kind == GF_ACCESS_READ && wrote && overwritten)
            return true;
    }
    return false;
}

static gf_probed probe(void *context, const gf_scenario *schedule, gf_conflicts *conflicts)
{
    machine *self = context;
    if (++self->run_count == self->stop_after)
        return GF_PROBED_OVER;
    unsigned pauses = (unsigned)gf_scenario_count(schedule, &gf_step_resume);
    gf_trace trace = execute(self, schedule);
    assert_int_equal(trace.access_count,
                     (strlen(self->programs[0]) + strlen(self->programs[1]) + 2) / 3);
    if (conflicts != NULL)
        gf_conflicts_find(conflicts, schedule, &trace);
    self->most_pauses = pauses > self->most_pauses ? pauses : self->most_pauses;
    bool broken = lost_a_write(self);
    if (broken && self->broken_at == 0) {
        self->broken_at = self->run_count;
        self->broken_pauses = pauses;
    }
    return broken ? GF_PROBED_BROKEN : GF_PROBED_CLEAN;
}

static gf_explorer *explorer_of(machine *self)
{
    static gf_explorer explorer;
    static gf_random random;
    random = (gf_random){.state = 1};
    explorer = (gf_explorer){.worker = &worker, .random = &random, .probe = probe, .context = self};
    return &explorer;
}

/* Where the second program could usefully run: "<" before the first, or before its n-th
 * instruction, from 0. A "!" marks a window. It lasts until the next call. */
static const char *moves_in(const gf_scenario *scenario, const char *first, const char *second)
{
    static gf_text text;
    machine self = {.programs = {first, second}};
    gf_conflicts conflicts = {0};
    gf_trace trace = execute(&self, TWO_SESSIONS);
    gf_conflicts_find(&conflicts, scenario, &trace);
    gf_text_clear(&text);
    for (size_t i = 0; i < conflicts.moves.count; i++) {
        gf_move move = conflicts.moves.items[i];
        if (move.point == GF_BEFORE_PART)
            gf_text_add(&text, "<");
        else
            gf_text_printf(&text, "%d%s", move.point, move.promise == GF_PROMISE_WINDOW ? "!" : "");
    }
    gf_conflicts_clear(&conflicts);
    return gf_text_bytes(&text).data;
}

#define MOVES(first, second, expected)                                                             \
    assert_string_equal(moves_in(TWO_SESSIONS, first, second), expected)

TEST(accesses_conflict_if_two_sessions_share_a_byte_and_one_writes)
{
    MOVES("wa", "ra", "<");
    MOVES("ra", "wa", "<");
    MOVES("wa", "wa", "<");
    MOVES("ra", "ra", "");
    MOVES("wa", "wb", "");
    assert_string_equal(
        moves_in(SCENARIO(STEP(resolve, ON('A', 0)), STEP(resolve, ON('A', 1))), "wa", "wa"), "");
}

TEST(a_preemption_is_proposed_only_between_conflicting_accesses)
{
    MOVES("wc wa wc ra wc", "wa", "<3!");
    MOVES("ra wc wa", "wa", "<2");
}

TEST(no_switch_is_proposed_to_a_step_that_would_wait_for_the_lock)
{
    MOVES("lm wa ra um", "lm wa um", "<");
    MOVES("lm wa um lm ra um", "lm wa um", "<3!");
    MOVES("lm wa ra um", "ln wa un", "<2!");
    MOVES("sm wa ra um", "sm wa um", "<2!");
}

TEST(locks_in_opposite_orders_get_a_switch_between_them)
{
    MOVES("lm ln un um", "ln lm um un", "1");
    MOVES("lm ln un um", "lm ln un um", "");
}

TEST(a_trace_that_overflowed_is_not_whole)
{
    gf_conflicts conflicts = {0};
    for (int overflowed = 0; overflowed < 2; overflowed++) {
        gf_conflicts_find(&conflicts, TWO_SESSIONS, &(gf_trace){.accesses_overflowed = overflowed});
        assert_int_equal(conflicts.whole, !overflowed);
    }
    gf_conflicts_clear(&conflicts);
}

TEST(a_paused_step_keeps_its_thread)
{
    gf_conflicts conflicts = {.points = {.items = &(gf_point){.site = 1}, .count = 1}};
    gf_traced_schedule from = {.worker = &worker,
                               .conflicts = &conflicts,
                               .scenario =
                                   SCENARIO(STEP(resolve, ON('A', 0)), STEP(resolve, ON('B', 0)))};
    gf_scenario result = {0};
    assert_false(gf_schedule_move(&from, &(gf_move){.part = 0, .other = 1, .point = 0}, &result));
}

TEST(a_window_is_found_at_once_with_one_preemption)
{
    machine self = {.programs = {"wc wa wc ra wc", "wd wa wd"}};
    gf_explorer_visit(explorer_of(&self), TWO_SESSIONS);
    assert_int_equal(self.broken_at, 2); /* the first run is the access trace */
    assert_int_equal(self.broken_pauses, 1);
}

TEST(independent_steps_need_no_other_schedule)
{
    machine self = {.programs = {"wa ra rc", "wb rb rc"}};
    assert_true(gf_explorer_exhaust(explorer_of(&self), TWO_SESSIONS, NO_LIMIT));
    assert_int_equal(self.run_count, 1);
}

TEST(a_locked_window_is_searched_whole_and_never_breaks)
{
    machine self = {.programs = {"lm wa ra um", "lm wa ra um"}};
    assert_true(gf_explorer_exhaust(explorer_of(&self), TWO_SESSIONS, NO_LIMIT));
    assert_int_equal(self.run_count, 2); /* the two orders */
    assert_int_equal(self.broken_at, 0);
}

#define BUSY .programs = {"wa ra wa ra wa ra", "wa ra wa ra wa ra"}

TEST(a_search_claims_to_be_whole_only_within_its_limit)
{
    machine all = {BUSY};
    assert_true(gf_explorer_exhaust(explorer_of(&all), TWO_SESSIONS, NO_LIMIT));
    assert_int_equal(all.most_pauses, GF_PREEMPTIONS_MAX);
    assert_int_equal(all.broken_pauses, 1);
    for (unsigned limit = 1; limit <= all.run_count; limit++) {
        machine some = {BUSY};
        assert_int_equal(gf_explorer_exhaust(explorer_of(&some), TWO_SESSIONS, limit),
                         limit == all.run_count);
        assert_int_equal(some.run_count, limit);
    }
}

TEST(nothing_runs_once_the_search_is_over)
{
    machine self = {BUSY, .stop_after = 3};
    gf_explorer *explorer = explorer_of(&self);
    assert_false(gf_explorer_exhaust(explorer, TWO_SESSIONS, NO_LIMIT));
    gf_explorer_visit(explorer, TWO_SESSIONS);
    assert_int_equal(self.run_count, 3);
    assert_int_equal(explorer->schedules, 2);
}

TEST(sampled_schedules_run_every_instruction_and_reach_the_window)
{
    for (gf_choice choice = GF_BY_PRIORITY; choice <= GF_AT_RANDOM; choice++) {
        machine self = {.programs = {"wc wa wc ra wc", "wd wa wd"}};
        gf_random random = {.state = 1};
        gf_conflicts conflicts = {0};
        gf_traced_schedule from = {
            .worker = &worker, .scenario = TWO_SESSIONS, .conflicts = &conflicts};
        probe(&self, from.scenario, &conflicts);
        for (int i = 0; i < 50; i++) {
            int cuts[2];
            gf_scenario schedule = {0};
            assert_int_equal(gf_schedule_pick(&conflicts, true, &random, cuts, 2), 2);
            assert_true(conflicts.points.items[cuts[0]].contested && cuts[0] < cuts[1]);
            gf_schedule_sample(&from, cuts, 2, choice, &random, &schedule);
            assert_int_equal(gf_scenario_count(&schedule, &gf_step_resume), 2);
            probe(&self, &schedule, NULL);
            gf_scenario_clear(&schedule);
        }
        assert_true(self.broken_at > 0);
        gf_conflicts_clear(&conflicts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accesses_conflict_if_two_sessions_share_a_byte_and_one_writes),
        cmocka_unit_test(a_preemption_is_proposed_only_between_conflicting_accesses),
        cmocka_unit_test(no_switch_is_proposed_to_a_step_that_would_wait_for_the_lock),
        cmocka_unit_test(locks_in_opposite_orders_get_a_switch_between_them),
        cmocka_unit_test(a_trace_that_overflowed_is_not_whole),
        cmocka_unit_test(a_paused_step_keeps_its_thread),
        cmocka_unit_test(a_window_is_found_at_once_with_one_preemption),
        cmocka_unit_test(independent_steps_need_no_other_schedule),
        cmocka_unit_test(a_locked_window_is_searched_whole_and_never_breaks),
        cmocka_unit_test(a_search_claims_to_be_whole_only_within_its_limit),
        cmocka_unit_test(nothing_runs_once_the_search_is_over),
        cmocka_unit_test(sampled_schedules_run_every_instruction_and_reach_the_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
