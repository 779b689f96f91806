/* Runs a test that duet wrote, on real threads, under each schedule up to a number of preemptions.
 * Compile this file once, without -fsanitize=thread:
 *
 *     cc -c -x c -DDUET_SUPPORT_CODE duet_support.h
 *
 * Compile the test and the library with -fsanitize=thread, and link without it. It needs glibc.
 * You may copy and change this file freely. Format 1. */
#ifndef DUET_SUPPORT_H
#define DUET_SUPPORT_H

#ifdef DUET_SUPPORT_CODE
#undef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif

#include <stddef.h>

enum duet_option {
    /* Faults, of which an execution meets at most one. */
    DUET_SPURIOUS_WAKEUP = 1,
    DUET_WEAK_CAS = 2,
    DUET_REUSE = 4,
    DUET_TIMEOUT = 8,
    DUET_FAILED_ALLOCATION = 16,
    /* Checks beyond results, crashes, the heap and blocking. */
    DUET_CHECK_RACES = 32,
    DUET_CHECK_LEAKS = 64,
    DUET_CHECK_LOCKS = 128
};

struct duet_test {
    void (*before)(void), (*threads[3])(void), (*after)(void);
    int preemptions;
    unsigned options;
};

/* Returns true when every schedule has the outcome of a serial order. If not, it prints why. */
int duet_check(const struct duet_test *test);

/* A call of the library starts with duet_call. The functions after it add to its result. */
void duet_call(const char *name);
void duet_number(long value);
void duet_real(double value);
void duet_string(const char *text);
void duet_pointer(const void *pointer);
void duet_bytes(const void *bytes, size_t size);

/* Arguments: memory to write to, zeroed memory, and a copy with room to spare. */
void *duet_out(size_t size);
void *duet_storage(size_t size);
void *duet_copy(const void *bytes, size_t size);
void *duet_item(unsigned number); /* points at a short string */

/* A new value, given the type of a pointer to it and its initialisers. */
#define DUET_NEW(type, ...) duet_copy(&(__typeof__(*(type)0)){__VA_ARGS__}, sizeof *(type)0)

/* Callbacks use these to count a call, and to turn a key into a number. */
void duet_called(void);
unsigned long duet_key(const void *pointer);

#ifdef DUET_SUPPORT_CODE

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

enum {
    THREADS = 16,
    TEST_THREADS = 3,
    CALLS_EACH = 4,
    CALLS = (TEST_THREADS + 1) * CALLS_EACH,
    TEXT = 4096,
    CHOICES = 4096,
    SERIALS = 4096,
    TABLE = 1 << 16,
    SPIN = 64,         /* a thread yields after this many accesses with no change */
    MAX_PAUSES = 2000, /* it is stuck after this many such pauses or timeouts */
    SECONDS = 20,
    SPARE = 256
};

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))
#define PC ((uintptr_t)__builtin_return_address(0))

/* Each execution is a child process. This is what they share with the parent. */

struct outcome {
    char text[TEXT];
    /* For each call, those that had returned before it, or in a serial order had started. */
    unsigned earlier[CALLS];
};

static struct shared {
    int depth, given, taken[CHOICES], options[CHOICES];
    bool serial, restart, failed, finished, may_explain;
    bool racing[TABLE]; /* by instruction: a thread may be preempted there */
    struct outcome outcome;
} * shared;

static const struct duet_test *test;

__attribute__((format(printf, 1, 2))) _Noreturn static void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(shared->outcome.text, TEXT, format, arguments);
    va_end(arguments);
    shared->failed = true;
    _exit(0);
}

/* The scheduler. One thread runs at a time. */

static struct thread {
    bool live, timed, timed_out, wants_lock;
    const void *awaited; /* NULL when it can run */
    uint32_t turn;
    int idle, pauses, locks, call;
    unsigned clock[THREADS];
    pthread_t id;
    void *(*start)(void *), *argument;
} threads[THREADS];

static _Thread_local struct thread *self; /* NULL outside an execution */
static int thread_count, preemptions;
static bool concurrent, faulted;
static unsigned started, returned; /* sets of calls */
static long now = 1000000000;      /* seconds */
/* A thread awaits `change` for any write, and `rest` for all others to stop. */
static const char change, rest;

