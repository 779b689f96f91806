/* What the models of system calls share. All their state is on the subject's heap, so snapshots
 * restore it and the oracle compares it. A model returns its result, or the negated error. */
#ifndef DUET_RUNNER_OS_KERNEL_H
#define DUET_RUNNER_OS_KERNEL_H

#include "runner/fiber/model.h"

#include <sys/syscall.h>
#include <sys/types.h>

/* The same on every machine, so that a schedule replays on all. */
enum { PROCESS_ID = 4000000 };
#define MEMORY_BYTES (UINT64_C(16) << 30)
#define FREE_BYTES (MEMORY_BYTES / 2)

struct kernel {
    struct slot *slots; /* by descriptor */
    int slot_count;
    mode_t mask;
    char *directory;    /* the working one, or NULL while it is the worker's */
    struct name *names; /* the overlay on the real files */
    struct socket *bound;
    struct interest *interests;
    struct protection *protections;
};

/* Returns the state, which the first call makes. */
struct kernel *kernel(void);

/* Returns the state, or NULL if nothing has needed it. */
struct kernel *kernel_if_any(void);

/* These manage zeroed memory for the state. A full heap ends the execution. */
void *kernel_allocate(size_t size);
void *kernel_resize(void *memory, size_t size);
char *kernel_copy_text(const char *text);
void kernel_free(void *memory);

/* An object is known by its address. These stand for the ones that have none. */
#define OBJECT_NAMES ((const void *)8)
#define OBJECT_PORTS ((const void *)16)
#define OBJECT_DESCRIPTORS ((const void *)24)
#define OBJECT_DESCRIPTOR(number) ((const void *)(32 + 8 * (uintptr_t)(number)))

/* Logs that the system call depends on an object, and comes after its earlier changes. */
void kernel_observe(const void *object);

/* Logs that it changes an object, and wakes the threads that wait for that. */
void kernel_change(const void *object);

/* The same for the numbers of descriptors, which order no accesses to memory. */
void kernel_change_unordered(const void *object);

/* Tells kernel_await that an object changes by itself at this time. */
void kernel_expect(int64_t time);

/* Waits until something that the system call has observed may have changed, and returns 0. Returns
 * -ETIMEDOUT when the deadline comes first, and -EINTR for a signal or a cancellation. A model
 * that turns that into -ERESTART is called again if the handlers ask for it. */
int kernel_await(int64_t deadline);

/* These log the system call's accesses to the subject's memory. The last two also copy. */
void kernel_reads(const void *memory, size_t size);
void kernel_writes(void *memory, size_t size);
void kernel_get(void *to, const void *memory, size_t size);
void kernel_put(void *memory, const void *from, size_t size);

/* Names something that is not modelled, for the function's note, and returns -error. */
__attribute__((format(printf, 2, 3))) long kernel_lacks(int error, const char *format, ...);

static inline uintptr_t kernel_caller(void)
{
    return runtime.engine.current->system.caller;
}

/* The negative ones measure the CPU time of a thread or a process. */
static inline bool is_clock(clockid_t clock)
{
    return clock <= CLOCK_BOOTTIME_ALARM || clock == CLOCK_TAI;
}

static inline struct timespec timespec_of(int64_t nanoseconds)
{
    return (struct timespec){nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS};
}

enum system_call_class {
    SYSTEM_LOCAL,  /* it touches no object, or makes its own scheduling point */
    SYSTEM_SHARED, /* it starts with a scheduling point */
    SYSTEM_OUTPUT, /* the same, unless its descriptor discards what is written */
};

struct system_binding {
    int number;
    enum system_call_class class;
    duet_code model; /* NULL ends a table */
};

/* clang-format off */
#define LOCAL_CALL(name, model) {SYS_##name, SYSTEM_LOCAL, (duet_code)(model)}
#define SHARED_CALL(name, model) {SYS_##name, SYSTEM_SHARED, (duet_code)(model)}
#define OUTPUT_CALL(name, model) {SYS_##name, SYSTEM_OUTPUT, (duet_code)(model)}
/* clang-format on */

extern const struct system_binding clock_calls[], descriptor_calls[], directory_calls[],
    epoll_calls[], eventfd_calls[], file_calls[], file_lock_calls[], futex_calls[], machine_calls[],
    mapping_calls[], pipe_calls[], poll_calls[], process_calls[], random_calls[], signal_calls[],
    socket_calls[], socket_transfer_calls[], timerfd_calls[], transfer_calls[];

#endif
