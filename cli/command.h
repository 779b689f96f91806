/* The commands. Each is defined in the file of its name, which passes the options on and prints the
 * result. */
#ifndef DUET_CLI_COMMAND_H
#define DUET_CLI_COMMAND_H

#include "driver/driver.h"

#define SUBJECT_OPERANDS "[FILE.h... FILE.c...] [-- COMPILER FLAGS]"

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
    GROUP_API = 8192,
    GROUP_TEST = 1 << 14,
    GROUP_GENERATION = 1 << 15,
    GROUP_REFERENCE = 1 << 16,
    GROUP_MUTANTS = 1 << 17,
};

struct options;

struct command {
    const char *name, *operands, *summary;
    unsigned groups;      /* the set of enum option_group that it accepts */
    unsigned least, most; /* the number of operands */

    /* Returns the exit status, which is ignored if it sets an error. */
    enum status (*run)(const struct options *options, GError **error);
};

extern const struct command run_command, api_command, init_command, list_command, show_command,
    replay_command, mark_command, merge_command, bench_command, explain_command, verify_command,
    record_command, reduce_command, mutate_command, test_command, fix_command;

#endif
