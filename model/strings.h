/* The strings and buffers that tests pass. An argument holds a string's number, from 1. */
#ifndef DUET_MODEL_STRINGS_H
#define DUET_MODEL_STRINGS_H

#include <stddef.h>
#include <stdint.h>

struct string {
    const char *bytes;
    size_t length;
};

/* Equal bytes get equal numbers. When there is no more room, the answer is the first string. */
uint32_t strings_intern(const char *bytes, size_t length);
struct string strings_get(uint64_t number);

/* The n-th of "a", "b", ... "z", "aa", "ba", ..., for n from 1. Returns its length. */
size_t strings_word(unsigned n, char word[8]);

#endif
