/* An undo log for the state that duet itself changes on the subject's behalf. */
#ifndef DUET_RUNNER_MEMORY_JOURNAL_H
#define DUET_RUNNER_MEMORY_JOURNAL_H

#include <stddef.h>

/* Reserves the memory of the journal. */
void journal_start(void);

/* Saves bytes that the caller is about to change. */
void journal_save(void *address, size_t size);
#define JOURNAL(object) journal_save(&(object), sizeof(object))

/* Restores all that was saved since the journal_size of the runtime was `size`. */
void journal_undo(size_t size);

#endif
