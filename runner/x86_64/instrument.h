/* Emits the hooks that go before an instruction in its copy. Private to this folder. */
#ifndef DUET_RUNNER_X86_64_INSTRUMENT_H
#define DUET_RUNNER_X86_64_INSTRUMENT_H

#include "runner/x86_64/emit.h"
#include "runner/x86_64/translate.h"

/* These go round the translation of one function. */
void instrument_begin(struct machine_code library);
void instrument_end(void);

/* Whether there is no room for the hooks of another instruction. */
bool instrument_is_full(void);

void instrument(const struct instruction *instruction);

/* Emits what takes the place of a system call. */
void instrument_system_call(const struct instruction *instruction);

#endif
