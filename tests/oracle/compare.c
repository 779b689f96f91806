/* Which results count as the same, and which serial orders there are. */
#include "oracle/compare.h"
#include "oracle/orders.h"
#include "tests/suite.h"

static struct call_result returned(uint64_t first, uint64_t second)
{
    return (struct call_result){.state = CALL_RETURNED, .count = 2, .values = {first, second}};
}

TEST(an_out_parameter_counts_only_if_a_serial_order_writes_it)
{
    struct call_result written = returned(0, 7), unwritten = returned(0, 0), other = returned(0, 8);
    unwritten.unwritten = 2;
    CU_ASSERT_TRUE(compare_result(&written, &unwritten));
    CU_ASSERT_FALSE(compare_result(&unwritten, &written));
    CU_ASSERT_FALSE(compare_result(&written, &other));
}

TEST(a_buffer_counts_only_where_a_serial_order_writes_it)
{
    struct call_result serial = returned(1, 0xa5a5a5a5a5a5a561),
                       longer = returned(1, 0xa5a5a5a5a5a56261),
                       wrong = returned(1, 0xa5a5a5a5a5a5a562);
    serial.bytewise = longer.bytewise = wrong.bytewise = 2;
    CU_ASSERT_TRUE(compare_result(&longer, &serial));
    CU_ASSERT_FALSE(compare_result(&serial, &longer));
    CU_ASSERT_FALSE(compare_result(&wrong, &serial));
}

TEST(a_fresh_pointer_is_no_number)
{
    struct call_result number = returned(0, 3), pointer = number;
    pointer.fresh = 2;
    CU_ASSERT_TRUE(compare_result(&pointer, &pointer));
    CU_ASSERT_FALSE(compare_result(&number, &pointer));
}

TEST(an_item_may_be_released_later_but_not_twice)
{
    static const struct outcome never = {.releases = 0}, once = {.releases = 0x10},
                                twice = {.releases = 0x20};
    CU_ASSERT_TRUE(compare_callbacks(&never, &once));
    CU_ASSERT_FALSE(compare_callbacks(&twice, &once));
}

static unsigned count_orders(const struct test *test, unsigned calls, const uint16_t *preceding)
{
    unsigned count = 0;
    for (struct orders orders = orders_of(test, calls, preceding); orders_next(&orders);)
        count++;
    return count;
}

TEST(skipping_leaves_out_the_orders_that_start_alike)
{
    static const struct test test = {
        .concurrent = 4, .calls = {{.thread = 1}, {.thread = 2}, {.thread = 3}, {.thread = 3}}};
    struct orders orders = orders_of(&test, 15, NULL);
    CU_ASSERT(orders_next(&orders) && orders_skip_past(&orders, 1));
    CU_ASSERT(orders_next(&orders) && !memcmp(orders.order.calls, "\1\0\2\3", 4));
    CU_ASSERT(!orders_skip_past(&orders, 8) && orders_next(&orders));
    CU_ASSERT(!memcmp(orders.order.calls, "\1\2\0\3", 4));
}

TEST(orders_keep_each_thread_and_real_time)
{
    static const struct test test = {
        .concurrent = 4, .calls = {{.thread = 1}, {.thread = 1}, {.thread = 2}, {.thread = 2}}};
    static const uint16_t first_precedes_third[MAX_CONCURRENT] = {0, 0, 1, 0};
    CU_ASSERT_EQUAL(count_orders(&test, 0xf, NULL), 6);
    CU_ASSERT_EQUAL(count_orders(&test, 0xf, first_precedes_third), 3);
    CU_ASSERT_EQUAL(count_orders(&test, 0x5, NULL), 2);
    CU_ASSERT_EQUAL(count_orders(&test, 0, NULL), 1);
}
