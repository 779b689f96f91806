#include "runner/os/kernel.h"

#include "runner/memory/journal.h"
#include "runner/memory/sparse.h"
#include "runner/os/descriptor.h"
#include "runner/threads/interrupt.h"

#include <stdarg.h>

enum { VERSIONS = 4096, USUAL_MASK = 022 };

static struct kernel *state;

/* Events on an object are events on one of these counts of changes. So a loop that polls is seen as
 * a spin, and the counts are no part of the state. Objects that share one only conflict more. */
static uint32_t versions[VERSIONS];

struct kernel *kernel(void)
{
    if (!state) {
        journal_save((void *)&state, sizeof(struct kernel *));
        state = kernel_allocate(sizeof *state);
        state->mask = USUAL_MASK;
        descriptors_start();
    }
    return state;
}

struct kernel *kernel_if_any(void)
{
    return state;
}

void *kernel_allocate(size_t size)
{
    struct block *block = heap_allocate(runtime.log.thread, size, HEAP_ALIGNMENT);
    if (!block)
        engine_unmodelled("fills the heap with files");
    block->of_system = true;
    if (!sparse_holds(block->start))
        memset((void *)block->start, 0, size);
    return (void *)block->start;
}

void *kernel_resize(void *memory, size_t size)
{
    void *moved = kernel_allocate(size);
    if (memory)
        sparse_copy(moved, memory, MIN(size, heap_find((uintptr_t)memory)->size));
    kernel_free(memory);
    return moved;
}

char *kernel_copy_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(kernel_allocate(size), text, size);
}

void kernel_free(void *memory)
{
    if (memory)
        heap_release(heap_find((uintptr_t)memory));
}

static uint32_t *version_of(const void *object)
{
    uintptr_t address = (uintptr_t)object;
    return &versions[heap_holds(address) ? hash_mix(0, address) % VERSIONS
                                         : address / 8 % VERSIONS];
}

static uint64_t filter_of(const uint32_t *version)
{
    return (uint64_t)1 << (version - versions) % 64;
}

static uintptr_t queue_of(const struct thread *thread)
{
    return (uintptr_t)&thread->system;
}

void kernel_observe(const void *object)
{
    const uint32_t *version = version_of(object);
    runtime.engine.current->system.observed |= filter_of(version);
    trace_access(EVENT_LOAD, EVENT_ACQUIRES, version, sizeof *version, kernel_caller());
}

static void change(const void *object, unsigned flags)
{
    uint32_t *version = version_of(object);
    trace_access(EVENT_UPDATE, flags, version, sizeof *version, kernel_caller());
    JOURNAL(*version);
    ++*version;
    FOR_EACH_BIT (id, runtime.engine.sets.live) {
        const struct thread *thread = &runtime.engine.threads[id];
        if (thread->queue == queue_of(thread) && (thread->system.observed & filter_of(version)))
            queue_wake(queue_of(thread), 1, kernel_caller());
    }
}

void kernel_change(const void *object)
{
    change(object, EVENT_ACQ_REL);
}

void kernel_change_unordered(const void *object)
{
    change(object, 0);
}

void kernel_expect(int64_t time)
{
    struct system_state *self = &runtime.engine.current->system;
    self->expected = MIN(self->expected, time);
}

int kernel_await(int64_t deadline)
{
    struct thread *self = runtime.engine.current;
    if (deadline <= time_after(0))
        return -ETIMEDOUT;
    trace_abstract(EVENT_WAIT, 0, 0, kernel_caller());
    int64_t end = MIN(deadline, self->system.expected);
    if (!interrupt_accept(INTERRUPT_ANY, kernel_caller()) && interrupt_came())
        return -EINTR;
    enum wakeup wakeup = queue_join(queue_of(self), end, false);
    bool blocks = wakeup == WAKEUP_SIGNALLED;
    if (blocks)
        wakeup = queue_block(kernel_caller());
    if (interrupt_came())
        return -EINTR;
    if (!blocks)
        engine_yield(0, kernel_caller());
    bool is_late = wakeup == WAKEUP_TIMED_OUT && deadline < self->system.expected;
    self->system.expected = NO_DEADLINE;
    return is_late ? -ETIMEDOUT : 0;
}

/* The system call has made its scheduling point already. */
static void log_access(enum event_kind kind, const void *memory, size_t size)
{
    uintptr_t pc = kernel_caller();
    if (size)
        trace_access(kind, sites_contain(&runtime.sites, pc) ? EVENT_POINT : 0, memory, size, pc);
}

void kernel_reads(const void *memory, size_t size)
{
    log_access(EVENT_READ, memory, size);
}

void kernel_writes(void *memory, size_t size)
{
    log_access(EVENT_WRITE, memory, size);
}

void kernel_get(void *to, const void *memory, size_t size)
{
    kernel_reads(memory, size);
    memmove(to, memory, size);
}

void kernel_put(void *memory, const void *from, size_t size)
{
    kernel_writes(memory, size);
    memmove(memory, from, size);
}

long kernel_lacks(int error, const char *format, ...)
{
    char what[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    snprintf(runtime.lacking, sizeof runtime.lacking,
             "%.100s, which duet does not model, and gets %.20s", what, strerrorname_np(error));
    return -error;
}
