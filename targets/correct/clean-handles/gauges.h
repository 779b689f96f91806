/* Named gauges behind integer handles. Call gauges_init first and gauges_shutdown last. Between
 * them everything is thread-safe, but a handle must not be used once it is being closed. */
#ifndef GAUGES_H
#define GAUGES_H

#include <stddef.h>

int gauges_init(void);
void gauges_shutdown(void);

/* A handle, whose value means nothing, or -1. */
int gauge_open(const char *name);
void gauge_close(int handle);
double gauge_add(int handle, float amount);
/* Like snprintf. */
int gauge_format(int handle, char *buffer, size_t size);

#endif
