/* Tokens: the values of `void *` arguments. Each points at a distinct, read-only string, for the
 * subjects that look at what they carry. */
#ifndef DUET_RUNNER_CALLS_TOKENS_H
#define DUET_RUNNER_CALLS_TOKENS_H

#include "model/argument.h"
#include "runner/x86_64/arch.h"

static inline uintptr_t token_address(uint64_t number)
{
    return number ? TOKENS_BASE + number * TOKEN_SIZE : 0;
}

static inline bool tokens_hold(uintptr_t address)
{
    return address - TOKENS_BASE < (size_t)MAX_TOKENS * TOKEN_SIZE;
}

#endif
