/* ThreadSanitizer's annotations, for a subject that calls them under no macro. They all do nothing
 * and return 0, since a claim about synchronisation must not hide a bug in the code that ships. */
#ifndef DUET_RUNNER_LOADER_ANNOTATIONS_H
#define DUET_RUNNER_LOADER_ANNOTATIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Returns whether the address is that of an annotation. */
bool annotations_hold(uintptr_t address);

#endif
