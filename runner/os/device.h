/* The devices that a subject can open. */
#ifndef DUET_RUNNER_OS_DEVICE_H
#define DUET_RUNNER_OS_DEVICE_H

#include "runner/os/descriptor.h"

enum device { DEVICE_NONE, DEVICE_NULL, DEVICE_ZERO, DEVICE_RANDOM };

/* Returns the device that has this absolute path. */
enum device device_at(const char *path);

struct description *device_open(enum device device, int flags);

#endif
