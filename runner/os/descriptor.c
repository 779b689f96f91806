/* The table of descriptors. Sources: dup(2), close(2), close_range(2), fcntl(2). */
#include "runner/os/descriptor.h"

#include "runner/os/device.h"
#include "runner/os/epoll.h"
#include "runner/os/file_lock.h"
#include "runner/os/pipe.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
    FIRST_SLOTS = 16,
    STANDARD_STREAMS = 3,
    SETTABLE_FLAGS = O_APPEND | O_NONBLOCK | O_NOATIME,
};

struct slot {
    struct description *description;
    bool closes_on_exec, is_standard;
};

void descriptors_start(void)
{
    struct kernel *state = kernel();
    struct description *null = device_open(DEVICE_NULL, O_RDWR);
    null->references = STANDARD_STREAMS;
    state->slot_count = FIRST_SLOTS;
    state->slots = kernel_allocate(FIRST_SLOTS * sizeof *state->slots);
    for (int number = 0; number < STANDARD_STREAMS; number++) {
        state->slots[number].description = null;
        state->slots[number].is_standard = true;
    }
}

void *description_new(const struct description_type *type, size_t size, int flags)
{
    struct description *description = kernel_allocate(size);
    *description = (struct description){type, flags & ~O_CLOEXEC, 1};
    return description;
}

void description_release(struct description *description)
{
    if (--description->references)
        return;
    epoll_forget(description);
    if (description->type->close)
        description->type->close(description);
    kernel_free(description);
}

unsigned description_ready(struct description *description)
{
    return description->type->ready ? description->type->ready(description)
                                    : POLLIN | POLLRDNORM | POLLOUT | POLLWRNORM;
}

static struct description *description_at(int number)
{
    const struct kernel *state = kernel();
    return number >= 0 && number < state->slot_count ? state->slots[number].description : NULL;
}

struct description *descriptor_find(int number)
{
    if (number >= 0 && number < MAX_DESCRIPTORS && !descriptor_discards(number))
        kernel_observe(OBJECT_DESCRIPTOR(number));
    return description_at(number);
}

bool descriptor_discards(int number)
{
    return description_at(number) && kernel()->slots[number].is_standard;
}

/* Replaces what the descriptor refers to. It takes the caller's reference. */
static void assign(int number, struct description *description, int flags)
{
    struct kernel *state = kernel();
    kernel_change_unordered(OBJECT_DESCRIPTORS);
    kernel_change_unordered(OBJECT_DESCRIPTOR(number));
    if (number >= state->slot_count) {
        state->slot_count = MIN(2 * number, MAX_DESCRIPTORS);
        state->slots = kernel_resize(state->slots, (size_t)state->slot_count * sizeof(struct slot));
    }
    struct slot *slot = &state->slots[number];
    struct description *old = slot->description;
    slot->description = description;
    slot->closes_on_exec = flags & O_CLOEXEC;
    slot->is_standard = false;
    if (old) {
        file_lock_close_descriptor(old);
        description_release(old);
    }
}

static long open_from(int number, struct description *description, int flags)
{
    while (description_at(number))
        number++;
    if (number >= MAX_DESCRIPTORS) {
        kernel_observe(OBJECT_DESCRIPTORS);
        description_release(description);
        return -EMFILE;
    }
    assign(number, description, flags);
    return number;
}

long descriptor_open(struct description *description, int flags)
{
    return open_from(0, description, flags);
}

long descriptor_open_pair(struct description *first, struct description *second, int flags,
                          int numbers[2])
{
    int opened[2];
    opened[0] = (int)descriptor_open(first, flags);
    opened[1] = (int)descriptor_open(second, flags);
    if (opened[1] >= 0)
        kernel_put(numbers, opened, sizeof opened);
    else if (opened[0] >= 0)
        assign(opened[0], NULL, 0);
    return MIN(opened[1], 0);
}

static long model_close(int number)
{
    if (!descriptor_find(number))
        return -EBADF;
    assign(number, NULL, 0);
    return 0;
}

