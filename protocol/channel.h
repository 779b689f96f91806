/* The shared memory, as the driver sees it and as one worker does. */
#ifndef DUET_PROTOCOL_CHANNEL_H
#define DUET_PROTOCOL_CHANNEL_H

#include "model/repair.h"
#include "protocol/failure_log.h"
#include "protocol/feedback.h"
#include "protocol/line_buffer.h"
#include "protocol/mutants.h"
#include "protocol/request.h"
#include "protocol/statistics.h"

enum {
    CHANNEL_DESCRIPTOR = 3, /* on which a worker gets the memory */
    MAX_WORKERS = 256,
    MAX_CRASHES = 3, /* the workers that may die in one function before it is left out */
};

/* What the driver writes. Workers map it read-only. */
struct job_input {
    struct request request;
    struct api api;
    struct line_buffer lines;
};

/* How the driver steers the workers of a job, and how they divide it. */
struct job_control {
    _Alignas(64) atomic_bool stop;        /* the search or the shrinking is over */
    _Alignas(64) _Atomic uint32_t cursor; /* the next failure or input line for a worker to take */
    uint32_t crashes[API_MAX_FUNCTIONS];  /* the workers that have died in each function */
};

/* What a worker finds when it loads the subject. */
struct loaded_subject {
    bool missing[API_MAX_FUNCTIONS]; /* no source or library defines the function */
    uint32_t module_count;
    char modules[MAX_MODULES][PATH_MAX];
};

/* How far JOB_ENUMERATE got with the ways in which a test fails. */
enum enumeration_end {
    ENUMERATION_UNFINISHED, /* some schedules were not run or not judged */
    ENUMERATION_CAPPED,     /* there are more ways than it logs */
    ENUMERATION_COMPLETE,
};

/* What all workers write. */
struct job_output {
    struct job_control control;
    struct loaded_subject subject;
    struct feedback feedback;
    struct repair repair; /* this and the next are the answer to JOB_ENUMERATE */
    enum enumeration_end enumeration;
    struct line_buffer lines;
    struct failure_log failures;
    struct place_log places;
    struct trial trials[MAX_TRIALS]; /* the driver fills in all but their results */
};

/* The driver's end. */
struct channel {
    int descriptor;
    struct job_input *input;
    struct job_output *output;
    uint32_t worker_count;
    struct worker_slot *workers[MAX_WORKERS];
};

/* A worker's end. */
struct worker_channel {
    const struct job_input *input;
    struct job_output *output;
    struct worker_slot *slot; /* its own */
};

/* Makes zeroed memory with no slots for workers. Returns false and sets errno on failure. Close the
 * channel in either case. */
bool channel_open(struct channel *channel);
void channel_close(struct channel *channel);

/* Gives the channel at least `count` slots. Returns false and sets errno on failure. */
bool channel_reserve_workers(struct channel *channel, uint32_t count);

/* Zeroes the output and the workers' slots, for a search that owes nothing to the last. */
void channel_reset(struct channel *channel);

/* Maps the memory on CHANNEL_DESCRIPTOR for the worker `index`, from the address `hint` on, and
 * closes the descriptor. Returns false and sets errno on failure. */
bool channel_attach(struct worker_channel *channel, uint32_t index, char *hint);

#endif
