/* Scheduling points inside prebuilt libraries and inline assembly. A library's code is made
 * non-executable, and each way into it leads to a copy that has hooks. */
#ifndef DUET_RUNNER_BINARY_H
#define DUET_RUNNER_BINARY_H

#include "model/stubs.h"

#include <stdbool.h>
#include <stdint.h>

void binary_start(const struct duet_stubs *stubs);

/* For the handler of SIGSEGV: true when the fault was such a way in, and `context` now leads on. */
bool binary_handle_entry(uintptr_t address, void *context);

#endif
