/* Files, lines, functions and fields, from the subject's debug information (libdw). */
#ifndef DUET_CLUSTER_DEBUGINFO_H
#define DUET_CLUSTER_DEBUGINFO_H

#include "cluster/run.h"
#include "model/board.h"

#include <elfutils/libdwfl.h>

struct debuginfo;

struct debuginfo *debuginfo_open(const struct board *board);
void debuginfo_close(struct debuginfo *debuginfo);

/* NULL when the module cannot be read. */
Dwfl_Module *debuginfo_module(struct debuginfo *debuginfo, code_address code);

/* `code` is just after an instruction. Paths below the working directory are relative. */
struct location debuginfo_locate(struct debuginfo *debuginfo, code_address code);

/* The scopes around the instruction, the innermost first, as Dwarf_Die. */
const GArray *debuginfo_scopes(struct debuginfo *debuginfo, code_address code);

/* The text of a line, trimmed; "" when the file cannot be read. */
const char *debuginfo_source(struct debuginfo *debuginfo, struct location location);

/* Two names for an address. Either is NULL when it is not known. */
struct place_name {
    const char *shown; /* as the code would write it: queue->slots[1] */
    const char *field; /* the same through any variable and index: ringq.slots */
    bool is_pointer, is_signed;
    uint64_t cfa;       /* of the frame whose variable gave the field */
    code_address scope; /* for a static that is local to a function, a place in that function */
};

/* Names the address of an event, by the variables of a moment of the same thread. */
struct place_name debuginfo_name(struct debuginfo *debuginfo, const struct narrative *narrative,
                                 const struct told_event *event, const struct moment *moment);

#endif