static int choose(int options)
{
    if (options < 2 || !concurrent || shared->depth == CHOICES)
        return 0;
    int at = shared->depth++;
    shared->options[at] = options;
    if (at >= shared->given)
        shared->taken[at] = 0;
    return shared->taken[at] % options;
}

/* A caller can see only a timeout or a failed allocation, so serial orders have no others. */
static bool fault(enum duet_option kind)
{
    if (!self || faulted || !(test->options & kind) || (shared->serial && kind < DUET_TIMEOUT))
        return false;
    return faulted = choose(2);
}

static bool is_between_calls(const struct thread *thread)
{
    return thread->call && !((started & ~returned) >> thread->call & 1);
}

/* In a serial order, no call starts while one that has been woken can go on. */
static int runnable(struct thread **list)
{
    int count = 0;
    for (int round = !shared->serial; round < 2 && !count; round++)
        for (struct thread *thread = threads; thread < threads + thread_count; thread++)
            if (thread->live && !thread->awaited && thread != self &&
                (round || !is_between_calls(thread)))
                list[count++] = thread;
    return count;
}

static void await_turn(void)
{
    int saved = errno;
    while (!__atomic_exchange_n(&self->turn, 0, __ATOMIC_ACQUIRE))
        syscall(SYS_futex, &self->turn, FUTEX_WAIT_PRIVATE, 0, NULL);
    errno = saved;
}

static void switch_to(struct thread *next)
{
    bool live = self->live;
    __atomic_store_n(&next->turn, 1, __ATOMIC_RELEASE);
    syscall(SYS_futex, &next->turn, FUTEX_WAKE_PRIVATE, 1);
    if (live)
        await_turn();
}

/* When no thread can run, time passes for as long as some call has yet to return. */
static struct thread *next_when_idle(void)
{
    struct thread *next = NULL;
    bool unfinished = threads->awaited != &rest;
    for (int i = 1; i < thread_count; i++)
        unfinished |= threads[i].live && threads[i].call;
    for (struct thread *thread = threads; thread < threads + thread_count; thread++)
        if (unfinished && thread->live && thread->timed && thread->pauses < MAX_PAUSES &&
            (!next || thread->pauses < next->pauses))
            next = thread;
    if (!next && threads->awaited != &rest)
        fail("a call before or after the threads never returns");
    if (!next)
        return threads;
    next->timed_out = true;
    next->pauses++;
    return next;
}

static void run_another(void)
{
    struct thread *list[THREADS];
    int count = runnable(list);
    switch_to(count ? list[choose(count)] : next_when_idle());
}

/* Returns false on a timeout. */
static bool block(const void *awaited, bool timed)
{
    self->awaited = awaited;
    self->timed = timed;
    self->timed_out = false;
    run_another();
    self->awaited = NULL;
    self->timed = false;
    return !self->timed_out;
}

static void wake(const void *awaited, bool all)
{
    struct thread *list[THREADS];
    int count = 0;
    for (struct thread *thread = threads; thread < threads + thread_count; thread++)
        if (thread->awaited == awaited)
            list[count++] = thread;
    for (int i = 0; i < count && all; i++)
        list[i]->awaited = NULL;
    if (count && !all)
        list[choose(count)]->awaited = NULL;
}

static void offer_switch(bool preempts)
{
    struct thread *list[THREADS];
    int choice = !preempts || preemptions ? choose(1 + runnable(list)) : 0;
    if (!choice)
        return;
    preemptions -= preempts;
    switch_to(list[choice - 1]);
}

/* A loop that reads the same few places, and changes nothing, waits for another thread. */
static void point(const void *address)
{
    static const void *recent[THREADS][8];
    const void **slot = &recent[self - threads][(uintptr_t)address / 4 % 7];
    if (*slot == address && ++self->idle > SPIN) {
        self->idle = 0;
        block(&change, true);
    }
    *slot = address;
    offer_switch(true);
}

static void note_change(void)
{
    self->idle = 0;
    wake(&change, true);
}

