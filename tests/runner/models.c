/* Each model against the outcomes that POSIX and glibc allow. Where no outcome blocks or fails, the
 * same code also runs on real threads, and must give none but those. */
#include "tests/runner/rig.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

enum { REAL_RUNS = 40, SOON = 200000 };

struct world {
    pthread_mutex_t mutex, other;
    pthread_cond_t condition;
    pthread_rwlock_t rwlock;
    pthread_spinlock_t spinlock;
    pthread_barrier_t barrier;
    pthread_once_t once;
    pthread_key_t key;
    pthread_t thread;
    sem_t semaphore;
    mtx_t mtx;
    cnd_t cnd;
    uint32_t flag, count;
};

static struct world *const world = (struct world *)&rig_memory;

/* Each action runs on a thread of its own. */
typedef uint64_t (*action)(void);

static uint64_t act(uint64_t number)
{
    return ((action)number)();
}

static uint64_t observe_count(void)
{
    return world->count;
}

static void check(void (*prepare)(void), const action actions[MAX_TEST_THREADS], unsigned faults,
                  const char *expected, unsigned line)
{
    static struct outcomes outcomes;
    struct scenario scenario = {
        .prepare = prepare, .act = act, .observe = strchr(expected, '=') ? observe_count : NULL};
    for (; scenario.count < MAX_TEST_THREADS && actions[scenario.count]; scenario.count++) {
        scenario.calls[scenario.count].thread = scenario.count + 1;
        scenario.calls[scenario.count].number = (uintptr_t)actions[scenario.count];
    }
    rig_explore(&scenario, (struct rig_options){.faults = faults}, &outcomes);
    suite_expect_text(outcomes_text(&outcomes), expected, true, __FILE__, line);
    for (unsigned run = 0; run < REAL_RUNS && !strpbrk(expected, "-acel"); run++) {
        char text[OUTCOME_TEXT];
        rig_run_really(&scenario, text);
        suite_expect(outcomes_have(&outcomes, text), __FILE__, line, "real threads gave %s", text);
    }
}

#define CHECK(prepare, faults, expected, ...)                                                      \
    check(prepare, (action[MAX_TEST_THREADS]){__VA_ARGS__}, faults, expected, __LINE__)
#define PLACE __LINE__
#define TIMEOUTS (1U << FAULT_TIMEOUT)

static struct timespec soon(void)
{
    struct timespec time;
    LIBC(clock_gettime)(CLOCK_REALTIME, &time);
    time.tv_sec += (time.tv_nsec + SOON) / 1000000000;
    time.tv_nsec = (time.tv_nsec + SOON) % 1000000000;
    return time;
}

static uint64_t increment(void)
{
    uint32_t count = rig_read(&world->count, PLACE) + 1;
    rig_write(&world->count, count, PLACE);
    return count;
}

static uint64_t increment_locked(void)
{
    LIBC(pthread_mutex_lock)(&world->mutex);
    uint64_t count = increment();
    LIBC(pthread_mutex_unlock)(&world->mutex);
    return count;
}

TEST(unlocked_updates_can_be_lost)
{
    CHECK(NULL, 0, "1 1 = 1|1 2 = 2|2 1 = 2", increment, increment);
}

TEST(a_mutex_excludes)
{
    CHECK(NULL, 0, "1 2 = 2|2 1 = 2", increment_locked, increment_locked);
}

static uint64_t unlock_if(int error)
{
    return (uint64_t)(error ? error : LIBC(pthread_mutex_unlock)(&world->mutex));
}

static uint64_t try_mutex(void)
{
    return unlock_if(LIBC(pthread_mutex_trylock)(&world->mutex));
}

static uint64_t time_mutex(void)
{
    struct timespec deadline = soon();
    return unlock_if(LIBC(pthread_mutex_timedlock)(&world->mutex, &deadline));
}

TEST(trylock_and_timedlock_fail_only_while_it_is_held)
{
    CHECK(NULL, 0, "0 1|16 1", try_mutex, increment_locked);
    CHECK(NULL, TIMEOUTS, "0 1|110 1", time_mutex, increment_locked);
    CHECK(NULL, TIMEOUTS, "0", time_mutex);
}

