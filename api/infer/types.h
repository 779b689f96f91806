/* Translates C types into those of the model: scalars, pointers, callbacks and small structs. */
#ifndef DUET_API_INFER_TYPES_H
#define DUET_API_INFER_TYPES_H

#include "api/infer/reader.h"

/* Fills in `described`. Returns false if duet cannot make or compare a value of the type. `name` is
 * that of the parameter or field. A callback gets its role from callbacks_assign. */
bool types_describe(struct reader *reader, CXType type, const char *name, struct type *described);

/* Frees a value of reader->known_types. */
void known_type_free(void *known);

/* Gives a struct that a call reads fields of its own, in which a pointer next to a length holds
 * that many bytes. */
void types_link_fields(struct reader *reader, struct type *described);

/* Whether the field tells how far a buffer has been read or filled. */
bool types_is_position(const struct param *field);

#endif
