/* Pairs of a good and a bad history of a queue. No subject runs. */
#include "tests/oracle/queue.h"
#include "tests/suite.h"

#define JUDGED(text, ...) EXPECT_TEXT(queue_judge((struct queue_history){__VA_ARGS__}), text)

enum { ALLOCATION = 1 << FAULT_ALLOCATION, TIMEOUT = 1 << FAULT_TIMEOUT };

TEST(two_pops_may_come_in_either_order_but_get_no_item_twice)
{
    queue_reset();
    JUDGED("pass", "12", "", .calls = {{1, POP, .result = 2}, {2, POP, .result = 1}});
    JUDGED("wrong-result", "12", "2", .calls = {{1, POP, .result = 1}, {2, POP, .result = 1}});
}

TEST(a_call_that_began_after_another_returned_comes_after_it)
{
    queue_reset();
    JUDGED("pass", "", "7", .calls = {{1, PUSH, 7, .result = 1}, {2, POP, .result = 0}});
    JUDGED("wrong-result", "", "7",
           .calls = {{1, PUSH, 7, .result = 1}, {2, POP, .result = 0, .after = 1}});
}

TEST(a_threads_calls_keep_their_order)
{
    queue_reset();
    JUDGED("pass", "", "2",
           .calls = {{1, PUSH, 1, .result = 1}, {1, PUSH, 2, .result = 1}, {2, POP, .result = 1}});
    JUDGED("wrong-result", "", "1",
           .calls = {{1, PUSH, 1, .result = 1}, {1, PUSH, 2, .result = 1}, {2, POP, .result = 2}});
}

TEST(other_bytes_are_no_failure_unless_observers_can_tell)
{
    queue_reset();
    JUDGED("pass", "", "21", .calls = {{1, PUSH, 1, .result = 1}, {2, PUSH, 2, .result = 1}},
           .rearranged = true);
    JUDGED("wrong-result", "", "2",
           .calls = {{1, PUSH, 1, .result = 1}, {2, PUSH, 2, .result = 1}});
}

/* Every order of these gives the same results, and only the last gives the second's state. */
TEST(the_state_of_a_wide_test_may_be_that_of_any_order)
{
#define PUSHES                                                                                     \
    {                                                                                              \
        {1, PUSH, 1, .result = 1}, {2, PUSH, 2, .result = 1}, {3, PUSH, 3, .result = 1},           \
        {                                                                                          \
            3, PUSH, 4, .result = 1                                                                \
        }                                                                                          \
    }
    queue_reset();
    JUDGED("pass", "", "1234", .calls = PUSHES, .rearranged = true);
    JUDGED("pass", "", "3421", .calls = PUSHES, .rearranged = true);
    JUDGED("wrong-result", "", "4321", .calls = PUSHES);
}

TEST(the_state_must_be_that_of_an_order_with_the_same_results)
{
    queue_reset();
    JUDGED("pass", "", "", .calls = {{1, PUSH, 1, .result = 1}, {2, POP, .result = 1}});
    JUDGED("wrong-result", "", "", .calls = {{1, PUSH, 1, .result = 1}, {2, POP, .result = 0}});
}

TEST(a_block_that_no_serial_order_leaves_is_a_leak)
{
    queue_reset();
    JUDGED("pass", "1", "", .calls = {{1, POP, .result = 1}, {2, POP, .result = 0}},
           .rearranged = true);
    JUDGED("leak", "1", "", .calls = {{1, POP, .result = 1}, {2, POP, .result = 0}},
           .rearranged = true, .leaked = 1);
    JUDGED("pass [freed-later]", "1", "", .calls = {{1, POP, .result = 1}, {2, POP, .result = 0}},
           .rearranged = true, .leaked = 1, .freed_by_pops = true);
}

TEST(a_call_may_stay_blocked_only_if_it_would_when_issued_last)
{
    queue_reset();
    JUDGED("pass", "1", "", .calls = {{1, TAKE, .result = BLOCKS}, {2, POP, .result = 1}});
    JUDGED("hang", "", "1", .calls = {{1, TAKE, .result = BLOCKS}, {2, PUSH, 1, .result = 1}});
    JUDGED("deadlock", "12", "12",
           .calls = {{1, POP, .result = BLOCKS}, {2, POP, .result = BLOCKS}},
           .waits_for_lock = true);
}

TEST(a_crash_fails_unless_a_serial_order_crashes_too)
{
    queue_reset();
    JUDGED("crash", "12", .calls = {{1, DIVIDE, .result = 0}, {2, POP, .result = 0}},
           .ending = result_fail(KIND_CRASH));
    JUDGED("not runnable [misuse]", "1", .calls = {{1, DIVIDE, .result = 0}, {2, POP, .result = 0}},
           .ending = result_fail(KIND_CRASH));
}

TEST(a_spent_budget_is_a_hang_only_if_a_far_larger_one_is_spent_too)
{
    struct result spent = result_unknown(REASON_BUDGET);
    queue_reset();
    JUDGED("hang", "1", .calls = {{1, POP, .result = 0}, {2, POP, .result = 0}}, .ending = spent,
           .longer = spent);
    JUDGED("unknown", "1", .calls = {{1, POP, .result = 0}, {2, POP, .result = 0}}, .ending = spent,
           .longer = result_pass());
}

