/* A range of addresses. */
#ifndef DUET_RUNNER_MEMORY_AREA_H
#define DUET_RUNNER_MEMORY_AREA_H

#include <stdint.h>

struct area {
    uintptr_t start, end; /* the end is just past the last byte */
};

#endif
