/* Pipes. A write to one with no reader gives EPIPE, and no signal. Sources: pipe(2), pipe(7). */
#include "runner/os/pipe.h"

#include "runner/os/epoll.h"

#include <limits.h>

enum { LEAST_ROOM = 64 };

struct pipe {
    struct byte_queue queue;
    struct description *reader, *writer; /* NULL once closed */
};

struct end {
    struct description description;
    struct pipe *pipe;
};

char *byte_queue_extend(struct byte_queue *queue, size_t size)
{
    size_t room = queue->bytes ? heap_find((uintptr_t)queue->bytes)->size : 0;
    if (!queue->bytes || queue->size + size > room)
        queue->bytes = kernel_resize(queue->bytes, MAX(queue->size + size, 2 * room + LEAST_ROOM));
    queue->size += size;
    return queue->bytes + queue->size - size;
}

/* It leaves no old bytes behind, so that equal queues are equal states. */
void byte_queue_drop(struct byte_queue *queue, size_t size)
{
    queue->size -= size;
    if (queue->size) {
        memmove(queue->bytes, queue->bytes + size, queue->size);
        memset(queue->bytes + queue->size, 0, size);
    } else {
        kernel_free(queue->bytes);
        queue->bytes = NULL;
    }
}

static struct pipe *observe(const struct description *description)
{
    struct pipe *pipe = ((const struct end *)description)->pipe;
    kernel_observe(pipe);
    return pipe;
}

static long read_pipe(struct description *description, struct transfer *transfer)
{
    struct pipe *pipe = observe(description);
    size_t size = MIN(transfer->size, pipe->queue.size);
    if (!size)
        return transfer->size && pipe->writer ? -EAGAIN : 0;
    kernel_change(pipe);
    if (PIPE_CAPACITY - pipe->queue.size < PIPE_BUF)
        epoll_signal(pipe->writer, POLLOUT);
    transfer_to_subject(transfer, pipe->queue.bytes, size);
    byte_queue_drop(&pipe->queue, size);
    return (long)size;
}

static long write_pipe(struct description *description, struct transfer *transfer)
{
    struct pipe *pipe = observe(description);
    if (!transfer->size)
        return 0;
    if (!pipe->reader)
        return -EPIPE;
    size_t size = MIN(transfer_left(transfer), PIPE_CAPACITY - pipe->queue.size);
    if (!size || (size < transfer->size && transfer->size <= PIPE_BUF))
        return -EAGAIN;
    transfer_from_subject(transfer, byte_queue_extend(&pipe->queue, size), size);
    kernel_change(pipe);
    epoll_signal(pipe->reader, POLLIN);
    return transfer_left(transfer) ? -EAGAIN : (long)transfer->size;
}

static unsigned ready(struct description *description)
{
    const struct pipe *pipe = observe(description);
    if (description == pipe->reader)
        return (pipe->queue.size ? POLLIN | POLLRDNORM : 0U) | (pipe->writer ? 0U : POLLHUP);
    return (PIPE_CAPACITY - pipe->queue.size >= PIPE_BUF ? POLLOUT | POLLWRNORM : 0U) |
           (pipe->reader ? 0U : POLLERR);
}

static long unread(struct description *description)
{
    return (long)observe(description)->queue.size;
}

static void close_end(struct description *description)
{
    struct pipe *pipe = observe(description);
    kernel_change(pipe);
    *(description == pipe->reader ? &pipe->reader : &pipe->writer) = NULL;
    struct description *other = pipe->reader ? pipe->reader : pipe->writer;
    if (other) {
        epoll_signal(other, POLLHUP);
        return;
    }
    kernel_free(pipe->queue.bytes);
    kernel_free(pipe);
}

static struct description *open_end(struct pipe *pipe, int flags)
{
    static const struct description_type type = {.read = read_pipe,
                                                 .write = write_pipe,
                                                 .ready = ready,
                                                 .unread = unread,
                                                 .close = close_end,
                                                 .mode = PIPE_MODE};
    struct end *end = description_new(&type, sizeof *end, flags);
    end->pipe = pipe;
    return &end->description;
}

static long model_pipe2(int numbers[2], int flags)
{
    if (flags & O_DIRECT)
        return kernel_lacks(EINVAL, "opens a pipe of packets");
    if (flags & ~(O_CLOEXEC | O_NONBLOCK))
        return -EINVAL;
    struct pipe *pipe = kernel_allocate(sizeof *pipe);
    pipe->reader = open_end(pipe, O_RDONLY | flags);
    pipe->writer = open_end(pipe, O_WRONLY | flags);
    return descriptor_open_pair(pipe->reader, pipe->writer, flags, numbers);
}

static long model_pipe(int numbers[2])
{
    return model_pipe2(numbers, 0);
}

const struct system_binding pipe_calls[] = {
    SHARED_CALL(pipe, model_pipe),
    SHARED_CALL(pipe2, model_pipe2),
    {0},
};