static void make_typed(int type)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    LIBC(pthread_mutex_init)(&world->mutex, &attributes);
}

static void make_recursive(void)
{
    make_typed(PTHREAD_MUTEX_RECURSIVE);
}

static void make_checking(void)
{
    make_typed(PTHREAD_MUTEX_ERRORCHECK);
}

static uint64_t lock_twice(void)
{
    LIBC(pthread_mutex_lock)(&world->mutex);
    uint64_t error = unlock_if(LIBC(pthread_mutex_lock)(&world->mutex));
    increment();
    return error + unlock_if(0);
}

static uint64_t unlock_unheld(void)
{
    return unlock_if(0);
}

static uint64_t destroy_mutex(void)
{
    return (uint64_t)LIBC(pthread_mutex_destroy)(&world->mutex);
}

TEST(each_type_of_mutex_has_its_own_rules)
{
    CHECK(make_recursive, 0, "0 0 = 2", lock_twice, lock_twice);
    CHECK(make_checking, 0, "35 1", lock_twice, unlock_unheld);
    CHECK(make_recursive, 0, "1", unlock_unheld);
    CHECK(NULL, 0, "deadlock", lock_twice);
    CHECK(NULL, 0, "lock-misuse", unlock_unheld);
    CHECK(NULL, 0, "1 0|lock-misuse", increment_locked, destroy_mutex);
}

static uint64_t lock_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
    LIBC(pthread_mutex_lock)(first);
    LIBC(pthread_mutex_lock)(second);
    LIBC(pthread_mutex_unlock)(first);
    return (uint64_t)LIBC(pthread_mutex_unlock)(second);
}

static uint64_t lock_forwards(void)
{
    return lock_both(&world->mutex, &world->other);
}

static uint64_t lock_backwards(void)
{
    return lock_both(&world->other, &world->mutex);
}

TEST(locks_out_of_order_deadlock)
{
    CHECK(NULL, 0, "0 0|deadlock", lock_forwards, lock_backwards);
    CHECK(NULL, 0, "0 0", lock_forwards, lock_forwards);
}

static uint64_t increment_in_rwlock(int error)
{
    if (error)
        return (uint64_t)error;
    uint64_t count = increment();
    LIBC(pthread_rwlock_unlock)(&world->rwlock);
    return count;
}

static uint64_t as_reader(void)
{
    return increment_in_rwlock(LIBC(pthread_rwlock_rdlock)(&world->rwlock));
}

static uint64_t as_writer(void)
{
    return increment_in_rwlock(LIBC(pthread_rwlock_wrlock)(&world->rwlock));
}

static uint64_t try_as_writer(void)
{
    return increment_in_rwlock(LIBC(pthread_rwlock_trywrlock)(&world->rwlock));
}

TEST(an_rwlock_admits_readers_together)
{
    CHECK(NULL, 0, "1 1|1 2|2 1", as_reader, as_reader);
    CHECK(NULL, 0, "1 2|2 1", as_reader, as_writer);
    CHECK(NULL, 0, "1 16|1 2|2 1", as_reader, try_as_writer);
}

static void make_spinlock(void)
{
    LIBC(pthread_spin_init)(&world->spinlock, PTHREAD_PROCESS_PRIVATE);
}

static uint64_t increment_in_spinlock(int error)
{
    uint64_t count = error ? (uint64_t)error : increment();
    if (!error)
        LIBC(pthread_spin_unlock)(&world->spinlock);
    return count;
}

static uint64_t spin(void)
{
    return increment_in_spinlock(LIBC(pthread_spin_lock)(&world->spinlock));
}

static uint64_t try_spin(void)
{
    return increment_in_spinlock(LIBC(pthread_spin_trylock)(&world->spinlock));
}

TEST(a_spinlock_excludes)
{
    CHECK(make_spinlock, 0, "1 16|1 2|2 1", spin, try_spin);
}

static void initialise(void)
{
    increment();
}

