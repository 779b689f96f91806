/* The runner's one global. The subject enters the hooks and the models with no argument that could
 * lead to the threads, the trace or the heap, so they find them here. Private to runner/. */
#ifndef DUET_RUNNER_RUNTIME_H
#define DUET_RUNNER_RUNTIME_H

#include "model/facts.h"
#include "model/mutation.h"
#include "model/outcome_rows.h"
#include "model/stubs.h"
#include "runner/execution.h"
#include "runner/fiber/fiber.h"
#include "runner/loader/modules.h"
#include "runner/memory/heap.h"
#include "runner/race/sites.h"
#include "runner/race/state.h"
#include "runner/schedule/scheduler.h"

enum { MAX_OFFERS = 8, SPIN_FILTER_BITS = 12 };

/* Of a place in the code; see calls/new_code.h. */
enum code_state { CODE_NEW, CODE_LISTED, CODE_JUDGED, CODE_STATE_COUNT };

/* Gets each event as it is logged, and with `pending` each event that a thread may stop before. It
 * gets NULL when the execution fails. */
typedef void (*trace_watcher)(const struct event *event, bool pending);

/* The place in the trace where events are being written. See fiber/trace.h. */
struct trace_log {
    struct event *next;
    struct event *limit;      /* plain accesses take the slow path from here on */
    struct event *checkpoint; /* from here on, any access is a scheduling point */
    trace_watcher watcher;    /* or NULL */
    uint16_t thread;          /* the running one */
    const char *stack_top;    /* its own */
    struct step *step;        /* the current one. Before the first, there is an empty one. */
};

struct engine_options {
    struct scheduler *scheduler; /* NULL always takes the usual option */
    unsigned faults, fault_budget;
    uint64_t work_budget;
    bool real_time;          /* the order in which calls start and return matters */
    bool wakes_at_rest;      /* when no thread can run, all waiters wake spuriously, once */
    bool (*when_idle)(void); /* may release a thread that is held back; returns whether it did */
};

/* See fiber/engine.h. */
struct engine {
    struct thread *current; /* NULL between runs */
    struct thread_sets sets;
    struct engine_options options;
    struct choice choice; /* of the next thread */
    struct streak {
        unsigned steps;   /* that the current thread has taken in a row, with weights */
        unsigned yielded; /* the part of that which is for yields */
    } streak;
    thread_set long_turns; /* the threads that have not yet had theirs; see fiber/engine.c */
    thread_set journaled;  /* the background threads that have been saved since the last snapshot */
    unsigned budget_factor; /* see runner_set_budget_factor */
    bool completing_spin;   /* see fiber/spin.h */
    bool switches_tls;
    bool has_interrupts;            /* see threads/interrupt.h */
    uintptr_t targets[MAX_THREADS]; /* the address of each thread's next scheduling point */
    uint64_t runs;
    uint64_t calls;           /* it grows when a run or a call starts */
    uint64_t cost;            /* of all runs so far, in units of about one event */
    uintptr_t last_fault;     /* the place of the last fault that any run injected */
    struct event *budget_end; /* from this event on, the trace is full or the budget is spent */
    struct offers {
        unsigned count; /* at MAX_OFFERS, there may be more */
        uintptr_t places[MAX_OFFERS];
    } offers; /* see runner_useful_faults */
    struct expiries {
        unsigned count;         /* since a call last started */
        uint64_t memory, clock; /* hashes of memory and of the times read, at half the limit */
    } background_expiries,
        foreground_expiries; /* the deadlines that passed as no thread could run */

    /* These describe the current run, or the last one. */
    uint64_t work; /* what it has used of its budget, apart from the events in the trace */
    unsigned faults_offered, faults_injected, fault_count;
    thread_set unfinished; /* the threads that were alive at its end */
    thread_set blocked;    /* those of them whose wait condition did not hold */
    thread_set spinning;   /* those of them that were stuck in a spin loop */
    bool spin_chosen;      /* the scheduler has chosen to run a spin loop to completion */
    struct ending ending;

    struct thread threads[MAX_THREADS];
    struct schedule schedule;
};

