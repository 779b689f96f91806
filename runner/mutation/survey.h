/* Notes the places that runs of the unchanged subject reach. */
#ifndef DUET_RUNNER_MUTATION_SURVEY_H
#define DUET_RUNNER_MUTATION_SURVEY_H

#include "runner/mutants.h"

#include <stdint.h>

bool survey_is_on(void);

/* Whether the code is the subject's own, as opposed to that of a library which it uses. */
bool survey_covers(uintptr_t pc);

void survey_note_operation(enum mutation mutation, uintptr_t pc);

/* The first follows a lock, and the second comes before an unlock. `slot` is where the stack has
 * the return address of that call. */
void survey_note_lock(const void *lock, const uintptr_t *slot);
void survey_note_unlock(const void *lock, const uintptr_t *slot);

#endif
