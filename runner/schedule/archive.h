/* The starts of schedules that have led to new states. A bug that takes several rare steps is
 * reached sooner from such a start than from the beginning, as in Go-Explore (Ecoffet, Huizinga,
 * Lehman, Stanley and Clune, Nature 2021). */
#ifndef DUET_RUNNER_SCHEDULE_ARCHIVE_H
#define DUET_RUNNER_SCHEDULE_ARCHIVE_H

#include "base/rng.h"
#include "model/trace.h"

enum { ARCHIVE_DEPTH = 250 };

struct opening {
    uint32_t uses;
    uint16_t length;
    uint8_t options[ARCHIVE_DEPTH]; /* of the first decisions */
};

struct archive;

/* Returns an empty archive that lasts as long as the process. */
struct archive *archive_new(void);
void archive_clear(struct archive *archive);

/* Adds an opening for each state of the execution that is new. */
void archive_learn(struct archive *archive, struct rng *rng, const struct trace *trace,
                   const struct schedule *schedule);

/* Returns an opening that has seldom been used, or NULL if there is none. It is valid until the
 * archive changes. */
const struct opening *archive_draw(struct archive *archive, struct rng *rng);

#endif
