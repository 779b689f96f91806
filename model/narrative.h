/* A failing execution in full, as a worker tells it to the driver. */
#ifndef DUET_MODEL_NARRATIVE_H
#define DUET_MODEL_NARRATIVE_H

#include "base/hash.h"
#include "model/event.h"
#include "model/outcome.h"
#include "model/schedule.h"

enum {
    MAX_MODULES = 64,
    MAX_FRAMES = 12,
    STACK_EXCERPT = 768,
    MAX_TOLD_EVENTS = 8192,
    MAX_MOMENTS = 384,
    MAX_TOLD_RACES = 16,
    MAX_ALTERNATIVES = 4,
    RESULT_TEXT_SIZE = 120,
    NO_CALL = -1,
};

struct frame {
    code_address pc; /* just after the instruction */
    uint64_t cfa, fp;
};

/* Where a thread stood, with the top of its stack for the values of local variables. */
struct moment {
    uint32_t depth;
    struct frame frames[MAX_FRAMES];
    uint64_t stack_start;
    uint32_t stack_size;
    uint8_t stack[STACK_EXCERPT];
};

struct told_event {
    struct event event;   /* its pc is a code_address */
    uint64_t after;       /* the value that it left */
    uint64_t block;       /* the start of its heap block, or 0 */
    int16_t call;         /* among the concurrent calls, or NO_CALL */
    int16_t moment;       /* or -1 */
    bool pauses, resumes; /* it is its thread's last before a preemption; its first after */
    bool on_stack;
    bool shared; /* it conflicts with an event of another thread */
};

/* A thread that could not go on. */
struct told_wait {
    bool waits;
    int holder; /* the thread that has the lock, or -1 */
    struct told_event event;
};

struct narrative {
    enum kind kind;
    char message[REASON_SIZE];
    unsigned faults; /* that it needs */
    unsigned preemptions;
    int failing_thread, fatal_event; /* or -1 */
    int16_t failing_moment;
    uint64_t bias;        /* of the compiled module */
    uint32_t readers;     /* the concurrent calls that change nothing when they run alone */
    uint32_t holding;     /* those that returned with a lock held */
    uint32_t unexplained; /* those whose results no serial order gives */

    enum call_state states[MAX_CALLS];
    char results[MAX_CALLS][RESULT_TEXT_SIZE];
    uint32_t alternative_count; /* what serial orders give */
    char alternatives[MAX_ALTERNATIVES][4 * RESULT_TEXT_SIZE];

    uint32_t race_count;
    struct told_race {
        uint32_t earlier, later;
    } races[MAX_TOLD_RACES];
    struct told_wait waits[MAX_THREADS];
    uint32_t event_count,
        moment_count; /* the last events may be what preempted threads never got to do */
    struct moment moments[MAX_MOMENTS];
    struct told_event events[MAX_TOLD_EVENTS];
};

/* Stands for the race between two places in the code. */
static inline uint64_t race_hint(code_address a, code_address b)
{
    return hash_mix(0, a) + hash_mix(0, b);
}

#endif
