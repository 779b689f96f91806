#include "base/likeness.h"

#include "base/bits.h"

#include <ctype.h>

enum { MAX_COMPARED = 128 };

struct likeness likeness_start(const char *name, size_t length)
{
    length = MIN(length, MAX_COMPARED);
    return (struct likeness){name, length, length / 3 + 2, NULL};
}

void likeness_offer(struct likeness *likeness, const char *candidate)
{
    size_t row[MAX_COMPARED + 1];
    for (size_t j = 0; j < LENGTH(row); j++)
        row[j] = j;
    for (const char *at = candidate; *at; at++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= likeness->length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)*at) !=
                                          tolower((unsigned char)likeness->name[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    if (row[likeness->length] < likeness->distance) {
        likeness->distance = row[likeness->length];
        likeness->best = candidate;
    }
}
