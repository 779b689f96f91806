/* The outcomes of litmus programs under each memory model. */
#include "base/rng.h"
#include "tests/runner/litmus.h"

#include <stdlib.h>

enum { PROGRAMS = 1000, NEVER = MEMORY_MODEL_COUNT, MOST_OPERATIONS = 7 };

static struct outcomes found, expected, strong;

/* The classic tests, each with its odd outcome and the strongest model that has it. */
static const struct {
    const char *name, *program, *outcome;
    unsigned model;
} classics[] = {
    {"SB", "Wx.rlx Ry.rlx | Wy.rlx Rx.rlx", "0 0 = 130", MEMORY_TSO},
    {"SB+rel+acq", "Wx.rel F.ar Ry.acq | Wy.rel F.ar Rx.acq", "0 0 = 140", MEMORY_TSO},
    {"SB+volatile", "Wx.vol Ry.vol | Wy.vol Rx.vol", "0 0 = 130", MEMORY_TSO},
    {"SB+sc", "Wx.sc Ry.sc | Wy.sc Rx.sc", "0 0 = 130", NEVER},
    {"SB+fences", "Wx.rlx F.sc Ry.rlx | Wy.rlx F.sc Rx.rlx", "0 0 = 140", NEVER},
    {"SB+one fence", "Wx.rlx F.sc Ry.rlx | Wy.rlx Rx.rlx", "0 0 = 140", MEMORY_TSO},
    {"SB+exchanges", "Xx.ar Ry.acq | Xy.ar Rx.acq", "00 00 = 130", MEMORY_C11},
    {"SB+exchanges+volatile", "Xx.sc Ry.vol | Xy.sc Rx.vol", "00 00 = 130", NEVER},
    {"SB+forwarding", "Wx.vol Rx.vol Ry.vol | Wy.vol Ry.vol Rx.vol", "10 40 = 140", MEMORY_TSO},
    {"MP", "Wx.rlx Wy.rlx | Ry.rlx Rx.rlx", "20 = 120", MEMORY_C11},
    {"MP+rel", "Wx.rlx Wy.rel | Ry.rlx Rx.rlx", "20 = 120", MEMORY_C11},
    {"MP+rel+acq", "Wx.rlx Wy.rel | Ry.acq Rx.rlx", "20 = 120", NEVER},
    {"MP+fences", "Wx.rlx F.rel Wy.rlx | Ry.rlx F.acq Rx.rlx", "30 = 130", NEVER},
    {"MP+volatile", "Wx.vol Wy.vol | Ry.vol Rx.vol", "20 = 120", NEVER},
    {"MP+sequence", "Wx.rlx Wy.rel | Xy.rlx | Ry.acq Rx.rlx", "2 30 = 130", NEVER},
    {"LB", "Rx.rlx Wy.rlx | Ry.rlx Wx.rlx", "4 2 = 420", NEVER},
    {"CoRR", "Wx.rlx | Rx.rlx Rx.rlx", "10 = 100", NEVER},
    {"2+2W", "Wx.rel Wy.rel | Wy.rel Wx.rel", "= 130", MEMORY_C11},
    {"2+2W+sc", "Wx.sc Wy.sc | Wy.sc Wx.sc", "= 130", NEVER},
    {"R", "Wx.rel Wy.rel | Wy.rel Rx.acq", "0 = 130", MEMORY_TSO},
    {"S", "Wx.rlx Wy.rlx | Ry.rlx Wx.rlx", "2 = 120", MEMORY_C11},
    {"WRC", "Wx.rlx | Rx.rlx Wy.rlx | Ry.acq Rx.rlx", "1 30 = 130", MEMORY_C11},
    {"WRC+rel+acq", "Wx.rlx | Rx.rlx Wy.rel | Ry.acq Rx.rlx", "1 30 = 130", NEVER},
    {"RWC", "Wx.rel | Rx.acq Ry.acq | Wy.rel Rx.acq", "10 0 = 140", MEMORY_TSO},
    {"RWC+fences", "Wx.rlx | Rx.rlx F.sc Ry.rlx | Wy.rlx F.sc Rx.rlx", "10 0 = 150", NEVER},
    {"IRIW", "Wx.rel | Wy.rel | Rx.acq Ry.acq | Ry.acq Rx.acq", "10 20 = 120", MEMORY_C11},
    {"IRIW+volatile", "Wx.vol | Wy.vol | Rx.vol Ry.vol | Ry.vol Rx.vol", "10 20 = 120", NEVER},
    {"IRIW+acq+sc", "Wx.sc | Wy.sc | Rx.acq Ry.sc | Ry.acq Rx.sc", "10 20 = 120", MEMORY_C11},
    {"IRIW+fences", "Wx.rlx | Wy.rlx | Rx.rlx F.sc Ry.rlx | Ry.rlx F.sc Rx.rlx", "10 20 = 120",
     NEVER},
    {"Z6.U", "Wx.sc Wy.rel | Xy.sc Ry.rlx | Wy.sc Rx.sc", "25 0 = 150", MEMORY_C11},
};

