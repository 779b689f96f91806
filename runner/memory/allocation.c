/* malloc and its kin, on the checked heap. */
#include "runner/memory/allocation.h"

#include "runner/calls/tokens.h"
#include "runner/fiber/model.h"
#include "runner/loader/libc.h"
#include "runner/memory/sparse.h"
#include "runner/os/inputs.h"
#include "runner/program/program.h"
#include "runner/program/uninitialised.h"

enum { BYTES_PER_EVENT = 64, REUSABLE = 4, MAX_SHIFT = 67 };

/* The blocks that this run has freed, newest first. */
static struct {
    uint64_t run;
    struct block *blocks[REUSABLE];
} freed;

static allocation_watcher watcher;

void allocation_watch(allocation_watcher changed)
{
    watcher = changed;
}

void allocation_announce(const struct block *block)
{
    if (UNLIKELY(watcher))
        watcher(block);
}

/* Under a variation of addresses, this decides where the next block lies. */
static uint64_t address_noise(void)
{
    return hash_mix(runtime.input_variation.number, runtime.inputs.digests[INPUT_ADDRESS]);
}

/* When memory may be used again, what one thread frees decides what another gets. */
static bool may_reuse(uintptr_t pc)
{
    if (!UNLIKELY(has_bit(runtime.engine.options.faults, FAULT_REUSE) ||
                  inputs_vary(INPUT_ADDRESS)))
        return false;
    model_update(KEY_ALLOCATOR, pc);
    if (freed.run != runtime.engine.runs)
        freed = (__typeof__(freed)){.run = runtime.engine.runs};
    return true;
}

static struct block *reuse(size_t size, size_t alignment)
{
    for (unsigned i = 0; i < REUSABLE; i++) {
        struct block *block = freed.blocks[i];
        if (!block || !block->freed || block->size != size || block->start % alignment)
            continue;
        if (inputs_vary(INPUT_ADDRESS) ? address_noise() % 2 : !engine_fault(FAULT_REUSE))
            return NULL;
        heap_reuse(block);
        return block;
    }
    return NULL;
}

/* Many allocations go through one wrapper, so each is known by its place on the stack too. */
__attribute__((noinline)) static bool may_fail(uintptr_t pc)
{
    struct history *history = &runtime.execution.history;
    uint64_t place =
        hash_mix(pc, runtime.engine.current->call_frame - (uintptr_t)__builtin_frame_address(0));
    /* A serial order that is to explain a failed allocation never avoids that one. */
    bool named = runtime.order && runtime.order->allocation == place;
    history->reaches_allocation |= named;
    if ((runtime.order && runtime.order->fails_only_there && !named) ||
        !engine_fault_at(FAULT_ALLOCATION, named ? 0 : pc))
        return false;
    runtime.engine.last_fault = pc;
    history->failed_allocation = place;
    return true;
}

static struct block *new_block(size_t size, size_t alignment, uintptr_t pc)
{
    engine_offer_allocation(pc);
    if (UNLIKELY(has_bit(runtime.engine.current->faults, FAULT_ALLOCATION)) && may_fail(pc))
        return NULL;
    if (UNLIKELY(inputs_vary(INPUT_ADDRESS)))
        heap_allocate(runtime.log.thread, address_noise() % MAX_SHIFT * HEAP_ALIGNMENT,
                      HEAP_ALIGNMENT);
    struct block *block = heap_allocate(runtime.log.thread, size, alignment);
    /* A real machine would have the memory, so NULL would hide the code that uses it. */
    if (UNLIKELY(!block) && MAX(size, alignment) <= MAX_SMALL_BLOCK)
        engine_limit("fills duet's heap with small blocks");
    return block;
}

/* What libc allocates meets no faults, since libc is not under test. */
static struct block *block_for(size_t size, size_t alignment, uintptr_t pc)
{
    if (UNLIKELY(libc_has_code_at(pc))) {
        struct block *block = heap_allocate(runtime.log.thread, size, alignment);
        if (block)
            block->of_system = true;
        return block;
    }
    struct block *block = may_reuse(pc) ? reuse(size, alignment) : NULL;
    return block ? block : new_block(size, alignment, pc);
}

static void *allocate(size_t size, size_t alignment, int fill, uintptr_t pc)
{
    struct block *block = block_for(size, alignment, pc);
    if (!block) {
        errno = ENOMEM;
        return NULL;
    }
    inputs_note(INPUT_ADDRESS, block->start);
    if (UNLIKELY(program_is_running()))
        uninitialised_note_block(block, pc);
    allocation_announce(block);
    if (size >= PAGE_BYTES)
        engine_spend(MIN(size, (size_t)MAX_SMALL_BLOCK) / BYTES_PER_EVENT);
    if (UNLIKELY(sparse_holds(block->start)))
        return (void *)block->start;
    return memset((void *)block->start, fill, size);
}

static void *allocation_make(size_t size, size_t alignment, uintptr_t pc)
{
    return allocate(size, alignment, UNINITIALISED_BYTE, pc);
}

void *allocation_map(size_t size, uintptr_t pc)
{
    return allocate(size, PAGE_BYTES, 0, pc);
}

