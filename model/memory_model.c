#include "model/memory_model.h"

#include "base/bits.h"

static const char *const names[MEMORY_MODEL_COUNT] = {"sc", "tso", "c11"};

const char *memory_model_name(enum memory_model model)
{
    return names[model];
}

bool memory_model_parse(const char *name, enum memory_model *model)
{
    unsigned index = index_of(name, names, MEMORY_MODEL_COUNT);
    if (index < MEMORY_MODEL_COUNT)
        *model = index;
    return index < MEMORY_MODEL_COUNT;
}
