/* Reads, writes and seeks on any descriptor. Sources: read(2), write(2), readv(2), pread(2). */
#include "runner/os/transfer.h"

#include <limits.h>
#include <sys/uio.h>
#include <unistd.h>

static long copy(struct transfer *transfer, char *bytes, size_t size, bool to_subject)
{
    size_t skipped = transfer->done, left = size;
    for (const struct iovec *part = transfer->parts; left; part++) {
        size_t start = MIN(skipped, part->iov_len), length = MIN(left, part->iov_len - start);
        char *memory = (char *)part->iov_base + start;
        if (to_subject)
            kernel_put(memory, bytes + size - left, length);
        else if (bytes)
            kernel_get(bytes + size - left, memory, length);
        else
            kernel_reads(memory, length);
        skipped -= start;
        left -= length;
    }
    transfer->done += size;
    return (long)size;
}

long transfer_to_subject(struct transfer *transfer, const void *bytes, size_t size)
{
    return copy(transfer, (char *)bytes, size, true);
}

long transfer_from_subject(struct transfer *transfer, void *bytes, size_t size)
{
    return copy(transfer, bytes, size, false);
}

long transfer_await(struct description *description, bool writes, int64_t *deadline)
{
    kernel_observe(description);
    if (description->flags & O_NONBLOCK)
        return -EAGAIN;
    if (!*deadline) {
        int64_t span =
            description->type->timeout ? description->type->timeout(description, writes) : 0;
        *deadline = span ? time_after(span) : NO_DEADLINE;
    }
    int error = kernel_await(*deadline);
    return error == -ETIMEDOUT ? -EAGAIN : error ? -ERESTART : 0;
}

static long measure(struct transfer *transfer, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (transfer->parts[i].iov_len > SSIZE_MAX - transfer->size)
            return -EINVAL;
        if (!transfer->parts[i].iov_base && transfer->parts[i].iov_len)
            return -EFAULT;
        transfer->size += transfer->parts[i].iov_len;
    }
    return 0;
}

/* A model that returns -EAGAIN may have moved some of the bytes. */
long transfer_run(struct description *description, bool writes, struct transfer transfer,
                  size_t count)
{
    if (transfer.offset && *transfer.offset < 0)
        return -EINVAL;
    if (!description || (description->flags & O_PATH))
        return -EBADF;
    const struct description_type *type = description->type;
    if (transfer.offset && !type->seek)
        return -ESPIPE;
    if ((description->flags & O_ACCMODE) == (writes ? O_RDONLY : O_WRONLY))
        return -EBADF;
    long (*move)(struct description *, struct transfer *) = writes ? type->write : type->read;
    long result = move ? measure(&transfer, count) : -EINVAL;
    if (result)
        return result;
    int64_t deadline = 0;
    description->references++;
    while ((result = move(description, &transfer)) == -EAGAIN && !(transfer.flags & MSG_DONTWAIT) &&
           !(result = transfer_await(description, writes, &deadline)))
        continue;
    description_release(description);
    return result < 0 && transfer.done ? (long)transfer.done : result;
}

static long one_part(int number, bool writes, void *buffer, size_t size, const off_t *offset)
{
    struct transfer transfer = {.parts = &(struct iovec){buffer, size}, .offset = offset};
    return transfer_run(descriptor_find(number), writes, transfer, 1);
}

static long many_parts(int number, bool writes, const struct iovec *parts, size_t count,
                       const off_t *offset)
{
    if (count > IOV_MAX)
        return -EINVAL;
    kernel_reads(parts, count * sizeof *parts);
    struct transfer transfer = {.parts = parts, .offset = offset};
    return transfer_run(descriptor_find(number), writes, transfer, count);
}

#define TRANSFERS(name, writes)                                                                    \
    static long model_##name(int number, void *buffer, size_t size)                                \
    {                                                                                              \
        return one_part(number, writes, buffer, size, NULL);                                       \
    }                                                                                              \
    static long model_p##name(int number, void *buffer, size_t size, off_t offset)                 \
    {                                                                                              \
        return one_part(number, writes, buffer, size, &offset);                                    \
    }                                                                                              \
    static long model_##name##v(int number, const struct iovec *parts, size_t count)               \
    {                                                                                              \
        return many_parts(number, writes, parts, count, NULL);                                     \
    }                                                                                              \
    static long model_p##name##v(int number, const struct iovec *parts, size_t count,              \
                                 off_t offset)                                                     \
    {                                                                                              \
        return many_parts(number, writes, parts, count, &offset);                                  \
    }

TRANSFERS(read, false)
TRANSFERS(write, true)

static long model_lseek(int number, off_t offset, int whence)
{
    struct description *description = descriptor_find(number);
    if (!description)
        return -EBADF;
    if (whence < 0 || whence > SEEK_HOLE)
        return -EINVAL;
    if (description->type->seek)
        return description->type->seek(description, offset, whence);
    /* The descriptions that have no type of file take a seek and do nothing. */
    return description->type->mode & S_IFMT ? -ESPIPE : 0;
}

const struct system_binding transfer_calls[] = {
    SHARED_CALL(read, model_read),     OUTPUT_CALL(write, model_write),
    SHARED_CALL(pread64, model_pread), SHARED_CALL(pwrite64, model_pwrite),
    SHARED_CALL(readv, model_readv),   OUTPUT_CALL(writev, model_writev),
    SHARED_CALL(preadv, model_preadv), SHARED_CALL(pwritev, model_pwritev),
    SHARED_CALL(lseek, model_lseek),   {0},
};
