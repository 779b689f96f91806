/* The languages that a source may be in. */
#ifndef DUET_API_LANGUAGE_H
#define DUET_API_LANGUAGE_H

enum language { LANGUAGE_NONE, LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_ASSEMBLY };

/* Returns the language that the suffix of a path stands for, or LANGUAGE_NONE. */
enum language language_of(const char *path);

#endif
