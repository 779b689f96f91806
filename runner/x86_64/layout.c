#include "runner/x86_64/layout.h"

#include "base/bits.h"

#include <sys/mman.h>

#define CEILING ((uintptr_t)0x300000000000)
#define RANDOM_RANGE ((uintptr_t)1 << 42)

enum { LARGEST_GAP = 4 << 20 }; /* that aligning a library to a huge page can leave */

static char *fill(void *address, size_t size, int flags)
{
    return mmap(address, size, PROT_NONE, flags | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                0);
}

/* The kernel takes the highest gap that fits, so every gap above a ceiling is filled. */
void layout_pin(void)
{
    uintptr_t lowest = (uintptr_t)fill(NULL, LARGEST_GAP, 0);
    uintptr_t ceiling = MIN(CEILING, lowest & -RANDOM_RANGE);
    if (fill((void *)ceiling, lowest - ceiling, MAP_FIXED_NOREPLACE) == MAP_FAILED)
        return;
    for (size_t size = LARGEST_GAP / 2; size >= PAGE_BYTES; size /= 2) {
        char *gap;
        while ((gap = fill(NULL, size, 0)) != MAP_FAILED && (uintptr_t)gap >= ceiling)
            continue;
        munmap(gap, size);
    }
}
