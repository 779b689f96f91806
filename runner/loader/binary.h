/* Scheduling points inside prebuilt libraries and inline assembly. A library's code is made
 * non-executable, and each way into it leads to a copy that has hooks. */
#ifndef DUET_RUNNER_LOADER_BINARY_H
#define DUET_RUNNER_LOADER_BINARY_H

#include "model/stubs.h"

#include <stdbool.h>
#include <stdint.h>

/* Translates the subject's inline assembly, and makes its prebuilt libraries non-executable. */
void binary_start(const struct duet_stubs *stubs);

/* The handler of SIGSEGV calls this. If the fault was an entry into prebuilt code, it points
 * `context` at the copy and returns true. */
bool binary_handle_entry(uintptr_t address, void *context);

/* Makes the subject's libc, if it has one, run translated. Its constructors call libc already. */
void binary_start_libc(void);

/* Returns the code to run in place of a function of a prebuilt library. */
uintptr_t binary_copy_of(uintptr_t address);

/* The same for any function of the subject's. A model that calls one saves a fault by it. */
uintptr_t binary_entry(uintptr_t address);
#define SUBJECTS(function) ((__typeof__(function))binary_entry((uintptr_t)(function)))

#endif
