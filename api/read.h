/* Reads an API: parses its headers, and infers how each function is called. */
#ifndef DUET_API_READ_H
#define DUET_API_READ_H

#include "api/config.h"
#include "api/header_set.h"
#include "model/api.h"

/* The facts about a function that the driver needs and the workers do not. */
struct detail {
    bool is_static;
    bool is_inline;
    bool returns_nothing;
    const char *result; /* its type, as C spells it; interned */
    const char *file;   /* where it is declared; interned, or NULL */
    unsigned line;
    char *types[MAX_ARITY];   /* of its parameters, as C spells them */
    GPtrArray *limits;        /* a sentence for each limit that made its model incomplete */
    GPtrArray *evidence;      /* a line for each fact about it that inference weighed */
    GPtrArray *type_evidence; /* the same for the types that it takes and returns */
};

/* Fills in `api`, which the caller has zeroed. If the headers parse only after libc's, it adds
 * those to `headers`. Returns a struct detail for each function of `api`, in an array that the
 * caller unrefs, or NULL on error. */
GPtrArray *api_read(const struct config *config, struct header_set *headers, struct api *api,
                    GError **error);

#endif
