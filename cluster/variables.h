/* The subject's variables and their values, from its debug information. */
#ifndef DUET_CLUSTER_VARIABLES_H
#define DUET_CLUSTER_VARIABLES_H

#include "cluster/debuginfo.h"

struct variable {
    const char *name;
    const char *function; /* the one that declares it, inlined or not; NULL outside any */
    Dwarf_Die type;
    uint64_t address; /* or 0 if it is not in memory */
    uint64_t value;   /* its first word, or 0 if that is not known */
    bool is_parameter;
};

/* Appends to `variables` a struct variable for each one that is in scope in a frame of the
 * snapshot, the innermost first. */
void variables_of_frame(struct debuginfo *debuginfo, const struct stack_snapshot *stack,
                        unsigned frame, GArray *variables);

/* Finds the static variable that holds the address. Returns false when there is none. */
bool variables_find_static(struct debuginfo *debuginfo, const struct failure_trace *trace,
                           uint64_t address, struct variable *variable);

/* Sets `type` to the type of a variable or member, or to the one that a type is made from. Returns
 * false when it has none. */
bool variables_type_of(Dwarf_Die *die, Dwarf_Die *type);

/* Returns the size of a type, or 0 when it is not known. */
uint64_t variables_size_of(Dwarf_Die type);

#endif
