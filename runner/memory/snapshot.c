#include "runner/memory/snapshot.h"

#include "base/bits.h"
#include "base/fatal.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/table.h"
#include "runner/memory/heap.h"
#include "runner/memory/journal.h"
#include "runner/memory/sparse.h"
#include "runner/runtime.h"

#include <string.h>
#include <sys/mman.h>

#define STORE_SIZE ((size_t)1 << 30)

enum {
    MAX_AREAS = 512,
    MAX_WATCHES = LEVEL_COUNT * (MAX_AREAS + MAX_THREADS),
    MAX_SPANS = STORE_SIZE / PAGE_BYTES + 2 * (size_t)MAX_WATCHES,
    COPY_LIMIT = 4 * PAGE_BYTES, /* protecting more than this beats copying it */
    HOT_LIMIT = 64,              /* pages that stay writable from one prefix to the next */
    LARGE_PAGE_SLOTS = 1 << 18,  /* far more than may be written, so the table drops none */
};

struct span {
    char *address, *copy;
    size_t size;
};

struct snapshot {
    struct span *spans;
    size_t count, eager;      /* the spans after the eager ones are pages that have been written */
    struct table large_pages; /* those of large blocks that a write has added to the spans */
    char *store, *store_next;
    size_t journal;
    size_t watches; /* how many this level and those below have */
    uintptr_t tops[MAX_THREADS];
};

static struct area areas[MAX_AREAS];
static struct area watches[MAX_WATCHES]; /* the ranges that are write-protected */
static size_t area_count, watch_count;
static struct snapshot snapshots[LEVEL_COUNT];
static enum level newest;
static size_t large_pages_written; /* since the prefix's snapshot was taken or trimmed */
static bool large_pages_locked;    /* those that the prefix wrote are write-protected again */

void snapshot_cover(struct area area)
{
    if (area_count == MAX_AREAS)
        fatal("the subject has more than %d areas of static memory", MAX_AREAS);
    if (area.start < area.end)
        areas[area_count++] = area;
}

const struct area *snapshot_areas(size_t *count)
{
    *count = area_count;
    return areas;
}

static void protect(struct area area, int protection)
{
    size_t size = area.end - area.start;
    if (mprotect((void *)area.start, size, protection) != 0)
        fatal("mprotect: %m");
}

static void save(struct snapshot *snapshot, uintptr_t start, uintptr_t end)
{
    if (start == end)
        return;
    if (end - start > (size_t)(snapshot->store + STORE_SIZE - snapshot->store_next))
        fatal("the subject changes more than %zu MiB of its memory", STORE_SIZE >> 20);
    struct span *span = &snapshot->spans[snapshot->count++];
    *span = (struct span){(char *)start, snapshot->store_next, end - start};
    memcpy(span->copy, span->address, span->size);
    snapshot->store_next += align_up(span->size, 64);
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
        watches[watch_count++] = pages;
        protect(pages, PROT_READ);
        save(snapshot, area.start, pages.start);
        area.start = pages.end;
    }
    save(snapshot, area.start, area.end);
}

/* Sets the protection of the pages of large blocks that have been written since the root. */
static void protect_large_pages(int protection)
{
    const struct snapshot *root = &snapshots[LEVEL_ROOT];
    for (size_t i = root->eager; i < root->count; i++) {
        uintptr_t page = (uintptr_t)root->spans[i].address;
        if (sparse_holds(page))
            protect((struct area){page, page + PAGE_BYTES}, protection);
    }
    large_pages_locked = protection == PROT_READ;
}

/* The pages that the prefix wrote stay writable, so each execution restores them. If there are
 * many, those of large blocks are protected again, and only those that it writes are restored. */
static void include_written_pages(struct snapshot *snapshot)
{
    const struct snapshot *root = &snapshots[LEVEL_ROOT];
    if (root->count - root->eager > HOT_LIMIT)
        protect_large_pages(PROT_READ);
    for (size_t i = root->eager; i < root->count; i++) {
        uintptr_t page = (uintptr_t)root->spans[i].address;
        if (!large_pages_locked || !sparse_holds(page))
            save(snapshot, page, page + root->spans[i].size);
    }
}

static void drop_watches_after(const struct snapshot *snapshot)
{
    for (; UNLIKELY(watch_count > snapshot->watches); watch_count--)
        protect(watches[watch_count - 1], PROT_READ | PROT_WRITE);
}

