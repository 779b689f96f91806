/* Source: eventfd(2). */
#include "runner/os/epoll.h"
#include "runner/os/transfer.h"

#include <sys/eventfd.h>

#define MAX_COUNT (UINT64_MAX - 1)

struct counter {
    struct description description;
    uint64_t count;
    bool is_semaphore;
};

static struct counter *observe(struct description *description)
{
    kernel_observe(description);
    return (struct counter *)description;
}

static long read_counter(struct description *description, struct transfer *transfer)
{
    struct counter *counter = observe(description);
    uint64_t taken = counter->is_semaphore ? 1 : counter->count;
    if (transfer->size < sizeof taken)
        return -EINVAL;
    if (!counter->count)
        return -EAGAIN;
    counter->count -= taken;
    kernel_change(counter);
    epoll_signal(description, POLLOUT);
    return transfer_to_subject(transfer, &taken, sizeof taken);
}

static long write_counter(struct description *description, struct transfer *transfer)
{
    struct counter *counter = observe(description);
    uint64_t added;
    if (transfer->size != sizeof added)
        return -EINVAL;
    transfer_from_subject(transfer, &added, sizeof added);
    transfer->done = 0;
    if (added > MAX_COUNT - counter->count)
        return added > MAX_COUNT ? -EINVAL : -EAGAIN;
    counter->count += added;
    kernel_change(counter);
    epoll_signal(description, POLLIN);
    return sizeof added;
}

static unsigned ready(struct description *description)
{
    uint64_t count = observe(description)->count;
    return (count ? POLLIN : 0U) | (count < MAX_COUNT ? POLLOUT : 0U);
}

static long model_eventfd2(unsigned count, int flags)
{
    static const struct description_type type = {
        .read = read_counter, .write = write_counter, .ready = ready, .mode = S_IRUSR | S_IWUSR};
    if (flags & ~(EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE))
        return -EINVAL;
    struct counter *counter =
        description_new(&type, sizeof *counter, O_RDWR | (flags & EFD_NONBLOCK));
    counter->count = count;
    counter->is_semaphore = flags & EFD_SEMAPHORE;
    return descriptor_open(&counter->description, flags);
}

static long model_eventfd(unsigned count)
{
    return model_eventfd2(count, 0);
}

const struct system_binding eventfd_calls[] = {
    SHARED_CALL(eventfd, model_eventfd),
    SHARED_CALL(eventfd2, model_eventfd2),
    {0},
};