static uint64_t run_once(void)
{
    LIBC(pthread_once)(&world->once, initialise);
    return rig_read(&world->count, PLACE);
}

TEST(once_runs_once_and_before_all_return)
{
    CHECK(NULL, 0, "1 1 1", run_once, run_once, run_once);
}

/* Waits at most once, and returns the error plus the flag. */
static uint64_t wait_for_flag(bool timed)
{
    struct timespec deadline = soon();
    int error = 0;
    LIBC(pthread_mutex_lock)(&world->mutex);
    if (!rig_read(&world->flag, PLACE))
        error = timed ? LIBC(pthread_cond_timedwait)(&world->condition, &world->mutex, &deadline)
                      : LIBC(pthread_cond_wait)(&world->condition, &world->mutex);
    uint64_t flag = rig_read(&world->flag, PLACE);
    return (uint64_t)error + flag + unlock_if(0);
}

static uint64_t await(void)
{
    return wait_for_flag(false);
}

static uint64_t await_briefly(void)
{
    return wait_for_flag(true);
}

static uint64_t raise_flag(int (*wake)(pthread_cond_t *))
{
    LIBC(pthread_mutex_lock)(&world->mutex);
    rig_write(&world->flag, 1, PLACE);
    wake(&world->condition);
    return unlock_if(0);
}

static uint64_t signal_one(void)
{
    return raise_flag(LIBC(pthread_cond_signal));
}

static uint64_t signal_all(void)
{
    return raise_flag(LIBC(pthread_cond_broadcast));
}

TEST(a_signal_wakes_any_one_and_a_broadcast_all)
{
    CHECK(NULL, 0, "- 1 0|1 - 0|1 1 0", await, await, signal_one);
    CHECK(NULL, 0, "1 1 0", await, await, signal_all);
}

TEST(a_wait_may_end_spuriously)
{
    CHECK(NULL, 1U << FAULT_SPURIOUS_WAKEUP, "-|0", await);
}

TEST(a_timed_wait_expires_and_then_locks)
{
    CHECK(NULL, 0, "110", await_briefly);
    CHECK(NULL, TIMEOUTS, "1 0|110 0|111 0", await_briefly, signal_one);
}

static void make_semaphore(void)
{
    LIBC(sem_init)(&world->semaphore, 0, 0);
}

static uint64_t error_of(long result)
{
    return result < 0 ? (uint64_t)errno : 0;
}

static uint64_t post(void)
{
    return error_of(LIBC(sem_post)(&world->semaphore));
}

static uint64_t take(void)
{
    return error_of(LIBC(sem_wait)(&world->semaphore));
}

static uint64_t try_take(void)
{
    return error_of(LIBC(sem_trywait)(&world->semaphore));
}

static uint64_t take_briefly(void)
{
    struct timespec deadline = soon();
    return error_of(LIBC(sem_timedwait)(&world->semaphore, &deadline));
}

TEST(a_semaphore_counts)
{
    CHECK(make_semaphore, 0, "0 - 0|0 0 -", post, take, take);
    CHECK(make_semaphore, 0, "0 0 11|0 11 0|0 11 11", post, try_take, try_take);
    CHECK(make_semaphore, TIMEOUTS, "0 0|0 110", post, take_briefly);
}

static void make_barrier(void)
{
    LIBC(pthread_barrier_init)(&world->barrier, NULL, 2);
}

static uint64_t meet(void)
{
    rig_add(&world->count, 1, __ATOMIC_RELAXED);
    bool serial = LIBC(pthread_barrier_wait)(&world->barrier) != 0;
    return 10 * (uint64_t)rig_load(&world->count, __ATOMIC_RELAXED) + serial;
}

TEST(a_barrier_waits_for_all_and_picks_one)
{
    CHECK(make_barrier, 0, "20 21|21 20", meet, meet);
    CHECK(make_barrier, 0, "-", meet);
}

static void count_value(void *value)
{
    rig_add(&world->count, (uint32_t)(uintptr_t)value, __ATOMIC_SEQ_CST);
}

