/* Answers the subject's system calls from memory. */
#ifndef DUET_RUNNER_OS_SYSTEM_CALL_H
#define DUET_RUNNER_OS_SYSTEM_CALL_H

#include <stdint.h>

enum { SYSTEM_CALL_ARGUMENTS = 6 };

/* Returns the result, or the negated error, and keeps errno. `pc` is the place in the subject. */
long system_call(long number, const long arguments[SYSTEM_CALL_ARGUMENTS], uintptr_t pc);

/* The same, but it reports an error as libc does. */
long system_call_as_libc(long number, const long arguments[SYSTEM_CALL_ARGUMENTS], uintptr_t pc);

#endif
