/* Litmus programs: a few atomic operations on each of a few threads. */
#ifndef DUET_TESTS_RUNNER_LITMUS_H
#define DUET_TESTS_RUNNER_LITMUS_H

#include "tests/runner/rig.h"

enum { LITMUS_OPERATIONS = 9, LITMUS_LOCATIONS = 3, LITMUS_THREADS = 4, LITMUS_VOLATILE = -1 };

/* An operation that writes stores its own number, from 1. */
struct litmus_operation {
    char kind; /* Read, Write, eXchange, Compare-and-swap or Fence */
    unsigned thread, location;
    int order, failure_order; /* a C11 order, or LITMUS_VOLATILE */
    uint32_t expected;
};

struct litmus {
    unsigned count, threads;
    struct litmus_operation operations[LITMUS_OPERATIONS];
};

/* Reads a program such as "Wx.rlx F.sc Ry.acq | Cy.ar.rlx.0 Rx.vol". */
struct litmus litmus_parse(const char *text);

/* Adds an outcome, if it is new. `values` has what each operation read, and `finals` what each
 * location holds in the end. Its text is as in "01 1 = 230": by thread, and then by location. */
void litmus_add_outcome(const struct litmus *program, const uint32_t *values,
                        const uint32_t *finals, struct outcomes *outcomes);

/* These write the program's outcomes: those that duet finds under a model; those of every graph
 * that keeps RC11's axioms; and those of a machine that has a store buffer for each thread. */
void litmus_explore(const struct litmus *program, enum memory_model memory,
                    struct outcomes *outcomes);
void litmus_check_axioms(const struct litmus *program, struct outcomes *outcomes);
void litmus_run_buffered(const struct litmus *program, struct outcomes *outcomes);

#endif