TEST(a_failed_allocation_may_lose_its_own_item_and_no_other)
{
    queue_reset();
    JUDGED("pass", "", "2",
           .calls = {{1, PUSH, 1, .result = 0, .faults = ALLOCATION}, {2, PUSH, 2, .result = 1}});
    JUDGED("wrong-result", "", "",
           .calls = {{1, PUSH, 1, .result = 0, .faults = ALLOCATION}, {2, PUSH, 2, .result = 1}});
}

TEST(a_fault_that_no_serial_order_reaches_excuses_a_call_that_had_no_effect)
{
    queue_reset();
    JUDGED("pass [unreached-fault]", "12", "2",
           .calls = {{1, POP, .result = 0, .faults = TIMEOUT}, {2, POP, .result = 1}});
    EXPECT_PART(queue_judge((struct queue_history){
                    "12", "", .calls = {{1, POP, .faults = TIMEOUT}, {2, POP, .result = 1}}}),
                "wrong-result");
}

TEST(weak_any_excuses_the_result_of_its_function_alone)
{
    queue_reset();
    JUDGED("wrong-result", "", "1", .calls = {{1, SIZE, .result = 9}, {2, PUSH, 1, .result = 1}});
    queue_setting.functions[SIZE].weakness = WEAK_ANY;
    JUDGED("pass [weak-any]", "", "1",
           .calls = {{1, SIZE, .result = 9}, {2, PUSH, 1, .result = 1}});
    JUDGED("wrong-result", "", "1", .calls = {{1, SIZE, .result = 9}, {2, PUSH, 1, .result = 5}});
}

TEST(a_weak_result_is_right_only_if_the_call_had_no_effect)
{
    queue_reset();
    queue_setting.functions[POP].weakness = WEAK_RESULT;
    JUDGED("pass [weak-result]", "1", "1",
           .calls = {{1, POP, .result = 0}, {2, SIZE, .result = 1}});
    EXPECT_PART(queue_judge((struct queue_history){
                    "1", "", .calls = {{1, POP, .result = 0}, {2, SIZE, .result = 1}}}),
                "wrong-result");
}

TEST(a_kept_lock_is_a_failure_unless_the_function_lends_it)
{
    queue_reset();
    JUDGED("lock-misuse", "", "", .calls = {{1, SIZE, .keeps_lock = true}});
    queue_setting.facts[SIZE].lends_lock = true;
    JUDGED("pass [lends-lock]", "", "", .calls = {{1, SIZE, .keeps_lock = true}});
}

TEST(an_incomplete_list_of_serial_outcomes_can_pass_a_history_but_not_fail_one)
{
    queue_reset();
    queue_setting.incomplete = true;
    JUDGED("pass", "1", "", .calls = {{1, POP, .result = 1}, {2, POP, .result = 0}});
    JUDGED("unknown [incomplete-orders]", "1", "",
           .calls = {{1, POP, .result = 1}, {2, POP, .result = 1}});
}

TEST(what_a_call_asks_a_callback_is_a_result_unless_it_had_to_retry)
{
    queue_reset();
    JUDGED("wrong-result", "1", "",
           .calls = {{1, POP, .result = 1, .questions = 5}, {2, POP, .result = 0}});
    JUDGED(
        "pass [retry-loop]", "1", "",
        .calls = {{1, POP, .result = 1, .questions = 5, .retried = true}, {2, POP, .result = 0}});
    JUDGED(
        "wrong-result", "1", "",
        .calls = {{1, POP, .result = 7, .questions = 5, .retried = true}, {2, POP, .result = 0}});
}

TEST(a_wrong_result_on_one_thread_is_unknown)
{
    queue_reset();
    JUDGED("unknown [not-repeated]", "1", "", .calls = {{1, POP, .result = 2}});
}

TEST(a_wrong_result_fails_unless_the_subjects_timers_fired_as_in_no_serial_order)
{
    queue_reset();
    JUDGED("wrong-result", "1", "", .calls = {{1, POP, .result = 1}, {2, POP, .result = 1}});
    JUDGED("unknown [other-timers]", "1", "",
           .calls = {{1, POP, .result = 1}, {2, POP, .result = 1}}, .inputs.timers = 1);
}

TEST(other_inputs_excuse_no_result_that_does_not_follow_them)
{
    queue_reset();
    JUDGED("wrong-result", "1", "", .calls = {{1, POP, .result = 1}, {2, POP, .result = 1}},
           .inputs.digests = {1, 2, 3});
}

static uint32_t count_races(struct racing_access earlier, struct racing_access later)
{
    static const struct queue_history history = {
        "", .calls = {{1, PUSH, .result = 0}, {2, POP, .result = 0}, {3, SIZE, .result = 0}}};
    struct races kept;
    oracle_filter_races(queue_oracle(&history), &(struct races){1, {{earlier, later}}}, &kept);
    return kept.count;
}

TEST(a_race_counts_unless_it_is_in_prebuilt_code_or_a_read_by_a_weak_reader)
{
    static const struct racing_access push = {.call = 0, .code = 10, .writes = true},
                                      pop = {.call = 1, .code = 20}, size = {.call = 2, .code = 30},
                                      size_writing = {.call = 2, .code = 30, .writes = true},
                                      prebuilt = {.call = 1,
                                                  .code = (code_address)1 << MODULE_SHIFT};
    queue_reset();
    CU_ASSERT(count_races(push, size) && !count_races(push, prebuilt));
    queue_setting.functions[SIZE].weakness = queue_setting.functions[POP].weakness = WEAK_ANY;
    CU_ASSERT(!count_races(push, size) && count_races(push, size_writing) &&
              count_races(push, pop));
}
