/* Finds the objects that no sequence of calls can make. */
#ifndef DUET_API_INFER_REACHABILITY_H
#define DUET_API_INFER_REACHABILITY_H

#include "api/infer/reader.h"

/* Excludes each function whose first parameter is such an object. As a later parameter, or as one
 * of a constructor, an object that no function makes is passed as NULL. */
void reachability_resolve(const struct reader *reader);

/* Returns whether the function can be called before any object of the class that it makes exists.
 */
bool reachability_makes_first(const struct reader *reader, const struct function *function);

#endif
