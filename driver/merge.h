/* Merges the directories of the shards of one search. */
#ifndef DUET_DRIVER_MERGE_H
#define DUET_DRIVER_MERGE_H

#include "cluster/cluster.h"

/* Joins the runs in the list `directories`, and writes the result to the directory `out`. A shard
 * that is missing or damaged gets a note. Returns the run, which the caller frees with run_free, or
 * NULL on error. If only writing the files fails, it sets the error and still returns the run. */
struct run *merge_directories(const GPtrArray *directories, const char *out, GError **error);

#endif
