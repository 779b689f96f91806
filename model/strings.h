/* The strings and buffers that tests pass. An argument holds a string's number, from 1. */
#ifndef DUET_MODEL_STRINGS_H
#define DUET_MODEL_STRINGS_H

#include <stddef.h>
#include <stdint.h>

struct string {
    const char *bytes;
    size_t length;
};

enum { MAX_STRINGS = 1 << 20, STRING_POOL_SIZE = 128 << 20, NO_STRING = 0 };

/* Copies the bytes and returns their number; equal bytes get equal numbers. Returns NO_STRING when
 * the process has reached one of the limits above. */
uint32_t strings_intern(const char *bytes, size_t length);

/* Returns the bytes of a number, which last as long as the process. */
struct string strings_get(uint64_t number);

/* The n-th of "a", "b", ... "z", "aa", "ba", ..., for n from 1. Returns its length. */
size_t strings_word(unsigned n, char word[8]);

#endif
