/* The path that a call takes, and the comparisons that it makes. */
#ifndef DUET_RUNNER_COVERAGE_H
#define DUET_RUNNER_COVERAGE_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_COMPARISONS = 48, COVERAGE_SIZE = 1 << 16 };

struct comparison {
    uint64_t left, right;
    uint8_t size;
    bool constant; /* the left operand is */
};

struct coverage {
    uint64_t path; /* a hash of the set of blocks and comparison outcomes */
    uint32_t blocks;
    bool novel; /* it has a block or an outcome that no call had before */
    uint32_t comparison_count;
    struct comparison comparisons[MAX_COMPARISONS];
};

/* Records into `coverage` from now on; NULL stops. */
void coverage_record(struct coverage *coverage);

/* For prebuilt code, whose accesses stand in for its blocks. */
extern struct coverage *coverage_recording;
void coverage_note_place(uintptr_t pc);

/* `reached` is told of each block when it is first recorded. */
void coverage_watch(void (*reached)(uintptr_t pc));

/* Loops that touch no memory count against the budget by their blocks. */
extern uint32_t coverage_fuel;
enum { COVERAGE_TANK = 1 << 14 };

#endif
