/* Streams whose callers set the buffers. Separate ones share a scratch byte by mistake. */
#include <stddef.h>

struct squeezer {
    const unsigned char *next_in;
    unsigned avail_in;
    unsigned char *next_out;
    unsigned avail_out;
    char *window; /* this and its size are the library's own */
    size_t window_size;
};

struct slice {
    void *bytes;
    size_t size, pos;
};

static unsigned char squeeze_scratch, pack_scratch;

static inline int squeezer_init(struct squeezer *s)
{
    s->window_size = 1;
    return 0;
}

static inline void squeezer_run(struct squeezer *s)
{
    if (!s->avail_in || !s->avail_out || s->window)
        return;
    squeeze_scratch = s->next_in[--s->avail_in];
    s->next_out[--s->avail_out] = squeeze_scratch;
}

static inline void pack(int level, struct slice *output)
{
    if (!output->pos && output->size && output->size < 4096)
        ((unsigned char *)output->bytes)[output->pos++] = pack_scratch++ + (unsigned char)level;
}
