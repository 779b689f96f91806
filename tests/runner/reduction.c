/* Properties of the partial-order reduction, on seeded random programs. */
#include "tests/runner/programs.h"
#include "tests/search/judge_rig.h"

#include <stdlib.h>

enum { PROGRAMS = 1500, REAL_PROGRAMS = 250, REAL_RUNS = 12, LIMIT = 6000 };

static struct outcomes reduced, full;

/* DUET_PROGRAMS makes a longer run of the same sequence. */
static unsigned program_count(void)
{
    const char *text = getenv("DUET_PROGRAMS");
    return text ? (unsigned)strtoul(text, NULL, 10) : PROGRAMS;
}

/* A crash can end every execution before a race has shown. */
static bool expect_same(const struct scenario *scenario, const char *what)
{
    for (uint32_t i = 0; i < full.count; i++)
        if (!outcomes_have(&reduced, full.texts[i]))
            return EXPECT(false, "%s: %s loses %s", programs_text(scenario), what, full.texts[i]);
    return EXPECT(reduced.count == full.count &&
                      (reduced.races == full.races || strstr(outcomes_text(&full), "free")),
                  "%s: %s differs", programs_text(scenario), what);
}

TEST(the_reduction_loses_no_outcome_and_no_verdict)
{
    struct rng rng = {1};
    uint64_t compared = 0, saved = 0;
    unsigned kinds = 0, count = program_count();
    for (unsigned i = 0; i < count; i++) {
        struct scenario scenario = programs_draw(&rng, false);
        struct rig_options options = {.real_time = true,
                                      .faults = i % 3 ? 0 : FAULTS_INJECTED & ~bit(FAULT_REUSE),
                                      .limit = LIMIT};
        rig_explore(&scenario, options, &reduced);
        if (!reduced.complete)
            continue;
        unsigned verdict = rig_judge(options);
        options.unreduced = options.keep_sites = true;
        rig_explore(&scenario, options, &full);
        if (!full.complete || !expect_same(&scenario, "the reduction"))
            continue;
        EXPECT(verdict == rig_judge(options), "%s: the verdict differs from %#x",
               programs_text(&scenario), verdict);
        compared++;
        saved += full.executions > 2 * reduced.executions;
        kinds |= verdict;
    }
    EXPECT(compared > count * 2 / 3 && saved > count / 3,
           "compared %lu, of which the reduction halved %lu", compared, saved);
    unsigned wanted = bit(KIND_WRONG_RESULT) | bit(KIND_USE_AFTER_FREE) | bit(KIND_DEADLOCK) |
                      bit(KIND_HANG) | bit(KIND_DATA_RACE);
    EXPECT((kinds & wanted) == wanted, "the programs only gave the kinds %#x", kinds);
}

TEST(points_at_racing_accesses_are_enough)
{
    struct rng rng = {2};
    unsigned compared = 0, count = program_count();
    for (unsigned i = 0; i < count; i++) {
        struct scenario scenario = programs_draw(&rng, false);
        rig_explore(&scenario, (struct rig_options){.limit = LIMIT}, &reduced);
        programs_point_everywhere();
        rig_explore(&scenario,
                    (struct rig_options){.unreduced = true, .keep_sites = true, .limit = LIMIT},
                    &full);
        if (reduced.complete && full.complete)
            compared += expect_same(&scenario, "learning sites");
    }
    EXPECT(compared > count * 2 / 3, "compared only %u", compared);
}

TEST(real_threads_give_no_outcome_that_duet_lacks)
{
    struct rng rng = {3};
    for (unsigned compared = 0; compared < REAL_PROGRAMS;) {
        struct scenario scenario = programs_draw(&rng, true);
        rig_explore(&scenario,
                    (struct rig_options){.faults = bit(FAULT_TIMEOUT) | bit(FAULT_SPURIOUS_WAKEUP),
                                         .limit = LIMIT},
                    &reduced);
        if (!reduced.complete || strchr(outcomes_text(&reduced), '-') ||
            outcomes_have(&reduced, "deadlock"))
            continue;
        compared++;
        for (unsigned run = 0; run < REAL_RUNS; run++) {
            char text[OUTCOME_TEXT];
            rig_run_really(&scenario, text);
            EXPECT(outcomes_have(&reduced, text), "%s: real threads gave %s",
                   programs_text(&scenario), text);
        }
    }
}

static uint64_t add_three_times(uint64_t word)
{
    for (int i = 0; i < 3; i++)
        rig_add((uint32_t *)&rig_memory + word, 1, __ATOMIC_SEQ_CST);
    return 0;
}

/* Two threads of three steps have 20 orders, and with their starts 70. */
TEST(schedules_are_counted_exactly)
{
    struct scenario together = {NULL, add_three_times, NULL, 2, {{1, 0}, {2, 0}}}, apart = together;
    apart.calls[1].number = 1;
    rig_explore(&together, (struct rig_options){.unreduced = true}, &full);
    CU_ASSERT_EQUAL(full.executions, 70);
    rig_explore(&together, (struct rig_options){0}, &reduced);
    CU_ASSERT_EQUAL(reduced.executions, 20);
    rig_explore(&apart, (struct rig_options){0}, &reduced);
    CU_ASSERT_EQUAL(reduced.executions, 1);
}
