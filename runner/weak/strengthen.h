/* Runs the subject as if its source had stronger orders or more fences. */
#ifndef DUET_RUNNER_WEAK_STRENGTHEN_H
#define DUET_RUNNER_WEAK_STRENGTHEN_H

#include "model/event.h"
#include "model/strengthening.h"

/* Applies the changes from now on. It borrows them until it is given NULL. */
void runner_strengthen(const struct strengthening *strengthening);

/* Adds to an event the order that the changes give it. */
void strengthen_event(struct event *event);

#endif
