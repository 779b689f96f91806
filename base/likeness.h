/* Finds the name that a mistyped one was meant to be, by edit distance. */
#ifndef DUET_BASE_LIKENESS_H
#define DUET_BASE_LIKENESS_H

#include <stddef.h>

struct likeness {
    const char *name;
    size_t length, distance;
    const char *best; /* NULL until a candidate is close enough */
};

struct likeness likeness_start(const char *name, size_t length);
void likeness_offer(struct likeness *likeness, const char *candidate);

#endif
