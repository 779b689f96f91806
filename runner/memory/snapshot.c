#include "runner/memory/snapshot.h"

#include "base/bits.h"
#include "base/fatal.h"
#include "base/hash.h"
#include "base/memory.h"
#include "runner/memory/heap.h"
#include "runner/memory/journal.h"
#include "runner/memory/sparse.h"
#include "runner/runtime.h"

#include <string.h>

enum {
    MAX_AREAS = 512,
    MAX_WATCHES = LEVEL_COUNT * (MAX_AREAS + MAX_THREADS),
    MAX_SPANS = 2 * MAX_WATCHES,
    COPY_LIMIT = 4 * PAGE_BYTES, /* protecting more than this beats copying it */
    STATIC_COPY_LIMIT = 256,     /* the same for statics, which are protected only once */
    LINE = 128,
};

struct snapshot {
    struct span spans[MAX_SPANS]; /* the memory that is copied whole */
    size_t count;
    char *store, *store_next;
    size_t journal;
    size_t watches; /* how many this level and those below have */
    uintptr_t tops[MAX_THREADS];
};

static struct area areas[MAX_AREAS];
static bool owns_pages[MAX_AREAS];       /* nothing else lies in the pages of that area */
static struct area watches[MAX_WATCHES]; /* the ranges that are write-protected */
static size_t area_count, watch_count;
static struct snapshot snapshots[LEVEL_COUNT];
static enum level newest;

static void cover(struct area area, bool is_module)
{
    if (area_count == MAX_AREAS)
        fatal("the subject has more than %d areas of static memory", MAX_AREAS);
    owns_pages[area_count] = is_module;
    if (area.start < area.end)
        areas[area_count++] = area;
}

void snapshot_cover(struct area area)
{
    cover(area, false);
}

void snapshot_cover_module(struct area area)
{
    cover(area, true);
}

const struct area *snapshot_areas(size_t *count)
{
    *count = area_count;
    return areas;
}

static void save(struct snapshot *snapshot, uintptr_t start, uintptr_t end)
{
    if (start == end)
        return;
    struct span *span = &snapshot->spans[snapshot->count++];
    *span = (struct span){(char *)start, snapshot->store_next, end - start};
    memcpy(span->copy, span->address, span->size);
    snapshot->store_next += align_up(span->size, 64);
}

static void watch(struct area pages)
{
    watches[watch_count++] = pages;
    pages_protect(pages, false);
}

static void include(struct snapshot *snapshot, struct area area)
{
    for (size_t i = 0; i < watch_count; i++) {
        if (watches[i].start >= area.start && watches[i].end <= area.end) {
            save(snapshot, area.start, watches[i].start);
            area.start = watches[i].end;
        }
    }
    if (area.end - area.start > COPY_LIMIT) {
        struct area pages = {align_up(area.start, PAGE_BYTES), area.end & -(size_t)PAGE_BYTES};
        watch(pages);
        save(snapshot, area.start, pages.start);
        area.start = pages.end;
    }
    save(snapshot, area.start, area.end);
}

static void include_areas(struct snapshot *snapshot, enum level level)
{
    for (size_t i = 0; i < area_count; i++) {
        if (!owns_pages[i] || areas[i].end - areas[i].start <= STATIC_COPY_LIMIT)
            include(snapshot, areas[i]);
        else if (level == LEVEL_ROOT)
            watch((struct area){areas[i].start & -(size_t)PAGE_BYTES,
                                align_up(areas[i].end, PAGE_BYTES)});
    }
}

static void drop_watches_after(const struct snapshot *snapshot)
{
    for (; UNLIKELY(watch_count > snapshot->watches); watch_count--)
        pages_protect(watches[watch_count - 1], true);
}

