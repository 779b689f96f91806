/* Infers which types are objects, which calls make and share, and which are plain values. */
#ifndef DUET_API_INFER_OBJECTS_H
#define DUET_API_INFER_OBJECTS_H

#include "api/infer/reader.h"

/* How the headers use a struct, a typedef of a pointer or an integer, or a plain handle. */
struct usage {
    CXType type;
    char *name;
    GPtrArray *aliases; /* the typedefs through which the headers name it */
    struct topic *topic;
    bool made, initialised, returned, taken;
    bool ended;        /* a function that takes nothing else frees it, by its name */
    bool made_alone;   /* some function makes one from no other object */
    bool passed_along; /* it is a later parameter, after an object of another type */
    unsigned leads;  /* the number of functions that have it, not const, as their first parameter */
    bool calls_back; /* a function that makes one takes a callback */
    unsigned completes; /* the number of functions that take it last, and return nothing */
    const char *param;  /* the name of a parameter of this type */
    bool decided;       /* `class` is final */
    int class;          /* or -1 */
};

/* Fills reader->usages from the chosen declarations. The table frees them with usage_free. */
void objects_survey(struct reader *reader);
void usage_free(void *usage);

/* Returns the usages that a glob names by a tag or a typedef, in an array that the caller unrefs.
 */
GPtrArray *objects_named(const struct reader *reader, const char *pattern);

/* Returns the usage of a class, or NULL for a class that stands for no C type. */
const struct usage *objects_usage(const struct reader *reader, uint32_t class);

/* Returns the usage of a type, or that of what it points to, or NULL. */
const struct usage *objects_usage_of(const struct reader *reader, CXType type);

/* Returns the parameter whose type the function's name puts last, as "alarm" in hub_alarm_init, or
 * NO_PARAM if it names none. Only pointers to structs that are not const count. */
int objects_named_param(const struct declaration *declaration);

/* Returns the class of a type that is an object wherever it is used, or -1. */
int objects_class_of(struct reader *reader, CXType type);

/* Returns the class of a parameter or of AT_RESULT, or -1. A plain `int`, `char *` or `void *` can
 * have a class here. */
int objects_class_at(struct reader *reader, const struct declaration *declaration, int place);

#endif
