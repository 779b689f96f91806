/* Runs all tests, or those whose file or name contains the first argument. */
#include "tests/suite.h"

#include <CUnit/Basic.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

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

/* Runs one share of the tests that match: every `shares`-th of them. */
static bool run_share(const char *filter, size_t share, size_t shares)
{
    CU_pSuite suite = NULL;
    if (CU_initialize_registry() != CUE_SUCCESS)
        return false;
    for (size_t i = 0, matches = 0; i < test_count; i++) {
        if ((!strstr(tests[i].file, filter) && !strstr(tests[i].name, filter)) ||
            matches++ % shares != share)
            continue;
        if (!suite || strcmp(suite->pName, tests[i].file) != 0)
            suite = CU_add_suite(tests[i].file, NULL, NULL);
        CU_add_test(suite, tests[i].name, tests[i].run);
    }
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_tests_run() && !CU_get_number_of_failures();
    CU_cleanup_registry();
    return passed;
}

/* Runs half of the tests in a child, whose log comes after the other half's. */
static bool run_in_halves(void)
{
    FILE *log = tmpfile();
    pid_t child = log ? fork() : -1;
    if (child == 0) {
        dup2(fileno(log), STDOUT_FILENO);
        exit(run_share("", 1, 2) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    bool passed = child > 0 && run_share("", 0, 2);
    if (child > 0 && waitpid(child, &status, 0) == child && fseek(log, 0, SEEK_SET) == 0)
        for (int byte; (byte = getc(log)) != EOF;)
            putchar(byte);
    if (log)
        fclose(log);
    return passed && status == 0;
}

int main(int count, char **words)
{
    bool passed = count > 1 ? run_share(words[1], 0, 1) : run_in_halves();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
