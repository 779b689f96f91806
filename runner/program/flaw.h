/* An error that is found in the trace of a program after it has run, so that the hooks pay nothing.
 */
#ifndef DUET_RUNNER_PROGRAM_FLAW_H
#define DUET_RUNNER_PROGRAM_FLAW_H

#include "model/result.h"
#include "model/trace.h"

struct flaw {
    enum kind kind;
    uint32_t event;
    const char *message; /* a static clause, as in struct ending */
};

#endif
