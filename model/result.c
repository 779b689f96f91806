#include "model/result.h"

#include "base/bits.h"

static const char *const kind_names[KIND_COUNT] = {
    [KIND_USE_AFTER_FREE] = "use-after-free",
    [KIND_DOUBLE_FREE] = "double-free",
    [KIND_HEAP_OVERFLOW] = "heap-overflow",
    [KIND_UNINITIALISED] = "uninitialised-read",
    [KIND_CRASH] = "crash",
    [KIND_DEADLOCK] = "deadlock",
    [KIND_HANG] = "hang",
    [KIND_WRONG_RESULT] = "wrong-result",
    [KIND_LOCK_MISUSE] = "lock-misuse",
    [KIND_LEAK] = "leak",
    [KIND_DATA_RACE] = "data-race",
};

const char *kind_name(enum kind kind)
{
    return kind_names[kind];
}

bool kind_parse(const char *name, enum kind *kind)
{
    unsigned index = index_of(name, kind_names, KIND_COUNT);
    if (index < KIND_COUNT)
        *kind = index;
    return index < KIND_COUNT;
}
