#include "runner/memory/heap.h"

#include "base/bits.h"
#include "base/memory.h"
#include "runner/memory/journal.h"
#include "runner/runtime.h"

#include <string.h>

enum {
    RED_ZONE = 16,
    RED_BYTE = 0xfa,
    FREED_BYTE = 0xfd,
    MAX_LIVE = 1 << 27,
    MAX_WIPED = 1 << 16,
};

void heap_start(void)
{
    size_t blocks = MAX_LIVE / RED_ZONE;
    struct block *table = memory_reserve(MAX_THREADS * blocks * sizeof *table);
    memory_reserve_chunks_at(HEAP_BASE, HEAP_SIZE);
    memory_reserve_chunks_at(HEAP_SHADOW, HEAP_SIZE / HEAP_GRANULE);
    for (unsigned i = 0; i < MAX_THREADS; i++)
        runtime.heap.regions[i] = (struct region){heap_region_start(i), 0, table + i * blocks};
}

/* The byte before a block repeats its state, so that a hash of the heap's bytes covers that too. */
static void set_state(const struct block *block)
{
    uint8_t *shadow = (uint8_t *)HEAP_SHADOW + (block->start - HEAP_BASE) / HEAP_GRANULE;
    size_t whole = block->size / HEAP_GRANULE;
    journal_save(shadow, whole + 1);
    memset(shadow, block->freed ? 0 : HEAP_GRANULE, whole);
    shadow[whole] = block->freed ? 0 : block->size % HEAP_GRANULE;
    ((uint8_t *)block->start)[-1] = block->freed ? FREED_BYTE : RED_BYTE;
}

struct block *heap_allocate(unsigned thread, size_t size, size_t alignment)
{
    struct region *region = &runtime.heap.regions[thread];
    if (size > MAX_LIVE || alignment > MAX_LIVE || runtime.heap.size + size + alignment > MAX_LIVE)
        return NULL;
    uintptr_t start = align_up(region->top + RED_ZONE, MAX(alignment, HEAP_ALIGNMENT));
    uintptr_t top = align_up(start + size, HEAP_ALIGNMENT);
    if (UNLIKELY(!region->count || (region->top - 1) / MEMORY_CHUNK != top / MEMORY_CHUNK))
        memory_map_chunks(region->top, top - region->top + 1);
    memset((void *)region->top, RED_BYTE, start - region->top);
    memset((void *)(start + size), RED_BYTE, top - start - size);

    JOURNAL(*region);
    journal_save(&runtime.heap.used, sizeof runtime.heap - offsetof(struct heap, used));
    runtime.heap.used |= bit(thread);
    runtime.heap.size += top - region->top;
    region->top = top;
    struct block *block = &region->blocks[region->count++];
    *block = (struct block){.start = start, .size = (uint32_t)size};
    set_state(block);
    return block;
}

/* The block is wiped, so that states that differ only in freed bytes are equal, and so that
 * prebuilt code which reads it goes wrong. */
void heap_release(struct block *block)
{
    JOURNAL(*block);
    block->freed = true;
    set_state(block);
    memset((void *)block->start, 0, MIN(block->size, MAX_WIPED));
}

void heap_reuse(struct block *block)
{
    JOURNAL(*block);
    block->freed = false;
    block->reuses++;
    set_state(block);
}

struct block *heap_find(uintptr_t address)
{
    if (!heap_holds(address))
        return NULL;
    const struct region *region = &runtime.heap.regions[(address - HEAP_BASE) / HEAP_REGION_SIZE];
    size_t low = 0, high = region->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (region->blocks[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct block *block = low ? &region->blocks[low - 1] : NULL;
    return block && address - block->start <= block->size ? block : NULL;
}

struct result heap_check(uintptr_t address, size_t size)
{
    if (!heap_holds(address) || !size)
        return result_pass();
    const struct block *block = heap_find(address);
    if (block && block->freed)
        return result_fail(KIND_USE_AFTER_FREE);
    bool inside = block && size <= block->start + block->size - address;
    return inside ? result_pass() : result_fail(KIND_HEAP_OVERFLOW);
}
