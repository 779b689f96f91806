/* The control flow of the subject's machine code, to tell what keeps tests from a place. */
#ifndef DUET_RUNNER_MUTATION_FLOW_H
#define DUET_RUNNER_MUTATION_FLOW_H

#include "runner/x86_64/scan.h"

struct flow;

/* Returns an empty graph, which lasts as long as the process. */
struct flow *flow_new(void);

/* Takes in an instruction. `context` is the graph. */
void flow_add(void *context, const struct scanned *scanned);

/* Call it after the last instruction, and before the other two. */
void flow_finish(struct flow *flow);

/* Notes that a test has run the instruction that ends at `pc`. */
void flow_note_run(struct flow *flow, uintptr_t pc);

/* Returns the end of the nearest branch or call that tests have come to, and from which a path
 * leads to the instruction that ends at `pc`. Returns 0 if there is none. */
uintptr_t flow_barrier(struct flow *flow, uintptr_t pc);

#endif
