
/* A stress test runs each round in a process of its own, so that all start alike. */
int main(void)
{
    int round, status;
    for (round = 0; round < ROUNDS && fork() != 0; round++)
        if (wait(&status) < 0 || status != 0)
            return printf("\nround %d %s\n", round + 1, status == SIGALRM ? "hangs" : "fails"), 1;
    if (round < ROUNDS)
        alarm(5);
    else if (ROUNDS)
        return 0;
    CU_initialize_registry();
    CU_ADD_TEST(CU_add_suite("concurrency", NULL, NULL), test_calls);
    CU_run_all_tests();
    status = CU_get_number_of_failures() != 0;
    CU_basic_show_failures(CU_get_failure_list());
    return status;
}
