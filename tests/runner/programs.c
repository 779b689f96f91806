#include "tests/runner/programs.h"

#include "runner/runtime.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum operation {
    OP_END,
    OP_READ,
    OP_WRITE,
    OP_LOAD,
    OP_STORE,
    OP_ADD,
    OP_SWAP,
    OP_SPIN,
    OP_LOCK,
    OP_TRYLOCK,
    OP_READ_LOCK,
    OP_WRITE_LOCK, /* each holds its lock over the next operation */
    OP_POST,
    OP_TAKE,
    OP_TRY_TAKE,
    OP_WAIT,
    OP_TIMED_WAIT,
    OP_SIGNAL,
    OP_BROADCAST,
    OP_ESCAPE,
    OP_POKE,
    OP_USE,
    OP_FREE,
    OP_COUNT
};

enum { FIRST_PLACE = 0x1000, PLACES = 0x400, LOG_BASE = 7, MAX_OPERATIONS = 6, OPERAND_BIT = 0x80 };

static struct world {
    pthread_mutex_t mutexes[2], guard;
    pthread_cond_t condition;
    pthread_rwlock_t rwlock;
    sem_t semaphore;
    uint32_t plain[2], atomic[2], ready, escapes;
    uint32_t *block, *escaped;
} *const world = (struct world *)&rig_memory;

struct machine {
    uint64_t code, log;
    unsigned held; /* the mutexes, as a set */
};

static void prepare(void)
{
    static uint32_t lasting;
    lasting = 0;
    LIBC(sem_init)(&world->semaphore, 0, 0);
    world->block = rig_is_real ? &lasting : LIBC(calloc)(1, sizeof *world->block);
}

static uint64_t observe(void)
{
    return ((world->plain[0] * 10U + world->plain[1]) * 10U + world->atomic[0]) * 10U +
           world->atomic[1];
}

static void note(struct machine *machine, uint64_t value)
{
    machine->log = machine->log * LOG_BASE + value % (LOG_BASE - 1) + 1;
}

static void step(struct machine *machine);

static void step_under_lock(struct machine *machine, enum operation operation, unsigned operand)
{
    operand ^= machine->held >> operand & 1;
    pthread_mutex_t *mutex = &world->mutexes[operand];
    int error = operation == OP_LOCK        ? LIBC(pthread_mutex_lock)(mutex)
                : operation == OP_TRYLOCK   ? LIBC(pthread_mutex_trylock)(mutex)
                : operation == OP_READ_LOCK ? LIBC(pthread_rwlock_rdlock)(&world->rwlock)
                                            : LIBC(pthread_rwlock_wrlock)(&world->rwlock);
    if (error) {
        note(machine, 5);
        return;
    }
    unsigned before = machine->held;
    machine->held |= operation <= OP_TRYLOCK ? 1U << operand : 0;
    step(machine);
    machine->held = before;
    if (operation <= OP_TRYLOCK)
        LIBC(pthread_mutex_unlock)(mutex);
    else
        LIBC(pthread_rwlock_unlock)(&world->rwlock);
}

static void use_condition(struct machine *machine, enum operation operation, unsigned operand,
                          uintptr_t place)
{
    struct timespec deadline;
    LIBC(clock_gettime)(CLOCK_REALTIME, &deadline);
    LIBC(pthread_mutex_lock)(&world->guard);
    if (operation >= OP_SIGNAL)
        rig_write(&world->ready, 1, place);
    while (operation == OP_WAIT && !rig_read(&world->ready, place))
        LIBC(pthread_cond_wait)(&world->condition, &world->guard);
    if (operation == OP_TIMED_WAIT && !rig_read(&world->ready, place))
        note(machine, LIBC(pthread_cond_timedwait)(&world->condition, &world->guard, &deadline) ==
                          ETIMEDOUT);
    if (operand)
        LIBC(pthread_mutex_unlock)(&world->guard);
    if (operation >= OP_SIGNAL)
        (operation == OP_SIGNAL ? LIBC(pthread_cond_signal)
                                : LIBC(pthread_cond_broadcast))(&world->condition);
    if (!operand)
        LIBC(pthread_mutex_unlock)(&world->guard);
}

/* A local variable that others can reach for a while. Its owner reads it without the lock. */
static void escape(struct machine *machine, uintptr_t place)
{
    uint32_t local = 0;
    for (unsigned round = 0; round < 2; round++) {
        LIBC(pthread_mutex_lock)(&world->guard);
        world->escaped = round ? NULL : &local;
        rig_write(&world->escapes, world->escapes + 1, place + 1 + UINT8_MAX);
        LIBC(pthread_mutex_unlock)(&world->guard);
        note(machine, rig_read(&local, place));
    }
}

static void poke(uintptr_t place)
{
    LIBC(pthread_mutex_lock)(&world->guard);
    if (world->escaped)
        rig_write(world->escaped, 1, place);
    LIBC(pthread_mutex_unlock)(&world->guard);
}

