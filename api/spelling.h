/* How generated C spells the types of the model. */
#ifndef DUET_API_SPELLING_H
#define DUET_API_SPELLING_H

#include "model/api.h"

/* Returns the static C text that defines the functions which are `built_in`, or "" if `api` has
 * none. `api` may be NULL, and then the text is always returned. */
const char *api_built_ins(const struct api *api);

/* Returns whether a value of the type is passed as a pointer. */
bool api_is_pointer(const struct api *api, const struct type *type);

/* Returns a built-in C type that the ABI passes in the same way as this scalar. The string is
 * static. */
const char *api_scalar_spelling(const struct type *type);

/* These convert a C expression between the type that the header gives it, `spelled`, and the scalar
 * that stands for it in the model. They differ only for a handle that is a struct. The results are
 * interned. */
const char *api_to_scalar(const struct api *api, const struct type *type, const char *expression);
const char *api_from_scalar(const struct api *api, const struct type *type, const char *spelled,
                            const char *expression);

/* Returns what follows the declared arguments in a call of the function. The string is static. */
const char *api_variadic_arguments(const struct function *function);

/* Returns the statement with which a callback calls the API, or "". The callback's parameters are
 * named `prefix` and their position. The result is interned. */
const char *api_callback_reentry(const struct callback *callback, const char *prefix);

#endif
