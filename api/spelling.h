/* How generated C spells the types of the model. */
#ifndef DUET_API_SPELLING_H
#define DUET_API_SPELLING_H

#include "model/api.h"

/* Returns whether a value of the type is passed as a pointer. */
bool api_is_pointer(const struct api *api, const struct type *type);

/* Returns a built-in C type that the ABI passes in the same way as this scalar. The string is
 * static. */
const char *api_scalar_spelling(const struct type *type);

#endif
