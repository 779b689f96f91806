/* The serial orders of the current test. Each runs when it is first needed, and is then cached. */
#ifndef DUET_SEARCH_SERIAL_H
#define DUET_SEARCH_SERIAL_H

#include "search/recording.h"

enum { SERIAL_BUDGET = SEQUENTIAL_BUDGET };

struct serial_cache;

/* How the usual schedule of an order ended. */
struct serial_ending {
    struct ending ending;
    uint32_t function; /* the one that it ended in */
    uint64_t work;
};

/* The cache borrows `search`, and lasts as long as the process. */
struct serial_cache *serial_cache_new(struct search *search);

/* Forgets the last test. */
void serial_clear(struct serial_cache *cache);

/* Returns the outcomes of an order, which are valid until serial_clear. */
const struct serial_set *serial_run(struct serial_cache *cache, const struct order *order,
                                    bool every_schedule);

/* Returns the work of the last order to run, and the ending of the last that did not end well. */
const struct serial_ending *serial_last_ending(const struct serial_cache *cache);

#endif
