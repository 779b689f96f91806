#include "base/edit_distance.h"

#include "base/bits.h"

#include <ctype.h>

enum { MAX_COMPARED = 128 };

struct closest_name closest_name_start(const char *name, size_t length)
{
    length = MIN(length, MAX_COMPARED);
    return (struct closest_name){name, length, length / 3 + 2, NULL};
}

void closest_name_offer(struct closest_name *closest, const char *candidate)
{
    size_t row[MAX_COMPARED + 1];
    for (size_t j = 0; j < LENGTH(row); j++)
        row[j] = j;
    for (const char *at = candidate; *at; at++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= closest->length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)*at) !=
                                          tolower((unsigned char)closest->name[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    if (row[closest->length] < closest->distance) {
        closest->distance = row[closest->length];
        closest->best = candidate;
    }
}
