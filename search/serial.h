/* The serial orders of the current test, each run when it is first needed. */
#ifndef DUET_SEARCH_SERIAL_H
#define DUET_SEARCH_SERIAL_H

#include "runner/state.h"
#include "search/worker.h"

enum { SERIAL_BUDGET = 1 << 18 };

/* An execution that can be run again. */
struct recording {
    struct plan plan;
    struct order order; /* empty when the calls were concurrent */
    struct execution execution;
    uint64_t bytes; /* see snapshot_hash; of no use when the execution had effects */
    bool effects, walked;
    struct state state; /* once walked */
    uint32_t length;
    const uint8_t *choices;
    const struct repair *repair; /* to apply afterwards, or NULL */
};

/* Background threads and faults give one order many outcomes. */
struct serial_set {
    struct recording *recordings;
    uint32_t count;
    bool complete, searched;
    enum end
        end; /* under the usual schedule with no fault; anything but rest makes the test a misuse */
    bool fails; /* under some schedule or fault */
    uint8_t reached[MAX_CONCURRENT];
    uint64_t work;
};

/* Forgets the last test. */
void serial_begin(void);

/* Only with `search` does it look beyond the usual schedule. Valid until serial_begin. */
const struct serial_set *serial_run(const struct order *order, bool search);

/* Takes down the execution that has just run. */
void recording_make(struct recording *recording, const struct plan *plan,
                    const struct execution *execution);

/* Brings the subject to the state in which the execution left it. */
void recording_revisit(const struct recording *recording);
const struct state *recording_state(struct recording *recording);

#endif