/* The subject's API, and what the test's calls have got from it. See calls/calls.h. */
struct subject {
    const struct api *api;
    const struct duet_stubs *stubs;
    const struct test *test;
    struct facts *facts;             /* by function */
    char (*texts)[RESULT_TEXT_SIZE]; /* unless it is NULL, each call writes its result here */
    size_t text_start;               /* see runner_describe_in_detail */
    char (*cells)[CELL_TEXT_SIZE];   /* likewise; see model/outcome_rows.h */
    uint32_t fresh_count;            /* how many pointers results_number has numbered */
    struct variable variables[MAX_CALLS];
    struct returned_pointers {
        uint32_t count;
        uintptr_t pointers[MAX_ARITY];
    } returned[MAX_CALLS]; /* by call: the pointers that it gave back, which are no leaks */
};

/* The callbacks that the subject has made. See calls/callbacks.c. */
struct callbacks {
    struct callback_log {
        uint64_t hash, questions; /* of the callbacks that return nothing, and of the others */
        uint32_t count;
    } made[MAX_THREADS];           /* in each foreground thread's current call */
    uint64_t background, releases; /* see struct outcome */
    uint64_t all_made, settled;    /* filters of their indexes; see enum handover */
    unsigned unlocked; /* the calls that have made one, or polled, after letting go of a lock */
    unsigned looping;  /* those of them that have polled */
    uint32_t unlocked_at[MAX_CONCURRENT]; /* the number of visible events before the first such */
};

/* See calls/coverage.h. */
struct coverage_state {
    struct coverage *recording; /* or NULL */
    uint32_t blocks_left;       /* until the basic blocks are next charged to the budget */
    uint32_t new_count;         /* the length of the list in calls/new_code.c */
    uint8_t quiet;              /* a block in this state or a later one needs no closer look */
};

/* Counts the visits to scheduling points, by a hash of the point. See fiber/spin.h. */
struct spin_filter {
    uint32_t epoch;                         /* it grows with each run, so that old counts lapse */
    uint32_t visits[1 << SPIN_FILTER_BITS]; /* the epoch plus the count */
};

/* See weak/weak.h. */
struct weak_state {
    unsigned probes; /* see weak_begin */
    bool engaged;    /* the current or last execution has a graph */
    int order_limit; /* an atomic operation whose C11 order is below this may be stale */
    bool lent;       /* memory holds an older value, for a stale load by the subject's own code */
    bool has_sync_builtins; /* then any seq_cst update may be one, and so a full barrier */
};

/* See loader/libc.h. All is zero while the subject has no copy. */
struct libc {
    struct area code, constants, data; /* the constants end where the data starts */
    uintptr_t errno_offset;            /* from the thread pointer */
};

struct runtime {
    struct trace_log log;
    struct coverage_state coverage;
    struct heap_bounds {
        uintptr_t base, span, granules, shadow;
    } heap_bounds; /* the constants of memory/heap.h, which are too wide for an instruction */
    uint8_t code_states[CODE_STATES]; /* enum code_state, by pc */
    struct sites sites;
    struct weak_state weak;
    unsigned mutations; /* the set that is surveyed or made; see mutation/mutation.h */
    struct cpu cpu;
    struct inputs inputs; /* those read since the last execution began */
    struct variation input_variation;
    const struct order *order; /* of the current execution, if it is serial */
    char *journal;             /* see memory/journal.h */
    size_t journal_size;       /* in bytes */
    struct engine engine;
    struct execution
        execution; /* the current or last one; a call that runs alone reuses its trace */
    struct subject subject;
    struct callbacks callbacks;
    struct heap heap;
    struct libc libc;
    char lacking[MESSAGE_SIZE]; /* see kernel_lacks */
    bool named_file;            /* the last call that ran alone has looked a path up */
    unsigned module_count;
    struct module modules[MAX_MODULES]; /* the compiled module is the first */
    struct spin_filter spin_filter;
    struct happens_before happens_before;
    struct race_filter races;
};

extern struct runtime runtime;

/* Reserves the runtime's memory, and starts the engine and the signal handlers. Call it once. It
 * borrows `api` and `facts` for good. */
void runtime_start(const struct api *api, struct facts *facts);

#endif
