/* Applies the rules of duet.json that say how functions may be called. Every function name in a
 * rule may be a glob. */
#ifndef DUET_API_INFER_CONTRACT_H
#define DUET_API_INFER_CONTRACT_H

#include "api/infer/reader.h"

/* Fails if a rule names a function or a parameter that the headers do not declare. */
bool contract_check_names(const struct reader *reader, GError **error);

/* Returns whether a key names this place in the declaration. A key is FUNCTION, FUNCTION.return,
 * FUNCTION.POSITION or FUNCTION.NAME. */
bool contract_names_place(const char *key, const struct declaration *declaration, int place);

/* Sets the error for a `place` under `key` in duet.json that names nothing, and returns false. */
bool contract_refuse_place(const struct reader *reader, const char *key, const char *place,
                           GError **error);

/* Returns the rule of "arguments" for a parameter, or NULL. The configuration owns it. */
const struct rule *contract_arguments(const struct reader *reader,
                                      const struct declaration *declaration, unsigned position);

/* Applies the other rules to the model. Fails if one does not suit its function. */
bool contract_apply(struct reader *reader, GError **error);

#endif
