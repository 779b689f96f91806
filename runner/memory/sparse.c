#include "runner/memory/sparse.h"

#include "base/fatal.h"
#include "base/memory.h"
#include "runner/fiber/engine.h"

#include <sys/mman.h>

enum { MAX_PAGES = 1 << 15 };

static uintptr_t mapped_ends[MAX_THREADS];
static uintptr_t *pages; /* in order: those that may hold more than zeros */
static size_t page_count;

bool sparse_reserve(unsigned thread, uintptr_t end)
{
    uintptr_t start = MAX(mapped_ends[thread], sparse_region_start(thread));
    end = align_up(end, PAGE_BYTES);
    if (end > start && mmap((void *)start, end - start, PROT_READ,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
                            0) == MAP_FAILED)
        return false;
    mapped_ends[thread] = MAX(start, end);
    if (!pages)
        pages = memory_reserve(MAX_PAGES * sizeof *pages);
    return true;
}

/* Returns the index of the first page that ends after the address. */
static size_t search_pages(uintptr_t address)
{
    size_t low = 0, high = page_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (pages[middle] + PAGE_BYTES <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void note_write(uintptr_t page)
{
    size_t at = search_pages(page);
    if (at < page_count && pages[at] == page)
        return;
    if (page_count == MAX_PAGES)
        engine_limit("writes to more than 128 MiB of its large blocks");
    memmove(pages + at + 1, pages + at, (page_count++ - at) * sizeof *pages);
    pages[at] = page;
}

void sparse_note_writable(struct area area)
{
    for (uintptr_t page = area.start; page < area.end; page += PAGE_BYTES)
        note_write(page);
}

static bool is_zero(uintptr_t page)
{
    static const char zeros[PAGE_BYTES];
    return memcmp((const void *)page, zeros, PAGE_BYTES) == 0;
}

void sparse_note_protected(struct area area)
{
    size_t kept = search_pages(area.start), end = search_pages(area.end);
    for (size_t i = kept; i < end; i++)
        if (!is_zero(pages[i]))
            pages[kept++] = pages[i];
    memmove(pages + kept, pages + end, (page_count - end) * sizeof *pages);
    page_count -= end - kept;
}

void sparse_protect(void)
{
    for (unsigned thread = 0; thread < MAX_THREADS; thread++) {
        uintptr_t start = sparse_region_start(thread);
        if (mapped_ends[thread] && mprotect((void *)start, mapped_ends[thread] - start, PROT_READ))
            fatal("mprotect: %m");
    }
}

/* `visit` may write to other pages, which adds them to the list. */
void sparse_visit(struct area area, void (*visit)(struct area))
{
    if (!sparse_holds(area.start)) {
        visit(area);
        return;
    }
    for (size_t at; (at = search_pages(area.start)) < page_count && pages[at] < area.end;) {
        uintptr_t page = pages[at];
        if (!is_zero(page))
            visit((struct area){MAX(page, area.start), MIN(page + PAGE_BYTES, area.end)});
        area.start = page + PAGE_BYTES;
    }
}

static uintptr_t copy_distance;

static void copy_part(struct area part)
{
    memcpy((void *)(part.start + copy_distance), (const void *)part.start, part.end - part.start);
}

void sparse_copy(void *to, const void *from, size_t size)
{
    copy_distance = (uintptr_t)to - (uintptr_t)from;
    sparse_visit((struct area){(uintptr_t)from, (uintptr_t)from + size}, copy_part);
}

static void clear_part(struct area part)
{
    memset((void *)part.start, 0, part.end - part.start);
}

void sparse_clear(void *memory, size_t size)
{
    sparse_visit((struct area){(uintptr_t)memory, (uintptr_t)memory + size}, clear_part);
}
