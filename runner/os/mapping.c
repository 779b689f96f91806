/* The hooks enforce protections, so no real page ever has one. Sources: mmap(2), mprotect(2),
 * mremap(2), madvise(2). */
#include "runner/os/mapping.h"

#include "runner/memory/allocation.h"
#include "runner/memory/sparse.h"
#include "runner/os/device.h"
#include "runner/os/file.h"

#include <sys/mman.h>

enum { USUAL = PROT_READ | PROT_WRITE, UNMAPPED = 1 << 8 };

/* Pages whose protection is not the usual one. The list is in order, and has no overlaps. */
struct protection {
    struct protection *next;
    struct area pages;
    long allowed;
};

bool mapping_check(const struct event *event)
{
    const struct kernel *state = kernel_if_any();
    bool writes = event_writes(event->kind);
    for (const struct protection *protection = state ? state->protections : NULL; protection;
         protection = protection->next)
        if (event->address < protection->pages.end &&
            event->address + event->size > protection->pages.start &&
            !(protection->allowed & (writes ? PROT_WRITE : USUAL)))
            engine_fail(KIND_CRASH, "%s a page that is %s", writes ? "writes to" : "reads",
                        protection->allowed == UNMAPPED ? "not mapped" : "protected");
    return !state || !state->protections;
}

/* A change conflicts with the accesses to the pages, but a read does not race with it. */
static void log_change(uintptr_t start, uintptr_t end)
{
    if (start < end)
        trace_unchecked(EVENT_SIGNAL, 0, start, end - start, kernel_caller());
}

static struct protection **insert(struct protection **link, struct area pages, long allowed)
{
    struct protection *protection = kernel_allocate(sizeof *protection);
    *protection = (struct protection){*link, pages, allowed};
    *link = protection;
    return &protection->next;
}

/* Makes a boundary between entries at the address, and returns the link to the first after it. */
static struct protection **split_at(uintptr_t address)
{
    struct protection **link = &kernel()->protections;
    while (*link && (*link)->pages.end <= address)
        link = &(*link)->next;
    if (!*link || (*link)->pages.start >= address)
        return link;
    struct area before = {(*link)->pages.start, address};
    (*link)->pages.start = address;
    return insert(link, before, (*link)->allowed);
}

static void join_neighbours(void)
{
    for (struct protection *first = kernel()->protections, *next; first && (next = first->next);) {
        if (first->pages.end != next->pages.start || first->allowed != next->allowed) {
            first = next;
            continue;
        }
        first->pages.end = next->pages.end;
        first->next = next->next;
        kernel_free(next);
    }
}

/* With `logs`, the pages that change get an event. */
static void protect(struct area pages, long allowed, bool logs)
{
    if (allowed == USUAL && !kernel_if_any())
        return;
    split_at(pages.end);
    struct protection **link = split_at(pages.start);
    uintptr_t at = pages.start;
    while (*link && (*link)->pages.start < pages.end) {
        struct protection *old = *link;
        if (logs && allowed != USUAL)
            log_change(at, old->pages.start);
        if (logs && allowed != old->allowed)
            log_change(old->pages.start, old->pages.end);
        at = old->pages.end;
        *link = old->next;
        kernel_free(old);
    }
    if (allowed != USUAL) {
        if (logs)
            log_change(at, pages.end);
        insert(link, pages, allowed);
        heap_watch(pages);
    }
    join_neighbours();
}

static struct area pages_at(uintptr_t address, size_t size)
{
    return (struct area){address, address + align_up(size, PAGE_BYTES)};
}

/* Returns the live block that has the pages, or NULL. The last page may reach past its end. */
static struct block *block_of(struct area pages)
{
    struct block *block = heap_find(pages.start);
    if (!block || block->freed || pages.end < pages.start ||
        pages.end > align_up(block->start + block->size, PAGE_BYTES))
        return NULL;
    kernel_observe((const void *)block->start);
    return block;
}

static void wipe(struct area pages)
{
    log_change(pages.start, pages.end);
    sparse_clear((void *)pages.start, pages.end - pages.start);
}

static long map_shared_file(struct file *file, size_t size, int allowed, off_t offset)
{
    if ((allowed & PROT_WRITE) && (file->description.flags & O_ACCMODE) != O_RDWR)
        return -EACCES;
    char *bytes = node_map(file->node, (size_t)offset + size);
    return bytes ? (long)(bytes + offset)
                 : kernel_lacks(ENOMEM, "maps a file again, far beyond its first mapping");
}

/* An address that is only a hint is ignored. */
static long place_mapping(uintptr_t address, size_t size, int flags)
{
    if (!(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE))) {
        void *memory = allocation_map(size, kernel_caller());
        return memory ? (long)memory : -ENOMEM;
    }
    const struct block *block = block_of(pages_at(address, size));
    if (address % PAGE_BYTES)
        return -EINVAL;
    if (!block || block->is_file)
        return kernel_lacks(ENOMEM, "maps memory at an address of its own choice");
    if (flags & MAP_FIXED_NOREPLACE)
        return -EEXIST;
    kernel_change_unordered((const void *)block->start);
    wipe(pages_at(address, size));
    return (long)address;
}

