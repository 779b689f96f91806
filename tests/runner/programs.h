/* Small random programs. A call is a number that packs its operations, one in each byte. */
#ifndef DUET_TESTS_RUNNER_PROGRAMS_H
#define DUET_TESTS_RUNNER_PROGRAMS_H

#include "tests/runner/rig.h"

/* With `safe`, no operation frees memory. */
struct scenario programs_draw(struct rng *rng, bool safe);

/* Makes every plain access of every program a scheduling point. */
void programs_point_everywhere(void);

const char *programs_text(const struct scenario *scenario);

#endif
