/* Lines of text that pass between the driver and a worker. One side writes, then the other reads.
 */
#ifndef DUET_MODEL_SHEET_H
#define DUET_MODEL_SHEET_H

#include <stdbool.h>
#include <string.h>

enum { SHEET_SIZE = 64 << 20 };

struct sheet {
    size_t length;
    char text[SHEET_SIZE]; /* each line ends with a zero byte */
};

/* False when there is no room. */
static inline bool sheet_add(struct sheet *sheet, const char *line)
{
    size_t size = strlen(line) + 1;
    if (size > SHEET_SIZE - sheet->length)
        return false;
    memcpy(sheet->text + sheet->length, line, size);
    sheet->length += size;
    return true;
}

#define FOR_EACH_LINE(line, sheet)                                                                 \
    for (const char *(line) = (sheet)->text; (line) < (sheet)->text + (sheet)->length;             \
         (line) += strlen(line) + 1)

#endif
