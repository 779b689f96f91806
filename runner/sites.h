/* The plain accesses and unlocks that are scheduling points, because they were seen to race. */
#ifndef DUET_RUNNER_SITES_H
#define DUET_RUNNER_SITES_H

#include "model/schedule.h"

enum { SITE_TABLE_SIZE = 1 << 20 };

/* Sites that share an entry only add points. */
extern bool site_table[SITE_TABLE_SIZE];

static inline bool site_is_point(uintptr_t pc)
{
    return site_table[pc % SITE_TABLE_SIZE];
}

/* True when the site is new. */
bool sites_add(uintptr_t pc);

/* Notes the sites that the last execution met. */
void sites_record(struct schedule *schedule);

/* Makes the schedule's sites the only ones. */
void sites_adopt(const struct schedule *schedule);

#endif