static long model_mmap(uintptr_t address, size_t size, int allowed, int flags, int number,
                       off_t offset)
{
    if (!size || offset < 0 || offset % PAGE_BYTES || !(flags & MAP_TYPE))
        return -EINVAL;
    if (size > MAX_LARGE_BLOCK)
        return -ENOMEM;
    if (allowed & PROT_EXEC)
        return kernel_lacks(EACCES, "maps executable memory");
    if (!(flags & MAP_ANONYMOUS) || (flags & MAP_FIXED))
        engine_yield(0, kernel_caller());
    size = align_up(size, PAGE_BYTES);
    struct description *description = flags & MAP_ANONYMOUS ? NULL : descriptor_find(number);
    struct file *file = description ? descriptor_as(number, &file_type) : NULL;
    if (!description && !(flags & MAP_ANONYMOUS))
        return -EBADF;
    if (description && (description->flags & O_ACCMODE) == O_WRONLY)
        return -EACCES;
    if (description && (file ? !S_ISREG(file->node->mode) : !S_ISCHR(description->type->mode)))
        return -ENODEV;
    if (file && (flags & MAP_SHARED))
        return flags & MAP_FIXED ? kernel_lacks(ENOMEM, "maps a file at an address of its choice")
                                 : map_shared_file(file, size, allowed, offset);
    long start = place_mapping(address, size, flags);
    if (start < 0)
        return start;
    if (file)
        kernel_observe(file->node);
    if (file && (size_t)offset < file->node->size)
        sparse_copy((void *)start, node_content(file->node) + offset,
                    MIN(size, file->node->size - (size_t)offset));
    protect(pages_at((uintptr_t)start, size), allowed & USUAL, false);
    return start;
}

static bool is_unmapped(struct area pages)
{
    const struct protection *protection = kernel()->protections;
    while (protection && protection->pages.end < pages.end)
        protection = protection->next;
    return protection && protection->allowed == UNMAPPED && protection->pages.start <= pages.start;
}

/* A block is freed when the last of its pages goes. */
static long model_munmap(uintptr_t address, size_t size)
{
    struct area pages = pages_at(address, size);
    if (!size || address % PAGE_BYTES)
        return -EINVAL;
    const struct block *block = heap_find(address);
    if (!block || block->is_file)
        return 0;
    struct area whole = pages_at(block->start, block->size);
    pages.end = MIN(pages.end, whole.end);
    if (pages.start != whole.start || pages.end != whole.end) {
        engine_yield(0, kernel_caller());
        kernel_change_unordered((const void *)block->start);
        protect(pages, UNMAPPED, true);
        if (!is_unmapped(whole))
            return 0;
    }
    allocation_free((void *)whole.start, kernel_caller());
    protect(whole, USUAL, false);
    return 0;
}

/* All mappings of a file share their addresses, so they have no protections. */
static long model_mprotect(uintptr_t address, size_t size, int allowed)
{
    struct area pages = pages_at(address, size);
    if (address % PAGE_BYTES)
        return -EINVAL;
    if (allowed & PROT_EXEC)
        return kernel_lacks(EACCES, "maps executable memory");
    const struct block *block = block_of(pages);
    if (!block && size && !heap_holds(address))
        return kernel_lacks(EACCES, "protects memory that is not from mmap or malloc");
    if (!block || block->is_file || !size)
        return block || !size ? 0 : -ENOMEM;
    if (is_unmapped(pages))
        return -ENOMEM;
    kernel_change_unordered((const void *)block->start);
    protect(pages, allowed & USUAL, true);
    return 0;
}

static long model_mremap(uintptr_t address, size_t old_size, size_t size, int flags)
{
    struct area old = pages_at(address, old_size), kept = pages_at(address, size);
    const struct block *block = block_of(old);
    if (!size || !old_size || address % PAGE_BYTES)
        return -EINVAL;
    if (flags & ~MREMAP_MAYMOVE)
        return kernel_lacks(EINVAL, "moves a mapping to an address of its own choice");
    if (!block || block->is_file)
        return !block ? -EFAULT : block_of(kept) ? (long)address : -ENOMEM;
    if (kept.end < old.end)
        model_munmap(kept.end, old.end - kept.end);
    if (kept.end <= old.end)
        return (long)address;
    long start = flags ? model_mmap(0, size, USUAL, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : -ENOMEM;
    if (start >= 0) {
        sparse_copy((void *)start, (void *)address, old.end - old.start);
        model_munmap(address, old_size);
    }
    return start;
}

/* Allocators count on pages that they have given back to read as zero. */
static long model_madvise(uintptr_t address, size_t size, int advice)
{
    struct area pages = pages_at(address, size);
    if (address % PAGE_BYTES)
        return -EINVAL;
    if (advice != MADV_DONTNEED)
        return 0;
    engine_yield(0, kernel_caller());
    const struct block *block = block_of(pages);
    if (block && !block->is_file)
        wipe((struct area){address, MIN(pages.end, block->start + block->size)});
    return 0;
}

const struct system_binding mapping_calls[] = {
    LOCAL_CALL(mmap, model_mmap),          LOCAL_CALL(munmap, model_munmap),
    SHARED_CALL(mprotect, model_mprotect), SHARED_CALL(mremap, model_mremap),
    LOCAL_CALL(madvise, model_madvise),    {0},
};
