/* duet-verdicts.json: what people have decided about findings. It is made to be committed. */
#ifndef DUET_CLUSTER_VERDICTS_H
#define DUET_CLUSTER_VERDICTS_H

#include "cluster/run.h"

#define VERDICTS_FILE "duet-verdicts.json"

/* The file's JSON, with a valid "verdicts" array, which is empty if there is no file. */
cJSON *verdicts_load(const char *path, GError **error);

static inline cJSON *verdicts_list(const cJSON *verdicts)
{
    return cJSON_GetObjectItemCaseSensitive(verdicts, "verdicts");
}

/* Stores the finding's verdict, and leaves all else in the file as it is. */
bool verdicts_store(const char *path, const struct finding *finding, GError **error);

void verdicts_give(struct finding *finding, const cJSON *verdict);

/* Gives each finding the verdict that has its id, or none. */
void verdicts_apply(const cJSON *verdicts, const struct run *run);

#endif
