/* Data races in the last execution, by the happens-before order of C11. */
#ifndef DUET_RUNNER_RACES_H
#define DUET_RUNNER_RACES_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_RACES = 16 };

struct races {
    uint32_t count;
    struct race {
        uint32_t earlier, later; /* events */
    } list[MAX_RACES];           /* one for each pair of places in the code */
    bool new_sites;              /* exploring the test again would have more points */
};

/* With `learn`, it also makes scheduling points of the sites that race. */
void races_find(struct races *races, bool learn);

#endif
