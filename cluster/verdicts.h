/* duet-verdicts.json, which holds what people have decided about findings. It is meant to be
 * committed. */
#ifndef DUET_CLUSTER_VERDICTS_H
#define DUET_CLUSTER_VERDICTS_H

#include "cluster/run.h"

#define VERDICTS_FILE "duet-verdicts.json"

/* Returns the file's JSON, or NULL on error. The caller frees it. Its "verdicts" array is valid,
 * and is empty if there is no file. */
cJSON *verdicts_load(const char *path, GError **error);

/* Returns the array of entries in what verdicts_load gave. */
static inline cJSON *verdicts_list(const cJSON *verdicts)
{
    return cJSON_GetObjectItemCaseSensitive(verdicts, "verdicts");
}

/* Returns the verdict in an entry of that array. */
enum verdict verdicts_status(const cJSON *entry);

/* Like verdict_parse, but it accepts only what a person can decide: "bug" and "expected". */
bool verdicts_parse_decision(const char *name, enum verdict *verdict);

/* Stores the finding's verdict in place of any that it had, and leaves all else in the file as it
 * is. A symbolic link stays one. Returns false on error. */
bool verdicts_store(const char *path, const struct finding *finding, GError **error);

/* Whether a verdict, whose test shows this finding under another id, is about the same cause. Its
 * own cause may have been fixed, and the test show a second one. */
bool verdicts_may_pass_to(const cJSON *entry, const struct finding *finding);

/* Gives each finding of the run the verdict that has its id or one of its aliases. It is
 * VERDICT_NEW if there is none, or if the finding does more harm than was marked expected. */
void verdicts_apply(const cJSON *verdicts, const struct run *run);

#endif
