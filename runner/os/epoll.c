/* Sources: epoll(7), epoll_ctl(2), epoll_wait(2). */
#include "runner/os/epoll.h"

#include "runner/calls/callbacks.h"
#include "runner/os/poll.h"

#include <sys/epoll.h>

enum { ALWAYS = EPOLLERR | EPOLLHUP };

struct interest {
    struct interest *next;
    struct description *instance, *target;
    int number;
    uint32_t events; /* 0 after a one-shot event */
    uint64_t data;
    bool has_edge;
};

void epoll_signal(const struct description *description, unsigned events)
{
    for (struct interest *interest = kernel()->interests; interest; interest = interest->next) {
        if (interest->target != description || !(interest->events & events))
            continue;
        if (interest->events & EPOLLET) {
            interest->has_edge = true;
            kernel_change(interest->instance);
        }
        epoll_signal(interest->instance, EPOLLIN);
    }
}

static void remove_interest(struct interest **link)
{
    struct interest *interest = *link;
    kernel_change(interest->instance);
    *link = interest->next;
    kernel_free(interest);
}

void epoll_forget(const struct description *description)
{
    for (struct interest **link = &kernel()->interests; *link;) {
        if ((*link)->instance == description || (*link)->target == description)
            remove_interest(link);
        else
            link = &(*link)->next;
    }
}

static uint32_t events_of(const struct interest *interest, const struct description *instance)
{
    if (interest->instance != instance || ((interest->events & EPOLLET) && !interest->has_edge))
        return 0;
    return description_ready(interest->target) & interest->events;
}

static unsigned ready(struct description *instance)
{
    kernel_observe(instance);
    for (const struct interest *interest = kernel()->interests; interest; interest = interest->next)
        if (events_of(interest, instance))
            return POLLIN | POLLRDNORM;
    return 0;
}

static const struct description_type type = {.ready = ready, .mode = S_IRUSR | S_IWUSR};

static long model_create1(int flags)
{
    if (flags & ~EPOLL_CLOEXEC)
        return -EINVAL;
    return descriptor_open(description_new(&type, sizeof(struct description), O_RDWR), flags);
}

static long model_create(int size)
{
    return size > 0 ? model_create1(0) : -EINVAL;
}

static bool watches(const struct description *instance, const struct description *target)
{
    for (const struct interest *interest = kernel()->interests; interest; interest = interest->next)
        if (interest->instance == instance &&
            (interest->target == target || watches(interest->target, target)))
            return true;
    return false;
}

/* An exclusive interest may wake fewer waiters than it does here, and never has to. */
static bool misuses_exclusive(int operation, const struct description *target, uint32_t events)
{
    const uint32_t allowed = EPOLLEXCLUSIVE | EPOLLIN | EPOLLOUT | EPOLLWAKEUP | EPOLLET | ALWAYS;
    return (events & EPOLLEXCLUSIVE) &&
           (operation == EPOLL_CTL_MOD || target->type == &type || (events & ~allowed));
}

static long model_control(int instance_number, int operation, int number,
                          const struct epoll_event *wanted)
{
    struct epoll_event event = {0};
    if (operation != EPOLL_CTL_DEL && !wanted)
        return -EFAULT;
    if (operation != EPOLL_CTL_DEL)
        kernel_get(&event, wanted, sizeof event);
    struct description *instance = descriptor_find(instance_number),
                       *target = descriptor_find(number);
    if (!instance || !target)
        return -EBADF;
    if (!target->type->ready)
        return -EPERM;
    if (instance->type != &type || instance == target || operation < EPOLL_CTL_ADD ||
        operation > EPOLL_CTL_MOD || misuses_exclusive(operation, target, event.events))
        return -EINVAL;
    kernel_change(instance);
    if (operation == EPOLL_CTL_ADD && watches(target, instance))
        return -ELOOP;
    struct interest **link = &kernel()->interests;
    while (*link && ((*link)->instance != instance || (*link)->target != target ||
                     (*link)->number != number))
        link = &(*link)->next;
    if (!*link != (operation == EPOLL_CTL_ADD))
        return *link ? -EEXIST : -ENOENT;
    if (operation == EPOLL_CTL_DEL) {
        remove_interest(link);
        return 0;
    }
    if (*link && ((*link)->events & EPOLLEXCLUSIVE))
        return -EINVAL;
    struct interest *interest = *link ? *link : (*link = kernel_allocate(sizeof *interest));
    interest->instance = instance;
    interest->target = target;
    interest->number = number;
    interest->events = event.events | ALWAYS;
    interest->data = event.data.u64;
    interest->has_edge = true;
    kernel_observe(target);
    return 0;
}

/* Makes the list start at `link`, so that the interests that did not fit come first next time. */
static void rotate(struct interest **link)
{
    struct interest *first = *link, **end = link;
    while (*end)
        end = &(*end)->next;
    *end = kernel()->interests;
    *link = NULL;
    kernel()->interests = first;
}

static int collect(struct description *instance, struct epoll_event *events, int room)
{
    int count = 0;
    kernel_observe(instance);
    for (struct interest **link = &kernel()->interests; *link; link = &(*link)->next) {
        struct interest *interest = *link;
        struct epoll_event event = {events_of(interest, instance), {.u64 = interest->data}};
        if (!event.events)
            continue;
        if (count == room || (interest->events & (EPOLLET | EPOLLONESHOT)))
            kernel_change(instance);
        if (count == room) {
            rotate(link);
            break;
        }
        kernel_put(&events[count++], &event, sizeof event);
        interest->has_edge = !(interest->events & EPOLLET);
        if (interest->events & EPOLLONESHOT)
            interest->events = 0;
    }
    return count;
}

static long wait_until(int number, struct epoll_event *events, int room, int64_t deadline)
{
    struct description *instance = descriptor_as(number, &type);
    if (!instance)
        return descriptor_error(number, EINVAL);
    if (room <= 0 || deadline < 0)
        return -EINVAL;
    int count, error = 0;
    instance->references++;
    callbacks_note_poll(kernel_caller());
    while (!(count = collect(instance, events, room)) && !(error = kernel_await(deadline)))
        continue;
    description_release(instance);
    return error && error != -ETIMEDOUT ? error : count;
}

static long model_wait(int number, struct epoll_event *events, int room, int milliseconds)
{
    return wait_until(number, events, room, poll_deadline_in(milliseconds));
}

static long model_pwait(int number, struct epoll_event *events, int room, int milliseconds,
                        const void *mask)
{
    poll_refuse_mask(mask);
    return model_wait(number, events, room, milliseconds);
}

static long model_pwait2(int number, struct epoll_event *events, int room,
                         const struct timespec *span, const void *mask)
{
    poll_refuse_mask(mask);
    return wait_until(number, events, room, poll_deadline_after(span));
}

const struct system_binding epoll_calls[] = {
    SHARED_CALL(epoll_create, model_create),
    SHARED_CALL(epoll_create1, model_create1),
    SHARED_CALL(epoll_ctl, model_control),
    SHARED_CALL(epoll_wait, model_wait),
    SHARED_CALL(epoll_pwait, model_pwait),
    SHARED_CALL(epoll_pwait2, model_pwait2),
    {0},
};
