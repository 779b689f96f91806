/* A schedule: all that is needed to run a test the same way again. */
#ifndef DUET_MODEL_SCHEDULE_H
#define DUET_MODEL_SCHEDULE_H

#include "model/memory_model.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_THREADS = 64, MAX_DECISIONS = 1 << 20, MAX_SITES = 4096, SCHEDULE_TEXT_SIZE = 1 << 16 };

/* What the subject is told, on every machine, so that a schedule replays on all. */
enum { PROCESSORS = 8 };

/* Has a bit for each thread. */
typedef uint64_t thread_set;

static inline thread_set thread_bit(unsigned thread)
{
    return (thread_set)1 << thread;
}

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

/* Returns a static noun phrase, such as "a timeout". */
const char *fault_name(enum fault fault);

/* A place in the subject or its libraries, the same in every process. */
typedef uint64_t code_address;

/* Module 0 is the compiled subject, and the others are prebuilt libraries. */
enum { MODULE_SHIFT = 48, MAX_MODULES = 256 };

static inline unsigned code_module(code_address code)
{
    return (unsigned)(code >> MODULE_SHIFT);
}

static inline uint64_t code_offset(code_address code)
{
    return code & (((uint64_t)1 << MODULE_SHIFT) - 1);
}

enum decision_type {
    DECISION_THREAD, /* the option is the thread that runs next */
    DECISION_WAITER, /* the option is the waiting thread that wakes */
    DECISION_FAULT,  /* option 1 injects the fault */
    DECISION_SPIN,   /* option 1 runs a spin loop to completion, and 0 lets other threads run */
    DECISION_STORE,  /* the option is how many stores an access is behind the newest */
    DECISION_ANY,    /* read from the first text form, which has no types; it fits any of these */
};

struct decision {
    uint8_t type; /* enum decision_type */
    uint8_t option;
};

struct schedule {
    unsigned faults; /* the set of faults that may be injected */
    enum memory_model memory;
    uint32_t site_count, length;
    bool lacks_sites;              /* its sites did not all fit, so it cannot be replayed */
    code_address sites[MAX_SITES]; /* the plain accesses that are scheduling points */
    struct decision decisions[MAX_DECISIONS];
};

/* Copies only the parts that are in use. */
void schedule_copy(struct schedule *to, const struct schedule *from);

/* Writes the text form. That of a long schedule with many switches can exceed SCHEDULE_TEXT_SIZE.
 */
void schedule_print(FILE *out, const struct schedule *schedule);

/* Reads either text form. Returns false when the text is not one. */
bool schedule_parse(const char *text, struct schedule *schedule);

#endif
