/* Tells whether an object file is up to date. The files about one object share a `stem` and differ
 * in their suffixes. The key of an object is a hash of the very text that is compiled, and of the
 * compiler's own account of its version and options, so no list of dependencies can be out of date.
 */
#ifndef DUET_COMPILE_CACHE_H
#define DUET_COMPILE_CACHE_H

#include "base/support.h"

/* Returns the stem in `directory` for the object that a command makes. The caller frees it. */
char *cache_stem(const char *directory, const GPtrArray *command);

/* Returns the key of the object that `command` makes of the preprocessed `text`, which the caller
 * frees. `log` is what the preprocessor printed under -v. Returns NULL if the object also depends
 * on files that neither shows, so that it cannot be reused. */
char *cache_key(const GPtrArray *command, const GString *text, const char *log);

/* Returns whether STEM.o was built with this key, which may be NULL. */
bool cache_has(const char *stem, const char *key);

/* Sets the key of STEM.o. Call this with NULL before overwriting the object. */
bool cache_set(const char *stem, const char *key, GError **error);

#endif
