/* Files, lines and functions, from the subject's debug information (libdw). */
#ifndef DUET_CLUSTER_DEBUGINFO_H
#define DUET_CLUSTER_DEBUGINFO_H

#include "cluster/run.h"

#include <elfutils/libdwfl.h>

struct debuginfo;

/* `modules` lists the path of each module, in the order of their numbers in a code_address. The
 * list is copied, and a file is read when it is first needed. Free the result with debuginfo_close.
 */
struct debuginfo *debuginfo_open(const GPtrArray *modules);
void debuginfo_close(struct debuginfo *debuginfo);

/* Returns the module that has `code`, or NULL when it cannot be read. `debuginfo` owns it. */
Dwfl_Module *debuginfo_module(struct debuginfo *debuginfo, code_address code);

/* Returns the location of the instruction that ends at `code`. Paths below the working directory
 * are relative, and a name that is not known is "". */
struct location debuginfo_locate(struct debuginfo *debuginfo, code_address code);

/* Returns the interned form in which a location has a file that this unit names. */
const char *debuginfo_shown_path(const struct debuginfo *debuginfo, const char *file,
                                 Dwarf_Die *unit);

/* Returns the scopes around that instruction as an array of Dwarf_Die, the innermost first.
 * `debuginfo` owns it. */
const GArray *debuginfo_scopes(struct debuginfo *debuginfo, code_address code);

/* Returns the trimmed text of a line, or "" when it cannot be read. The caller does not free it. */
const char *debuginfo_source(struct debuginfo *debuginfo, struct location location);

#endif
