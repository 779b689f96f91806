/* Runs a failing execution again, slowly, and takes down all that a report needs. */
#ifndef DUET_SEARCH_NARRATE_H
#define DUET_SEARCH_NARRATE_H

#include "search/judge.h"

/* `plan` has a scheduler that repeats the execution. */
void narrate(struct narrative *narrative, const struct plan *plan, const struct ruling *ruling);

/* A debugger stops here, at the step that fails. */
void duet_failing_step(void);

#endif
