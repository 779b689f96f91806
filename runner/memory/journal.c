#include "runner/memory/journal.h"

#include "base/bits.h"
#include "base/memory.h"
#include "runner/fiber/engine.h"

#include <string.h>

#define JOURNAL_SIZE ((size_t)1 << 32)

/* An entry follows its saved bytes, so that the log can be read backwards. */
struct entry {
    void *address;
    size_t size;
};

static char *journal;

void journal_start(void)
{
    journal = memory_reserve(JOURNAL_SIZE);
}

void journal_save(void *address, size_t size)
{
    if (UNLIKELY(runtime.journal_size + size + 2 * sizeof(struct entry) > JOURNAL_SIZE))
        engine_limit("makes more changes than duet can undo");
    memcpy(journal + runtime.journal_size, address, size);
    runtime.journal_size += align_up(size, sizeof(struct entry));
    *(struct entry *)(journal + runtime.journal_size) = (struct entry){address, size};
    runtime.journal_size += sizeof(struct entry);
}

void journal_undo(size_t size)
{
    while (runtime.journal_size > size) {
        const struct entry *entry = (struct entry *)(journal + runtime.journal_size) - 1;
        runtime.journal_size -= sizeof *entry + align_up(entry->size, sizeof *entry);
        memcpy(entry->address, journal + runtime.journal_size, entry->size);
    }
}
