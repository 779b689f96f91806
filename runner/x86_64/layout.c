#include "runner/x86_64/layout.h"

#include "base/bits.h"

#include <sys/mman.h>
#include <sys/personality.h>
#include <unistd.h>

#define CEILING ((uintptr_t)0x300000000000)
#define QUERY_PERSONA 0xffffffffUL
#define RANDOM_RANGE ((uintptr_t)1 << 42)

enum { LARGEST_GAP = 4 << 20 }; /* that aligning a library to a huge page can leave */

static char *fill(void *address, size_t size, int flags)
{
    return mmap(address, size, PROT_NONE, flags | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                0);
}

/* The kernel takes the highest gap that fits, so every gap above a ceiling is filled. */
static bool fill_top(void)
{
    uintptr_t lowest = (uintptr_t)fill(NULL, LARGEST_GAP, 0);
    uintptr_t ceiling = MIN(CEILING, lowest & -RANDOM_RANGE);
    if (fill((void *)ceiling, lowest - ceiling, MAP_FIXED_NOREPLACE) == MAP_FAILED)
        return false;
    for (size_t size = LARGEST_GAP / 2; size >= PAGE_BYTES; size /= 2) {
        char *gap;
        while ((gap = fill(NULL, size, 0)) != MAP_FAILED && (uintptr_t)gap >= ceiling)
            continue;
        munmap(gap, size);
    }
    return true;
}

/* Under a limit on the address space, the filling fails. */
void layout_pin(char **arguments)
{
    if (fill_top())
        return;
    int persona = personality(QUERY_PERSONA);
    if (persona >= 0 && !(persona & ADDR_NO_RANDOMIZE) &&
        personality((unsigned long)persona | ADDR_NO_RANDOMIZE) >= 0)
        execv("/proc/self/exe", arguments);
}
