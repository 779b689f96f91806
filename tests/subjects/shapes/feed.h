/* Each count races only once its function has been given what it asks for. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct chunk {
    size_t size;
    const void *data;
};

struct range {
    const char *from;
};

static int streams, files, turbos, chunks, ranges;

static inline int feed_stream(FILE *in) { return fgetc(in) == '{' ? ++streams : 0; }

static inline int feed_file(int fd)
{
    char first;
    return read(fd, &first, 1) == 1 && first != 0 ? ++files : 0;
}

static inline int feed_tune(const char *name) { return strcmp(name, "turbo-mode") ? 0 : ++turbos; }

static inline int feed_chunk(const struct chunk *chunk)
{
    return chunk->size > 5 && chunk->size == strlen(chunk->data) ? ++chunks : 0;
}

static inline int feed_all(const struct range *range)
{
    if (range)
        __builtin_trap();
    return ++ranges;
}