void snapshot_take(enum level level)
{
    struct snapshot *snapshot = &snapshots[level];
    if (level == LEVEL_ROOT) {
        sparse_protect();
    } else {
        drop_watches_after(&snapshots[LEVEL_ROOT]);
        pages_take_prefix();
    }
    if (!snapshot->store)
        snapshot->store = memory_reserve(MAX_SPANS * (size_t)(COPY_LIMIT + PAGE_BYTES));
    snapshot->count = 0;
    snapshot->store_next = snapshot->store;
    include_areas(snapshot, level);
    for (unsigned i = 0; i < MAX_THREADS; i++)
        snapshot->tops[i] = runtime.heap.regions[i].top;
    FOR_EACH_BIT (i, runtime.heap.used)
        include(snapshot, (struct area){heap_region_start(i), runtime.heap.regions[i].top});
    snapshot->journal = runtime.journal_size;
    runtime.engine.journaled = 0;
    snapshot->watches = watch_count;
    newest = level;
}

void snapshot_restore(enum level level)
{
    struct snapshot *snapshot = &snapshots[level];
    drop_watches_after(snapshot);
    newest = level;
    runtime.heap.checked = (struct area){0, 0};
    runtime.engine.journaled = 0;
    if (runtime.journal_size > snapshot->journal)
        journal_undo(snapshot->journal);
    for (const struct span *span = snapshot->spans; span < snapshot->spans + snapshot->count;
         span++)
        memcpy(span->address, span->copy, span->size);
    pages_restore(level);
}

bool snapshot_lacks(uintptr_t address)
{
    return address - HEAP_BASE < HEAP_SIZE &&
           address >= snapshots[newest].tops[(address - HEAP_BASE) / HEAP_REGION_SIZE];
}

/* Returns the newest snapshot's span of this number, or an empty one past the last. */
static inline struct span span_at(size_t number)
{
    const struct snapshot *snapshot = &snapshots[newest];
    return number < snapshot->count ? snapshot->spans[number]
                                    : pages_hot(number - snapshot->count, newest);
}

static inline bool differs(struct span span)
{
    return memcmp(span.address, span.copy, span.size) != 0;
}

bool snapshot_changed(void)
{
    struct span span;
    for (size_t i = 0; (span = span_at(i)).size; i++)
        if (differs(span))
            return true;
    return false;
}

static inline bool line_differs(const char *a, const char *b)
{
    uint64_t any = 0, first, second;
    for (size_t at = 0; at < LINE; at += sizeof any) {
        memcpy(&first, a + at, sizeof first);
        memcpy(&second, b + at, sizeof second);
        any |= first ^ second;
    }
    return any;
}

/* Mostly only a few lines of a long span have changed. */
static uint64_t hash_changes(struct span span)
{
    uint64_t hash = 0;
    size_t at = 0;
    for (; at + 2 * (size_t)LINE <= span.size; at += LINE)
        if (line_differs(span.address + at, span.copy + at))
            hash += hash_bytes((uintptr_t)span.address + at, span.address + at, LINE);
    return hash + hash_bytes((uintptr_t)span.address, span.address + at, span.size - at);
}

uint64_t snapshot_hash(void)
{
    const struct snapshot *snapshot = &snapshots[newest];
    uint64_t hash = 0;
    struct span span;
    if (!snapshot->store)
        return 0;
    for (size_t i = 0; (span = span_at(i)).size; i++)
        if (differs(span))
            hash += hash_changes(span);
    FOR_EACH_BIT (i, runtime.heap.used) {
        uintptr_t start = snapshot->tops[i];
        if (runtime.heap.regions[i].top != start)
            hash += hash_bytes(start, (void *)start, runtime.heap.regions[i].top - start);
    }
    return hash;
}

bool snapshot_handle_write(uintptr_t address)
{
    uintptr_t page = address & -(size_t)PAGE_BYTES;
    if (sparse_holds(page)) {
        if (snapshots[LEVEL_ROOT].store)
            pages_add(page, LEVEL_ROOT);
        else
            pages_protect((struct area){page, page + PAGE_BYTES}, true);
        return true;
    }
    for (size_t i = 0; i < watch_count; i++) {
        if (page >= watches[i].start && page < watches[i].end) {
            pages_add(page, i < snapshots[LEVEL_ROOT].watches ? LEVEL_ROOT : LEVEL_PREFIX);
            return true;
        }
    }
    return false;
}
