/* Changes to fields, after which the state that a failure left is a valid one. */
#ifndef DUET_MODEL_REPAIR_H
#define DUET_MODEL_REPAIR_H

#include <stdint.h>

enum { MAX_PATCHES = 4 };

struct patch {
    uintptr_t address;
    uint32_t size;
    uint32_t event; /* the last to write the field */
    uint64_t before, after;
};

struct repair {
    enum repair_state { REPAIR_NO_STATE, REPAIR_NOT_FOUND, REPAIR_FOUND } state;
    uint32_t count;
    struct patch patches[MAX_PATCHES];
};

#endif
