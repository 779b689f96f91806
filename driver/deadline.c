#include "driver/deadline.h"

#include <glib.h>

#define OVERTIME_SHARE 0.08
#define OVERTIME_SECONDS 1.2

double deadline_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

struct deadline deadline_after(double seconds)
{
    double stop = deadline_now() + seconds;
    return seconds > 0 ? (struct deadline){stop, stop + OVERTIME_SHARE * seconds + OVERTIME_SECONDS}
                       : (struct deadline){0, 0};
}

static double towards(double moment, double share)
{
    double now = deadline_now();
    return moment <= now ? moment : now + (moment - now) * share;
}

struct deadline deadline_part(struct deadline whole, double share)
{
    return (struct deadline){towards(whole.stop, share), towards(whole.end, share)};
}

struct deadline deadline_stopping_at(struct deadline whole, double share)
{
    return (struct deadline){towards(whole.end, share), whole.end};
}
