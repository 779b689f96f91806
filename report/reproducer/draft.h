/* A reproducer while it is written. All strings are interned. */
#ifndef DUET_REPORT_REPRODUCER_DRAFT_H
#define DUET_REPORT_REPRODUCER_DRAFT_H

#include "report/reproducer/reproducer.h"

/* The static variables that hold what one call has given. Each may be NULL. */
struct call_names {
    const char *result, *product, *outs[MAX_ARITY];
};

struct draft {
    const struct api *api;
    const struct reproduced *subject;
    const struct finding *finding;
    const struct test *test;
    struct call_names names[MAX_CALLS];
    GHashTable *types;     /* of the variables, by name */
    GHashTable *callbacks; /* the name of each one that is used, to its type's index and literal */
    GPtrArray *items;      /* the names of the tokens */
    GString *variables;    /* their declarations */
    GString *preparation;  /* statements that give them memory, before any call */
    bool copies_strings;
};

static inline const struct function *draft_function(const struct draft *draft, uint32_t index)
{
    return &draft->api->functions[draft->test->calls[index].function];
}

#endif
