/* Where the current fiber is in the subject. */
#ifndef DUET_RUNNER_STACK_H
#define DUET_RUNNER_STACK_H

#include "model/narrative.h"

/* Works in a signal handler too. Frames outside the subject's modules are left out. */
void stack_capture(struct moment *moment);

#endif
