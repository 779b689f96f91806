/* Generates the C through which a worker calls the subject. */
#ifndef DUET_COMPILE_STUBS_H
#define DUET_COMPILE_STUBS_H

#include "api/api.h"

/* Returns the source of the stubs, which the caller frees. It includes nothing, so it must be
 * compiled with the flags of the header set. `details` comes from api_read. */
char *stubs_source(const struct api *api, const GPtrArray *details);

#endif
