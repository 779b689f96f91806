/* A schedule: all that is needed to run a test the same way again. */
#ifndef DUET_MODEL_SCHEDULE_H
#define DUET_MODEL_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_THREADS = 16, MAX_DECISIONS = 8192, MAX_SITES = 512, SCHEDULE_TEXT_SIZE = 1 << 15 };

enum fault {
    FAULT_SPURIOUS_WAKEUP,
    FAULT_WEAK_CAS,
    FAULT_REUSE, /* malloc returns memory that was just freed */
    FAULT_TIMEOUT,
    FAULT_ALLOCATION,
    FAULT_CONTENTION, /* a trylock fails, or a bounded spin gives up */
    FAULT_COUNT
};

/* Sets of faults. A caller can see the visible ones in its result. */
enum {
    FAULTS_VISIBLE = 1 << FAULT_TIMEOUT | 1 << FAULT_ALLOCATION | 1 << FAULT_CONTENTION,
    FAULTS_INJECTED = (1 << FAULT_CONTENTION) - 1,
};

const char *fault_name(enum fault fault);

/* A place in the subject or its libraries, the same in every process. */
typedef uint64_t code_address;

enum { MODULE_SHIFT = 48 };

static inline unsigned code_module(code_address code)
{
    return (unsigned)(code >> MODULE_SHIFT);
}

static inline uint64_t code_offset(code_address code)
{
    return code & (((uint64_t)1 << MODULE_SHIFT) - 1);
}

struct schedule {
    unsigned faults; /* the kinds on offer */
    uint32_t site_count, length;
    code_address sites[MAX_SITES]; /* the plain accesses that are scheduling points */
    uint8_t choices[MAX_DECISIONS];
};

void schedule_copy(struct schedule *to, const struct schedule *from);
void schedule_print(FILE *out, const struct schedule *schedule);
bool schedule_parse(const char *text, struct schedule *schedule);

#endif
