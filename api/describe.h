/* Puts the model of a function into words. */
#ifndef DUET_API_DESCRIBE_H
#define DUET_API_DESCRIBE_H

#include "model/api.h"

/* Returns one line that says how the function with this index is called, or why it is not. The
 * caller frees it. */
char *api_describe(const struct api *api, uint32_t function);

#endif
