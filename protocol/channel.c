/* The file holds the input, the output and then each worker's slot. They are mapped apart, so that
 * each process has only the access and the address space that it needs. */
#include "protocol/channel.h"

#include "base/bits.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t output_offset(void)
{
    return align_up(sizeof(struct job_input), (size_t)getpagesize());
}

static size_t slot_offset(uint32_t index)
{
    return output_offset() + align_up(sizeof(struct job_output), (size_t)getpagesize()) +
           index * align_up(sizeof(struct worker_slot), (size_t)getpagesize());
}

/* Returns NULL on failure. */
static void *map(int descriptor, char *hint, size_t offset, size_t size, int protection)
{
    void *memory =
        mmap(hint ? hint + offset : NULL, size, protection, MAP_SHARED, descriptor, (off_t)offset);
    return memory == MAP_FAILED ? NULL : memory;
}

bool channel_open(struct channel *channel)
{
    int descriptor = memfd_create("duet-channel", MFD_CLOEXEC);
    *channel = (struct channel){.descriptor = descriptor};
    if (descriptor < 0 || ftruncate(descriptor, (off_t)slot_offset(MAX_WORKERS)) != 0)
        return false;
    channel->input = map(descriptor, NULL, 0, sizeof *channel->input, PROT_READ | PROT_WRITE);
    channel->output =
        map(descriptor, NULL, output_offset(), sizeof *channel->output, PROT_READ | PROT_WRITE);
    return channel->input && channel->output;
}

void channel_close(struct channel *channel)
{
    if (channel->input)
        munmap(channel->input, sizeof *channel->input);
    if (channel->output)
        munmap(channel->output, sizeof *channel->output);
    for (uint32_t i = 0; i < channel->worker_count; i++)
        munmap(channel->workers[i], sizeof *channel->workers[i]);
    close(channel->descriptor);
}

bool channel_reserve_workers(struct channel *channel, uint32_t count)
{
    while (channel->worker_count < count) {
        struct worker_slot *slot =
            map(channel->descriptor, NULL, slot_offset(channel->worker_count), sizeof *slot,
                PROT_READ | PROT_WRITE);
        if (!slot)
            return false;
        channel->workers[channel->worker_count++] = slot;
    }
    return true;
}

void channel_reset(struct channel *channel)
{
    fallocate(channel->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              (off_t)output_offset(), (off_t)(slot_offset(MAX_WORKERS) - output_offset()));
}

bool channel_attach(struct worker_channel *channel, uint32_t index, char *hint)
{
    channel->input = map(CHANNEL_DESCRIPTOR, hint, 0, sizeof *channel->input, PROT_READ);
    channel->output = map(CHANNEL_DESCRIPTOR, hint, output_offset(), sizeof *channel->output,
                          PROT_READ | PROT_WRITE);
    channel->slot = map(CHANNEL_DESCRIPTOR, hint, slot_offset(index), sizeof *channel->slot,
                        PROT_READ | PROT_WRITE);
    return channel->input && channel->output && channel->slot && close(CHANNEL_DESCRIPTOR) == 0;
}
