/* An undo log for the state that duet itself changes on the subject's behalf. */
#ifndef DUET_RUNNER_MEMORY_JOURNAL_H
#define DUET_RUNNER_MEMORY_JOURNAL_H

#include "runner/runtime.h"

#define JOURNAL_SIZE ((size_t)1 << 32)

/* Reserves the memory of the journal. */
void journal_start(void);

/* An entry follows its saved bytes, so that the log can be read backwards. */
struct journal_entry {
    void *address;
    size_t size;
};

_Noreturn void journal_overflow(void);

/* Saves bytes that the caller is about to change. */
static inline void journal_save(void *address, size_t size)
{
    size_t start = runtime.journal_size, end = start + align_up(size, sizeof(struct journal_entry));
    if (UNLIKELY(end + sizeof(struct journal_entry) > JOURNAL_SIZE))
        journal_overflow();
    char *journal = runtime.journal;
    runtime.journal_size = end + sizeof(struct journal_entry);
    *(struct journal_entry *)(journal + end) = (struct journal_entry){address, size};
    memcpy(journal + start, address, size);
}

#define JOURNAL(object) journal_save(&(object), sizeof(object))

/* Restores all that was saved since the journal_size of the runtime was `size`. */
void journal_undo(size_t size);

#endif
