#include "driver/excuses.h"

#include "oracle/oracle.h"

void excuses_add(struct run *run, const uint64_t counts[MAX_RULES])
{
    for (unsigned number = 0; rules_at(number); number++)
        run_count_excuses(run, rules_at(number)->name, counts[number]);
}
