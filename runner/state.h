/* Looks at the subject's state as the last run left it. */
#ifndef DUET_RUNNER_STATE_H
#define DUET_RUNNER_STATE_H

#include "model/facts.h"
#include "model/history.h"

/* Returns what the test's call number `index` made. */
struct variable runner_variable(uint32_t index);

/* Whether that is an object which can be passed to a call. */
bool runner_usable(uint32_t index);

/* Walk the memory that the roots and the variables of the test's first `calls` calls reach. The
 * first is quicker, since it looks for no leaks. */
uint64_t runner_state_hash(uint32_t calls);
struct state runner_state(uint32_t calls);

/* Returns a hash of the bytes that differ from the saved state, or 0 when none does. */
uint64_t runner_memory_digest(void);

/* Whether memory differs from the saved state. */
bool runner_state_changed(void);

/* Returns the number of bytes that the subject's heap has given out. */
size_t runner_heap_size(void);

/* Returns how many threads of the subject's own are alive. */
unsigned runner_background_threads(void);

/* Returns what pthread_self gives the calls of a prefix. */
uintptr_t runner_prefix_thread(void);

/* Whether the address is on a stack, thread-local, or in a block that the saved state lacks. */
bool runner_is_private(uintptr_t address);

/* Whether the address is in the worker's own memory, as the state of the models and thread-local
 * variables are. Such an address depends on how duet was linked. */
bool runner_owns(uintptr_t address);

/* Whether the address belongs to libc or to the models, as a stream or a descriptor does. */
bool runner_is_systems(uintptr_t address);

/* Whether the address is in the subject's own live memory: not on a stack, in a freed block or in
 * an out-parameter. */
bool runner_is_field(uintptr_t address);

/* Read and write up to 8 bytes of the subject's memory. */
uint64_t runner_peek(uintptr_t address, size_t size);
void runner_poke(uintptr_t address, size_t size, uint64_t value);

/* Returns the start of the subject's heap block that holds the address, or 0. */
uintptr_t runner_block_start(uintptr_t address);

/* Whether the program of `duet test` waits in duet_start_exploring. */
bool runner_program_is_paused(void);

#endif
