/* Lines of text that pass between the driver and a worker. One side writes, and then the other
 * reads. */
#ifndef DUET_PROTOCOL_LINE_BUFFER_H
#define DUET_PROTOCOL_LINE_BUFFER_H

#include <stdbool.h>
#include <string.h>

enum { LINE_BUFFER_SIZE = 64 << 20 };

struct line_buffer {
    size_t length;
    bool overflowed;             /* a line did not fit, so it and all after it are missing */
    char text[LINE_BUFFER_SIZE]; /* each line ends with a zero byte */
};

static inline void line_buffer_clear(struct line_buffer *buffer)
{
    buffer->length = 0;
    buffer->overflowed = false;
}

/* Appends a copy of the line. Returns false when the buffer has overflowed. */
static inline bool line_buffer_add(struct line_buffer *buffer, const char *line)
{
    size_t size = strlen(line) + 1;
    buffer->overflowed |= size > LINE_BUFFER_SIZE - buffer->length;
    if (buffer->overflowed)
        return false;
    memcpy(buffer->text + buffer->length, line, size);
    buffer->length += size;
    return true;
}

/* Declares `line` and visits the lines in order. */
#define FOR_EACH_LINE(line, buffer)                                                                \
    for (const char *(line) = (buffer)->text; (line) < (buffer)->text + (buffer)->length;          \
         (line) += strlen(line) + 1)

#endif