/* Happens-before, to learn which accesses race. */

static size_t slot_of(uintptr_t address)
{
    return (size_t)(address * 0x9e3779b97f4a7c15U >> 48);
}

static void merge(unsigned *to, const unsigned *from)
{
    for (int i = 0; i < THREADS; i++)
        to[i] = to[i] > from[i] ? to[i] : from[i];
}

static void synchronise(const volatile void *object, bool acquires, bool releases)
{
    static unsigned clocks[TABLE][THREADS];
    unsigned *clock = clocks[slot_of((uintptr_t)object)];
    if (acquires)
        merge(self->clock, clock);
    if (releases)
        merge(clock, self->clock);
    self->clock[self - threads] += releases;
}

struct access {
    uintptr_t address, pc;
    unsigned time;
    int thread;
};

static void check_race(const struct access *old, const struct access *access)
{
    if (old->address != access->address || old->time <= self->clock[old->thread])
        return;
    if (test->options & DUET_CHECK_RACES)
        fail("a data race between the instructions at %#lx and %#lx", old->pc, access->pc);
    shared->restart |= !shared->racing[slot_of(old->pc)] || !shared->racing[slot_of(access->pc)];
    shared->racing[slot_of(old->pc)] = shared->racing[slot_of(access->pc)] = true;
}

static void find_races(uintptr_t address, bool writes, uintptr_t pc)
{
    static struct access table[TABLE][3]; /* the last write, and two reads */
    struct access *last = table[slot_of(address)];
    int thread = (int)(self - threads);
    struct access access = {address, pc, self->clock[thread], thread};
    for (int i = 0; i < (writes ? 3 : 1); i++)
        check_race(&last[i], &access);
    last[writes ? 0 : 1 + thread % 2] = access;
}

/* The heap. It reuses memory only with DUET_REUSE. */

enum { HEAP = 1 << 30, GRAIN = 16 };
enum state { OUTSIDE, LIVE, FREED };

static char *heap, *heap_end, *heap_before_threads, *last_freed;
static long live_blocks;

static char *state_of(const void *address)
{
    return heap + HEAP + ((const char *)address - heap);
}

static bool in_heap(const void *address)
{
    return (uintptr_t)address - (uintptr_t)heap < HEAP;
}

static size_t *size_of(void *block)
{
    return (size_t *)block - 1;
}

