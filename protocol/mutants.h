/* The places at which the subject can be mutated, and the searches of its mutants. */
#ifndef DUET_PROTOCOL_MUTANTS_H
#define DUET_PROTOCOL_MUTANTS_H

#include "model/failure.h"
#include "model/mutation.h"
#include "protocol/request.h"

#include <stdatomic.h>

enum { MAX_PLACES = 1 << 16, MAX_TRIALS = 512, MAX_TRIAL_TESTS = 1 << 16 };

struct place_log {
    _Atomic uint32_t count; /* past MAX_PLACES when some did not fit */
    struct mutation_place places[MAX_PLACES];
};

/* A test kills a mutant if it fails on that, and not as badly on the unchanged subject. */
struct trial_result {
    bool finished; /* its worker has neither died nor been ended */
    bool killed;
    bool hidden; /* a test did another harm to it than to the unchanged subject */
    enum kind kind;
    struct first_failure first;           /* of a survivor, the whole search */
    char test[TEST_TEXT_SIZE];            /* the first that killed it */
    uint8_t killers[MAX_TRIAL_TESTS / 8]; /* a bit for each input line; see `goes_on` */
};

/* One search of one mutant, from nothing, by a worker of its own. */
struct trial {
    struct search_request search;
    bool goes_on; /* it runs all of its suite, to find each test that kills the mutant */
    uint32_t place_count;
    struct mutation_place places[MAX_MUTANT_PLACES];
    struct trial_result result;
};

#endif
