/* Finds the subject as it was before a patch. */
#ifndef DUET_FIX_OLD_TREE_H
#define DUET_FIX_OLD_TREE_H

#include "driver/driver.h"

/* `before` is a directory or a git revision, which is unpacked in the subject's build directory.
 * Returns the subject as it is built from there, or NULL on error. The caller closes it. */
struct subject *old_tree_open(const struct subject *subject, const char *before, GError **error);

#endif
