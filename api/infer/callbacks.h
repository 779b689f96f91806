/* Decides what the callback that duet passes does: hash, compare, allocate, release, call the API,
 * or only record that it was called. */
#ifndef DUET_API_INFER_CALLBACKS_H
#define DUET_API_INFER_CALLBACKS_H

#include "api/infer/reader.h"

/* If `described` is a callback, points it at one with the right role. `type` and `name` are those
 * of the parameter or field. */
void callbacks_assign(struct reader *reader, struct topic *topic, CXType type, const char *name,
                      struct type *described);

#endif
