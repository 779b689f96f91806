/* Generates the C that makes a program log its calls of the API. */
#ifndef DUET_API_RECORD_WRAPPERS_H
#define DUET_API_RECORD_WRAPPERS_H

#include "api/read.h"

/* The program writes its log to this descriptor. */
enum { RECORDER_DESCRIPTOR = 3 };

/* Returns the text of a header that makes each call of the API write a line to the log. `details`
 * comes from api_read. The caller frees the text. */
char *recorder_wrappers(const struct api *api, const GPtrArray *details);

#endif
