/* Infers the role of each function from its name and types. The search corrects some guesses later:
 * a call that frees its argument consumes it, whatever its name is. */
#ifndef DUET_API_INFER_ROLES_H
#define DUET_API_INFER_ROLES_H

#include "api/infer/reader.h"

/* Sets the role and the product of every function, and marks what destructors consume. */
void roles_assign(struct reader *reader);

#endif
