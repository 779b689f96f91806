/* Pairs of outcomes that the oracle must and must not accept. */
#include "oracle/oracle.h"
#include "tests/suite.h"

static struct result returned(uint64_t first, uint64_t second)
{
    return (struct result){.state = CALL_RETURNED, .count = 2, .values = {first, second}};
}

TEST(an_out_parameter_counts_only_if_a_serial_order_writes_it)
{
    struct result written = returned(0, 7), unwritten = returned(0, 0), other = returned(0, 8);
    unwritten.unwritten = 2;
    CU_ASSERT_TRUE(oracle_result_fits(&written, &unwritten));
    CU_ASSERT_FALSE(oracle_result_fits(&unwritten, &written));
    CU_ASSERT_FALSE(oracle_result_fits(&written, &other));
}

TEST(a_buffer_counts_only_where_a_serial_order_writes_it)
{
    struct result serial = returned(1, 0xa5a5a5a5a5a5a561),
                  longer = returned(1, 0xa5a5a5a5a5a56261), wrong = returned(1, 0xa5a5a5a5a5a5a562);
    serial.bytewise = longer.bytewise = wrong.bytewise = 2;
    CU_ASSERT_TRUE(oracle_result_fits(&longer, &serial));
    CU_ASSERT_FALSE(oracle_result_fits(&serial, &longer));
    CU_ASSERT_FALSE(oracle_result_fits(&wrong, &serial));
}

TEST(a_fresh_pointer_is_no_number)
{
    struct result number = returned(0, 3), pointer = number;
    pointer.fresh = 2;
    CU_ASSERT_TRUE(oracle_result_fits(&pointer, &pointer));
    CU_ASSERT_FALSE(oracle_result_fits(&number, &pointer));
}

TEST(an_item_may_be_released_later_but_not_twice)
{
    static const struct outcome never = {.releases = 0}, once = {.releases = 0x10},
                                twice = {.releases = 0x20};
    CU_ASSERT_TRUE(oracle_callbacks_fit(&never, &once));
    CU_ASSERT_FALSE(oracle_callbacks_fit(&twice, &once));
}

static bool count_order(void *count, const struct order *order)
{
    (void)order;
    ++*(unsigned *)count;
    return false;
}

TEST(orders_keep_each_thread_and_real_time)
{
    static const struct call calls[] = {{.thread = 1}, {.thread = 1}, {.thread = 2}, {.thread = 2}};
    static const uint16_t first_precedes_third[MAX_CONCURRENT] = {0, 0, 1, 0};
    unsigned all = 0, timed = 0;
    oracle_each_order(calls, 0xf, NULL, count_order, &all);
    oracle_each_order(calls, 0xf, first_precedes_third, count_order, &timed);
    CU_ASSERT_EQUAL(all, 6);
    CU_ASSERT_EQUAL(timed, 3);
}

TEST(a_call_that_would_return_if_issued_last_has_lost_its_wakeup)
{
    static const struct order early = {2, {0, 1}, {0}}, last = {2, {1, 0}, {0}};
    struct blocking_evidence evidence = {0};
    CU_ASSERT_EQUAL(oracle_judge_blocking(&evidence), KIND_WRONG_RESULT);
    oracle_weigh_blocking(&evidence, &early, 1, 1);
    CU_ASSERT_EQUAL(oracle_judge_blocking(&evidence), KIND_COUNT);
    oracle_weigh_blocking(&evidence, &last, 1, 0);
    CU_ASSERT_EQUAL(oracle_judge_blocking(&evidence), KIND_HANG);
    oracle_weigh_blocking(&evidence, &last, 1, 1);
    CU_ASSERT_EQUAL(oracle_judge_blocking(&evidence), KIND_COUNT);
}
