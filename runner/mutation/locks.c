/* The models of locks for a subject that may be mutated. No other subject is bound to them. */
#include "runner/memory/journal.h"
#include "runner/mutation/mutation.h"
#include "runner/mutation/survey.h"
#include "runner/threads/mutex.h"
#include "runner/threads/rwlock.h"
#include "runner/threads/spinlock.h"

#include <threads.h>

#define RETURN_SLOT return_address_below((uintptr_t)__builtin_dwarf_cfa())

enum { MAX_HELD = 16 };

enum lock_type { LOCK_MUTEX, LOCK_READ, LOCK_WRITE, LOCK_SPIN };

struct hold {
    void *lock;
    enum lock_type type;
    enum { HOLD_REAL, HOLD_SKIPPED, HOLD_TO_SPLIT } state;
};

/* By thread: the locks that it took at the mutant's place, and those same locks if it has taken
 * them again inside. */
static struct holds {
    unsigned count;
    struct hold list[MAX_HELD];
} holds[MAX_THREADS];

static int acquire(enum lock_type type, void *lock, struct wait_limit limit, uintptr_t pc)
{
    return type == LOCK_MUTEX  ? mutex_lock(lock, limit, pc)
           : type == LOCK_SPIN ? spinlock_acquire(lock, limit, pc)
                               : rwlock_acquire(lock, type == LOCK_WRITE, limit, pc);
}

static int release(enum lock_type type, void *lock, uintptr_t pc)
{
    return type == LOCK_MUTEX  ? mutex_unlock(lock, pc)
           : type == LOCK_SPIN ? spinlock_release(lock, pc)
                               : rwlock_release(lock, pc);
}

/* Returns the current thread's latest hold of the lock, or NULL. */
static struct hold *find(const void *lock)
{
    struct holds *own = &holds[runtime.log.thread];
    for (unsigned i = own->count; i-- > 0;)
        if (own->list[i].lock == lock)
            return &own->list[i];
    return NULL;
}

static int take(enum lock_type type, void *lock, struct wait_limit limit, const uintptr_t *slot)
{
    struct holds *own = &holds[runtime.log.thread];
    struct hold hold = {lock, type, HOLD_REAL};
    if (mutation_is_possible(bit(MUTATION_SKIP_LOCK) | bit(MUTATION_SPLIT_SECTION)) &&
        own->count < MAX_HELD && mutation_is_at_lock(slot))
        hold.state = has_bit(runtime.mutations, MUTATION_SKIP_LOCK) ? HOLD_SKIPPED : HOLD_TO_SPLIT;
    int error = hold.state == HOLD_SKIPPED
                    ? 0
                    : acquire(type, lock, limit, original_pc(&runtime.cpu, *slot));
    if (error)
        return error;
    if (survey_is_on())
        survey_note_lock(lock, slot);
    if (hold.state != HOLD_REAL || (own->count < MAX_HELD && find(lock))) {
        JOURNAL(own->count);
        JOURNAL(own->list[own->count]);
        own->list[own->count++] = hold;
    }
    return 0;
}

static int give_up(enum lock_type type, void *lock, const uintptr_t *slot)
{
    struct holds *own = &holds[runtime.log.thread];
    struct hold *hold = find(lock);
    bool skipped = hold && hold->state == HOLD_SKIPPED;
    if (survey_is_on())
        survey_note_unlock(lock, slot);
    if (hold) {
        size_t size = (size_t)(own->list + own->count - hold) * sizeof *hold;
        JOURNAL(own->count);
        journal_save(hold, size);
        memmove(hold, hold + 1, size - sizeof *hold);
        own->count--;
    }
    return skipped ? 0 : release(type, lock, original_pc(&runtime.cpu, *slot));
}

bool mutation_has_skipped(const void *lock)
{
    const struct hold *hold = find(lock);
    return hold && hold->state == HOLD_SKIPPED;
}

void mutation_let_go(uintptr_t pc)
{
    struct holds *own = &holds[runtime.log.thread];
    if (!own->count || own->list[own->count - 1].state != HOLD_TO_SPLIT || !mutation_splits_at(pc))
        return;
    struct hold *hold = &own->list[own->count - 1];
    JOURNAL(*hold);
    hold->state = HOLD_REAL;
    release(hold->type, hold->lock, pc);
    acquire(hold->type, hold->lock, FOREVER, pc);
}

#define LOCKERS(name, type)                                                                        \
    static int model_##name(void *lock)                                                            \
    {                                                                                              \
        return take(type, lock, FOREVER, RETURN_SLOT);                                             \
    }                                                                                              \
    static int model_try_##name(void *lock)                                                        \
    {                                                                                              \
        return take(type, lock, NEVER, RETURN_SLOT);                                               \
    }
#define UNLOCKER(name, type)                                                                       \
    static int model_##name(void *lock)                                                            \
    {                                                                                              \
        return give_up(type, lock, RETURN_SLOT);                                                   \
    }

LOCKERS(mutex_lock, LOCK_MUTEX)
LOCKERS(read_lock, LOCK_READ)
LOCKERS(write_lock, LOCK_WRITE)
LOCKERS(spin_lock, LOCK_SPIN)
UNLOCKER(mutex_unlock, LOCK_MUTEX)
UNLOCKER(rwlock_unlock, LOCK_WRITE)
UNLOCKER(spin_unlock, LOCK_SPIN)

static int model_mtx_lock(void *lock)
{
    return take(LOCK_MUTEX, lock, FOREVER, RETURN_SLOT) ? thrd_error : thrd_success;
}

static int model_mtx_trylock(void *lock)
{
    return take(LOCK_MUTEX, lock, NEVER, RETURN_SLOT) ? thrd_busy : thrd_success;
}

static int model_mtx_unlock(void *lock)
{
    return give_up(LOCK_MUTEX, lock, RETURN_SLOT) ? thrd_error : thrd_success;
}

const struct binding mutable_lock_bindings[] = {
    BIND(pthread_mutex_lock, model_mutex_lock),
    BIND(pthread_mutex_unlock, model_mutex_unlock),
    BIND(pthread_rwlock_rdlock, model_read_lock),
    BIND(pthread_rwlock_wrlock, model_write_lock),
    BIND(pthread_rwlock_unlock, model_rwlock_unlock),
    BIND(pthread_spin_lock, model_spin_lock),
    BIND(pthread_spin_unlock, model_spin_unlock),
    BIND(mtx_lock, model_mtx_lock),
    BIND(mtx_unlock, model_mtx_unlock),
    BIND(pthread_mutex_trylock, model_try_mutex_lock),
    BIND(pthread_rwlock_tryrdlock, model_try_read_lock),
    BIND(pthread_rwlock_trywrlock, model_try_write_lock),
    BIND(pthread_spin_trylock, model_try_spin_lock),
    BIND(mtx_trylock, model_mtx_trylock),
    {0},
};