static void *keep_value(void *value)
{
    bool fresh = !LIBC(pthread_getspecific)(world->key);
    LIBC(pthread_setspecific)(world->key, value);
    return fresh ? LIBC(pthread_getspecific)(world->key) : NULL;
}

static uint64_t use_key_in_threads(void)
{
    void *results[2];
    pthread_t threads[2];
    LIBC(pthread_key_create)(&world->key, count_value);
    LIBC(pthread_setspecific)(world->key, (void *)100);
    for (uintptr_t i = 0; i < 2; i++)
        LIBC(pthread_create)(&threads[i], NULL, keep_value, (void *)(3 + i));
    for (size_t i = 0; i < 2; i++)
        LIBC(pthread_join)(threads[i], &results[i]);
    uintptr_t own = (uintptr_t)LIBC(pthread_getspecific)(world->key);
    LIBC(pthread_key_delete)(world->key);
    return own + 10 * (uintptr_t)results[0] + (uintptr_t)results[1];
}

TEST(keys_are_per_thread_and_destructors_run_before_the_join)
{
    CHECK(NULL, 0, "134 = 7", use_key_in_threads);
}

static void *serve(void *unused)
{
    take();
    rig_write(&world->count, 5, PLACE);
    return unused;
}

static void start_server(void)
{
    make_semaphore();
    LIBC(pthread_create)(&world->thread, NULL, serve, NULL);
}

static uint64_t join_server(void)
{
    LIBC(pthread_join)(world->thread, NULL);
    return rig_read(&world->count, PLACE);
}

static uint64_t detach_server(void)
{
    LIBC(pthread_detach)(world->thread);
    return (uint64_t)LIBC(pthread_join)(world->thread, NULL);
}

TEST(a_thread_of_the_prefix_survives_every_snapshot)
{
    CHECK(start_server, 0, "5 0", join_server, post);
    CHECK(start_server, 0, "-", join_server);
    CHECK(start_server, 0, "22 -", detach_server, await);
}

static int c11_helper(void *unused)
{
    (void)unused;
    LIBC(mtx_lock)(&world->mtx);
    rig_write(&world->flag, 1, PLACE);
    LIBC(cnd_signal)(&world->cnd);
    LIBC(mtx_unlock)(&world->mtx);
    return 7;
}

static uint64_t use_c11(void)
{
    thrd_t thread;
    int result;
    LIBC(mtx_init)(&world->mtx, mtx_timed);
    LIBC(cnd_init)(&world->cnd);
    LIBC(thrd_create)(&thread, c11_helper, NULL);
    LIBC(mtx_lock)(&world->mtx);
    bool busy = LIBC(mtx_trylock)(&world->mtx) == thrd_busy;
    while (!rig_read(&world->flag, PLACE))
        LIBC(cnd_wait)(&world->cnd, &world->mtx);
    struct timespec deadline = soon();
    bool expired = LIBC(cnd_timedwait)(&world->cnd, &world->mtx, &deadline) == thrd_timedout;
    LIBC(mtx_unlock)(&world->mtx);
    LIBC(thrd_join)(thread, &result);
    return 100 * (uint64_t)result + 10 * (uint64_t)busy + expired;
}

TEST(c11_threads_are_pthreads)
{
    CHECK(NULL, 0, "711", use_c11);
}

static uint64_t futex_wait(void)
{
    return error_of(LIBC(syscall)(SYS_futex, &world->flag, FUTEX_WAIT_PRIVATE, 0L, NULL));
}

static uint64_t futex_wait_briefly(void)
{
    return error_of(LIBC(syscall)(SYS_futex, &world->flag, FUTEX_WAIT_PRIVATE, 0L,
                                  &(struct timespec){0, SOON}));
}

static uint64_t futex_wake(void)
{
    rig_store(&world->flag, 1, __ATOMIC_SEQ_CST);
    return (uint64_t)LIBC(syscall)(SYS_futex, &world->flag, FUTEX_WAKE_PRIVATE, 1L);
}

TEST(a_futex_waits_only_while_the_word_is_unchanged)
{
    CHECK(NULL, 0, "0 1|11 0", futex_wait, futex_wake);
    CHECK(NULL, 0, "110", futex_wait_briefly);
}

