#include "runner/journal.h"

#include "base/bits.h"
#include "base/memory.h"

#include <string.h>

#define JOURNAL_SIZE ((size_t)1 << 32)

/* Follows the saved bytes, so that the log reads backwards. */
struct entry {
    void *address;
    size_t size;
};

size_t journal_used;
static char *journal;

void journal_start(void)
{
    journal = memory_reserve(JOURNAL_SIZE);
}

void journal_save(void *address, size_t size)
{
    memcpy(journal + journal_used, address, size);
    journal_used += align_up(size, sizeof(struct entry));
    *(struct entry *)(journal + journal_used) = (struct entry){address, size};
    journal_used += sizeof(struct entry);
}

void journal_undo(size_t mark)
{
    while (journal_used > mark) {
        const struct entry *entry = (struct entry *)(journal + journal_used) - 1;
        journal_used -= sizeof *entry + align_up(entry->size, sizeof *entry);
        memcpy(entry->address, journal + journal_used, entry->size);
    }
}
