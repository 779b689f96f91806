#include "runner/memory/walk.h"

#include "base/memory.h"
#include "runner/fiber/engine.h"
#include "runner/fiber/tls.h"
#include "runner/memory/snapshot.h"
#include "runner/memory/sparse.h"
#include "runner/os/kernel.h"
#include "runner/threads/key.h"

#include <limits.h>

enum { WORD = 8, LINE = 64 };

static struct walk {
    uint32_t visit, count, scanned;
    uint64_t hash;
    struct block **queue;
} walk;

__attribute__((noinline)) static uint64_t canonical_pointer(uint64_t word)
{
    struct block *block = heap_find(word & ADDRESS_MASK);
    if (!block)
        return word;
    if (block->freed)
        return HEAP_BASE;
    if (block->visit != walk.visit) {
        block->visit = walk.visit;
        block->number = walk.count;
        walk.queue[walk.count++] = block;
    }
    return hash_mix(block->number, word - block->start);
}

/* Returns what stands for a word in the hash. If it points into a block, the walk reaches that. */
static inline uint64_t canonical(uint64_t word)
{
    return heap_holds(word & ADDRESS_MASK) ? canonical_pointer(word) : word;
}

static inline uint64_t word_at(uintptr_t address)
{
    uint64_t word;
    memcpy(&word, (const void *)address, sizeof word);
    return word;
}

/* Returns the first address from `at` on that is not in a whole line of zeros before `end`. */
static inline uintptr_t skip_zeros(uintptr_t at, uintptr_t end)
{
    for (; at + LINE <= end; at += LINE) {
        uint64_t any = 0;
        for (size_t i = 0; i < LINE; i += WORD)
            any |= word_at(at + i);
        if (any)
            break;
    }
    return at;
}

/* Each word is hashed with its offset and on its own, so that zeros can be skipped. */
static void scan(struct area area)
{
    uint64_t sum = 0;
    uintptr_t at = area.start;
    while ((at = skip_zeros(at, area.end)) + WORD <= area.end)
        for (uintptr_t end = MIN(at + LINE, area.end); at + WORD <= end; at += WORD)
            sum += hash_mix(at - area.start, canonical(word_at(at)));
    walk.hash = hash_mix(walk.hash + sum, at < area.end ? trace_peek(at, area.end - at) : 0);
}

/* Each address in the heap has HEAP_BIT, and none of the higher bits of an address. */
static inline void reach_shifted(uint64_t word)
{
    enum { HEAP_BIT = 44, REACH = CHAR_BIT - 1 };
    _Static_assert(HEAP_BASE >> HEAP_BIT == 1 && HEAP_END >> HEAP_BIT == 1, "see above");
    uint64_t leading = word & ~(word >> 1 | word >> 2 | word >> 3);
    FOR_EACH_BIT (shift, leading >> (HEAP_BIT - REACH) & (bit(2 * REACH + 1) - 1))
        canonical(shift < REACH ? word << (REACH - shift) : word >> (shift - REACH));
}

/* Whether the word can be no part of a disguised pointer, beside another like it. */
static inline bool is_plain_word(uint64_t word)
{
    return word <= UINT32_MAX || heap_holds(word);
}

static inline uint64_t word_before(uintptr_t address, uintptr_t end)
{
    return address + WORD <= end ? word_at(address) : trace_peek(address, end - MIN(address, end));
}

/* A pointer may lie at any offset in a packed struct, be shifted to make room for a tag, or be
 * inverted to hide it. Such pointers matter only for what is reachable. */
static void scan_disguised(struct area area)
{
    for (uintptr_t start = area.start; start < area.end; start += WORD) {
        start = MAX(start + WORD, skip_zeros(start, area.end)) - WORD;
        uint64_t first = word_before(start, area.end);
        if (is_plain_word(first) && is_plain_word(word_before(start + WORD, area.end))) {
            canonical(first);
            continue;
        }
        for (uintptr_t at = start; at < start + WORD; at++) {
            canonical(~word_before(at, area.end));
            reach_shifted(word_before(at, area.end));
        }
    }
}

/* Where a page lies in its block is part of the state, since the pages of zeros are skipped. */
static void scan_page(struct area page)
{
    walk.hash = hash_mix(walk.hash, canonical(page.start));
    scan(page);
}

static void scan_blocks(void (*scan_area)(struct area))
{
    for (; walk.scanned < walk.count; walk.scanned++) {
        const struct block *block = walk.queue[walk.scanned];
        struct area area = {block->start, block->start + block->size};
        if (UNLIKELY(sparse_holds(block->start)))
            sparse_visit(area, scan_area == scan ? scan_page : scan_area);
        else
            scan_area(area);
    }
}

/* Counts the subject's blocks that the walk has not reached. The blocks that duet made are roots.
 */
static uint32_t count_unreached_in(const struct region *region)
{
    uint32_t count = 0;
    for (const struct block *block = region->blocks; block < region->blocks + region->count;
         block++) {
        if (block->owner)
            canonical(block->start);
        count += !block->freed && !block->of_system && block->visit != walk.visit;
    }
    return count;
}

static uint32_t count_unreached(void)
{
    uint32_t count = 0;
    FOR_EACH_BIT (thread, runtime.heap.used)
        count += count_unreached_in(&runtime.heap.regions[thread]);
    FOR_EACH_BIT (thread, runtime.heap.large_used)
        count += count_unreached_in(&runtime.heap.large_regions[thread]);
    return count;
}

static uint32_t count_leaked(uint32_t calls)
{
    if (!count_unreached())
        return 0;
    for (uint32_t i = 0; i < calls; i++)
        scan((struct area){
            (uintptr_t)runtime.subject.returned[i].pointers,
            (uintptr_t)(runtime.subject.returned[i].pointers + runtime.subject.returned[i].count)});
    FOR_EACH_BIT (id, runtime.engine.unfinished) {
        const struct thread *thread = &runtime.engine.threads[id];
        scan((struct area){thread->context.sp - STACK_RED_ZONE, (uintptr_t)thread->stack_top});
        canonical(thread->context.fp);
    }
    scan_blocks(scan);
    if (!count_unreached())
        return 0;
    walk.scanned = 0;
    size_t area_count;
    const struct area *areas = snapshot_areas(&area_count);
    for (size_t i = 0; i < area_count; i++)
        if (areas[i].start != runtime.libc.data.start)
            scan_disguised(areas[i]);
    scan_blocks(scan_disguised);
    return count_unreached();
}

static void scan_roots(uint32_t calls)
{
    size_t area_count;
    const struct area *areas = snapshot_areas(&area_count);
    if (!walk.queue)
        walk.queue = memory_reserve(HEAP_REGION_SIZE);
    walk = (struct walk){.visit = walk.visit + 1, .queue = walk.queue};
    for (uint32_t i = 0; i < calls; i++)
        if (runtime.subject.variables[i].live)
            walk.hash = hash_mix(walk.hash, canonical(runtime.subject.variables[i].value));
    for (size_t i = 0; i < area_count; i++)
        scan(areas[i]);
    canonical((uintptr_t)kernel_if_any());
    FOR_EACH_BIT (id, runtime.engine.unfinished | FOREGROUND) {
        scan(key_values(id));
        for (unsigned i = 0; id >= FIRST_BACKGROUND && tls_area(id, i).start; i++)
            scan(tls_area(id, i));
    }
    scan_blocks(scan);
}

uint64_t walk_hash(uint32_t calls)
{
    scan_roots(calls);
    return walk.hash;
}

struct state walk_state(uint32_t calls)
{
    uint64_t hash = walk_hash(calls);
    return (struct state){hash, count_leaked(calls)};
}
