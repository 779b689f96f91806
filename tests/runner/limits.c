/* Long executions and long waits: each has its true outcomes, or says that it is unknown. */
#include "tests/runner/rig.h"

#include <limits.h>
#include <pthread.h>
#include <unistd.h>

enum { LONG_RUN = 40000, WORDS = 200, ORDER = __ATOMIC_SEQ_CST, AMPLE_WORK = 1 << 23 };

static struct world {
    uint32_t flag, ticks, words[WORDS];
} *const world = (struct world *)&rig_memory;

static struct outcomes outcomes;

static const struct execution *run_once(const struct scenario *scenario)
{
    rig_load_scenario(scenario);
    runner_use_sites(NULL);
    return runner_execute(rig_test(),
                          &(struct plan){.work_budget = AMPLE_WORK, .races = RACES_FIND});
}

static const char *explore(const struct scenario *scenario)
{
    rig_explore(scenario, (struct rig_options){0}, &outcomes);
    return outcomes_text(&outcomes);
}

/* The lowest bit of the number picks the thread's own word, and the next a shared one to end with.
 */
static uint64_t count_then_write(uint64_t number)
{
    for (uint64_t i = 0; i < number / 4; i++) {
        rig_add(&world->words[number % 2], 1, ORDER);
        rig_write(&world->words[2 + number % 2], 1, __LINE__);
    }
    if (number & 2)
        rig_write(&world->flag, 1, __LINE__);
    return 0;
}

static const struct execution *count_twice(uint64_t rounds, bool racy)
{
    static struct scenario scenario;
    uint64_t number = 4 * rounds + (racy ? 2 : 0);
    scenario = (struct scenario){NULL, count_then_write, NULL, 2, {{1, number}, {2, number + 1}}};
    return run_once(&scenario);
}

TEST(a_race_at_the_end_of_a_long_execution_is_found)
{
    CU_ASSERT_EQUAL(count_twice(LONG_RUN, true)->races.count, 1);
    const struct execution *clean = count_twice(LONG_RUN, false);
    CU_ASSERT(!clean->races.count && result_passed(clean->history.ending));
}

TEST(an_execution_too_long_for_its_trace_is_unknown)
{
    CU_ASSERT(
        result_has_reason(count_twice(TRACE_CAPACITY / 3, true)->history.ending, REASON_LIMIT));
}

static uint64_t blink_late(uint64_t rounds)
{
    if (!rounds)
        return rig_load(&world->flag, ORDER);
    for (uint64_t i = 0; i < rounds; i++)
        rig_add(&world->ticks, 1, ORDER);
    rig_store(&world->flag, 1, ORDER);
    rig_store(&world->flag, 0, ORDER);
    return 0;
}

/* The load comes before, between or after the two stores. */
TEST(the_last_steps_of_a_long_call_are_interleaved)
{
    EXPECT_TEXT(explore(&(struct scenario){NULL, blink_late, NULL, 2, {{1, 5000}, {2, 0}}}),
                "0 0|0 1");
    CU_ASSERT(outcomes.complete);
    CU_ASSERT_EQUAL(outcomes.executions, 3);
}

static uint64_t add_times(uint64_t times)
{
    while (times--)
        rig_add(&world->ticks, 1, ORDER);
    return 0;
}

TEST(the_exhausted_cost_grows_as_schedules_run)
{
    rig_load_scenario(&(struct scenario){NULL, add_times, NULL, 2, {{1, 3}, {2, 3}}});
    struct dpor *dpor = dpor_new();
    struct scheduler *scheduler = dpor_begin(dpor, true);
    unsigned executions = 0, highest = 0;
    for (; scheduler->start(scheduler); executions++) {
        unsigned cost = dpor_exhausted_cost(dpor), preemptions = 0;
        const struct trace *trace =
            &runner_execute(rig_test(), &(struct plan){scheduler, .work_budget = AMPLE_WORK})
                 ->trace;
        for (uint32_t i = 0; i < trace->step_count; i++)
            preemptions += (trace->steps[i].flags & STEP_PREEMPTS) != 0;
        EXPECT(cost <= preemptions, "%u preemptions ran after %u were exhausted", preemptions,
               cost);
        highest = MAX(highest, cost);
    }
    CU_ASSERT_EQUAL(executions, 20);
    CU_ASSERT_EQUAL(highest, 4);
    CU_ASSERT(dpor_exhausted_cost(dpor) == UINT_MAX && !dpor_outgrown(dpor));
}

static uint64_t spin(uint64_t rounds)
{
    uint64_t round = 0;
    while (round != rounds && !rig_load(&world->flag, ORDER))
        round++;
    return round;
}

TEST(a_long_bounded_spin_ends_and_an_endless_one_is_blocked)
{
    EXPECT_TEXT(explore(&(struct scenario){NULL, spin, NULL, 1, {{1, 100000}}}), "100000");
    EXPECT_TEXT(explore(&(struct scenario){NULL, spin, NULL, 1, {{1, UINT64_MAX}}}), "-");
}

/* The count keeps the loop from being seen as a spin, and nothing in it is a scheduling point. */
static uint64_t wait_while_counting(uint64_t waits)
{
    if (!waits)
        rig_write(&world->flag, 1, __LINE__);
    while (!rig_read(&world->flag, __LINE__))
        rig_write(&world->ticks, world->ticks + 1, __LINE__);
    return 0;
}

TEST(a_loop_of_plain_accesses_leaves_the_other_thread_some_budget)
{
    const struct scenario scenario = {NULL, wait_while_counting, NULL, 2, {{1, 1}, {2, 0}}};
    rig_load_scenario(&scenario);
    runner_use_sites(NULL);
    struct scheduler *scheduler = dpor_begin(rig_dpor(), true);
    CU_ASSERT_FATAL(scheduler->start(scheduler));
    const struct execution *execution = runner_execute(
        rig_test(), &(struct plan){scheduler, .work_budget = 1 << 16, .races = RACES_FIND});
    CU_ASSERT(result_passed(execution->history.ending) && execution->races.count);
}

static void *doze(void *times)
{
    for (uintptr_t i = 0; i < (uintptr_t)times; i++)
        LIBC(usleep)(10);
    return NULL;
}

static uint64_t join_sleeper(uint64_t times)
{
    pthread_t thread;
    LIBC(pthread_create)(&thread, NULL, doze, (void *)times);
    LIBC(pthread_join)(thread, NULL);
    return 1;
}

TEST(a_call_that_waits_for_a_sleeper_returns_or_is_unknown)
{
    EXPECT_TEXT(explore(&(struct scenario){NULL, join_sleeper, NULL, 1, {{1, 1000}}}), "1");
    EXPECT_TEXT(explore(&(struct scenario){NULL, join_sleeper, NULL, 1, {{1, 100000}}}), "unknown");
}

static uint64_t wait_for_cycles(uint64_t span)
{
    unsigned processor;
    uint64_t start = __builtin_ia32_rdtsc();
    while (__builtin_ia32_rdtscp(&processor) < start + span)
        continue;
    return start;
}

TEST(the_cycle_counter_shows_the_virtual_time)
{
    EXPECT_TEXT(explore(&(struct scenario){NULL, wait_for_cycles, NULL, 1, {{1, 1ULL << 40}}}),
                "1700000000000000000");
}
