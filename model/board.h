/* The memory that the driver and its workers share, and all that passes between them. A worker
 * has no descriptor to the driver, and one that dies loses nothing that it has posted. */
#ifndef DUET_MODEL_BOARD_H
#define DUET_MODEL_BOARD_H

#include "base/census.h"
#include "base/fatal.h"
#include "model/facts.h"
#include "model/narrative.h"
#include "model/sheet.h"

#include <linux/limits.h>
#include <stdatomic.h>
#include <sys/types.h>

enum {
    BOARD_DESCRIPTOR = 3, /* on which a worker gets the board */
    MAX_WORKERS = 256,
    MAX_WRECKS = 3, /* workers that may die in one function before it is left out */
    MAX_WITNESSES = 2048,
    MAX_SIGNATURES = 1 << 16,
    MAX_VISITS = 1 << 22,
    MAX_BLOCKS = 1 << 18,
};

enum job {
    JOB_SEARCH,
    JOB_SHRINK,
    JOB_REPLAY,
    JOB_DISSECT,
    JOB_COMPOSE,
    JOB_TRANSCRIBE,
    JOB_COVER
};
enum strategy { STRATEGY_GUIDED, STRATEGY_BALLERINA, STRATEGY_RANDOM, STRATEGY_COUNT };

/* The tests of the random strategy. */
struct shape {
    uint32_t prefix, threads, calls; /* the most of each */
};

struct request {
    pid_t driver; /* 0 when a debugger stands between the two */
    enum job job;
    enum strategy strategy;
    struct shape shape;
    uint64_t seed;
    uint32_t shard, shards;
    uint32_t threads, calls;
    uint64_t tests, executions; /* for each worker; 0 is no limit */
    double cpu_seconds;         /* likewise */
    bool until_dry, first, sample;
    bool suite; /* the given lines are all the tests, and not seeds */
    bool lists; /* each test goes among the answers */
    char subject[PATH_MAX];
    char test[TEST_TEXT_SIZE];
};

/* Why an execution or a test got no answer. */
enum doubt { DOUBT_BUDGET, DOUBT_SERIAL, DOUBT_UNMODELLED, DOUBT_COUNT };

struct tally {
    _Alignas(64) uint64_t tests, executions;
    uint64_t complete, misused; /* tests */
    uint64_t doubts[DOUBT_COUNT];
    uint64_t stale;              /* tests of a suite that no longer run */
    char staleness[REASON_SIZE]; /* of the first */
    double cpu_seconds;
    uint32_t starts, deaths; /* of this worker's process */
    int function;            /* that it is calling, or NO_FUNCTION */
    int witness;             /* that it is working on, or -1 */
    bool loaded;
    char error[REASON_SIZE]; /* in the input, which ends the run */
    char fault[FATAL_SIZE];  /* in duet, likewise */
};

struct function_tally {
    uint64_t calls, misuses, points; /* each by the worker that wrote last, so roughly */
    uint32_t wrecks;                 /* workers that died in it */
    bool missing, raced;
    char note[REASON_SIZE]; /* what duet could not model */
    char misuse[REASON_SIZE];
};

enum pair_flag { PAIR_SAMPLED = 1, PAIR_COMPLETE = 2, PAIR_FAILED = 4, PAIR_FAILED_BY_FAULT = 8 };

enum witness_state {
    WITNESS_EMPTY,
    WITNESS_FOUND,
    WITNESS_CONFIRMED,
    WITNESS_REFOUND, /* the schedule no longer fits, but the test fails under another */
    WITNESS_GONE,
};

/* One failure, standing for all with the same signature. */
struct witness {
    _Atomic enum witness_state state;
    enum kind kind;
    uint64_t hint; /* tells causes in one cluster apart */
    _Atomic uint64_t failures, tests;
    uint64_t first_executions;
    double first_cpu_seconds;
    bool stored;   /* from an earlier run, so the source may have changed */
    bool expected; /* by its verdict */
    bool retried;  /* after a worker died in its replay */
    bool departed; /* the replay, from its schedule */
    char error[REASON_SIZE];
    char test[TEST_TEXT_SIZE];
    char schedule[SCHEDULE_TEXT_SIZE];
    struct narrative narrative;
};

enum { MAX_PATCHES = 4 };

/* Changes to fields, after which the state that a failure left is a valid one. */
struct repair {
    enum repair_state { REPAIR_NO_STATE, REPAIR_NOT_FOUND, REPAIR_FOUND } state;
    uint32_t count;
    struct patch {
        uintptr_t address;
        uint32_t size, event; /* that last wrote the field */
        uint64_t before, after;
    } patches[MAX_PATCHES];
};

struct signature {
    _Atomic uint64_t key;
    _Atomic uint32_t value;
};

struct board {
    struct request request;
    struct api api;
    struct sheet given;

    /* The rest is what workers write. */
    _Alignas(64) atomic_bool stop;
    _Alignas(64) _Atomic uint32_t witness_count, block_count;
    _Atomic uint32_t cursor; /* the next witness or given line that a worker is to take */
    struct tally tallies[MAX_WORKERS];
    struct census tests;
    struct facts facts[API_MAX_FUNCTIONS];
    struct function_tally functions[API_MAX_FUNCTIONS];
    code_address blocks[MAX_BLOCKS]; /* the basic blocks that have run */
    uint32_t module_count;
    char modules[MAX_MODULES][PATH_MAX];
    uint8_t pairs[API_MAX_FUNCTIONS * API_MAX_FUNCTIONS]; /* enum pair_flag */
    uint8_t visits[MAX_VISITS];                           /* by a hash of how two calls conflict */
    struct signature signatures[MAX_SIGNATURES];
    struct repair repair;
    struct sheet answers;
    struct witness witnesses[MAX_WITNESSES];
};

static inline size_t board_pair(const struct board *board, uint32_t a, uint32_t b)
{
    return a < b ? (size_t)a * board->api.function_count + b
                 : (size_t)b * board->api.function_count + a;
}

static inline uint32_t board_witness_count(const struct board *board)
{
    uint32_t count = board->witness_count;
    return count < MAX_WITNESSES ? count : MAX_WITNESSES;
}

#endif
