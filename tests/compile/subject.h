/* What the tests of building share: the subjects in tests/subjects/build, and ways to run them. */
#ifndef DUET_TESTS_COMPILE_SUBJECT_H
#define DUET_TESTS_COMPILE_SUBJECT_H

#include "tests/fixture.h"

#define RUN "duet run --seed 1 -j 1 --tests 60 "
#define COMMANDS "--compile-commands compile_commands.json "

/* Starts a fixture that holds the subjects. */
void subject_begin(void);

/* Runs `test` in a new such fixture with each compiler, which $CC names meanwhile. */
void subject_with_each_compiler(void (*test)(void));

/* Writes compile_commands.json. `commands` ends with NULL, and the last word of each is its source.
 */
void subject_write_commands(const char *const *commands);
#define WRITE_COMMANDS(...) subject_write_commands((const char *[]){__VA_ARGS__, NULL})

/* Expects the shell command to find the lost update in serial_next, and nothing else. */
#define EXPECT_LOST_UPDATE(...)                                                                    \
    do {                                                                                           \
        EXPECT_EXIT(1, __VA_ARGS__);                                                               \
        EXPECT_TEXT(fixture_titles(), "wrong-result in serial_next");                              \
    } while (0)

#endif
