/* Sources: poll(2), select(2). */
#include "runner/os/poll.h"

#include "runner/calls/callbacks.h"
#include "runner/threads/interrupt.h"

#include <sys/select.h>
#include <sys/time.h>

enum { MILLISECOND = 1000000, SETS = 3 };

int64_t poll_deadline_in(int milliseconds)
{
    return milliseconds < 0 ? NO_DEADLINE : time_after((int64_t)milliseconds * MILLISECOND);
}

int64_t poll_deadline_after(const struct timespec *span)
{
    if (!span)
        return NO_DEADLINE;
    kernel_reads(span, sizeof *span);
    return time_valid(span) && span->tv_sec >= 0 ? time_after(time_from(span)) : -EINVAL;
}

void poll_refuse_mask(const void *mask)
{
    if (mask && runtime.engine.has_interrupts)
        engine_unmodelled("waits for a descriptor under a signal mask, which duet does not model");
}

/* With nothing to wait for, the call is a sleep. */
static long await(bool has_descriptors, int64_t deadline)
{
    if (has_descriptors || deadline == NO_DEADLINE)
        return kernel_await(deadline);
    return interrupt_sleep(deadline, kernel_caller()) ? -ETIMEDOUT : -EINTR;
}

static short events_of(const struct pollfd *entry)
{
    if (entry->fd < 0)
        return 0;
    struct description *description = descriptor_find(entry->fd);
    unsigned wanted = (unsigned short)entry->events | POLLERR | POLLHUP;
    return (short)(description ? description_ready(description) & wanted : POLLNVAL);
}

static long poll_until(struct pollfd *entries, nfds_t count, int64_t deadline)
{
    if (count > MAX_DESCRIPTORS || deadline < 0)
        return -EINVAL;
    long ready = 0, error = 0;
    callbacks_note_poll(kernel_caller());
    kernel_reads(entries, count * sizeof *entries);
    do {
        for (struct pollfd *entry = entries; entry < entries + count; entry++) {
            short events = events_of(entry);
            kernel_put(&entry->revents, &events, sizeof events);
            ready += events != 0;
        }
    } while (!ready && !(error = await(count, deadline)));
    return error && error != -ETIMEDOUT ? error : ready;
}

static long model_poll(struct pollfd *entries, nfds_t count, int milliseconds)
{
    return poll_until(entries, count, poll_deadline_in(milliseconds));
}

static long model_ppoll(struct pollfd *entries, nfds_t count, const struct timespec *span,
                        const void *mask)
{
    poll_refuse_mask(mask);
    return poll_until(entries, count, poll_deadline_after(span));
}

/* Fills `found` from `wanted`, and returns how many bits that sets. */
static long select_now(int count, const fd_set wanted[SETS], fd_set found[SETS])
{
    static const unsigned events[SETS] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
    long ready = 0;
    for (int number = 0; number < count; number++) {
        for (unsigned set = 0; set < SETS; set++) {
            if (!FD_ISSET(number, &wanted[set]))
                continue;
            struct description *description = descriptor_find(number);
            if (!description)
                return -EBADF;
            if (description_ready(description) & events[set]) {
                FD_SET(number, &found[set]);
                ready++;
            }
        }
    }
    return ready;
}

static long select_for(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                       struct timespec *span)
{
    fd_set *const sets[SETS] = {reads, writes, errors}, wanted[SETS] = {0}, found[SETS] = {0};
    int64_t deadline = poll_deadline_after(span);
    if (count < 0 || deadline < 0)
        return -EINVAL;
    count = MIN(count, FD_SETSIZE);
    size_t size = align_up((size_t)count, NFDBITS) / NFDBITS * sizeof(fd_mask);
    for (unsigned set = 0; set < SETS; set++)
        if (sets[set])
            kernel_get(&wanted[set], sets[set], size);
    long ready, error = 0;
    callbacks_note_poll(kernel_caller());
    while (!(ready = select_now(count, wanted, found)) && !(error = await(count, deadline)))
        continue;
    if (span)
        *span = timespec_of(MAX(0, deadline - time_after(0)));
    if (ready < 0 || (error && error != -ETIMEDOUT))
        return ready < 0 ? ready : error;
    for (unsigned set = 0; set < SETS; set++)
        if (sets[set])
            kernel_put(sets[set], &found[set], size);
    return ready;
}

static long model_pselect(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                          struct timespec *span, const void *const *mask)
{
    poll_refuse_mask(mask ? *mask : NULL);
    return select_for(count, reads, writes, errors, span);
}

static long model_select(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                         struct timeval *timeout)
{
    struct timespec span;
    if (!timeout)
        return select_for(count, reads, writes, errors, NULL);
    kernel_writes(timeout, sizeof *timeout);
    TIMEVAL_TO_TIMESPEC(timeout, &span);
    long result = select_for(count, reads, writes, errors, &span);
    TIMESPEC_TO_TIMEVAL(timeout, &span);
    return result;
}

const struct system_binding poll_calls[] = {
    SHARED_CALL(poll, model_poll),
    SHARED_CALL(ppoll, model_ppoll),
    SHARED_CALL(select, model_select),
    SHARED_CALL(pselect6, model_pselect),
    {0},
};
