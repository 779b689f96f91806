#include "runner/memory/journal.h"

#include "base/bits.h"
#include "base/memory.h"
#include "runner/fiber/engine.h"

#include <string.h>

void journal_start(void)
{
    runtime.journal = memory_reserve(JOURNAL_SIZE);
}

_Noreturn void journal_overflow(void)
{
    engine_limit("makes more changes than duet can undo");
}

/* Most entries are a few words long, for which a call of memcpy costs more than the copy. */
static inline void copy_back(char *to, const char *from, size_t size)
{
    enum { WORD = 8, SHORT = 2 * WORD };
    if (size >= SHORT && size <= 2 * (size_t)SHORT) {
        memcpy(to, from, SHORT);
        memcpy(to + size - SHORT, from + size - SHORT, SHORT);
    } else if (size >= WORD && size < SHORT) {
        memcpy(to, from, WORD);
        memcpy(to + size - WORD, from + size - WORD, WORD);
    } else {
        memcpy(to, from, size);
    }
}

void journal_undo(size_t size)
{
    const char *end = runtime.journal + runtime.journal_size, *start = runtime.journal + size;
    runtime.journal_size = size;
    while (end > start) {
        const struct journal_entry *entry = (const struct journal_entry *)end - 1;
        end -= sizeof *entry + align_up(entry->size, sizeof *entry);
        copy_back(entry->address, end, entry->size);
    }
}
