#include "runner/memory/pages.h"

#include "base/bits.h"
#include "base/fatal.h"
#include "base/memory.h"
#include "base/table.h"
#include "runner/memory/sparse.h"

#include <string.h>
#include <sys/mman.h>

/* A page cools after MAX_IDLE restores, and sooner once the comparisons of all hot pages in that
 * time are more than MAX_COMPARISONS. */
enum { MAX_PAGES = 1 << 18, MAX_IDLE = 64, MAX_COMPARISONS = 4096 };

struct page {
    char *address;
    enum level first;
    unsigned idle; /* the restores since one last changed it */
    bool is_cold;
    bool is_listed; /* among the cold ones, although it may be hot again */
    struct page *next_free;
};

struct page_list {
    size_t count;
    struct page **pages;
};

/* A cold page is protected, and differs from the root as the prefix has left it. */
static struct page_list hot, cold;
static struct table cold_numbers = {.limit = 4 * MAX_PAGES}; /* by address: its record, from 1 */

static struct page *records, *free_records;
static size_t record_count;
static char (*copies)[LEVEL_COUNT][PAGE_BYTES]; /* by record */

static char *copy_of(const struct page *page, enum level level)
{
    return copies[page - records][level];
}

static struct area area_of(const struct page *page)
{
    return (struct area){(uintptr_t)page->address, (uintptr_t)page->address + PAGE_BYTES};
}

void pages_protect(struct area area, bool writable)
{
    if (area.start == area.end)
        return;
    if (sparse_holds(area.start))
        (writable ? sparse_note_writable : sparse_note_protected)(area);
    if (mprotect((void *)area.start, area.end - area.start,
                 PROT_READ | (writable ? PROT_WRITE : 0)) != 0)
        fatal("mprotect: %m");
}

/* Adjacent pages change their protection in one system call, so the caller finishes the last run.
 */
static void extend_run(struct area *run, const struct page *page, bool writable)
{
    struct area area = area_of(page);
    if (area.start != run->end && area.end != run->start) {
        pages_protect(*run, writable);
        *run = area;
    }
    *run = (struct area){MIN(run->start, area.start), MAX(run->end, area.end)};
}

static struct page *new_record(uintptr_t address, enum level first)
{
    if (!records) {
        records = memory_reserve(MAX_PAGES * sizeof *records);
        copies = memory_reserve(MAX_PAGES * sizeof *copies);
        hot.pages = memory_reserve(MAX_PAGES * sizeof(struct page *));
        cold.pages = memory_reserve(MAX_PAGES * sizeof(struct page *));
    }
    if (!free_records && record_count == MAX_PAGES)
        fatal("the subject changes more than %d MiB of its memory",
              MAX_PAGES / 1024 * PAGE_BYTES / 1024);
    struct page *page = free_records ? free_records : &records[record_count++];
    free_records = page->next_free;
    *page = (struct page){.address = (char *)address, .first = first};
    for (enum level level = first; level < LEVEL_COUNT; level++)
        memcpy(copy_of(page, level), page->address, PAGE_BYTES);
    return page;
}

static void free_record(struct page *page)
{
    page->next_free = free_records;
    free_records = page;
}

static void heat(struct page *page)
{
    page->is_cold = false;
    page->idle = 0;
    hot.pages[hot.count++] = page;
}

void pages_add(uintptr_t address, enum level first)
{
    pages_protect((struct area){address, address + PAGE_BYTES}, true);
    uint32_t number = table_get(&cold_numbers, address);
    heat(number ? &records[number - 1] : new_record(address, first));
}

static void forget_prefix(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < hot.count; i++) {
        if (hot.pages[i]->first == LEVEL_ROOT)
            hot.pages[kept++] = hot.pages[i];
        else
            free_record(hot.pages[i]);
    }
    hot.count = kept;
}

void pages_take_prefix(void)
{
    forget_prefix();
    for (size_t i = 0; i < hot.count; i++)
        memcpy(copy_of(hot.pages[i], LEVEL_PREFIX), hot.pages[i]->address, PAGE_BYTES);
}

static void heat_all(void)
{
    struct area run = {0};
    for (size_t i = 0; i < cold.count; i++) {
        struct page *page = cold.pages[i];
        page->is_listed = false;
        if (page->is_cold) {
            extend_run(&run, page, true);
            heat(page);
        }
    }
    pages_protect(run, true);
    cold.count = 0;
    table_clear(&cold_numbers);
}

/* The page has just been restored. Its record stays if a restore of the root will need it. */
static void cool(struct page *page)
{
    page->is_cold = true;
    if (page->is_listed)
        return;
    if (page->first != LEVEL_ROOT ||
        memcmp(page->address, copy_of(page, LEVEL_ROOT), PAGE_BYTES) == 0) {
        free_record(page);
        return;
    }
    page->is_listed = true;
    cold.pages[cold.count++] = page;
    *table_at(&cold_numbers, (uintptr_t)page->address) = (uint32_t)(page - records) + 1;
}

void pages_restore(enum level level)
{
    if (level == LEVEL_ROOT) {
        heat_all();
        forget_prefix();
    }
    if (!hot.count)
        return;
    size_t limit = MIN(MAX_IDLE, MAX_COMPARISONS / hot.count), kept = 0;
    struct area run = {0};
    for (size_t i = 0; i < hot.count; i++) {
        struct page *page = hot.pages[i];
        page->idle++;
        if (memcmp(page->address, copy_of(page, level), PAGE_BYTES) != 0) {
            memcpy(page->address, copy_of(page, level), PAGE_BYTES);
            page->idle = 0;
        }
        if (page->idle < limit) {
            hot.pages[kept++] = page;
        } else {
            extend_run(&run, page, false);
            cool(page);
        }
    }
    hot.count = kept;
    pages_protect(run, false);
}

struct span pages_hot(size_t number, enum level level)
{
    if (number >= hot.count)
        return (struct span){0};
    const struct page *page = hot.pages[number];
    return (struct span){page->address, copy_of(page, level), PAGE_BYTES};
}
