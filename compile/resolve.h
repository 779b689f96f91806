/* Chooses the inputs that the API needs, as a static link does: an input is linked if it defines a
 * symbol that a linked one refers to. Sources come before libraries, so that a source replaces its
 * prebuilt form. A source that is known to belong to the library is also linked if it has a
 * constructor, or overrides a weak or shared definition. */
#ifndef DUET_COMPILE_RESOLVE_H
#define DUET_COMPILE_RESOLVE_H

#include "compile/input.h"

/* Sets `linked` in each of `inputs` that is forced or needed. Inputs with no symbols are passed
 * over, and the call may be repeated once they have some. Returns the interned names that objects
 * refer to and that neither an input nor libc defines, in an array that the caller unrefs. Returns
 * NULL if two sources define a needed symbol and nothing tells which one is meant. */
GPtrArray *resolve_inputs(const GPtrArray *inputs, GError **error);

#endif
