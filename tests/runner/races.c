/* Which accesses are data races in C11. */
#include "base/rng.h"
#include "runner/memory/hooks.h"
#include "tests/runner/rig.h"

#include <pthread.h>

enum {
    NO_FENCE = -1,
    RELAXED = __ATOMIC_RELAXED,
    ACQUIRE = __ATOMIC_ACQUIRE,
    RELEASE = __ATOMIC_RELEASE
};
enum relay { RELAY_NONE, RELAY_UPDATE, RELAY_STORE };

static struct message {
    uint32_t data, flag;
} *const message = (struct message *)&rig_memory;

static struct protocol {
    int fence_before, store, load, fence_after;
    enum relay relay; /* a third thread moves the flag on, with no ordering of its own */
} protocol;

static uint64_t act(uint64_t role)
{
    if (role == 1) {
        rig_write(&message->data, 1, __LINE__);
        if (protocol.fence_before != NO_FENCE)
            rig_fence(protocol.fence_before);
        rig_store(&message->flag, 1, protocol.store);
    } else if (role == 2 && rig_load(&message->flag, protocol.load) == (protocol.relay ? 2U : 1U)) {
        if (protocol.fence_after != NO_FENCE)
            rig_fence(protocol.fence_after);
        return rig_read(&message->data, __LINE__);
    } else if (role == 3 && rig_load(&message->flag, RELAXED)) {
        if (protocol.relay == RELAY_UPDATE)
            rig_add(&message->flag, 1, RELAXED);
        else
            rig_store(&message->flag, 2, RELAXED);
    }
    return 0;
}

static bool races(struct protocol given)
{
    static struct outcomes outcomes;
    protocol = given;
    rig_explore(&(struct scenario){NULL, act, NULL, given.relay ? 3 : 2, {{1, 1}, {2, 2}, {3, 3}}},
                (struct rig_options){0}, &outcomes);
    CU_ASSERT_EQUAL(outcomes.count, 2);
    return outcomes.races;
}

TEST(release_needs_acquire)
{
    CU_ASSERT_FALSE(races((struct protocol){NO_FENCE, RELEASE, ACQUIRE, NO_FENCE, RELAY_NONE}));
    CU_ASSERT_TRUE(races((struct protocol){NO_FENCE, RELAXED, ACQUIRE, NO_FENCE, RELAY_NONE}));
    CU_ASSERT_TRUE(races((struct protocol){NO_FENCE, RELEASE, RELAXED, NO_FENCE, RELAY_NONE}));
}

TEST(fences_stand_in_for_either)
{
    CU_ASSERT_FALSE(races((struct protocol){RELEASE, RELAXED, RELAXED, ACQUIRE, RELAY_NONE}));
    CU_ASSERT_FALSE(races((struct protocol){RELEASE, RELAXED, ACQUIRE, NO_FENCE, RELAY_NONE}));
    CU_ASSERT_FALSE(races((struct protocol){NO_FENCE, RELEASE, RELAXED, ACQUIRE, RELAY_NONE}));
    CU_ASSERT_TRUE(races((struct protocol){ACQUIRE, RELAXED, RELAXED, ACQUIRE, RELAY_NONE}));
    CU_ASSERT_TRUE(races((struct protocol){RELEASE, RELAXED, RELAXED, RELEASE, RELAY_NONE}));
}

TEST(an_update_continues_a_release_sequence_and_a_store_ends_it)
{
    CU_ASSERT_FALSE(races((struct protocol){NO_FENCE, RELEASE, ACQUIRE, NO_FENCE, RELAY_UPDATE}));
    CU_ASSERT_TRUE(races((struct protocol){NO_FENCE, RELEASE, ACQUIRE, NO_FENCE, RELAY_STORE}));
}

enum { PROGRAMS = 3000, OPERATIONS = 8, MOST_EVENTS = 64, BYTES = 96, WIDE = 5000, COUNTERS = 2 };