static uint64_t sleep_and_look(void)
{
    struct timespec before, after;
    LIBC(clock_gettime)(CLOCK_MONOTONIC, &before);
    LIBC(usleep)(SOON / 1000);
    LIBC(clock_gettime)(CLOCK_MONOTONIC, &after);
    return (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= SOON;
}

static uint64_t watch_clock(void)
{
    time_t start = LIBC(time)(NULL);
    while (LIBC(time)(NULL) < start + 3)
        continue;
    return 1;
}

TEST(time_passes_in_sleeps_and_in_spins)
{
    CHECK(NULL, 0, "1 1", sleep_and_look, sleep_and_look);
    CHECK(NULL, 0, "1 -", watch_clock, await);
}

TEST(the_free_memory_is_not_that_of_the_real_machine)
{
    long (*ask)(int) = (long (*)(int))bind_model("sysconf");
    CU_ASSERT(ask(_SC_AVPHYS_PAGES) * ask(_SC_PAGESIZE) == 8L << 30);
}

static uint64_t draw_around_a_point(void)
{
    int first = LIBC(rand)();
    rig_add(&world->count, 1, __ATOMIC_SEQ_CST);
    return (uint64_t)first << 32 | (uint64_t)LIBC(rand)();
}

TEST(rand_does_not_depend_on_the_schedule)
{
    static struct outcomes outcomes;
    struct scenario scenario = {
        NULL,
        act,
        NULL,
        2,
        {{1, (uintptr_t)draw_around_a_point}, {2, (uintptr_t)draw_around_a_point}}};
    rig_explore(&scenario, (struct rig_options){0}, &outcomes);
    CU_ASSERT_EQUAL(outcomes.executions, 2);
    CU_ASSERT_EQUAL(outcomes.count, 1);
    char *second;
    uint64_t first = strtoull(outcomes.texts[0], &second, 10);
    CU_ASSERT(first != strtoull(second, NULL, 10) && first >> 32 != (uint32_t)first);
}

static uint64_t spin_on_flag(void)
{
    while (!rig_load(&world->flag, __ATOMIC_ACQUIRE))
        continue;
    return 1;
}

static uint64_t spin_on_plain_flag(void)
{
    while (!rig_read(&world->flag, PLACE))
        continue;
    return 1;
}

static uint64_t spin_a_while(void)
{
    for (int round = 0; round < 500; round++)
        if (rig_load(&world->flag, __ATOMIC_ACQUIRE))
            return 1;
    return 0;
}

static uint64_t set_flag(void)
{
    rig_store(&world->flag, 1, __ATOMIC_RELEASE);
    return 0;
}

TEST(an_endless_spin_blocks_and_a_finite_one_ends)
{
    CHECK(NULL, 0, "1 0", spin_on_flag, set_flag);
    CHECK(NULL, 0, "1 0", spin_on_plain_flag, set_flag);
    CHECK(NULL, 0, "- -", spin_on_flag, spin_on_plain_flag);
    CHECK(NULL, 0, "0 0|1 0", spin_a_while, set_flag);
}

static uint64_t exchange_weakly(void)
{
    return rig_exchange_weakly(&world->flag, 0, 1);
}

static uint64_t allocate_twice(void)
{
    void *first = LIBC(malloc)(8);
    uintptr_t address = (uintptr_t)first;
    LIBC(free)(first);
    void *second = LIBC(malloc)(8);
    uint64_t result = !address || !second ? 0 : address == (uintptr_t)second ? 2 : 1;
    LIBC(free)(second);
    return result;
}

TEST(faults_are_decisions)
{
    CHECK(NULL, 0, "1", exchange_weakly);
    CHECK(NULL, 1U << FAULT_WEAK_CAS, "0|1", exchange_weakly);
    CHECK(NULL, 0, "1 -", allocate_twice, await);
    CHECK(NULL, 1U << FAULT_ALLOCATION | 1U << FAULT_REUSE, "0|1|2", allocate_twice);
}
