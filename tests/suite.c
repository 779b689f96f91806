/* Runs all tests, or those whose file or name contains an argument. After `--except`, it runs all
 * but those. */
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

struct selection {
    char **parts; /* ends with NULL */
    bool excludes;
};

static bool is_selected(struct selection selection, size_t test)
{
    for (char **part = selection.parts; *part; part++)
        if (strstr(tests[test].file, *part) || strstr(tests[test].name, *part))
            return !selection.excludes;
    return selection.excludes;
}

/* Runs every `shares`-th of the selected tests. */
static bool run_share(struct selection selection, size_t share, size_t shares)
{
    CU_pSuite suite = NULL;
    if (CU_initialize_registry() != CUE_SUCCESS)
        return false;
    for (size_t i = 0, matches = 0; i < test_count; i++) {
        if (!is_selected(selection, i) || matches++ % shares != share)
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
static bool run_in_halves(struct selection selection)
{
    FILE *log = tmpfile();
    pid_t child = log ? fork() : -1;
    if (child == 0) {
        dup2(fileno(log), STDOUT_FILENO);
        exit(run_share(selection, 1, 2) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    bool passed = child > 0 && run_share(selection, 0, 2);
    if (child > 0 && waitpid(child, &status, 0) == child && fseek(log, 0, SEEK_SET) == 0)
        for (int byte; (byte = getc(log)) != EOF;)
            putchar(byte);
    if (log)
        fclose(log);
    return passed && status == 0;
}

int main(int count, char **words)
{
    bool except = count > 1 && strcmp(words[1], "--except") == 0;
    struct selection selection = {words + 1 + except, except || count == 1};
    bool passed = selection.excludes ? run_in_halves(selection) : run_share(selection, 0, 1);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
