/* Finds the accesses with which a suspected one races, and lists those races in the execution. */
#ifndef DUET_RUNNER_RACE_SUSPECTS_H
#define DUET_RUNNER_RACE_SUSPECTS_H

#include "runner/race/races.h"

void suspects_begin(void);

/* Takes an event of the running thread, whose clock has not changed since. */
void suspects_examine(uint32_t event);

/* See races_rewind and races_end. */
void suspects_rewind(uint32_t length);
struct race_search suspects_end(struct sites *sites);

#endif