TEST(litmus_tests_have_their_known_outcomes)
{
    for (size_t i = 0; i < LENGTH(classics); i++) {
        struct litmus program = litmus_parse(classics[i].program);
        for (unsigned model = 0; model < MEMORY_MODEL_COUNT; model++) {
            litmus_explore(&program, model, &found);
            EXPECT(found.complete && found.count &&
                       outcomes_have(&found, classics[i].outcome) == (model >= classics[i].model),
                   "%s under %s gives %s", classics[i].name, memory_model_name(model),
                   outcomes_text(&found));
        }
    }
}

TEST(code_that_weak_memory_cannot_change_gets_no_more_executions)
{
    struct litmus program = litmus_parse("Wx.rlx Wy.rel | Ry.acq Xz.rlx | Xz.rlx");
    litmus_explore(&program, MEMORY_SC, &strong);
    litmus_explore(&program, MEMORY_C11, &found);
    CU_ASSERT_EQUAL(found.executions, strong.executions);
}

static const char *draw_order(struct rng *rng, char kind)
{
    static const char *const loads[] = {"rlx", "acq", "sc"}, *const stores[] = {"rlx", "rel", "sc"},
                             *const all[] = {"sc", "sc", "acq", "rel", "ar", "rlx", "rlx"};
    return kind == 'R'   ? loads[rng_below(rng, LENGTH(loads))]
           : kind == 'W' ? stores[rng_below(rng, LENGTH(stores))]
                         : all[rng_below(rng, kind == 'F' ? LENGTH(all) - 2 : LENGTH(all))];
}

/* A thread's accesses mostly go from one location to the next, which makes cycles likely. None has
 * three at one location, where duet would take the third for a spin. */
static void draw_thread(struct rng *rng, unsigned accesses, unsigned locations, unsigned *fences,
                        bool is_volatile, FILE *out)
{
    unsigned location = rng_below(rng, locations);
    for (unsigned i = 0; i < accesses; i++) {
        char kind = "RRRWWWWXC"[rng_below(rng, 9)];
        if (i && *fences && rng_one_in(rng, 3)) {
            fprintf(out, "F.%s ", draw_order(rng, 'F'));
            --*fences;
        }
        const char *order = strchr("RW", kind) ? "vol" : "sc";
        fprintf(out, "%c%c.%s", kind, 'x' + location, is_volatile ? order : draw_order(rng, kind));
        if (kind == 'C')
            fprintf(out, ".%s.%u", is_volatile ? order : draw_order(rng, 'R'), rng_below(rng, 4));
        fputc(' ', out);
        location = (location + (i || !rng_one_in(rng, 5))) % locations;
    }
}

static const char *draw_program(struct rng *rng, bool is_volatile)
{
    static char text[OUTCOME_TEXT];
    FILE *out = fmemopen(text, sizeof text, "w");
    unsigned threads = 2 + rng_below(rng, 2), locations = rng_one_in(rng, 5) ? 3 : 2;
    unsigned left = MOST_OPERATIONS, fences = LITMUS_OPERATIONS - MOST_OPERATIONS;
    for (; threads; threads--) {
        unsigned accesses = 2 + rng_one_in(rng, 3);
        accesses = MIN(accesses, left - (threads - 1));
        left -= accesses;
        draw_thread(rng, accesses, locations, &fences, is_volatile, out);
        fputs(threads > 1 ? "| " : "", out);
    }
    fclose(out);
    return text;
}

/* Compares duet with a reference. DUET_PROGRAMS makes a longer run of the same sequence. */
static void compare_random(enum memory_model model, bool is_volatile,
                           void (*reference)(const struct litmus *, struct outcomes *),
                           unsigned weak_percent)
{
    const char *wanted = getenv("DUET_PROGRAMS");
    unsigned count = wanted ? (unsigned)strtoul(wanted, NULL, 10) : PROGRAMS, weak = 0;
    struct rng rng = {model + 1};
    for (unsigned i = 0; i < count; i++) {
        const char *text = draw_program(&rng, is_volatile);
        struct litmus program = litmus_parse(text);
        reference(&program, &expected);
        litmus_explore(&program, model, &found);
        bool same = found.complete && found.count == expected.count;
        for (uint32_t j = 0; j < expected.count; j++)
            same &= EXPECT(outcomes_have(&found, expected.texts[j]), "%s: duet lacks %s", text,
                           expected.texts[j]);
        if (!EXPECT(same, "%s: duet gives %s", text, outcomes_text(&found)))
            return;
        litmus_explore(&program, MEMORY_SC, &strong);
        weak += found.count > strong.count;
    }
    EXPECT(weak * 100 >= count * weak_percent, "only %u programs have a weak outcome", weak);
}

TEST(random_programs_have_the_outcomes_of_rc11)
{
    compare_random(MEMORY_C11, false, litmus_check_axioms, 25);
}

TEST(random_programs_have_the_outcomes_of_store_buffers_under_tso)
{
    compare_random(MEMORY_TSO, false, litmus_run_buffered, 3);
}

TEST(random_volatile_programs_have_the_outcomes_of_store_buffers)
{
    compare_random(MEMORY_C11, true, litmus_run_buffered, 3);
}
