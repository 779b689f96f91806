/* Tells whether an object file is still up to date. The files about one object share a `stem`, and
 * differ in their suffixes. */
#ifndef DUET_COMPILE_CACHE_H
#define DUET_COMPILE_CACHE_H

#include "base/support.h"

/* Returns whether STEM.o exists and none of the files that went into it has changed. */
bool cache_is_fresh(const char *stem);

/* Marks STEM.o as out of date. Call this before compiling it. */
void cache_invalidate(const char *stem);

/* Marks STEM.o as built from the files that the compiler listed in STEM.d. */
void cache_record(const char *stem);

#endif
