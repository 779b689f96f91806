/* Names an address by the variables and fields that lead to it. */
#ifndef DUET_CLUSTER_FIELDS_H
#define DUET_CLUSTER_FIELDS_H

#include "cluster/debuginfo.h"

/* Interned names for an address. Each is NULL when it is not known. */
struct place_name {
    const char *shown;    /* as the code would write it: queue->slots[1] */
    const char *field;    /* the same for any variable and index: ringq.slots */
    const char *place;    /* the same, but what a field points to is apart from the field */
    const char *variable; /* the static variable that holds it */
    const char *owner;    /* the function that declares that variable */
    const char *user;     /* the innermost function that does not just get a pointer to it */
    const char *pointee;  /* the struct that its value points to */
    bool is_pointer, is_signed;
};

/* Returns the interned name of the piece of data, or "". All of a static variable is one piece. */
static inline const char *fields_data(struct place_name name)
{
    return name.variable ? name.variable : name.field ? name.field : g_intern_string("");
}

struct fields;

/* Returns what names the addresses of one trace. It borrows both arguments. */
struct fields *fields_new(struct debuginfo *debuginfo, const struct failure_trace *trace);
void fields_free(struct fields *fields);

/* Names the address of an event of the trace, or of one of its waits. `path` is the event's. */
struct place_name fields_name(struct fields *fields, const struct traced_event *event,
                              const struct call_path *path);

/* Whether two stack snapshots show a function with different arguments. */
bool fields_arguments_differ(const struct fields *fields, int stack, int other,
                             const char *function);

#endif
