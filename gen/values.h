/* The values of arguments other than objects. Private to gen/. */
#ifndef DUET_GEN_VALUES_H
#define DUET_GEN_VALUES_H

#include "gen/gen.h"

/* An input of a call: a parameter, or a field of a struct that it takes. */
struct input {
    const struct param *param;
    uint32_t slot;
};

/* Returns how many there are. */
uint32_t values_inputs(const struct api *api, uint32_t function, struct input inputs[MAX_SLOTS]);

/* Whether the input has a series of distinct values, as keys and items do. */
bool values_in_series(const struct param *param);

/* The n-th of the series, and the place in it of a value. */
uint64_t values_nth(const struct type *type, uint64_t n);
uint64_t values_place(const struct type *type, uint64_t value);

/* Makes each buffer's length argument agree with it. */
void values_fit_lengths(const struct api *api, struct call *call);

/* An object that came from another goes back to that one, and not to its sibling. */
void values_fit_parent(const struct api *api, const struct test *test, struct call *call);

/* The values of one kind that the calls pass, latest first and without repeats. */
uint32_t values_used(const struct api *api, const struct call *calls, uint32_t length,
                     const struct type *type, uint64_t *values, uint32_t limit);

#endif
