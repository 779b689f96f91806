#include "model/history.h"

#include "base/hash.h"

#include <string.h>

void history_copy(struct history *to, const struct history *from, uint32_t calls)
{
    size_t results = sizeof from->outcome.results;
    memcpy(to, from, calls * sizeof *from->outcome.results);
    memcpy((char *)to + results, (const char *)from + results, sizeof *from - results);
}

uint64_t outcome_hash_results(const struct outcome *outcome, uint32_t calls)
{
    uint64_t sum = 0;
    for (uint32_t call = 0; call < calls; call++) {
        const struct call_result *result = &outcome->results[call];
        uint64_t hash = (uint64_t)call << 8 | result->state;
        if (result->state == CALL_RETURNED) {
            hash = hash_mix(hash + result->questions,
                            result->unwritten | (uint64_t)result->fresh << 32);
            for (uint32_t i = 0; i < result->count; i++)
                hash = hash_mix(hash, result->values[i]);
        }
        sum += hash_mix(hash, call);
    }
    return sum;
}

uint64_t history_hash(const struct history *history, uint32_t calls)
{
    const struct outcome *outcome = &history->outcome;
    uint64_t hash = outcome->background + outcome->releases + history->holding +
                    ((uint64_t)history->split << 16) + ((uint64_t)history->retried << 32) +
                    ((uint64_t)history->reordered << 48) + ((uint64_t)history->stale << 63) +
                    history->failed_allocation;
    for (uint32_t call = 0; call < calls; call++)
        hash = hash_mix(hash, (uint64_t)outcome->preceding[call] << 8 | history->faults_met[call]);
    return hash + outcome_hash_results(outcome, calls);
}

unsigned inputs_difference(const struct inputs *a, const struct inputs *b)
{
    unsigned different = 0;
    for (unsigned input = 0; input < INPUT_COUNT; input++)
        different |= (unsigned)(a->digests[input] != b->digests[input]) << input;
    return different;
}
