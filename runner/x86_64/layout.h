/* The address space of a worker. Fixed addresses make a schedule replay in any process. */
#ifndef DUET_RUNNER_X86_64_LAYOUT_H
#define DUET_RUNNER_X86_64_LAYOUT_H

#include <stdint.h>

enum { PAGE_BYTES = 4096 };

/* The bits that an address uses. Lock-free code keeps tags in the others. */
#define ADDRESS_MASK (((uint64_t)1 << 48) - 1)

/* The worker's large mappings lie far from the subject's libraries, so that they do not come
 * between them. Makefile.am links the worker itself at 0x0b0000000000. */
#define ARENA_BASE ((uintptr_t)0x080000000000)
#define SIGNAL_STACK_BASE ((uintptr_t)0x0c0000000000)
#define ENVIRONMENT_BASE ((uintptr_t)0x0c8000000000)
#define TOKENS_BASE ((uintptr_t)0x0d0000000000)
#define OUT_SLOTS_BASE ((uintptr_t)0x0d8000000000)
#define STACKS_BASE ((uintptr_t)0x0e0000000000)
#define HEAP_SHADOW ((uintptr_t)0x0f0000000000)

/* The search for leaks tries each word as a pointer, also shifted and at every offset. A few small
 * numbers side by side would often spell a round address, so the heap has none. */
#define HEAP_BASE ((uintptr_t)0x10b690000000)
#define SPARSE_BASE ((uintptr_t)0x11b690000000)
#define HEAP_END ((uintptr_t)0x19b690000000) /* of the small blocks and the large ones */

/* Makes later mappings, such as the subject's libraries, lie at the same addresses in every
 * process. Containers often refuse to turn address randomisation off, so that is the last resort,
 * for which the program starts again with `arguments`. */
void layout_pin(char **arguments);

#endif
