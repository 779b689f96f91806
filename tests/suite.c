/* Runs all tests, or those whose file or name contains the first argument. */
#include "tests/suite.h"

#include <CUnit/Basic.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TESTS = 512, MESSAGE_SIZE = 8192 };

static struct {
    const char *file, *name;
    CU_TestFunc run;
} tests[MAX_TESTS];
static size_t test_count;

void suite_add(const char *file, const char *name, CU_TestFunc test)
{
    if (test_count == MAX_TESTS)
        abort();
    tests[test_count].file = strstr(file, "tests/");
    tests[test_count].name = name;
    tests[test_count++].run = test;
}

bool suite_expect(bool condition, const char *file, unsigned line, const char *format, ...)
{
    char message[MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    if (!condition)
        vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return CU_assertImplementation(condition, line, message, file, "", CU_FALSE);
}

bool suite_expect_text(const char *actual, const char *expected, bool whole, const char *file,
                       unsigned line)
{
    bool fits =
        actual && (whole ? strcmp(actual, expected) == 0 : strstr(actual, expected) != NULL);
    return suite_expect(fits, file, line, "expected \"%s\" %s \"%s\"", expected,
                        whole ? "but got" : "in", actual ? actual : "(null)");
}

int main(int count, char **words)
{
    const char *filter = count > 1 ? words[1] : "";
    CU_pSuite suite = NULL;
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    for (size_t i = 0; i < test_count; i++) {
        if (!strstr(tests[i].file, filter) && !strstr(tests[i].name, filter))
            continue;
        if (!suite || strcmp(suite->pName, tests[i].file) != 0)
            suite = CU_add_suite(tests[i].file, NULL, NULL);
        CU_add_test(suite, tests[i].name, tests[i].run);
    }
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_tests_run() && !CU_get_number_of_failures();
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
