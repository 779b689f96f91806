/* Sources: null(4), random(4). */
#include "runner/os/device.h"

#include "runner/os/inputs.h"
#include "runner/os/transfer.h"
#include "runner/program/program.h"

enum { CHUNK = 256 };

struct open_device {
    struct description description;
    enum device device;
};

enum device device_at(const char *path)
{
    static const struct {
        const char *path;
        enum device device;
    } devices[] = {
        {"/dev/null", DEVICE_NULL},      {"/dev/stdin", DEVICE_NULL},
        {"/dev/stdout", DEVICE_NULL},    {"/dev/stderr", DEVICE_NULL},
        {"/dev/zero", DEVICE_ZERO},      {"/dev/random", DEVICE_RANDOM},
        {"/dev/urandom", DEVICE_RANDOM},
    };
    for (size_t i = 0; i < LENGTH(devices); i++)
        if (strcmp(path, devices[i].path) == 0)
            return devices[i].device;
    return DEVICE_NONE;
}

static long read_device(struct description *description, struct transfer *transfer)
{
    enum device device = ((struct open_device *)description)->device;
    while (device != DEVICE_NULL && transfer_left(transfer)) {
        uint8_t chunk[CHUNK] = {0};
        size_t size = MIN(transfer_left(transfer), sizeof chunk);
        for (size_t i = 0; device == DEVICE_RANDOM && i < size; i++)
            chunk[i] = (uint8_t)inputs_draw();
        transfer_to_subject(transfer, chunk, size);
        engine_spend(1);
        if (runtime.log.next >= runtime.log.checkpoint)
            engine_yield(0, kernel_caller());
    }
    return (long)transfer->done;
}

static long discard(struct description *description, struct transfer *transfer)
{
    static char text[OUTPUT_TAIL_SIZE];
    (void)description;
    if (!program_is_running() || transfer->size > sizeof text)
        return transfer_from_subject(transfer, NULL, transfer->size);
    long size = transfer_from_subject(transfer, text, transfer->size);
    program_note_output(text, (size_t)MAX(size, 0));
    return size;
}

static long stay(struct description *description, off_t offset, int whence)
{
    (void)description, (void)offset, (void)whence;
    return 0;
}

struct description *device_open(enum device device, int flags)
{
    static const struct description_type type = {
        .read = read_device, .write = discard, .seek = stay, .mode = S_IFCHR | DEFFILEMODE};
    struct open_device *opened = description_new(&type, sizeof *opened, flags);
    opened->device = device;
    return &opened->description;
}
