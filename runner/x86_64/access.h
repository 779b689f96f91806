/* The hooks that translated code calls before an access to memory, and in place of a system call.
 * loader/binary.c defines them. */
#ifndef DUET_RUNNER_X86_64_ACCESS_H
#define DUET_RUNNER_X86_64_ACCESS_H

#include "model/event.h"

#include <stddef.h>

enum { MAX_MODIFIED_SIZE = 16 };

/* One access of one instruction. */
struct machine_access {
    uintptr_t pc; /* inside the original instruction */
    uint16_t size;
    /* EVENT_READ, EVENT_WRITE or EVENT_UPDATE. Two more have no address: EVENT_FENCE, and
     * EVENT_YIELD for a loop that has used up the count of blocks. */
    uint8_t kind;
    bool repeats; /* the size is that of one element of a string instruction */
    bool in_assembly;
    bool modifies;           /* a write that reads the same memory first, with no lock prefix */
    uint8_t fence;           /* for EVENT_FENCE: its flags */
    bool has_wide_registers; /* its function uses those of AVX */
};

/* Logs the access, after a scheduling point if it is one. */
void translated_access(const struct machine_access *access, uintptr_t address, size_t size);

/* Does the system call of the instruction at `pc`, which has six arguments. Returns its result, or
 * the negated error. */
long translated_system_call(long number, const long *arguments, uintptr_t pc);

#endif
