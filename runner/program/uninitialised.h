/* Finds a read of memory from malloc, or of a local variable, that nothing has written. */
#ifndef DUET_RUNNER_PROGRAM_UNINITIALISED_H
#define DUET_RUNNER_PROGRAM_UNINITIALISED_H

#include "runner/memory/heap.h"
#include "runner/program/flaw.h"

/* Logs an allocation as a write, so that a use which is not ordered after it is a data race. */
void uninitialised_note_block(const struct block *block, uintptr_t pc);

/* Returns whether the trace, which is the last execution's, has such a read. */
bool uninitialised_find_flaw(const struct trace *trace, struct flaw *flaw);

#endif
