/* Matches the words of a C name. `vocabulary` is a list of lowercase words with spaces between
 * them. */
#ifndef DUET_API_INFER_WORDS_H
#define DUET_API_INFER_WORDS_H

#include <glib.h>
#include <stdbool.h>

/* Splits at underscores, digits and changes of case, and lowers the case. The caller frees the
 * result. */
GStrv words_split(const char *name);

/* These return whether the word, or any word of the name, is in the vocabulary. */
bool word_in(const char *word, const char *vocabulary);
bool words_have(const char *name, const char *vocabulary);

/* These look only at the last or the first word. Suffixes that only tell variants apart, such as
 * "ex" and "v2", do not count as the last word. */
bool words_end_with(const char *name, const char *vocabulary);
bool words_start_with(const char *name, const char *vocabulary);

/* Returns whether the name, in lowercase and without separators, contains a word of the vocabulary.
 */
bool letters_have(const char *name, const char *vocabulary);

#define MAKING_WORDS                                                                               \
    "create new alloc allocate make open construct spawn build clone dup copy init malloc calloc " \
    "connect"
#define INIT_WORDS "init initialize initialise setup construct"
#define READING_WORDS                                                                              \
    "read recv receive pop peek get dequeue deq take fetch copy copyout drain consume load "       \
    "lookup find pull poll shift snapshot format dump stats query describe next"

#endif
