/* Selects the functions of the API. A function that `only` leaves out stays as a helper if it makes
 * an object that a selected function needs. */
#ifndef DUET_API_INFER_SELECTION_H
#define DUET_API_INFER_SELECTION_H

#include "api/infer/reader.h"

/* Fills reader->chosen with the selected functions and every possible helper. Fails if they are too
 * many. */
bool selection_choose(struct reader *reader, GError **error);

/* Removes the helpers that no selected function needs. It renumbers the functions. */
void selection_drop_idle_helpers(struct reader *reader);

#endif