static struct block *block_to_free(const void *pointer)
{
    struct block *block = heap_find((uintptr_t)pointer);
    if (!heap_holds((uintptr_t)pointer))
        engine_fail(KIND_CRASH, "frees memory that is not from malloc");
    if (!block || block->start != (uintptr_t)pointer)
        engine_fail(KIND_CRASH, "frees a pointer that is not the start of a block");
    return block;
}

static void release(struct block *block, unsigned point, uintptr_t pc)
{
    trace_unchecked(EVENT_FREE, point, block->start, MAX(block->size, 1), pc);
    if (block->freed)
        engine_fail(KIND_DOUBLE_FREE, "frees a block of %zu bytes that is already free",
                    block->size);
    heap_release(block);
    allocation_announce(block);
    runtime.engine.faults_offered |= block->of_system ? 0 : bit(FAULT_REUSE);
    if (!block->of_system && may_reuse(pc)) {
        memmove(freed.blocks + 1, freed.blocks, (REUSABLE - 1) * sizeof(struct block *));
        freed.blocks[0] = block;
    }
}

static uintptr_t place_of_free(const void *pointer, uintptr_t pc)
{
    uintptr_t place = libc_place(pc, (uintptr_t)pointer);
    return place ? place : pc;
}

/* A token stands for the caller's memory, which the subject may free. */
void allocation_free(void *pointer, uintptr_t pc)
{
    if (!pointer || tokens_hold((uintptr_t)pointer))
        return;
    pc = place_of_free(pointer, pc);
    release(block_to_free(pointer), engine_site(pointer, pc), pc);
}

static void copy_block(void *to, const struct block *block, size_t size)
{
    if (!sparse_holds((uintptr_t)to))
        memcpy(to, (const void *)block->start, size);
    else
        sparse_copy(to, (const void *)block->start, size);
}

/* The block always moves, so that a stale pointer is always an error. */
static void *reallocate(void *pointer, size_t size, uintptr_t pc)
{
    if (!pointer)
        return allocation_make(size, HEAP_ALIGNMENT, pc);
    struct block *block = block_to_free(pointer);
    void *moved = size ? allocation_make(size, HEAP_ALIGNMENT, pc) : NULL;
    if (size && !moved)
        return NULL;
    pc = place_of_free(pointer, pc);
    unsigned point = engine_site(pointer, pc);
    if (moved)
        copy_block(moved, block, MIN(size, block->size));
    release(block, point, pc);
    return moved;
}

static size_t product(size_t count, size_t size)
{
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

static void *model_malloc(size_t size)
{
    return allocation_make(size, HEAP_ALIGNMENT, CALLER_PC);
}

static void *model_calloc(size_t count, size_t size)
{
    return allocate(product(count, size), HEAP_ALIGNMENT, 0, CALLER_PC);
}

static void *model_realloc(void *pointer, size_t size)
{
    return reallocate(pointer, size, CALLER_PC);
}

static void *model_reallocarray(void *pointer, size_t count, size_t size)
{
    return reallocate(pointer, product(count, size), CALLER_PC);
}

static void model_free(void *pointer)
{
    allocation_free(pointer, CALLER_PC);
}

static bool is_power_of_two(size_t number)
{
    return number && !(number & (number - 1));
}

static void *model_aligned_alloc(size_t alignment, size_t size)
{
    if (is_power_of_two(alignment))
        return allocation_make(size, alignment, CALLER_PC);
    errno = EINVAL;
    return NULL;
}

static int model_posix_memalign(void **pointer, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *memory = allocation_make(size, alignment, CALLER_PC);
    if (!memory)
        return ENOMEM;
    *pointer = memory;
    return 0;
}

static void *model_valloc(size_t size)
{
    return allocation_make(size, PAGE_BYTES, CALLER_PC);
}

static size_t model_usable_size(void *pointer)
{
    return pointer ? block_to_free(pointer)->size : 0;
}

static char *duplicate(const char *text, size_t limit, uintptr_t pc)
{
    unsigned point = engine_site(text, pc);
    size_t length = strnlen(text, limit);
    trace_access(EVENT_READ, point, text, MIN(length + 1, limit), pc);
    char *copy = allocate(length + 1, HEAP_ALIGNMENT, 0, pc);
    return copy ? memcpy(copy, text, length) : NULL;
}

static char *model_strdup(const char *text)
{
    return duplicate(text, SIZE_MAX, CALLER_PC);
}

static char *model_strndup(const char *text, size_t limit)
{
    return duplicate(text, limit, CALLER_PC);
}

const struct binding allocation_bindings[] = {
    BIND(malloc, model_malloc),
    BIND(calloc, model_calloc),
    BIND(realloc, model_realloc),
    BIND(reallocarray, model_reallocarray),
    BIND(free, model_free),
    BIND(free_sized, model_free),
    BIND(free_aligned_sized, model_free),
    BIND(aligned_alloc, model_aligned_alloc),
    BIND(memalign, model_aligned_alloc),
    BIND(posix_memalign, model_posix_memalign),
    BIND(valloc, model_valloc),
    BIND(malloc_usable_size, model_usable_size),
    BIND(strdup, model_strdup),
    BIND(strndup, model_strndup),
    BIND(__strdup, model_strdup),
    BIND(__strndup, model_strndup),
    {0},
};
