/* Infers the calls that turn a library's locking on. Without them it promises nothing. */
#ifndef DUET_API_INFER_ENABLERS_H
#define DUET_API_INFER_ENABLERS_H

#include "api/infer/reader.h"

/* Marks those for an object, and makes a global one the set-up function. It follows the roles. */
void enablers_find(struct reader *reader);

/* Marks the classes that need one. The functions must be final, since `only` may drop one. */
void enablers_require(struct reader *reader);

#endif
