/* Jobs that read or write tests as lines on the board. */
#ifndef DUET_SEARCH_LINES_H
#define DUET_SEARCH_LINES_H

#include "search/worker.h"

/* Adds the worker's test to the answers. */
void lines_list_test(void);

/* Lists sequential tests that run cleanly. */
void lines_compose(void);

/* Answers each given sequence with its results, separated by tabs. They end at the first call that
 * does not return cleanly, whose result starts with '!'. */
void lines_transcribe(void);

/* Answers each given test with the blocks that its concurrent calls run when each runs alone. */
void lines_cover(void);

#endif
