#include "runner/state.h"

#include "runner/calls/calls.h"
#include "runner/fiber/engine.h"
#include "runner/fiber/tls.h"
#include "runner/memory/snapshot.h"
#include "runner/memory/walk.h"

#include <unistd.h>

static bool is_freed(uintptr_t address)
{
    const struct block *block = heap_find(address);
    return block && block->freed;
}

struct variable runner_variable(uint32_t index)
{
    return runtime.subject.variables[index];
}

bool runner_usable(uint32_t index)
{
    const struct variable *variable = &runtime.subject.variables[index];
    return variable->live && !is_freed(variable->value);
}

uintptr_t runner_block_start(uintptr_t address)
{
    const struct block *block = heap_find(address);
    return block ? block->start : 0;
}

uint64_t runner_state_hash(uint32_t calls)
{
    return walk_hash(calls);
}

struct state runner_state(uint32_t calls)
{
    return walk_state(calls);
}

uint64_t runner_memory_digest(void)
{
    return snapshot_hash();
}

bool runner_state_changed(void)
{
    return snapshot_changed();
}

size_t runner_heap_size(void)
{
    return runtime.heap.size;
}

unsigned runner_background_threads(void)
{
    return count_bits(runtime.engine.sets.live);
}

uintptr_t runner_prefix_thread(void)
{
    return runtime.engine.threads[0].tls;
}

bool runner_is_private(uintptr_t address)
{
    if (heap_holds(address))
        return snapshot_lacks(address);
    return engine_stacks_hold(address) || tls_holds(address);
}

bool runner_owns(uintptr_t address)
{
    extern char __executable_start[];
    address &= ~TRACE_ABSTRACT;
    return (address >= (uintptr_t)__executable_start && address < (uintptr_t)sbrk(0)) ||
           tls_holds(address);
}

bool runner_is_systems(uintptr_t address)
{
    address &= ~TRACE_ABSTRACT;
    const struct block *block = heap_find(address);
    return block ? block->of_system && !block->is_file
                 : runner_owns(address) ||
                       (address >= runtime.libc.data.start && address < runtime.libc.data.end);
}

bool runner_is_field(uintptr_t address)
{
    return !(address & TRACE_ABSTRACT) && !engine_stacks_hold(address) && !is_freed(address) &&
           !calls_is_out_slot(address);
}

uint64_t runner_peek(uintptr_t address, size_t size)
{
    return trace_peek(address, size);
}

void runner_poke(uintptr_t address, size_t size, uint64_t value)
{
    memcpy((void *)address, &value, MIN(size, sizeof value));
}
