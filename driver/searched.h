/* A search that has ended, with the statistics of all its workers together. */
#ifndef DUET_DRIVER_SEARCHED_H
#define DUET_DRIVER_SEARCHED_H

#include "driver/search.h"

struct searched {
    const struct subject *subject;
    const struct api *api;
    const struct job_output *output;
    const struct search_settings *settings;
    struct statistics total;
    uint64_t deaths;               /* of workers */
    bool asked[API_MAX_FUNCTIONS]; /* the given test or the suite has it beside another call */
};

/* Returns a result that borrows both arguments. The caller frees it with g_free. */
struct searched *searched_new(const struct subject *subject,
                              const struct search_settings *settings);

/* Returns how often the function was called alone, by itself or in the stubs of others. */
uint64_t searched_calls(const struct searched *searched, uint32_t function);

/* Whether it is a gap if the search has not raced the function. */
bool searched_must_race(const struct searched *searched, uint32_t function);

/* Whether it is a start-up function, and the search had to go on although none succeeded. */
bool searched_never_started(const struct searched *searched, uint32_t function);

#endif
