/* Calls that wait for a descriptor. The kernel is asked without waiting, and a thread that finds
 * nothing ready sleeps until another makes a system call. */
#include "runner/fiber/model.h"
#include "runner/os/effects.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/time.h>
#include <unistd.h>

enum { MILLISECOND = 1000000 };

/* Waits until another thread makes a system call. Returns false when the deadline comes first. */
static bool await_change(int64_t deadline, uintptr_t pc)
{
    if (deadline <= time_after(0) || queue_join(KEY_KERNEL, deadline, false) == WAKEUP_TIMED_OUT)
        return false;
    trace_abstract(EVENT_WAIT, 0, KEY_KERNEL, pc);
    bool changed = queue_block(pc) == WAKEUP_SIGNALLED;
    model_update(KEY_KERNEL, pc);
    return changed;
}

static int64_t deadline_in(int milliseconds)
{
    return milliseconds < 0 ? NO_DEADLINE : time_after((int64_t)milliseconds * MILLISECOND);
}

static int await_ready(struct pollfd *descriptors, nfds_t count, int64_t deadline, uintptr_t pc)
{
    int ready;
    while (!(ready = poll(descriptors, count, 0)) && await_change(deadline, pc))
        continue;
    return ready;
}

static void begin_transfer(int descriptor, short events, uintptr_t pc)
{
    effects_begin_quietly(pc);
    if (!(fcntl(descriptor, F_GETFL) & O_NONBLOCK))
        await_ready(&(struct pollfd){descriptor, events, 0}, 1, NO_DEADLINE, pc);
    effects_announce(pc);
}

static ssize_t model_read(int descriptor, void *buffer, size_t size)
{
    begin_transfer(descriptor, POLLIN, CALLER_PC);
    return read(descriptor, buffer, size);
}

static int model_eventfd_read(int descriptor, eventfd_t *value)
{
    begin_transfer(descriptor, POLLIN, CALLER_PC);
    return eventfd_read(descriptor, value);
}

/* The subject's output goes nowhere, so writing it is no effect. */
static ssize_t model_write(int descriptor, const void *buffer, size_t size)
{
    if (!effects_active() && (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO))
        return (ssize_t)size;
    begin_transfer(descriptor, POLLOUT, CALLER_PC);
    return write(descriptor, buffer, size);
}

static int model_poll(struct pollfd *descriptors, nfds_t count, int milliseconds)
{
    effects_begin_quietly(CALLER_PC);
    return await_ready(descriptors, count, deadline_in(milliseconds), CALLER_PC);
}

static int model_epoll_wait(int descriptor, struct epoll_event *events, int count, int milliseconds)
{
    effects_begin_quietly(CALLER_PC);
    await_ready(&(struct pollfd){descriptor, POLLIN, 0}, 1, deadline_in(milliseconds), CALLER_PC);
    return epoll_wait(descriptor, events, count, 0);
}

static int model_select(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                        const struct timeval *timeout)
{
    struct timespec span = {0, 0};
    if (timeout)
        TIMEVAL_TO_TIMESPEC(timeout, &span);
    int64_t deadline = timeout ? time_after(time_from(&span)) : NO_DEADLINE;
    if (!count && timeout) {
        queue_sleep(deadline, CALLER_PC);
        return 0;
    }
    effects_begin_quietly(CALLER_PC);
    fd_set *sets[] = {reads, writes, errors}, copies[LENGTH(sets)];
    do {
        memset(copies, 0, sizeof copies);
        for (size_t i = 0; i < LENGTH(sets); i++)
            if (sets[i])
                memcpy(&copies[i], sets[i], MIN(sizeof copies[i], align_up((size_t)count, 64) / 8));
    } while (
        !select(MIN(count, FD_SETSIZE), &copies[0], &copies[1], &copies[2], &(struct timeval){0}) &&
        await_change(deadline, CALLER_PC));
    return select(count, reads, writes, errors, &(struct timeval){0});
}

const struct binding descriptor_bindings[] = {
    BIND(read, model_read),
    BIND(__read_chk, model_read),
    BIND(eventfd_read, model_eventfd_read),
    BIND(write, model_write),
    BIND(poll, model_poll),
    BIND(epoll_wait, model_epoll_wait),
    BIND(select, model_select),
    {0},
};
