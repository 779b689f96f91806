/* The command line. Each option is defined once, in a table that gives both parsing and --help. */
#ifndef DUET_CLI_OPTIONS_H
#define DUET_CLI_OPTIONS_H

#include "api/config.h"
#include "model/board.h"

#define DEFAULT_OUT "duet-out"
#define DEFAULT_CONFIG "duet.json"

enum option_group {
    GROUP_SUBJECT = 1,
    GROUP_SEARCH = 2,
    GROUP_OUT = 4,
    GROUP_REPLAY = 8,
    GROUP_MARK = 16,
    GROUP_REPORT = 32,
    GROUP_BENCH = 64,
    GROUP_RUN = 128,
    GROUP_JOBS = 256,
    GROUP_VERIFY = 512,
    GROUP_SEEDS = 1024,
    GROUP_SUITE = 2048,
    GROUP_REDUCE = 4096,
};

struct options {
    GPtrArray *operands;
    GPtrArray *cflags, *libs, *packages, *only, *skip;
    const char *config, *compile_commands, *out;

    double seconds, cpu_seconds; /* 0 when not given */
    uint64_t tests, executions, seed;
    bool first, sample, strategy_given;
    uint32_t workers, shard, shards, threads, calls, runs;
    enum strategy strategy;
    struct shape shape;
    const char *test, *seeds, *suite, *reference, *before;
    double loss;
    uint32_t confidence, depth;

    bool gdb, tap;
    const char *why;
};

struct command {
    const char *name, *operands, *summary;
    unsigned groups;
    unsigned least, most; /* operands */
    enum status (*run)(const struct options *options, GError **error);
};

/* Exits on --help and on bad usage. */
void options_parse(struct options *options, const struct command *command, int count, char **words);
void options_clear(struct options *options);

/* duet.json, with the files and flags of the command line added. NULL on error. */
struct config *options_config(const struct options *options, GError **error);

const char *strategy_name(enum strategy strategy);

#endif
