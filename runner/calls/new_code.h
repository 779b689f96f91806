/* Lists the code that a run reaches and no judged execution has run. A place is the pc of a basic
 * block or, in prebuilt code, of an access. */
#ifndef DUET_RUNNER_CALLS_NEW_CODE_H
#define DUET_RUNNER_CALLS_NEW_CODE_H

#include "model/trace.h"

enum { MAX_NEW_CODE = 1 << 16 };

struct code_list {
    const uintptr_t *places;
    uint32_t count;
};

/* Returns the new places of the last run, which are valid until the next one. Prebuilt code has no
 * hooks for blocks, so its places are listed only if the run's `trace` is given. */
struct code_list runner_new_code(const struct trace *trace);

/* Notes that a judged execution has run the place. */
void runner_code_is_judged(uintptr_t place);

/* These two are for the runner: they add a place to the list, and empty the list. */
void new_code_note(uintptr_t place);
void new_code_clear(void);

#endif
