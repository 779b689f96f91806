/* Mappings, which are blocks of the heap with protections. */
#ifndef DUET_RUNNER_OS_MAPPING_H
#define DUET_RUNNER_OS_MAPPING_H

#include "model/event.h"

/* Ends the execution as a crash if a protection forbids the event. Returns whether no page at all
 * is protected. */
bool mapping_check(const struct event *event);

#endif
