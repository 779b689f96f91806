/* The plain and volatile accesses of -fsanitize=thread. */
#ifndef DUET_RUNNER_MEMORY_HOOKS_H
#define DUET_RUNNER_MEMORY_HOOKS_H

#include "runner/fiber/engine.h"

/* Logs a plain access of any size, which may be a scheduling point. */
void hooks_access(enum event_kind kind, const volatile void *address, size_t size, uintptr_t pc);

#endif
