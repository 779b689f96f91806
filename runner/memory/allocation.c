/* malloc and its kin, on the checked heap. */
#include "runner/memory/allocation.h"

#include "runner/calls/tokens.h"
#include "runner/fiber/model.h"
#include "runner/loader/modules.h"
#include "runner/memory/hooks.h"
#include "runner/os/effects.h"
#include "runner/os/inputs.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { UNINITIALISED_BYTE = 0xbe, BYTES_PER_EVENT = 64, REUSABLE = 4, MAX_SHIFT = 67 };

/* The blocks that this run has freed, newest first. */
static struct {
    uint64_t run;
    struct block *blocks[REUSABLE];
} freed;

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
    if (!engine_fault_at(FAULT_ALLOCATION, named ? 0 : pc))
        return false;
    history->failed_allocation = place;
    return true;
}

static struct block *new_block(size_t size, size_t alignment, uintptr_t pc)
{
    runtime.engine.faults_offered |= bit(FAULT_ALLOCATION);
    if (UNLIKELY(has_bit(runtime.engine.current->faults, FAULT_ALLOCATION)) && may_fail(pc))
        return NULL;
    if (UNLIKELY(inputs_vary(INPUT_ADDRESS)))
        heap_allocate(runtime.log.thread, address_noise() % MAX_SHIFT * HEAP_ALIGNMENT,
                      HEAP_ALIGNMENT);
    return heap_allocate(runtime.log.thread, size, alignment);
}

static void *allocate(size_t size, size_t alignment, int fill, uintptr_t pc)
{
    struct block *block = may_reuse(pc) ? reuse(size, alignment) : NULL;
    if (!block)
        block = new_block(size, alignment, pc);
    if (!block) {
        errno = ENOMEM;
        return NULL;
    }
    inputs_note(INPUT_ADDRESS, block->start);
    if (size >= PAGE_BYTES)
        engine_spend(size / BYTES_PER_EVENT);
    return memset((void *)block->start, fill, size);
}

static void *allocation_make(size_t size, size_t alignment, uintptr_t pc)
{
    return allocate(size, alignment, UNINITIALISED_BYTE, pc);
}

/* Memory from libc itself, as getline and realpath give, goes back to libc. */
static bool is_libc_memory(const void *pointer, uintptr_t pc)
{
    if (heap_holds((uintptr_t)pointer) || tokens_hold((uintptr_t)pointer))
        return false;
    if (modules_hold((uintptr_t)pointer) || engine_stacks_hold((uintptr_t)pointer) ||
        (uintptr_t)pointer < PAGE_BYTES)
        engine_fail(KIND_CRASH, "frees memory that is not from malloc");
    effects_begin(pc);
    return true;
}

static struct block *block_to_free(const void *pointer)
{
    struct block *block = heap_find((uintptr_t)pointer);
    if (!block || block->start != (uintptr_t)pointer)
        engine_fail(KIND_CRASH, "frees a pointer that is not the start of a block");
    return block;
}

static void release(struct block *block, unsigned point, uintptr_t pc)
{
    trace_unchecked(EVENT_FREE, point, block->start, MAX(block->size, 1), pc);
    if (block->freed)
        engine_fail(KIND_DOUBLE_FREE, "frees a block of %u bytes that is already free",
                    block->size);
    heap_release(block);
    runtime.engine.faults_offered |= bit(FAULT_REUSE);
    if (may_reuse(pc)) {
        memmove(freed.blocks + 1, freed.blocks, (REUSABLE - 1) * sizeof(struct block *));
        freed.blocks[0] = block;
    }
}

/* A token stands for the caller's memory, which the subject may free. */
void allocation_free(void *pointer, uintptr_t pc)
{
    if (!pointer || tokens_hold((uintptr_t)pointer))
        return;
    if (is_libc_memory(pointer, pc))
        free(pointer);
    else
        release(block_to_free(pointer), engine_site(pointer, pc), pc);
}

/* The block always moves, so that a stale pointer is always an error. */
static void *reallocate(void *pointer, size_t size, uintptr_t pc)
{
    if (!pointer)
        return allocation_make(size, HEAP_ALIGNMENT, pc);
    if (is_libc_memory(pointer, pc))
        return realloc(pointer, size);
    struct block *block = block_to_free(pointer);
    void *moved = size ? allocation_make(size, HEAP_ALIGNMENT, pc) : NULL;
    if (size && !moved)
        return NULL;
    unsigned point = engine_site(pointer, pc);
    if (moved)
        memcpy(moved, pointer, MIN(size, block->size));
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
    if (!pointer)
        return 0;
    return heap_holds((uintptr_t)pointer) ? block_to_free(pointer)->size
                                          : malloc_usable_size(pointer);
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

__attribute__((format(printf, 2, 0))) static int format_new(char **text, const char *format,
                                                            va_list arguments, uintptr_t pc)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *memory = length < 0 ? NULL : allocation_make((size_t)length + 1, HEAP_ALIGNMENT, pc);
    return memory ? vsnprintf(*text = memory, (size_t)length + 1, format, arguments) : -1;
}

__attribute__((format(printf, 2, 0))) static int model_vasprintf(char **text, const char *format,
                                                                 va_list arguments)
{
    return format_new(text, format, arguments, CALLER_PC);
}

__attribute__((format(printf, 3, 0))) static int
model_vasprintf_chk(char **text, int flag, const char *format, va_list arguments)
{
    (void)flag;
    return format_new(text, format, arguments, CALLER_PC);
}

__attribute__((format(printf, 2, 3))) static int model_asprintf(char **text, const char *format,
                                                                ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = format_new(text, format, arguments, CALLER_PC);
    va_end(arguments);
    return length;
}

static void *model_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    if ((flags & MAP_FIXED) && heap_holds((uintptr_t)address))
        engine_unmodelled("maps over its own memory");
    if (!(flags & MAP_ANONYMOUS) || (flags & MAP_FIXED) || (protection & PROT_EXEC)) {
        effects_begin(CALLER_PC);
        return mmap(address, size, protection, flags, fd, offset);
    }
    void *memory = allocate(align_up(size, PAGE_BYTES), PAGE_BYTES, 0, CALLER_PC);
    return memory ? memory : MAP_FAILED;
}

/* Part of a mapping stays, for those who trim one to align it. */
static int model_munmap(void *address, size_t size)
{
    struct block *block = heap_find((uintptr_t)address);
    if (!heap_holds((uintptr_t)address)) {
        effects_begin(CALLER_PC);
        return munmap(address, size);
    }
    if (block && block->start == (uintptr_t)address && align_up(size, PAGE_BYTES) >= block->size)
        allocation_free(address, CALLER_PC);
    return 0;
}

/* Allocators count on pages that they have given back to read as zero. */
static int model_madvise(void *address, size_t size, int advice)
{
    if (advice == MADV_DONTNEED && heap_holds((uintptr_t)address)) {
        hooks_access(EVENT_WRITE, address, size, CALLER_PC);
        memset(address, 0, size);
    }
    return 0;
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
    BIND(asprintf, model_asprintf),
    BIND(vasprintf, model_vasprintf),
    BIND(__vasprintf_chk, model_vasprintf_chk),
    BIND(mmap, model_mmap),
    BIND(mmap64, model_mmap),
    BIND(munmap, model_munmap),
    BIND(madvise, model_madvise),
    {0},
};
