/* A scratch directory in which a test writes files and runs duet as a user would. */
#ifndef DUET_TESTS_FIXTURE_H
#define DUET_TESTS_FIXTURE_H

#include "base/json.h"
#include "tests/suite.h"

/* Starts with an empty directory, whose path has a space in it, and removes the last one. */
void fixture_begin(void);
void fixture_write(const char *path, const char *text);

/* Undoes what pool_run does to this process's signals, which commands would inherit. */
void fixture_restore_signals(void);

/* Copies a folder of the source tree into the directory. */
void fixture_copy(const char *folder);

/* Copies the subject of this name from its group under targets/. */
void fixture_copy_target(const char *name);

/* Runs a shell command there, with the built duet on the path and $SOURCE as the source tree.
 * Returns its exit status. */
G_GNUC_PRINTF(1, 2) int shell(const char *format, ...);

/* Returns all that the last command printed. */
const char *output(void);

#define EXPECT_EXIT(status, ...)                                                                   \
    do {                                                                                           \
        int actual_status = shell(__VA_ARGS__);                                                    \
        EXPECT(actual_status == (status), "exit %d, not %d:\n%s", actual_status, status,           \
               output());                                                                          \
    } while (0)

/* A small budget, the same every time. */
#define QUICK "--seed 1 -j 1 --tests 1500"

/* Whether the array of strings that an object has under `key` holds the text. */
bool fixture_lists(const cJSON *object, const char *key, const char *text);

/* Returns options that are enough for the bugs of a subject under targets/, given its case.json. */
const char *fixture_budget(const cJSON *answer);

/* Returns the part of them that keeps a search short, for a subject with very long executions. */
const char *fixture_brevity(const cJSON *answer);

/* Returns the case.json of each subject under targets/ that has one, keyed by the subject's name.
 * The caller frees it. It calls fixture_begin. */
cJSON *fixture_cases(void);

/* Return a file, or the findings of the last report, until the next call. They return NULL when the
 * file is missing or is not JSON. */
const cJSON *fixture_json(const char *path);
const cJSON *fixture_findings(void);

/* Returns "kind in function" for each finding of the last report, sorted, with "; " between them.
 */
const char *fixture_titles(void);
const char *fixture_id(int finding);

/* These run a finding's reproducer, and return its status. The first does so under `duet test`. The
 * second builds it by the line in the heading of `file`, "test" or "preempt", with more flags, and
 * gives 9 if that fails. */
int fixture_reproduce(const char *id, const char *compiler);
int fixture_stress(const char *file, const char *id, const char *flags);

/* Returns the entry of a function in the last report. */
const cJSON *fixture_function(const char *name);

#endif
