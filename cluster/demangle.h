/* Readable names for the symbols of C++ functions. */
#ifndef DUET_CLUSTER_DEMANGLE_H
#define DUET_CLUSTER_DEMANGLE_H

/* Returns the qualified name of the function, with no result, parameters or template arguments, as
 * in std::vector::push_back. A symbol that is not mangled stays as it is. The result is interned.
 */
const char *demangle(const char *symbol);

#endif
