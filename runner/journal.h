/* An undo log for the state that duet itself changes on the subject's behalf. */
#ifndef DUET_RUNNER_JOURNAL_H
#define DUET_RUNNER_JOURNAL_H

#include <stddef.h>

extern size_t journal_used;

void journal_start(void);

/* Call before changing the bytes. */
void journal_save(void *address, size_t size);
#define JOURNAL(object) journal_save(&(object), sizeof(object))

/* Undoes all that was saved since `journal_used` was `mark`. */
void journal_undo(size_t mark);

#endif
