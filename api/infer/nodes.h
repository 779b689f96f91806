/* Handles structs that the caller allocates and no function constructs, such as the nodes of an
 * intrusive list. A test makes them zeroed, links each at most once, and removes only a linked one.
 */
#ifndef DUET_API_INFER_NODES_H
#define DUET_API_INFER_NODES_H

#include "api/infer/reader.h"

/* Adds a ROLE_STORAGE function for each such struct, and marks the calls that link and unlink it.
 */
void nodes_provide(struct reader *reader);

#endif
