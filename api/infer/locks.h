/* Handles APIs that let the caller hold an object's lock. A function that needs the lock is called
 * between lock and unlock, and a call of lock is followed at once by unlock. */
#ifndef DUET_API_INFER_LOCKS_H
#define DUET_API_INFER_LOCKS_H

#include "api/infer/reader.h"

/* Gives each such function its lock and unlock, or excludes it if the API has none. */
void locks_pair(struct reader *reader);

#endif
