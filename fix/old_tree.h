/* Finds the subject as it was before a patch. */
#ifndef DUET_FIX_OLD_TREE_H
#define DUET_FIX_OLD_TREE_H

#include "driver/driver.h"

/* `before` is a directory or a git revision, which is unpacked in the subject's build directory.
 * Returns the subject's configuration with its paths moved there, or NULL on error. The caller
 * frees it. */
struct config *old_tree_config(const struct subject *subject, const char *before, GError **error);

#endif
