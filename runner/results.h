/* Turns what a call gave back into values that do not depend on addresses or padding. */
#ifndef DUET_RUNNER_RESULTS_H
#define DUET_RUNNER_RESULTS_H

#include "runner/calls.h"

/* What an out-parameter holds before the call. */
static inline uint64_t results_unwritten(const struct param *param)
{
    if (param->meaning == MEANS_LENGTH)
        return OUT_BUFFER_LENGTH;
    bool pointer =
        param->type.kind == TYPE_OBJECT && !subject.api->classes[param->type.index].is_integer;
    return pointer || param->type.kind == TYPE_VOID || param->type.kind == TYPE_STRING
               ? 0
               : UINT64_MAX / UINT8_MAX * UNWRITTEN_BYTE;
}

void results_capture(uint32_t index, const struct layout *layout, const duet_word *words,
                     duet_word returned, struct result *result);

/* A hash of one value, in which all pointers that the test does not know are alike. */
uint64_t results_hash_value(const struct type *type, duet_word word);

/* Fresh pointers get their numbers once all concurrent calls are over, in the order of the test. */
extern uint32_t results_fresh_count;
void results_number(uint32_t index, struct result *result);

#endif
