/* One small bug of each of the rarer kinds. The tests pick functions with --only. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static _Atomic(int *) table;
static inline void leaky_prepare(void)
{
    if (!table)
        table = calloc(4, sizeof(int));
}

static int level;
static inline int forgetful_set(int value)
{
    pthread_mutex_lock(&lock);
    if (value == 3)
        return -1;
    level = value;
    pthread_mutex_unlock(&lock);
    return 0;
}

static atomic_int locked;
static inline void stranger_step(void)
{
    if (!atomic_exchange(&locked, 1))
        pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    locked = 0;
}

static struct {
    int payload;
    atomic_int ready;
} mail;
static inline void relaxed_publish(void)
{
    pthread_mutex_lock(&lock);
    if (!mail.ready) {
        mail.payload = 1;
        atomic_store_explicit(&mail.ready, 1, memory_order_relaxed);
    }
    pthread_mutex_unlock(&lock);
}
static inline int relaxed_consume(void)
{
    return atomic_load_explicit(&mail.ready, memory_order_acquire) ? mail.payload : 0;
}

static _Atomic(char *) spare;
static inline void twice_fill(void)
{
    free(atomic_exchange(&spare, malloc(1)));
}
static inline void twice_drop(void)
{
    char *old = spare;
    spare = NULL;
    free(old);
}

static atomic_int used;
static char *slots;
static inline void overflow_init(void)
{
    slots = malloc(1);
}
static inline void overflow_claim(void)
{
    if (used < 1)
        slots[used++] = 1;
}

static atomic_int turn;
static inline void livelock_pass(void)
{
    int seen = turn;
    turn = seen + 1;
    for (int tries = 0; turn != seen + 1; tries++)
        level = tries;
}

/* The stamp is compared by address only, so this fails only if malloc returns it again. */
static _Atomic(void *) stamp;
static atomic_int generation;
static inline void aba_renew(void)
{
    pthread_mutex_lock(&lock);
    free(atomic_exchange(&stamp, NULL));
    generation += 1;
    generation += 1;
    void *next = malloc(1);
    stamp = next ? next : NULL;
    pthread_mutex_unlock(&lock);
}
static inline int aba_parity(void)
{
    void *before = stamp;
    int parity = generation % 2;
    return before && before == stamp ? parity : 0;
}
