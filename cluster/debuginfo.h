/* Files, lines and functions, from the subject's debug information (libdw). */
#ifndef DUET_CLUSTER_DEBUGINFO_H
#define DUET_CLUSTER_DEBUGINFO_H

#include "cluster/run.h"

#include <elfutils/libdwfl.h>

struct debuginfo;

/* The functions that are running, the outermost first, each at its call of the next. An inlined
 * function counts as any other. */
struct call_path {
    unsigned depth;
    struct location *frames;
};

/* A function, an inlined call or a block. */
struct scope {
    Dwarf_Die die;
    unsigned frame; /* the index of its function in `frames` */
};

/* What surrounds one instruction. Both arrays have the outermost first. */
struct code_place {
    Dwarf_Addr pc;  /* as the debug information has it */
    GArray *frames; /* of struct location: the function, and each call that is inlined there */
    GArray *scopes; /* of struct scope; empty without debug information */
};

struct static_variable {
    uint64_t offset; /* in its module */
    Dwarf_Die die;
    const char *function; /* the one that declares it, or NULL */
};

/* `modules` lists the path of each module, in the order of their numbers in a code_address. The
 * list is copied, and a file is read when it is first needed. Free the result with debuginfo_close.
 */
struct debuginfo *debuginfo_open(const GPtrArray *modules);
void debuginfo_close(struct debuginfo *debuginfo);

/* Returns the module that has `code`, or NULL when it cannot be read. `debuginfo` owns it. */
Dwfl_Module *debuginfo_module(struct debuginfo *debuginfo, code_address code);

/* Returns the location of the instruction that ends at `code`, in the innermost function that is
 * inlined there. Paths below the working directory are relative, and a name that is not known is
 * "". */
struct location debuginfo_locate(struct debuginfo *debuginfo, code_address code);

/* Returns the interned form in which a location has this path. */
const char *debuginfo_shown_path(const struct debuginfo *debuginfo, const char *file);

/* Returns where the function with this interned name is defined. The file is "" if that is not
 * known. */
struct location debuginfo_function(struct debuginfo *debuginfo, const char *name);

/* Returns all that surrounds that instruction. `debuginfo` owns it. */
const struct code_place *debuginfo_place(struct debuginfo *debuginfo, code_address code);

/* Whether a function of some place that has been looked up is static, and in no header. */
bool debuginfo_is_internal(const struct debuginfo *debuginfo, const char *function);

enum path_extent {
    PATH_WHOLE,
    PATH_OF_SUBJECT, /* without the C++ library, and prebuilt code that the sources call */
};

/* Returns the call path of a snapshot, without duet's stubs and functions that have no name. The
 * caller frees its frames. */
struct call_path debuginfo_path(struct debuginfo *debuginfo, const struct stack_snapshot *stack,
                                enum path_extent extent);

/* Whether the function is one that duet has added to the subject. */
static inline bool debuginfo_is_stub(const char *function)
{
    return g_str_has_prefix(function, "duet_");
}

/* Returns the module's last static variable that starts at or before the offset, or NULL.
 * `debuginfo` owns it. */
struct static_variable *debuginfo_static_before(struct debuginfo *debuginfo, unsigned module,
                                                uint64_t offset);

/* Returns the trimmed text of a line, or "" when it cannot be read. The caller does not free it. */
const char *debuginfo_source(struct debuginfo *debuginfo, struct location location);

#endif
