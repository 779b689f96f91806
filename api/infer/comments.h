/* Takes evidence from the comments of the headers: Doxygen's tags, the annotations of GObject
 * introspection, and the plain sentences that libraries use for ownership and thread safety. */
#ifndef DUET_API_INFER_COMMENTS_H
#define DUET_API_INFER_COMMENTS_H

#include "api/infer/reader.h"

/* Adds the facts about every chosen function and its parameters. */
void comments_read(struct reader *reader);

#endif
