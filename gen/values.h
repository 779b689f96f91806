/* The values of arguments other than objects. */
#ifndef DUET_GEN_VALUES_H
#define DUET_GEN_VALUES_H

#include "model/test.h"

/* An input of a call: a parameter, or a field of a struct that it takes. */
struct input {
    const struct param *param;
    uint32_t slot;
    uint32_t length_slot; /* that of a parameter which gives its length, or MAX_SLOTS */
};

/* Lists the function's inputs, and returns how many there are. */
uint32_t values_inputs(const struct api *api, uint32_t function, struct input inputs[MAX_SLOTS]);

/* Whether the input has a series of distinct values, as keys and items do. */
bool values_in_series(const struct param *param);

/* Returns the value of a string or buffer argument with these bytes. */
uint64_t values_string(const char *bytes, size_t length);

/* Return the n-th value of the series, and the n that a value has in it. */
uint64_t values_nth(const struct type *type, uint64_t n);
uint64_t values_place(const struct type *type, uint64_t value);

/* Leaves the first `count` elements of an array. */
void values_cut_array(struct call *call, const struct param *param, uint32_t count);

/* Makes the length argument of each buffer and array agree with it. */
void values_fit_lengths(const struct api *api, struct call *call);

/* If the call takes an object that was made from an object of its first parameter's class, this
 * makes that parent the first argument. */
void values_fit_parent(const struct api *api, const struct test *test, struct call *call);

/* Lists up to `limit` values of one kind that the calls pass, latest first and without repeats.
 * Returns how many. */
uint32_t values_used(const struct api *api, const struct call *calls, uint32_t length,
                     const struct type *type, uint64_t *values, uint32_t limit);

/* Whether it is a string or a buffer of bytes. */
static inline bool values_is_text(const struct type *type)
{
    return type->kind == TYPE_STRING || (type->kind == TYPE_BUFFER && type->size == 1);
}

#endif
