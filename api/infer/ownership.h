/* Decides which objects a call takes over, and which it can do without. */
#ifndef DUET_API_INFER_OWNERSHIP_H
#define DUET_API_INFER_OWNERSHIP_H

#include "api/infer/reader.h"

/* Sets `consumes` and `optional` on each parameter that is an object. Roles must be assigned. */
void ownership_assign(struct reader *reader);

#endif
