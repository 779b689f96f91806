/* Reads machine code from start to end, for the instructions that may synchronise. */
#ifndef DUET_RUNNER_X86_64_SCAN_H
#define DUET_RUNNER_X86_64_SCAN_H

#include "runner/memory/area.h"

#include <stdint.h>

struct scanned {
    enum { SCANNED_CALL, SCANNED_UPDATE, SCANNED_FENCE } kind;
    uintptr_t pc;     /* as its events have it */
    uintptr_t target; /* of a call, past any entry of the PLT */
};

/* Gives `found` each such instruction of `code`, but only the calls whose target is a constant or
 * is now in the module's `statics`. */
void scan_code(struct area code, struct area statics,
               void (*found)(void *context, const struct scanned *scanned), void *context);

#endif
