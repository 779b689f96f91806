/* The headers that declare an API, and the compiler flags with which they are read. */
#ifndef DUET_API_HEADER_SET_H
#define DUET_API_HEADER_SET_H

#include "base/support.h"

struct header_set {
    GPtrArray *paths;  /* absolute */
    GPtrArray *flags;  /* they end with "-include PATH" for each of the paths */
    bool assumes_libc; /* the flags include libc's common headers first */
};

/* Includes libc's common headers before the API's, for a header that expects its includer to do
 * that. Returns false, and changes nothing, if the set includes them already. */
bool header_set_assume_libc(struct header_set *set);

#endif
