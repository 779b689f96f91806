/* Limits on wall time. Work that has several phases gives each a part of its deadline. */
#ifndef DUET_DRIVER_DEADLINE_H
#define DUET_DRIVER_DEADLINE_H

/* Moments as deadline_now gives them. Both are 0 when there is no limit. */
struct deadline {
    double stop; /* when no more work should start */
    double end;  /* when all work must be over */
};

/* Returns the seconds on a clock that never goes back. */
double deadline_now(void);

/* Returns the deadline of work that is to take `seconds` from now, or no limit for 0. Its end
 * leaves time to write the reports within the 10% and 2 seconds by which duet may run over. */
struct deadline deadline_after(double seconds);

/* Returns the deadline of a phase that starts now, and gets this share of the time that is left. */
struct deadline deadline_part(struct deadline whole, double share);

/* Returns a deadline that stops at this share of the time that is left until the end. */
struct deadline deadline_stopping_at(struct deadline whole, double share);

#endif