static long model_close_range(unsigned first, unsigned last, unsigned flags)
{
    if (first > last || (flags & ~(CLOSE_RANGE_CLOEXEC | CLOSE_RANGE_UNSHARE)))
        return -EINVAL;
    kernel_observe(OBJECT_DESCRIPTORS);
    for (unsigned number = first; number <= last && number < MAX_DESCRIPTORS; number++) {
        if (!description_at((int)number))
            continue;
        if (flags & CLOSE_RANGE_CLOEXEC)
            kernel()->slots[number].closes_on_exec = true;
        else
            assign((int)number, NULL, 0);
    }
    return 0;
}

static long duplicate(int number, int lowest, int flags)
{
    struct description *description = descriptor_find(number);
    if (!description)
        return -EBADF;
    if (lowest < 0 || lowest >= MAX_DESCRIPTORS)
        return -EINVAL;
    description->references++;
    return open_from(lowest, description, flags);
}

static long model_dup(int number)
{
    return duplicate(number, 0, 0);
}

static long model_dup3(int number, int copy, int flags)
{
    if (number == copy || (flags & ~O_CLOEXEC))
        return -EINVAL;
    struct description *description = descriptor_find(number);
    if (!description || copy < 0 || copy >= MAX_DESCRIPTORS)
        return -EBADF;
    description->references++;
    assign(copy, description, flags);
    return copy;
}

static long model_dup2(int number, int copy)
{
    if (number == copy)
        return descriptor_find(number) ? copy : -EBADF;
    return model_dup3(number, copy, 0);
}

static long set_flags(struct description *description, int mask, int flags)
{
    kernel_change_unordered(description);
    description->flags = (description->flags & ~mask) | (flags & mask);
    return 0;
}

static long set_closes_on_exec(int number, bool closes)
{
    kernel_change_unordered(OBJECT_DESCRIPTOR(number));
    kernel()->slots[number].closes_on_exec = closes;
    return 0;
}

static long model_fcntl(int number, int command, long argument)
{
    struct description *description = descriptor_find(number);
    if (!description)
        return -EBADF;
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return duplicate(number, (int)argument, command == F_DUPFD ? 0 : O_CLOEXEC);
    case F_GETFD:
        return kernel()->slots[number].closes_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD:
        return set_closes_on_exec(number, argument & FD_CLOEXEC);
    case F_GETFL:
        kernel_observe(description);
        return description->flags;
    case F_SETFL:
        return set_flags(description, SETTABLE_FLAGS, (int)argument);
    case F_GETPIPE_SZ:
        return description->type->mode == PIPE_MODE ? PIPE_CAPACITY : -EBADF;
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_GETLK:
    case F_OFD_SETLK:
    case F_OFD_SETLKW:
        return file_lock_control(description, command, (struct flock *)argument);
    default:
        return kernel_lacks(EINVAL, "uses the command %d of fcntl", command);
    }
}

/* No descriptor is a terminal or a device with requests of its own. */
static long model_ioctl(int number, unsigned request, int *argument)
{
    struct description *description = descriptor_find(number);
    int value;
    if (!description)
        return -EBADF;
    if (request == FIOCLEX || request == FIONCLEX)
        return set_closes_on_exec(number, request == FIOCLEX);
    if (request == FIONBIO) {
        kernel_get(&value, argument, sizeof value);
        return set_flags(description, O_NONBLOCK, value ? O_NONBLOCK : 0);
    }
    if (request == FIONREAD && description->type->unread) {
        long unread = description->type->unread(description);
        if (unread >= 0)
            kernel_put(argument, &(int){(int)unread}, sizeof value);
        return MIN(unread, 0);
    }
    if (_IOC_TYPE(request) == _IOC_TYPE(TCGETS))
        return -ENOTTY;
    return kernel_lacks(ENOTTY, "uses the request %#x of ioctl", request);
}

const struct system_binding descriptor_calls[] = {
    SHARED_CALL(close, model_close), SHARED_CALL(close_range, model_close_range),
    SHARED_CALL(dup, model_dup),     SHARED_CALL(dup2, model_dup2),
    SHARED_CALL(dup3, model_dup3),   SHARED_CALL(fcntl, model_fcntl),
    SHARED_CALL(ioctl, model_ioctl), {0},
};
