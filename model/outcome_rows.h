/* The text in which a worker lists a test's outcomes, for the generated test to assert.
 *
 * Each line is a row: an enum row_tag, the numbers of ROW_HEAD, and a cell for each call after the
 * prefix. A cell is CELL_START, the digit of an enum call_state, and the text of the return value.
 * Then come, each after a tab, "N:" and the text of the out-parameter number N, and "c:" and that
 * of the callbacks. A pointer that the test does not know is FRESH_POINTER and its address. */
#ifndef DUET_MODEL_OUTCOME_ROWS_H
#define DUET_MODEL_OUTCOME_ROWS_H

enum row_tag {
    ROW_FAILING = 'F',
    ROW_ALLOWED = 'A',
    ROW_UNCLEAN = 'U',      /* a serial order that blocks or fails, so a fix may change it */
    ROW_OTHER_RANDOM = 'R', /* the last allowed row again, with other random numbers */
    ROW_OTHER_INPUTS = 'I', /* the same with other times and addresses */
};

/* The blocks that have leaked, the set of calls that keep a lock, whether the subject has
 * threads, and whether a callback that the test handed over was never made. Then comes, for each
 * concurrent call, the set of those that had returned when it began. */
#define ROW_HEAD "%u %u %u %u"
#define CELL_START "\x1f"
#define FRESH_POINTER "new@"

enum { CELL_TEXT_SIZE = 2048 };

#endif
