/* Turns "roles" in duet.json into facts, which outweigh all other evidence. */
#ifndef DUET_API_INFER_CORRECTIONS_H
#define DUET_API_INFER_CORRECTIONS_H

#include "api/infer/reader.h"

/* Adds the facts about functions, results and parameters. Fails if a word is not a role. */
bool corrections_read_functions(struct reader *reader, GError **error);

/* Adds the facts about types, which objects_survey must have listed. Fails if a rule names nothing
 * that the headers declare. */
bool corrections_read_types(struct reader *reader, GError **error);

/* After inference, fails if a role was accepted for nothing that its rule names. */
bool corrections_check(struct reader *reader, GError **error);

#endif
