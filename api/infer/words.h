/* Matches the words of a C name. `vocabulary` is a list of lowercase words with spaces between
 * them. Each match returns the word that matched, which is interned, or NULL. */
#ifndef DUET_API_INFER_WORDS_H
#define DUET_API_INFER_WORDS_H

#include <glib.h>
#include <stdbool.h>

/* Splits at underscores, digits and changes of case, and lowers the case. The caller frees the
 * result. */
GStrv words_split(const char *name);

/* These match the word, or any word of the name. */
const char *word_in(const char *word, const char *vocabulary);
const char *words_have(const char *name, const char *vocabulary);

/* These look only at the last or the first word. Suffixes that only tell variants apart, such as
 * "ex" and "v2", do not count as the last word. */
const char *words_end_with(const char *name, const char *vocabulary);
const char *words_start_with(const char *name, const char *vocabulary);

/* These match anywhere in the name, or at the end of its last word, without regard to case and
 * separators. They are for names whose words run together, like "gzclose". */
const char *letters_have(const char *name, const char *vocabulary);
const char *letters_end_with(const char *name, const char *vocabulary);

/* Returns the first of two matches that is not NULL. */
static inline const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

/* Returns the match if the condition holds, and otherwise NULL. */
static inline const char *provided(bool condition, const char *match)
{
    return condition ? match : NULL;
}

#define MAKING_WORDS                                                                               \
    "create new alloc allocate make open construct spawn build clone dup copy init malloc calloc " \
    "connect"
#define INIT_WORDS "init initialize initialise setup construct"
#define READING_WORDS                                                                              \
    "read recv receive pop peek get dequeue deq take fetch copy copyout drain consume load "       \
    "lookup find pull poll shift snapshot format dump stats query describe next"
#define ENDING_WORDS "destroy free dispose delete release unref close fini"

#endif
