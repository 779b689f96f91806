/* Finds the name that a mistyped one was meant to be, by edit distance. */
#ifndef DUET_BASE_EDIT_DISTANCE_H
#define DUET_BASE_EDIT_DISTANCE_H

#include <stddef.h>

struct closest_name {
    const char *name;
    size_t length, distance;
    const char *best; /* NULL until a candidate is close enough */
};

/* Starts a search for the `length` bytes at `name`, which it borrows. */
struct closest_name closest_name_start(const char *name, size_t length);

/* Makes `candidate` the best if it is closer than all before it. The string is borrowed. */
void closest_name_offer(struct closest_name *closest, const char *candidate);

#endif
