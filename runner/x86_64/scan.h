/* Reads machine code from start to end, for the instructions that may synchronise, compare or
 * branch. */
#ifndef DUET_RUNNER_X86_64_SCAN_H
#define DUET_RUNNER_X86_64_SCAN_H

#include "runner/memory/area.h"

#include <stdint.h>

struct scanned {
    enum {
        SCANNED_CALL,
        SCANNED_UPDATE,
        SCANNED_FENCE,
        SCANNED_COMPARISON, /* of a register with a constant */
        SCANNED_BRANCH,     /* it may also go on with the next instruction */
        SCANNED_JUMP,       /* one through a table is given once for each entry */
    } kind;
    uintptr_t pc;         /* as its events have it; for a call, a branch or a jump, just after it */
    uintptr_t target;     /* past any entry of the PLT; 0 for a jump that returns or is not known */
    uint64_t least, most; /* of a comparison: the constant, or the range that it tests for */
};

/* Gives `found` each such instruction of `code`, but only the calls whose target is a constant or
 * is now in the module's `statics`. */
void scan_code(struct area code, struct area statics,
               void (*found)(void *context, const struct scanned *scanned), void *context);

#endif
