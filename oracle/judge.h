/* The oracle's answers. */
#ifndef DUET_ORACLE_JUDGE_H
#define DUET_ORACLE_JUDGE_H

#include "model/trace.h"
#include "oracle/source.h"

struct judgement {
    struct result result;
    unsigned unexplained; /* the set of calls whose results fit no serial order */
    uint32_t observers;   /* how many of the test's observers show the failure; 0 if none does */
};

/* Judges a concurrent execution, apart from its data races. The source may change the test's
 * observers meanwhile. */
struct judgement oracle_judge(const struct oracle *oracle, const struct recording *seen);

/* Copies to `kept` those of an execution's data races that no rule excuses. */
void oracle_filter_races(const struct oracle *oracle, const struct races *all, struct races *kept);

/* Judges an execution that has such a race and passes otherwise. */
struct result oracle_judge_race(const struct oracle *oracle);

/* Whether some serial order of the test fails under every schedule. */
bool oracle_is_misuse(const struct oracle *oracle);

#endif
