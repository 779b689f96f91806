/* The library's own sequential test. */
#include "ledger.h"

#include <CUnit/Basic.h>

static void posts_add_up(void)
{
    ledger *l = ledger_open();
    CU_ASSERT(ledger_greet(l, "LEDGER/2"));
    CU_ASSERT(ledger_login(l, "a", 177670));
    CU_ASSERT(ledger_select(l, "books/2024.ledger"));
    CU_ASSERT_EQUAL(ledger_post(l, 3), 3);
    CU_ASSERT_EQUAL(ledger_post(l, 4), 7);
    ledger_close(l);
}

static void strangers_cannot_post(void)
{
    ledger *l = ledger_open();
    CU_ASSERT_EQUAL(ledger_post(l, 3), -1);
    ledger_close(l);
}

int main(void)
{
    CU_initialize_registry();
    CU_pSuite suite = CU_add_suite("ledger", NULL, NULL);
    CU_ADD_TEST(suite, posts_add_up);
    CU_ADD_TEST(suite, strangers_cannot_post);
    CU_basic_run_tests();
    return CU_get_number_of_failures() != 0;
}
