/* Counts the source lines that a search has run. */
#ifndef DUET_CLUSTER_LINES_H
#define DUET_CLUSTER_LINES_H

#include "cluster/debuginfo.h"

struct code_list {
    const code_address *code;
    uint32_t count;
};

/* Sets `lines` and `lines_covered` in the run's functions, from the basic blocks that sequential
 * calls ran. Sets `lines` and `lines_raced` in its statistics, and its `missed_lines`, from the
 * code that judged executions ran. Prebuilt code has no lines, and files under `build_directory` do
 * not count. */
void lines_count(struct run *run, struct code_list sequential, struct code_list judged,
                 const char *build_directory, struct debuginfo *debuginfo);

/* Returns the lines that two texts of a struct missed_lines share, as such a text. */
const char *lines_in_both(const char *first, const char *second);

#endif
