/* Which ways of passing a message are data races in C11. */
#include "tests/runner/rig.h"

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
