/* Footprints of made-up traces, and the partners that they ask for. */
#include "search/prospects.h"

#include "tests/search/judge_rig.h"

enum { X = 0, Y = 8, LOCK = 64, OTHER_LOCK = 128, MAX_EVENTS = 8, MAX_PROBES = 4 };

/* The place of an access in the code is its position among the accesses of all calls. */
struct access {
    enum event_kind kind;
    unsigned offset, size;
};

#define READ(at)                                                                                   \
    {                                                                                              \
        EVENT_READ, (at), 4                                                                        \
    }
#define WRITE(at)                                                                                  \
    {                                                                                              \
        EVENT_WRITE, (at), 4                                                                       \
    }
#define HOLDING(lock, ...)                                                                         \
    {EVENT_LOCK, (lock), 4}, __VA_ARGS__,                                                          \
    {                                                                                              \
        EVENT_UNLOCK, (lock), 4                                                                    \
    }
#define SHARING(lock, ...)                                                                         \
    {EVENT_READ_LOCK, (lock), 4}, __VA_ARGS__,                                                     \
    {                                                                                              \
        EVENT_READ_UNLOCK, (lock), 4                                                               \
    }

static struct probe probes[MAX_PROBES];

static void prepare(void)
{
}

static struct search *join(const struct access calls[MAX_PROBES][MAX_EVENTS])
{
    static const struct scenario scenario = {.prepare = prepare};
    rig_load_scenario(&scenario);
    struct search *search = rig_search((struct search_request){.shards = 1});
    struct call_footprint *footprints[MAX_PROBES];
    for (uint32_t i = 0; i < MAX_PROBES; i++) {
        struct event events[MAX_EVENTS];
        uint32_t count = 0;
        for (const struct access *access = calls[i]; count < MAX_EVENTS && access->size; access++) {
            events[count] = (struct event){.address = (uintptr_t)rig_memory.bytes + access->offset,
                                           .pc = 1 + i * MAX_EVENTS + count,
                                           .size = access->size,
                                           .kind = (uint8_t)access->kind};
            count++;
        }
        probes[i] = (struct probe){.end = CALL_END_CLEAN};
        footprints[i] = &probes[i].footprint;
        footprint_take(search->footprints, footprints[i],
                       &(struct trace){.events = events, .event_count = count});
    }
    footprints_join(search->footprints, footprints, MAX_PROBES);
    return search;
}

#define JOIN(...) join((const struct access[MAX_PROBES][MAX_EVENTS]){__VA_ARGS__})

static bool conflict(unsigned a, unsigned b)
{
    return footprint_conflict(&probes[a].footprint, &probes[b].footprint);
}

static struct word_set served(const struct search *search, enum prospect prospect, unsigned call,
                              unsigned partner)
{
    return prospects_served(search, prospect, &probes[call], &probes[partner],
                            prospects_wanted(search, prospect, &probes[call]));
}

static bool serves(const struct search *search, enum prospect prospect, unsigned call,
                   unsigned partner)
{
    return !word_set_is_empty(served(search, prospect, call, partner));
}

TEST(calls_conflict_only_if_one_writes_what_the_other_touches)
{
    JOIN({WRITE(X)}, {READ(X)}, {READ(Y)});
    CU_ASSERT(conflict(0, 0) && conflict(0, 1) && conflict(1, 0));
    CU_ASSERT(!conflict(1, 1) && !conflict(0, 2) && !conflict(2, 2));
}

TEST(a_long_access_conflicts_with_each_word_inside_it)
{
    JOIN({{EVENT_WRITE, 256, 200}}, {READ(400)}, {READ(456)}, {{EVENT_READ, 200, 100}});
    CU_ASSERT(conflict(0, 1) && conflict(0, 3));
    CU_ASSERT(!conflict(0, 2) && !conflict(1, 3));
}

TEST(a_call_is_bare_against_a_partner_that_holds_none_of_its_locks)
{
    struct search *search = JOIN({HOLDING(LOCK, WRITE(X))}, {HOLDING(LOCK, READ(X), WRITE(Y))},
                                 {HOLDING(OTHER_LOCK, READ(X))});
    CU_ASSERT(serves(search, PROSPECT_BARE, 2, 0));
    CU_ASSERT(!serves(search, PROSPECT_BARE, 1, 0) && !serves(search, PROSPECT_BARE, 1, 1));
}

TEST(a_read_lock_guards_no_write)
{
    struct search *search =
        JOIN({SHARING(LOCK, WRITE(X))}, {SHARING(LOCK, READ(Y))}, {HOLDING(LOCK, WRITE(Y))});
    CU_ASSERT(serves(search, PROSPECT_BARE, 0, 0));
    CU_ASSERT_FALSE(serves(search, PROSPECT_BARE, 1, 2));
}

TEST(a_call_has_a_window_if_it_lets_go_of_its_lock_between_two_uses)
{
    struct search *search =
        JOIN({HOLDING(LOCK, READ(X)), HOLDING(LOCK, WRITE(X))}, {HOLDING(LOCK, READ(X), WRITE(X))});
    CU_ASSERT(serves(search, PROSPECT_WINDOW, 0, 1));
    CU_ASSERT_FALSE(serves(search, PROSPECT_WINDOW, 1, 0));
}

TEST(a_place_that_has_been_raced_wants_no_second_partner)
{
    struct search *search =
        JOIN({HOLDING(LOCK, WRITE(X))}, {HOLDING(LOCK, READ(X))}, {HOLDING(LOCK, READ(X))});
    CU_ASSERT(serves(search, PROSPECT_PLACE, 0, 2));
    prospects_note(search, PROSPECT_PLACE, &probes[0], &probes[1],
                   served(search, PROSPECT_PLACE, 0, 1));
    CU_ASSERT(!serves(search, PROSPECT_PLACE, 0, 2) && !serves(search, PROSPECT_PLACE, 1, 0));
    CU_ASSERT(serves(search, PROSPECT_PLACE, 2, 0));
}
