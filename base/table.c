#include "base/table.h"

#include "base/bits.h"
#include "base/memory.h"

#include <stddef.h>

enum { FIRST_SIZE = 256 };

/* Each size has its own stretch of the reservation: [size, 2 * size). */
static struct table_slot *probe(const struct table *table, uint64_t key)
{
    uint32_t mask = table->size - 1;
    for (uint32_t at = (uint32_t)((key * 0x9e3779b97f4a7c15U) >> 32);; at++) {
        struct table_slot *slot = &table->slots[table->size + (at & mask)];
        if (slot->epoch != table->epoch || slot->key == key)
            return slot;
    }
}

void table_clear(struct table *table)
{
    table->size = table->slots ? FIRST_SIZE : 0;
    table->count = 0;
    table->epoch++;
}

/* A page that is first read and then written would fault twice. */
static void touch(struct table *table)
{
    for (uint32_t at = MAX(table->touched, table->size); at < 2 * table->size; at += FIRST_SIZE)
        table->slots[at].epoch = 0;
    table->touched = MAX(table->touched, 2 * table->size);
}

static void make_room(struct table *table)
{
    if (!table->slots || table->size == table->limit) {
        if (!table->slots)
            table->slots = memory_reserve(2 * (size_t)table->limit * sizeof *table->slots);
        table_clear(table);
        touch(table);
        return;
    }
    const struct table_slot *old = &table->slots[table->size];
    uint32_t old_size = table->size;
    table->size *= 2;
    touch(table);
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i].epoch == table->epoch)
            *probe(table, old[i].key) = old[i];
}

uint32_t *table_at(struct table *table, uint64_t key)
{
    if (table->count >= table->size / 2)
        make_room(table);
    struct table_slot *slot = probe(table, key);
    if (slot->epoch != table->epoch) {
        *slot = (struct table_slot){key, table->epoch, 0};
        table->count++;
    }
    return &slot->value;
}

uint32_t table_get(const struct table *table, uint64_t key)
{
    const struct table_slot *slot = table->size ? probe(table, key) : NULL;
    return slot && slot->epoch == table->epoch ? slot->value : 0;
}
