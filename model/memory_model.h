/* The memory models that duet explores. */
#ifndef DUET_MODEL_MEMORY_MODEL_H
#define DUET_MODEL_MEMORY_MODEL_H

#include <stdbool.h>

/* Each allows all the executions of the one before it. */
enum memory_model {
    MEMORY_SC,  /* sequential consistency */
    MEMORY_TSO, /* what x86 processors do */
    MEMORY_C11, /* RC11 for atomics and fences, and TSO for volatile accesses and machine code */
};

enum { MEMORY_MODEL_COUNT = MEMORY_C11 + 1 };

/* Returns the static name that options, schedules and reports use. */
const char *memory_model_name(enum memory_model model);

/* Sets `model` from its name. Returns false when no model has that name. */
bool memory_model_parse(const char *name, enum memory_model *model);

#endif
