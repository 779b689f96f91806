/* Finds a thread's use of a stack frame that another thread has left. */
#ifndef DUET_RUNNER_PROGRAM_FRAMES_H
#define DUET_RUNNER_PROGRAM_FRAMES_H

#include "runner/program/flaw.h"

/* Forgets the frames of the last execution. */
void frames_begin(void);

/* Notes that all frames of the current thread end. */
void frames_end_thread(void);

/* Returns the first event of the live frame that holds the address at event `index`, or NO_FRAME if
 * that is not known. */
#define NO_FRAME UINT32_MAX
uint32_t frames_start(uintptr_t address, uint32_t index);

/* Returns whether the trace, which is the last execution's, has such a use. */
bool frames_find_flaw(const struct trace *trace, struct flaw *flaw);

#endif
