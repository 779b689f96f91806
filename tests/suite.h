/* Tests register themselves with CUnit: one suite for each file. */
#ifndef DUET_TESTS_SUITE_H
#define DUET_TESTS_SUITE_H

#include <CUnit/CUnit.h>
#include <stdbool.h>

void suite_add(const char *file, const char *name, CU_TestFunc test);

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        suite_add(__FILE__, #name, name);                                                          \
    }                                                                                              \
    static void name(void)

/* An assertion that explains itself when it fails. It returns the condition. */
__attribute__((format(printf, 4, 5))) bool suite_expect(bool condition, const char *file,
                                                        unsigned line, const char *format, ...);
#define EXPECT(condition, ...) suite_expect(condition, __FILE__, __LINE__, __VA_ARGS__)

bool suite_expect_text(const char *actual, const char *expected, bool whole, const char *file,
                       unsigned line);
#define EXPECT_TEXT(actual, expected) suite_expect_text(actual, expected, true, __FILE__, __LINE__)
#define EXPECT_PART(actual, expected) suite_expect_text(actual, expected, false, __FILE__, __LINE__)

#endif
