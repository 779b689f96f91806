/* Has workers shrink and replay the pending failures of the log. What does not fit the deadline
 * stays pending. */
#ifndef DUET_DRIVER_CONFIRM_H
#define DUET_DRIVER_CONFIRM_H

#include "driver/deadline.h"
#include "driver/subject.h"

struct confirm_settings {
    uint32_t workers;
    bool given;   /* the user wrote the test */
    bool hurried; /* time is short, so one failure of each cluster is confirmed before shrinking */
    struct deadline deadline;
};

/* Replays the failures that come from earlier runs. Returns false on error. */
bool confirm_stored(struct subject *subject, const struct confirm_settings *settings,
                    GError **error);

/* Shrinks the failures that a search has logged, and replays them. Returns false on error. */
bool confirm_new(struct subject *subject, const struct confirm_settings *settings, GError **error);

#endif