static void *allocate(size_t size, size_t alignment)
{
    if (!heap)
        heap = heap_end = mmap(NULL, 2UL * HEAP, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (size > HEAP / 4 || heap_end > heap + HEAP / 2)
        return NULL;
    char *block = (char *)(((uintptr_t)heap_end + 2UL * GRAIN + alignment) & -alignment);
    if (last_freed && *size_of(last_freed) == size && fault(DUET_REUSE))
        block = memset(last_freed, 0, size);
    else
        heap_end = block + size;
    *size_of(block) = size;
    memset(state_of(block), LIVE, size ? size : 1);
    return block;
}

void *aligned_alloc(size_t alignment, size_t size)
{
    void *block = fault(DUET_FAILED_ALLOCATION)
                      ? NULL
                      : allocate(size, alignment > GRAIN ? alignment : GRAIN);
    live_blocks += block != NULL;
    errno = block ? errno : ENOMEM;
    return block;
}

void *malloc(size_t size)
{
    return aligned_alloc(GRAIN, size);
}

void *calloc(size_t count, size_t size)
{
    return aligned_alloc(GRAIN, size && count > SIZE_MAX / size ? SIZE_MAX : count * size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    return (*block = aligned_alloc(alignment, size)) ? 0 : ENOMEM;
}

void free(void *block)
{
    if (!in_heap(block))
        return;
    if (self && concurrent)
        point(block);
    if (self && *state_of(block) != LIVE)
        fail("a double free");
    memset(state_of(block), FREED, *size_of(block) ? *size_of(block) : 1);
    for (size_t i = 0; self && i < *size_of(block) && i < TABLE; i += 4)
        find_races((uintptr_t)block + i, true, PC);
    last_freed = block;
    live_blocks--;
}

void *realloc(void *old, size_t size)
{
    void *block = aligned_alloc(GRAIN, size);
    if (block && old) {
        memcpy(block, old, size < *size_of(old) ? size : *size_of(old));
        free(old);
    }
    return block;
}

static void check_heap(const void *address)
{
    if (in_heap(address) && *state_of(address) != LIVE)
        fail(*state_of(address) == FREED ? "a use after free" : "a heap overflow");
}

/* The compiler's hooks. */

static void plain_access(const void *address, size_t size, bool writes, uintptr_t pc)
{
    if (!self || !size)
        return;
    if (shared->racing[slot_of(pc)])
        point(address);
    check_heap(address);
    check_heap((const char *)address + size - 1);
    for (size_t i = 0; i < size && i < TABLE; i += 4)
        find_races((uintptr_t)address + i, writes, pc);
    if (writes && shared->racing[slot_of(pc)])
        note_change();
}

#define PLAIN_HOOK(name, size, writes)                                                             \
    void __tsan_##name(void *address)                                                              \
    {                                                                                              \
        plain_access(address, size, writes, PC);                                                   \
    }
#define PLAIN_HOOKS(size)                                                                          \
    PLAIN_HOOK(read##size, size, false)                                                            \
    PLAIN_HOOK(write##size, size, true)                                                            \
    PLAIN_HOOK(unaligned_read##size, size, false)                                                  \
    PLAIN_HOOK(unaligned_write##size, size, true)
PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)

void __tsan_read_range(void *address, size_t size)
{
    plain_access(address, size, false, PC);
}

void __tsan_write_range(void *address, size_t size)
{
    plain_access(address, size, true, PC);
}

void *__tsan_memmove(void *to, const void *from, size_t size)
{
    plain_access(from, size, false, PC);
    plain_access(to, size, true, PC + 1);
    return memmove(to, from, size);
}

void *__tsan_memset(void *to, int byte, size_t size)
{
    plain_access(to, size, true, PC);
    return memset(to, byte, size);
}

void *__tsan_memcpy(void *to, const void *from, size_t size)
    __attribute__((alias("__tsan_memmove")));

void __tsan_vptr_read(void **slot)
{
    plain_access(slot, sizeof *slot, false, PC);
}

void __tsan_vptr_update(void **slot, void *table)
{
    plain_access(slot, sizeof *slot, *slot != table, PC);
}

void __tsan_init(void)
{
}

void __tsan_func_entry(void) __attribute__((alias("__tsan_init")));
void __tsan_func_exit(void) __attribute__((alias("__tsan_init")));
void __tsan_atomic_signal_fence(void) __attribute__((alias("__tsan_init")));

/* A fence counts as synchronising with every other, which can only hide a race. */
void __tsan_atomic_thread_fence(void)
{
    if (self)
        synchronise(&change, true, true);
}

static void atomic_access(const void *address, int order)
{
    if (!self)
        return;
    point(address);
    check_heap(address);
    synchronise(address, order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE,
                order >= __ATOMIC_RELEASE);
}

#define UPDATE(bits, result)                                                                       \
    atomic_access(address, order);                                                                 \
    word##bits old = *address;                                                                     \
    *address = (word##bits)(result);                                                               \
    if (self && *address != old)                                                                   \
        note_change();                                                                             \
    return old
#define UPDATE_HOOK(bits, name, result)                                                            \
    word##bits __tsan_atomic##bits##_##name(word##bits *address, word##bits value, int order)      \
    {                                                                                              \
        UPDATE(bits, result);                                                                      \
    }
#define ATOMIC_HOOKS(bits, type)                                                                   \
    __extension__ typedef type word##bits;                                                         \
    UPDATE_HOOK(bits, store, value)                                                                \
    UPDATE_HOOK(bits, exchange, value)                                                             \
    UPDATE_HOOK(bits, fetch_add, old + value)                                                      \
    UPDATE_HOOK(bits, fetch_sub, old - value)                                                      \
    UPDATE_HOOK(bits, fetch_and, (old & value))                                                    \
    UPDATE_HOOK(bits, fetch_or, old | value)                                                       \
    UPDATE_HOOK(bits, fetch_xor, old ^ value)                                                      \
    UPDATE_HOOK(bits, fetch_nand, ~(old & value))                                                  \
    word##bits __tsan_atomic##bits##_load(const word##bits *address, int order)                    \
    {                                                                                              \
        atomic_access(address, order ? __ATOMIC_ACQUIRE : order);                                  \
        return *address;                                                                           \
    }                                                                                              \
    word##bits __tsan_atomic##bits##_compare_exchange_val(                                         \
        word##bits *address, word##bits expected, word##bits value, int order)                     \
    {                                                                                              \
        UPDATE(bits, old == expected ? value : old);                                               \
    }                                                                                              \
    int __tsan_atomic##bits##_compare_exchange_strong(word##bits *address, word##bits *expected,   \
                                                      word##bits value, int order)                 \
    {                                                                                              \
        word##bits wanted = *expected;                                                             \
        *expected = __tsan_atomic##bits##_compare_exchange_val(address, wanted, value, order);     \
        return *expected == wanted;                                                                \
    }                                                                                              \
    int __tsan_atomic##bits##_compare_exchange_weak(word##bits *address, word##bits *expected,     \
                                                    word##bits value, int order)                   \
    {                                                                                              \
        return !fault(DUET_WEAK_CAS) &&                                                            \
               __tsan_atomic##bits##_compare_exchange_strong(address, expected, value, order);     \
    }
ATOMIC_HOOKS(8, uint8_t)
ATOMIC_HOOKS(16, uint16_t)
ATOMIC_HOOKS(32, uint32_t)
ATOMIC_HOOKS(64, uint64_t)
ATOMIC_HOOKS(128, unsigned __int128)

/* Time moves only when a thread sleeps or times out. */

int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = (struct timespec){now, 0};
    return 0;
}

static int doze(long seconds)
{
    if (self)
        block(&change, true);
    now += seconds;
    return 0;
}

int sched_yield(void)
{
    return doze(0);
}

int usleep(useconds_t length)
{
    return doze(length / 1000000);
}

unsigned sleep(unsigned seconds)
{
    return (unsigned)doze(seconds);
}

int nanosleep(const struct timespec *length, struct timespec *left)
{
    (void)left;
    return doze(length->tv_sec);
}

/* Returns false on a timeout. */
static bool wait_until(const void *object, const struct timespec *deadline)
{
    if (!(deadline && fault(DUET_TIMEOUT)) && block(object, deadline != NULL))
        return true;
    now = deadline && deadline->tv_sec >= now ? deadline->tv_sec + 1 : now;
    return false;
}

/* Locks are the real ones, but a thread only ever tries them. */

typedef int (*operation)(void *object);

#define OPERATION(name) (__extension__(operation) dlsym(RTLD_NEXT, #name))

static int acquire(void *lock, operation attempt, bool waits, const struct timespec *deadline)
{
    if (!self)
        return attempt(lock);
    point(lock);
    check_heap(lock);
    int error;
    self->wants_lock = true;
    while ((error = attempt(lock)) == EBUSY && waits && wait_until(lock, deadline))
        check_heap(lock);
    self->wants_lock = false;
    self->locks += !error;
    synchronise(lock, !error, false);
    return error == EBUSY && waits ? ETIMEDOUT : error;
}

static int release(void *lock, operation unlock)
{
    if (!self)
        return unlock(lock);
    offer_switch(true);
    check_heap(lock);
    if (self->locks-- <= 0 && (test->options & DUET_CHECK_LOCKS))
        fail("a thread unlocks what it does not hold");
    synchronise(lock, false, true);
    wake(lock, true);
    return unlock(lock);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LOCK(type, lock, trylock)                                                                  \
    int lock(type *object)                                                                         \
    {                                                                                              \
        return acquire((void *)object, OPERATION(trylock), true, NULL);                            \
    }                                                                                              \
    int trylock(type *object)                                                                      \
    {                                                                                              \
        return acquire((void *)object, OPERATION(trylock), false, NULL);                           \
    }
#define UNLOCK(type, unlock)                                                                       \
    int unlock(type *object)                                                                       \
    {                                                                                              \
        return release((void *)object, OPERATION(unlock));                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
LOCK(pthread_mutex_t, pthread_mutex_lock, pthread_mutex_trylock)
LOCK(pthread_rwlock_t, pthread_rwlock_rdlock, pthread_rwlock_tryrdlock)
LOCK(pthread_rwlock_t, pthread_rwlock_wrlock, pthread_rwlock_trywrlock)
LOCK(pthread_spinlock_t, pthread_spin_lock, pthread_spin_trylock)
UNLOCK(pthread_mutex_t, pthread_mutex_unlock)
UNLOCK(pthread_rwlock_t, pthread_rwlock_unlock)
UNLOCK(pthread_spinlock_t, pthread_spin_unlock)

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    return acquire(mutex, OPERATION(pthread_mutex_trylock), true, deadline);
}

static int wait_for_signal(const void *condition, void *mutex, const struct timespec *deadline)
{
    pthread_mutex_unlock(mutex);
    bool woken = fault(DUET_SPURIOUS_WAKEUP) || wait_until(condition, deadline);
    if (!woken && !shared->serial)
        offer_switch(false);
    pthread_mutex_lock(mutex);
    return woken ? 0 : ETIMEDOUT;
}

static int send_signal(const void *condition, bool all)
{
    if (self) {
        offer_switch(true);
        check_heap(condition);
        wake(condition, all);
    }
    return 0;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return wait_for_signal(condition, mutex, NULL);
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *deadline)
{
    return wait_for_signal(condition, mutex, deadline);
}

int pthread_cond_signal(pthread_cond_t *condition)
{
    return send_signal(condition, false);
}

int pthread_cond_broadcast(pthread_cond_t *condition)
{
    return send_signal(condition, true);
}

int sem_trywait(sem_t *semaphore)
{
    point(semaphore);
    synchronise(semaphore, true, false);
    return REAL(sem_trywait)(semaphore);
}

static int take(sem_t *semaphore, const struct timespec *deadline)
{
    while (sem_trywait(semaphore) != 0) {
        if (!wait_until(semaphore, deadline)) {
            errno = ETIMEDOUT;
            return -1;
        }
    }
    return 0;
}

int sem_wait(sem_t *semaphore)
{
    return take(semaphore, NULL);
}

int sem_timedwait(sem_t *semaphore, const struct timespec *deadline)
{
    return take(semaphore, deadline);
}

int sem_post(sem_t *semaphore)
{
    offer_switch(true);
    synchronise(semaphore, false, true);
    wake(semaphore, true);
    return REAL(sem_post)(semaphore);
}

int pthread_once(pthread_once_t *once, void (*start)(void))
{
    enum { FRESH, RUNNING, DONE };
    if (!self)
        return REAL(pthread_once)(once, start);
    point(once);
    while (*once == RUNNING)
        block(once, false);
    if (*once == FRESH) {
        *once = RUNNING;
        start();
        *once = DONE;
        wake(once, true);
    }
    synchronise(once, true, true);
    return 0;
}

/* In glibc, the types of <threads.h> are those of pthreads. */

int mtx_lock(mtx_t *mutex)
{
    return pthread_mutex_lock((void *)mutex) ? thrd_error : thrd_success;
}

int mtx_trylock(mtx_t *mutex)
{
    return pthread_mutex_trylock((void *)mutex) ? thrd_busy : thrd_success;
}

int mtx_unlock(mtx_t *mutex)
{
    return pthread_mutex_unlock((void *)mutex) ? thrd_error : thrd_success;
}

int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    return wait_for_signal(condition, mutex, NULL);
}

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline)
{
    return wait_for_signal(condition, mutex, deadline) ? thrd_timedout : thrd_success;
}

int cnd_signal(cnd_t *condition)
{
    return send_signal(condition, false);
}

int cnd_broadcast(cnd_t *condition)
{
    return send_signal(condition, true);
}

/* Threads. */

static void end_thread(void *unused)
{
    (void)unused;
    synchronise(self, false, true);
    self->live = false;
    wake(self, true);
    run_another();
    self = NULL;
}

static void *run_thread(void *thread)
{
    void *result;
    self = thread;
    await_turn();
    pthread_cleanup_push(end_thread, NULL);
    result = self->start(self->argument);
    pthread_cleanup_pop(true);
    return result;
}

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    if (!self || thread_count == THREADS)
        return EAGAIN;
    struct thread *thread = &threads[thread_count], *parent = self;
    *thread = (struct thread){.live = true, .start = start, .argument = argument};
    merge(thread->clock, self->clock);
    thread->clock[thread_count++] = 1;
    self->clock[self - threads]++;
    long blocks = live_blocks;
    self = NULL; /* what libc allocates for a thread is no part of the test */
    int error = REAL(pthread_create)(id, attributes, run_thread, thread);
    self = parent;
    live_blocks = blocks;
    thread->id = *id;
    thread->live = !error;
    return error;
}

int pthread_join(pthread_t id, void **result)
{
    for (struct thread *thread = threads + 1; thread < threads + thread_count; thread++) {
        while (thread->id == id && thread->live)
            block(thread, false);
        synchronise(thread, thread->id == id, false);
    }
    return REAL(pthread_join)(id, result);
}

/* Results. The first CALLS_EACH places belong to no thread. All observers share place 0. */

static char results[CALLS][TEXT], items[1024][SPARE];
static unsigned callbacks;

__attribute__((format(printf, 2, 3))) static void append(char *text, const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, TEXT - length, format, arguments);
    va_end(arguments);
}

static void end_call(void)
{
    if (self->locks > 0 && (test->options & DUET_CHECK_LOCKS))
        fail("a call returns with a lock held");
    if (!self->call)
        block(&rest, false);
    returned |= started & 1U << self->call;
}

void duet_call(const char *name)
{
    end_call();
    if (self->call) {
        if (started >> self->call & 1) {
            struct thread *list[THREADS];
            self->call++;
            while (shared->serial && runnable(list) && !is_between_calls(list[0]))
                run_another();
            offer_switch(false);
        }
        shared->outcome.earlier[self->call] = shared->serial ? started : returned;
        started |= 1U << self->call;
    }
    self->idle = self->pauses = 0;
    append(results[self->call], " %s:", name);
}

void duet_number(long value)
{
    append(results[self->call], " %ld", value);
}

void duet_real(double value)
{
    append(results[self->call], " %g", value);
}

void duet_string(const char *text)
{
    append(results[self->call], " \"%.200s\"", text ? text : "(null)");
}

/* The address of a new block depends on the schedule, so the result only says which pointers are
 * equal. */
void duet_pointer(const void *pointer)
{
    static const void *fresh[CALLS];
    bool is_fresh = in_heap(pointer) && (const char *)pointer >= heap_before_threads;
    for (int call = 0; is_fresh && call < CALLS; call++) {
        if (fresh[call] == pointer && call != self->call) {
            append(results[call > self->call ? call : self->call], " (the same)");
            break;
        }
    }
    fresh[self->call] = pointer;
    append(results[self->call], is_fresh ? " new" : " %p", pointer);
}

void duet_bytes(const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    while (size && at[size - 1] == 0xa5)
        size--;
    append(results[self->call], size ? " bytes " : "");
    while (size--)
        append(results[self->call], "%02x", *at++);
}

void *duet_storage(size_t size)
{
    return allocate(size, 128);
}

void *duet_out(size_t size)
{
    return memset(duet_storage(size), 0xa5, size);
}

void *duet_copy(const void *bytes, size_t size)
{
    return memcpy(duet_storage(GRAIN * size + SPARE), bytes, size);
}

void *duet_item(unsigned number)
{
    char *at = items[number];
    for (unsigned n = number; n; n = (n - 1) / 26)
        *at++ = (char)('a' + (n - 1) % 26);
    return items[number];
}

void duet_called(void)
{
    callbacks++;
}

unsigned long duet_key(const void *pointer)
{
    unsigned long key = 0;
    for (const unsigned char *at = pointer; at && *at; at++)
        key = key * 31 + *at;
    return key;
}

/* One execution. */

static void *run_calls(void *number)
{
    test->threads[(intptr_t)number]();
    end_call();
    return NULL;
}

/* A serial order explains a stuck call only if that call came after all that returned, and if no
 * fault has left a lock held. */
static void describe_outcome(void)
{
    char *text = shared->outcome.text;
    unsigned stuck = started & ~returned;
    shared->may_explain = true;
    for (int call = CALLS_EACH; call < CALLS; call++) {
        if (started >> call & 1)
            append(text, "%s%s;", results[call], stuck >> call & 1 ? " never returns" : "");
        if (returned >> call & 1)
            shared->may_explain &= !(shared->outcome.earlier[call] & stuck);
    }
    for (int i = 1; i < thread_count; i++)
        shared->may_explain &= !(faulted && threads[i].live && threads[i].wants_lock);
    append(text, "%s", results[0]);
    if (callbacks)
        append(text, " %u callbacks", callbacks);
    if (test->options & DUET_CHECK_LEAKS)
        append(text, " %ld blocks", live_blocks);
}

_Noreturn static void execute(void)
{
    alarm(SECONDS);
    self = &threads[thread_count++];
    self->live = true;
    self->clock[0] = 1;
    live_blocks = 0;
    test->before();
    end_call();
    for (intptr_t i = 0; i < TEST_THREADS && test->threads[i]; i++) {
        pthread_t id;
        pthread_create(&id, NULL, run_calls, (void *)i);
        threads[thread_count - 1].call = (int)(i + 1) * CALLS_EACH;
    }
    heap_before_threads = heap_end;
    results[0][0] = '\0';
    preemptions = shared->serial ? 0 : test->preemptions;
    concurrent = true;
    block(&rest, false);
    concurrent = false;
    for (int i = 1; i < thread_count; i++)
        merge(self->clock, threads[i].clock);
    if (started == returned && test->after)
        test->after();
    end_call();
    describe_outcome();
    shared->finished = true;
    _exit(0);
}

/* The search: depth first, over all choices. */

static struct outcome serials[SERIALS];
static int serial_count;

static bool is_explained(const struct outcome *outcome)
{
    for (const struct outcome *serial = serials; serial < serials + serial_count; serial++) {
        bool fits = strcmp(serial->text, outcome->text) == 0;
        for (int call = 0; call < CALLS; call++)
            fits &= !(outcome->earlier[call] & ~serial->earlier[call]);
        if (fits)
            return true;
    }
    return false;
}

static bool run_once(void)
{
    int status = 0;
    memset(&shared->outcome, 0, sizeof shared->outcome);
    shared->depth = 0;
    shared->restart = shared->failed = shared->finished = false;
    pid_t child = fork();
    if (!child)
        execute();
    waitpid(child, &status, 0);
    if (shared->failed)
        fprintf(stderr, "\nduet: %s\n", shared->outcome.text);
    else if (!shared->finished)
        fprintf(stderr, "\nduet: the test ends early: %s\n",
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit");
    return shared->finished;
}

static bool judge(void)
{
    if (is_explained(&shared->outcome))
        return true;
    if (shared->serial && shared->may_explain && serial_count < SERIALS)
        serials[serial_count++] = shared->outcome;
    if (shared->serial)
        return true;
    fprintf(stderr, "\nduet: no serial order gives\n %s\nThey give\n", shared->outcome.text);
    for (int i = 0; i < serial_count; i++)
        fprintf(stderr, " %s\n", serials[i].text);
    return false;
}

/* The exploration starts again whenever it learns of another racing access. */
static bool explore(bool serial)
{
    shared->serial = serial;
    shared->given = 0;
    do {
        if (!run_once() || !judge())
            return false;
        int depth = shared->restart ? 0 : shared->depth;
        while (depth && ++shared->taken[depth - 1] >= shared->options[depth - 1])
            depth--;
        shared->given = depth;
    } while (shared->given || shared->restart);
    return true;
}

int duet_check(const struct duet_test *given)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    test = given;
    serial_count = 0;
    fflush(NULL);
    bool passed = explore(true) && explore(false);
    munmap(shared, sizeof *shared);
    return passed;
}

#endif
#endif
