#include "runner/memory/heap.h"

#include "base/bits.h"
#include "base/memory.h"
#include "runner/memory/journal.h"
#include "runner/memory/sparse.h"
#include "runner/runtime.h"

#include <limits.h>
#include <string.h>

enum {
    RED_ZONE = 16,
    RED_BYTE = 0xfa,
    FREED_BYTE = 0xfd,
    MAX_LIVE = 1 << 27,
    MAX_BLOCKS = 1 << 21, /* of each thread */
    MAX_LARGE_BLOCKS = 1 << 12,
    LINE = 64,
    MAX_LINES = 2 * MAX_LIVE / LINE, /* of each thread */
    MAX_WIPED = 1 << 16,
};

void heap_start(void)
{
    struct block *table = memory_reserve(sizeof *table * MAX_THREADS * MAX_BLOCKS);
    uint32_t *lines = memory_reserve(sizeof *lines * MAX_THREADS * MAX_LINES);
    runtime.heap_bounds = (struct heap_bounds){HEAP_BASE, HEAP_END - HEAP_BASE,
                                               HEAP_SIZE / HEAP_GRANULE - 1, HEAP_SHADOW};
    memory_reserve_chunks_at(HEAP_BASE, HEAP_SIZE);
    memory_reserve_chunks_at(HEAP_SHADOW, HEAP_SIZE / HEAP_GRANULE);
    struct block *large = memory_reserve(sizeof *large * MAX_THREADS * MAX_LARGE_BLOCKS);
    for (size_t i = 0; i < MAX_THREADS; i++) {
        runtime.heap.regions[i] = (struct region){heap_region_start((unsigned)i), 0,
                                                  table + i * MAX_BLOCKS, lines + i * MAX_LINES};
        runtime.heap.large_regions[i] = (struct region){sparse_region_start((unsigned)i), 0,
                                                        large + i * MAX_LARGE_BLOCKS, NULL};
    }
}

/* The byte before a block repeats its state, so that a hash of the heap's bytes covers that too. */
static void set_state(const struct block *block)
{
    ((uint8_t *)block->start)[-1] = block->freed ? FREED_BYTE : RED_BYTE;
    if (UNLIKELY(sparse_holds(block->start))) {
        runtime.heap.checked = (struct area){0, 0};
        return;
    }
    uint8_t *shadow = heap_shadow(block->start);
    size_t whole = block->size / HEAP_GRANULE;
    uint64_t states, rest = block->size % HEAP_GRANULE;
    if (whole < sizeof states) {
        uint64_t mask = ((uint64_t)1 << CHAR_BIT * whole) - 1;
        uint64_t live = (UINT64_MAX / UINT8_MAX * HEAP_GRANULE & mask) | rest << CHAR_BIT * whole;
        journal_save(shadow, sizeof states);
        memcpy(&states, shadow, sizeof states);
        states = (states & ~mask << CHAR_BIT) | (block->freed ? 0 : live);
        memcpy(shadow, &states, sizeof states);
        return;
    }
    journal_save(shadow, whole + 1);
    memset(shadow, block->freed ? 0 : HEAP_GRANULE, whole);
    shadow[whole] = block->freed ? 0 : (uint8_t)rest;
}

void heap_watch(struct area area)
{
    runtime.heap.checked = (struct area){0, 0};
    if (sparse_holds(area.start))
        return;
    journal_save(heap_shadow(area.start), (area.end - area.start) / HEAP_GRANULE);
    memset(heap_shadow(area.start), 0, (area.end - area.start) / HEAP_GRANULE);
}

static struct block *allocate_large(unsigned thread, size_t size, size_t alignment)
{
    struct region *region = &runtime.heap.large_regions[thread];
    if (size > MAX_LARGE_BLOCK || alignment > MAX_LARGE_BLOCK || region->count == MAX_LARGE_BLOCKS)
        return NULL;
    uintptr_t start = align_up(region->top + RED_ZONE, MAX(alignment, PAGE_BYTES));
    if (start + size + PAGE_BYTES > sparse_region_start(thread + 1) ||
        !sparse_reserve(thread, start + size + PAGE_BYTES))
        return NULL;
    JOURNAL(*region);
    JOURNAL(runtime.heap.large_used);
    runtime.heap.large_used |= thread_bit(thread);
    region->top = start + size;
    struct block *block = &region->blocks[region->count++];
    *block = (struct block){.start = start, .size = size};
    set_state(block);
    return block;
}

static size_t line_of(uintptr_t address)
{
    return address % HEAP_REGION_SIZE / LINE;
}

struct block *heap_allocate(unsigned thread, size_t size, size_t alignment)
{
    struct region *region = &runtime.heap.regions[thread];
    if (UNLIKELY(size > MAX_SMALL_BLOCK || alignment > MAX_SMALL_BLOCK))
        return allocate_large(thread, size, alignment);
    if (runtime.heap.size + size + alignment > MAX_LIVE || region->count == MAX_BLOCKS)
        return NULL;
    uintptr_t start = align_up(region->top + RED_ZONE, MAX(alignment, HEAP_ALIGNMENT));
    uintptr_t top = align_up(start + size, HEAP_ALIGNMENT);
    if (UNLIKELY(!region->count || (region->top - 1) / MEMORY_CHUNK != top / MEMORY_CHUNK))
        memory_map_chunks(region->top, top - region->top + 1);
    if (UNLIKELY(start - region->top > RED_ZONE))
        memset((void *)region->top, RED_BYTE, start - region->top);
    memset((void *)(start - RED_ZONE), RED_BYTE, RED_ZONE);
    memset((void *)(top - HEAP_ALIGNMENT), RED_BYTE, HEAP_ALIGNMENT);

    JOURNAL(*region);
    journal_save(&runtime.heap.used, sizeof runtime.heap - offsetof(struct heap, used));
    runtime.heap.used |= thread_bit(thread);
    runtime.heap.size += top - region->top;
    for (size_t line = line_of(region->top + LINE - 1); line <= line_of(top - 1); line++)
        region->lines[line] = (uint32_t)region->count;
    region->top = top;
    struct block *block = &region->blocks[region->count++];
    *block = (struct block){.start = start, .size = size};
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
    if (UNLIKELY(sparse_holds(block->start)))
        sparse_clear((void *)block->start, block->size);
    else
        memset((void *)block->start, 0, MIN(block->size, MAX_WIPED));
}

void heap_reuse(struct block *block)
{
    JOURNAL(*block);
    block->freed = false;
    block->reuses++;
    set_state(block);
}

/* These two return how many blocks of the region start at the address or before it. */
static size_t search_small(const struct region *region, uintptr_t address)
{
    if (address >= region->top)
        return region->count;
    size_t count = region->lines[line_of(address)];
    while (count < region->count && region->blocks[count].start <= address)
        count++;
    return count;
}

static size_t search_large(const struct region *region, uintptr_t address)
{
    size_t low = 0, high = region->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (region->blocks[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct block *heap_find(uintptr_t address)
{
    bool is_small = address - HEAP_BASE < HEAP_SIZE;
    if (!is_small && !sparse_holds(address))
        return NULL;
    const struct region *region =
        is_small ? &runtime.heap.regions[(address - HEAP_BASE) / HEAP_REGION_SIZE]
                 : &runtime.heap.large_regions[(address - SPARSE_BASE) / SPARSE_REGION_SIZE];
    size_t count = is_small ? search_small(region, address) : search_large(region, address);
    struct block *block = count ? &region->blocks[count - 1] : NULL;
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
