/* Infers which fields of its own struct a caller sets between calls, as it does the input and the
 * output of a stream. */
#ifndef DUET_API_INFER_FIELDS_H
#define DUET_API_INFER_FIELDS_H

#include "api/infer/reader.h"

/* Adds a ROLE_ASSIGNMENT function for each such struct. The other functions must be final. */
void fields_provide(struct reader *reader);

#endif