void snapshot_take(enum level level)
{
    struct snapshot *snapshot = &snapshots[level];
    /* The watches of the snapshot that this replaces have pages which are writable again. */
    if (level > LEVEL_ROOT)
        drop_watches_after(&snapshots[LEVEL_ROOT]);
    if (!snapshot->spans) {
        snapshot->spans = memory_reserve(MAX_SPANS * sizeof *snapshot->spans);
        snapshot->store = memory_reserve(STORE_SIZE);
        snapshot->large_pages.limit = LARGE_PAGE_SLOTS;
    }
    if (level == LEVEL_ROOT)
        sparse_protect();
    snapshot->count = 0;
    table_clear(&snapshot->large_pages);
    snapshot->store_next = snapshot->store;
    for (size_t i = 0; i < area_count; i++)
        include(snapshot, areas[i]);
    for (unsigned i = 0; i < MAX_THREADS; i++)
        snapshot->tops[i] = runtime.heap.regions[i].top;
    FOR_EACH_BIT (i, runtime.heap.used)
        include(snapshot, (struct area){heap_region_start(i), runtime.heap.regions[i].top});
    snapshot->eager = snapshot->count;
    if (level > LEVEL_ROOT)
        include_written_pages(snapshot);
    snapshot->journal = runtime.journal_size;
    runtime.engine.journaled = 0;
    snapshot->watches = watch_count;
    large_pages_written = 0;
    newest = level;
}

/* Protects the root's written pages again, so that one large test does not slow all later ones. */
static void protect_root_again(struct snapshot *root)
{
    for (size_t i = 0; i < watch_count; i++)
        protect(watches[i], PROT_READ);
    sparse_protect();
    root->count = root->eager;
    table_clear(&root->large_pages);
    root->store_next = root->spans[root->eager].copy;
}

/* Protects the pages of large blocks that executions have written, and forgets their copies, so
 * that one execution does not slow all later ones. The snapshot has just been restored. */
static void forget_large_pages(struct snapshot *snapshot)
{
    size_t count = snapshot->count;
    protect_large_pages(PROT_READ);
    snapshot->count = snapshot->eager;
    table_clear(&snapshot->large_pages);
    snapshot->store_next = snapshot->spans[snapshot->eager].copy;
    for (size_t i = snapshot->eager; i < count; i++) {
        uintptr_t page = (uintptr_t)snapshot->spans[i].address;
        if (!sparse_holds(page))
            save(snapshot, page, page + PAGE_BYTES);
    }
    large_pages_written = 0;
}

void snapshot_restore(enum level level)
{
    struct snapshot *snapshot = &snapshots[level];
    drop_watches_after(snapshot);
    if (level == LEVEL_ROOT && large_pages_locked)
        protect_large_pages(PROT_READ | PROT_WRITE);
    newest = level;
    runtime.heap.checked = (struct area){0, 0};
    runtime.engine.journaled = 0;
    if (runtime.journal_size > snapshot->journal)
        journal_undo(snapshot->journal);
    for (const struct span *span = snapshot->spans; span < snapshot->spans + snapshot->count;
         span++)
        memcpy(span->address, span->copy, span->size);
    if (level == LEVEL_ROOT && snapshot->count - snapshot->eager > HOT_LIMIT)
        protect_root_again(snapshot);
    else if (UNLIKELY(large_pages_written > HOT_LIMIT) && level > LEVEL_ROOT)
        forget_large_pages(snapshot);
}

bool snapshot_lacks(uintptr_t address)
{
    return address - HEAP_BASE < HEAP_SIZE &&
           address >= snapshots[newest].tops[(address - HEAP_BASE) / HEAP_REGION_SIZE];
}

bool snapshot_changed(void)
{
    const struct snapshot *snapshot = &snapshots[newest];
    for (const struct span *span = snapshot->spans; span < snapshot->spans + snapshot->count;
         span++)
        if (memcmp(span->address, span->copy, span->size) != 0)
            return true;
    return false;
}

uint64_t snapshot_hash(void)
{
    const struct snapshot *snapshot = &snapshots[newest];
    uint64_t hash = 0;
    if (!snapshot->spans)
        return 0;
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct span *span = &snapshot->spans[i];
        if (memcmp(span->address, span->copy, span->size) != 0)
            hash += hash_bytes((uintptr_t)span->address, span->address, span->size);
    }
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
        sparse_note_write(page);
        large_pages_written++;
        for (enum level level = LEVEL_ROOT; level <= newest && snapshots[level].spans; level++)
            if (!(*table_at(&snapshots[level].large_pages, page))++ || !large_pages_locked)
                save(&snapshots[level], page, page + PAGE_BYTES);
        protect((struct area){page, page + PAGE_BYTES}, PROT_READ | PROT_WRITE);
        return true;
    }
    for (size_t i = 0; i < watch_count; i++) {
        if (page < watches[i].start || page >= watches[i].end)
            continue;
        for (enum level level = LEVEL_ROOT; level <= newest; level++)
            if (i < snapshots[level].watches)
                save(&snapshots[level], page, page + PAGE_BYTES);
        protect((struct area){page, page + PAGE_BYTES}, PROT_READ | PROT_WRITE);
        return true;
    }
    return false;
}
