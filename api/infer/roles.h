/* Infers the role of each function. The search corrects some guesses later: a call that frees its
 * argument consumes it, whatever its name is. */
#ifndef DUET_API_INFER_ROLES_H
#define DUET_API_INFER_ROLES_H

#include "api/infer/reader.h"

/* Sets the role, the product and the traits of every function. What a destructor consumes is left
 * as evidence for ownership_assign. */
void roles_assign(struct reader *reader);

#endif