static void step(struct machine *machine)
{
    unsigned byte = machine->code & UINT8_MAX, operand = byte / OPERAND_BIT;
    enum operation operation = byte % OPERAND_BIT;
    uintptr_t place = FIRST_PLACE + byte;
    uint32_t value = (uint32_t)(machine->log + machine->code) % 3 + 1;
    machine->code >>= 8;
    switch (operation) {
    case OP_READ:
        note(machine, rig_read(&world->plain[operand], place));
        break;
    case OP_WRITE:
        rig_write(&world->plain[operand], value, place);
        break;
    case OP_LOAD:
        note(machine, rig_load(&world->atomic[operand], __ATOMIC_ACQUIRE));
        break;
    case OP_STORE:
        rig_store(&world->atomic[operand], value, operand ? __ATOMIC_RELEASE : __ATOMIC_RELAXED);
        break;
    case OP_ADD:
        note(machine, rig_add(&world->atomic[operand], 1, __ATOMIC_ACQ_REL));
        break;
    case OP_SWAP:
        note(machine, rig_exchange_weakly(&world->atomic[operand], 0, value));
        break;
    case OP_SPIN:
        while (!rig_load(&world->atomic[operand], __ATOMIC_ACQUIRE))
            continue;
        break;
    case OP_LOCK:
    case OP_TRYLOCK:
    case OP_READ_LOCK:
    case OP_WRITE_LOCK:
        step_under_lock(machine, operation, operand);
        break;
    case OP_POST:
        LIBC(sem_post)(&world->semaphore);
        break;
    case OP_TAKE:
        LIBC(sem_wait)(&world->semaphore);
        break;
    case OP_TRY_TAKE:
        note(machine, LIBC(sem_trywait)(&world->semaphore) == 0);
        break;
    case OP_WAIT:
    case OP_TIMED_WAIT:
    case OP_SIGNAL:
    case OP_BROADCAST:
        use_condition(machine, operation, operand, place);
        break;
    case OP_ESCAPE:
        escape(machine, place);
        break;
    case OP_POKE:
        poke(place);
        break;
    case OP_USE:
        if (!rig_load(&world->atomic[0], __ATOMIC_ACQUIRE))
            note(machine, rig_read(world->block, place));
        break;
    case OP_FREE:
        if (rig_add(&world->atomic[operand], 1, __ATOMIC_ACQ_REL) == operand)
            LIBC(free)(world->block);
        break;
    default:
        break;
    }
}

static uint64_t act(uint64_t code)
{
    struct machine machine = {.code = code};
    while (machine.code)
        step(&machine);
    return machine.log;
}

/* A program keeps to a few kinds of operation, so that its threads meet. */
struct scenario programs_draw(struct rng *rng, bool safe)
{
    static const uint8_t themes[][4] = {
        {OP_READ, OP_WRITE, OP_LOCK, OP_TRYLOCK}, {OP_LOAD, OP_STORE, OP_ADD, OP_SWAP},
        {OP_SPIN, OP_STORE, OP_READ, OP_WRITE},   {OP_READ_LOCK, OP_WRITE_LOCK, OP_READ, OP_WRITE},
        {OP_POST, OP_TAKE, OP_TRY_TAKE, OP_POST}, {OP_WAIT, OP_TIMED_WAIT, OP_SIGNAL, OP_BROADCAST},
        {OP_ESCAPE, OP_POKE, OP_POKE, OP_WRITE},  {OP_LOCK, OP_LOCK, OP_TRYLOCK, OP_ADD},
        {OP_LOCK, OP_LOCK, OP_LOCK, OP_LOCK},     {OP_USE, OP_FREE, OP_FREE, OP_LOCK},
    };
    unsigned theme_count = (unsigned)LENGTH(themes) - safe;
    const uint8_t *chosen[] = {themes[rng_below(rng, theme_count)],
                               themes[rng_below(rng, theme_count)]};
    struct scenario scenario = {.prepare = prepare, .act = act, .observe = observe};
    uint32_t threads = 2 + rng_one_in(rng, 3), left = MAX_OPERATIONS;
    for (uint32_t thread = 1; thread <= threads; thread++) {
        uint32_t operations = 1 + rng_below(rng, MIN(left - (threads - thread), 4));
        left -= operations;
        for (uint32_t i = 0; i < operations; i++) {
            if (!i || (rng_one_in(rng, 4) && scenario.count < 4))
                scenario.calls[scenario.count++].thread = thread;
            uint64_t *code = &scenario.calls[scenario.count - 1].number;
            *code = *code << 8 | chosen[rng_one_in(rng, 3)][rng_below(rng, 4)] |
                    (rng_one_in(rng, 3) ? OPERAND_BIT : 0U);
        }
    }
    return scenario;
}

void programs_point_everywhere(void)
{
    for (uintptr_t place = FIRST_PLACE; place < FIRST_PLACE + PLACES; place++)
        sites_add(&runtime.sites, place);
}

const char *programs_text(const struct scenario *scenario)
{
    static char text[OUTCOME_TEXT];
    int used = 0;
    for (uint32_t i = 0; i < scenario->count; i++)
        used += snprintf(text + used, sizeof text - (size_t)used, "{%u, %#lx} ",
                         scenario->calls[i].thread, scenario->calls[i].number);
    return text;
}
