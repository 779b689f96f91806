/* The archive of the sampler. */
#include "runner/schedule/archive.h"

#include "tests/suite.h"

/* Two threads each load a value, and a decision follows each load. */
static void learn(struct archive *archive, uint64_t first, uint64_t second, uint8_t option)
{
    static struct schedule schedule;
    struct event events[] = {{.pc = 1, .value = first, .thread = 1},
                             {.pc = 1, .value = second, .thread = 2}};
    uint32_t visible[] = {0, 1};
    struct step steps[] = {{0, 0, 0, 1, 0}, {1, 1, 1, 2, 0}, {2, 2, 2, 1, 0}};
    schedule.decisions[0].option = schedule.decisions[1].option = option;
    archive_learn(
        archive, &(struct rng){1},
        &(struct trace){.events = events, .visible = visible, .steps = steps, .step_count = 3},
        &schedule);
}

/* Returns the set of the first options of the openings. */
static unsigned draw_all(struct archive *archive)
{
    struct rng rng = {1};
    unsigned options = 0;
    for (unsigned i = 0; i < 100; i++)
        options |= 1U << archive_draw(archive, &rng)->options[0];
    return options;
}

TEST(the_archive_keeps_only_openings_that_reach_new_states)
{
    struct archive *archive = archive_new();
    learn(archive, 5, 6, 1);
    learn(archive, 5, 6, 2);
    learn(archive, 5, 7, 3);
    CU_ASSERT(draw_all(archive) == (1U << 1 | 1U << 3));
    archive_clear(archive);
    CU_ASSERT(!archive_draw(archive, &(struct rng){1}));
    learn(archive, 5, 6, 2);
    CU_ASSERT(draw_all(archive) == 1U << 2);
}
