/* Subjects whose results follow an input or a thread of their own. Each has a bug unless FIXED is
 * defined, or its comment says that it is correct. The tests pick functions with --only. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

/* Two critical sections where one is needed. */
static inline long take_number(long *next)
{
    pthread_mutex_lock(&lock);
    long number = *next;
#ifndef FIXED
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
#endif
    *next = number + 1;
    pthread_mutex_unlock(&lock);
    return number;
}

static inline long microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static long stamped_next;
static inline long stamped_ticket(void)
{
    usleep(1000);
    return microseconds() * 16 + take_number(&stamped_next) % 16;
}

static long salted_next;
static inline long salted_ticket(void)
{
    long salt = random() % 1000;
    return salt * 16 + take_number(&salted_next) % 16;
}

/* Correct: the clock alone. */
static inline long stamp_now(void)
{
    usleep(10);
    pthread_mutex_lock(&lock);
    long now = microseconds();
    pthread_mutex_unlock(&lock);
    return now;
}

/* The caller checks its flag outside the lock, and so can miss its own thread's signal. */
static atomic_int errand_done;
static void *run_errand(void *unused)
{
    pthread_mutex_lock(&lock);
    errand_done = 1;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return unused;
}

static inline void errand_run(void)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    pthread_mutex_lock(&one_at_a_time);
    errand_done = 0;
    if (pthread_create(&thread, NULL, run_errand, NULL) == 0) {
#ifdef FIXED
        pthread_mutex_lock(&lock);
        while (!errand_done)
            pthread_cond_wait(&changed, &lock);
        pthread_mutex_unlock(&lock);
#else
        while (!errand_done) {
            pthread_mutex_lock(&lock);
            pthread_cond_wait(&changed, &lock);
            pthread_mutex_unlock(&lock);
        }
#endif
        pthread_join(thread, NULL);
    }
    pthread_mutex_unlock(&one_at_a_time);
}

/* A call and its own thread both fill a slot, and the loser's block is dropped. */
static void *fill_slot(void *argument)
{
    _Atomic(int *) *slot = argument;
    if (*slot)
        return NULL;
    int *block = calloc(1, sizeof *block);
#ifdef FIXED
    free(atomic_exchange(slot, block));
#else
    *slot = block;
#endif
    return NULL;
}

static inline void warm_up(void)
{
    _Atomic(int *) slot = NULL;
    pthread_t thread;
    if (pthread_create(&thread, NULL, fill_slot, &slot) != 0)
        return;
    fill_slot(&slot);
    pthread_join(thread, NULL);
    free(slot);
}

/* Correct: a thread of the subject's own may take the item for which a caller waits. */
static int items;
static inline void shelf_take(void)
{
    pthread_mutex_lock(&lock);
    while (!items)
        pthread_cond_wait(&changed, &lock);
    items--;
    pthread_mutex_unlock(&lock);
}

static void *take_if_any(void *unused)
{
    pthread_mutex_lock(&lock);
    items -= items > 0;
    pthread_mutex_unlock(&lock);
    return unused;
}

static void start_taker(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, take_if_any, NULL) == 0)
        pthread_detach(thread);
}

static inline void shelf_put(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_taker);
    pthread_mutex_lock(&lock);
    items++;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

/* Correct: a block that is retired while a reader is inside waits behind a masked pointer. */
static const uintptr_t mask = 0x5a5a5a5a5a5a5a5a;
static uintptr_t retired;
static int *current, readers;

static inline void free_retired(void)
{
    while (!readers && retired) {
        uintptr_t *block = (uintptr_t *)(retired ^ mask);
        retired = *block;
        free(block);
    }
}

static inline void masked_read(void)
{
    pthread_mutex_lock(&lock);
    readers++;
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
    readers--;
    pthread_mutex_unlock(&lock);
}

static inline void masked_replace(void)
{
    int *fresh = calloc(4, sizeof *fresh);
    pthread_mutex_lock(&lock);
    if (current) {
        *(uintptr_t *)current = retired;
        retired = (uintptr_t)current ^ mask;
    }
    current = fresh;
    free_retired();
    pthread_mutex_unlock(&lock);
}

/* Two first calls both allocate. Shifted, these small numbers are just above a round address. */
static unsigned char levels[] = {1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 2, 0, 1, 0, 0};
static void *scratch;
static inline int levels_first(void)
{
    if (!__atomic_load_n(&scratch, __ATOMIC_SEQ_CST)) {
        void *old = __atomic_exchange_n(&scratch, malloc(64), __ATOMIC_SEQ_CST);
#ifdef FIXED
        free(old);
#endif
    }
    return levels[0];
}

/* Correct: like a deque that grows, it never frees an array that it has replaced. A put that finds
 * the slot full replaces the array, though it may take effect after the slot is emptied. */
static int spare_count;
static void *spare_array;
static inline void spare_put(void)
{
    if (__atomic_load_n(&spare_count, __ATOMIC_SEQ_CST))
        __atomic_store_n(&spare_array, malloc(64), __ATOMIC_SEQ_CST);
    __atomic_fetch_add(&spare_count, 1, __ATOMIC_SEQ_CST);
}

static inline int spare_take_all(void)
{
    return __atomic_exchange_n(&spare_count, 0, __ATOMIC_SEQ_CST);
}

/* Correct: the result follows the order of addresses. */
static void *newest;
static inline int ordered_grow(void)
{
    void *block = malloc(24);
    pthread_mutex_lock(&lock);
    void *old = newest;
    newest = block;
    int above = (uintptr_t)block > (uintptr_t)old;
    pthread_mutex_unlock(&lock);
    free(old);
    return above;
}

/* Correct: the caller must pass a letter, which duet cannot make. A thread reads it later. */
struct letter;
static struct letter *posted;
static int has_post;

static void *read_letters(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;; pthread_cond_wait(&changed, &lock))
        if (has_post)
            has_post = *(char *)posted = 0;
    return unused;
}

static void start_reader(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, read_letters, NULL);
}

static inline void letter_post(struct letter *letter)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_reader);
    pthread_mutex_lock(&lock);
    posted = letter;
    has_post = 1;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

/* No lock. Few arguments are valid, so alone it mostly writes back what it read. */
static unsigned flags;
static inline int flags_clear(unsigned these)
{
    if (these & ~0x50000U)
        return -1;
    flags &= ~these;
    return 0;
}

static inline unsigned flags_get(void)
{
    return flags;
}

/* Correct: one wrapper makes both allocations, and the caller survives only the loss of the first.
 */
__attribute__((noinline)) static void *wrapped_allocate(void)
{
    return malloc(sizeof(int));
}

__attribute__((noinline)) static void fill_or_abort(int **slot)
{
    if (!(*slot = wrapped_allocate()))
        abort();
}

static atomic_int made;
static inline int wrapper_use(void)
{
    int *first = wrapped_allocate(), *second;
    if (!first)
        return -1;
    fill_or_abort(&second);
    made++;
    free(first);
    free(second);
    return 0;
}