/* Few operations are plain, so that the races fit the execution's list. */
static uint64_t run_random_program(uint64_t seed)
{
    struct rng rng = {seed};
    for (uintptr_t i = 0; i < OPERATIONS; i++) {
        unsigned kind = rng_below(&rng, 4), at = rng_below(&rng, BYTES);
        if (kind < 2)
            rig_add((uint32_t *)&rig_memory + at % COUNTERS, 1, kind ? ACQUIRE : RELEASE);
        else if (rng_one_in(&rng, 64))
            hooks_access(EVENT_READ, rig_memory.bytes + at, WIDE, i + 1 + OPERATIONS * (seed % 4));
        else
            hooks_access(kind == 2 ? EVENT_READ : EVENT_WRITE, rig_memory.bytes + at,
                         1 + rng_below(&rng, at % 4 ? 4 : 24), i + 1 + OPERATIONS * (seed % 4));
    }
    return 0;
}

/* Counts the races by the definition: happens-before is the closure of program order, and of each
 * release before an acquire of the same counter. */
static unsigned count_races(const struct trace *trace)
{
    uint64_t before[MOST_EVENTS] = {0};
    bool seen[MOST_EVENTS][MOST_EVENTS] = {0};
    unsigned count = 0;
    for (uint32_t j = 0; j < trace->event_count; j++) {
        const struct event *b = &trace->events[j];
        for (uint32_t i = 0; i < j; i++) {
            const struct event *a = &trace->events[i];
            if (a->thread == b->thread ||
                (a->address == b->address && (a->flags & EVENT_RELEASES) &&
                 (b->flags & EVENT_ACQUIRES)))
                before[j] |= before[i] | (uint64_t)1 << i;
        }
        for (uint32_t i = 0; i < j; i++) {
            const struct event *a = &trace->events[i];
            bool *known =
                &seen[event_is_plain(a->kind) ? a->pc : 0][event_is_plain(b->kind) ? b->pc : 0];
            if (!has_bit(before[j], i) && events_race(a, b) && !*known) {
                *known = true;
                count++;
            }
        }
    }
    return count;
}

TEST(the_races_are_those_of_the_definition)
{
    unsigned racy = 0;
    runner_use_sites(NULL);
    for (uint64_t i = 0; i < PROGRAMS; i++) {
        struct scenario scenario = {
            NULL, run_random_program, NULL, 3, {{1, 4 * i}, {2, 4 * i + 1}, {3, 4 * i + 2}}};
        struct random_scheduler random = random_scheduler_make(i);
        rig_load_scenario(&scenario);
        const struct execution *execution =
            runner_execute(rig_test(), &(struct plan){&random.scheduler, .work_budget = 1 << 16,
                                                      .races = RACES_FIND});
        unsigned expected = MIN(count_races(&execution->trace), MAX_RACES);
        EXPECT(execution->races.count == expected, "program %lu has %u races, not %u", i, expected,
               execution->races.count);
        racy += expected > 0;
    }
    EXPECT(racy > PROGRAMS / 4 && racy < PROGRAMS * 19 / 20, "%u programs race", racy);
}

enum { SUBJECT_THREADS = MAX_THREADS - 1 - MAX_TEST_THREADS };

static void *write_if_told(void *told)
{
    if (told)
        rig_write(&message->data, 1, __LINE__);
    rig_add(&message->flag, 1, RELAXED);
    return NULL;
}

/* The last `writers` of the threads write the same word. */
static uint64_t start_all_threads(uint64_t writers)
{
    pthread_t threads[SUBJECT_THREADS];
    for (unsigned i = 0; i < SUBJECT_THREADS; i++)
        LIBC(pthread_create)
    (&threads[i], NULL, write_if_told, i + writers >= SUBJECT_THREADS ? message : NULL);
    for (unsigned i = 0; i < SUBJECT_THREADS; i++)
        LIBC(pthread_join)(threads[i], NULL);
    return rig_read(&message->data, __LINE__) + rig_read(&message->flag, __LINE__);
}

TEST(the_last_of_64_threads_can_race)
{
    static struct outcomes outcomes;
    for (uint64_t writers = 1; writers <= 2; writers++) {
        rig_explore(&(struct scenario){NULL, start_all_threads, NULL, 1, {{1, writers}}},
                    (struct rig_options){.limit = 50}, &outcomes);
        CU_ASSERT_STRING_EQUAL(outcomes_text(&outcomes), "61");
        CU_ASSERT_EQUAL(outcomes.races, writers == 2);
    }
}
