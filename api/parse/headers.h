/* Parses the headers with libclang, and lists their functions and macros. */
#ifndef DUET_API_PARSE_HEADERS_H
#define DUET_API_PARSE_HEADERS_H

#include "api/header_set.h"
#include "api/parse/clang.h"
#include "model/api.h"

/* A function of the headers, with its types as libclang has them. */
struct declaration {
    CXCursor cursor;
    CXFile file;
    char *name;
    CXType result;
    unsigned arity; /* it may exceed MAX_ARITY; the arrays then hold the first parameters */
    CXType types[MAX_ARITY];
    char *names[MAX_ARITY];
    bool own;          /* a header that the user named declares it */
    bool built_in;     /* it is duet's own */
    bool selected;     /* `only` and `skip` select it; inference sets this */
    GPtrArray *limits; /* see struct detail; inference adds to this */
};

/* A macro or an enumerator. */
struct macro {
    char *name;
    uint64_t value;
    char *text;        /* of a string, whose value is 0; otherwise NULL */
    bool has_own_type; /* its enum has a name, by which a parameter would take it */
};

struct parsed_headers {
    struct header_set *set;
    CXIndex index;
    CXTranslationUnit unit;
    GPtrArray *declarations; /* of struct declaration: every function but libc's */
    GPtrArray *built_ins;    /* the same, for api_built_ins */
};

/* Parses the set, and adds libc's headers to it if only that makes it parse. Returns NULL on error.
 * The caller frees the result with headers_free, before the set. */
struct parsed_headers *headers_parse(struct header_set *set, GError **error);
void headers_free(struct parsed_headers *headers);

/* Returns whether the headers declare a typedef or a struct whose name matches the glob. */
bool headers_declare_type(const struct parsed_headers *headers, const char *pattern);

/* Returns a struct macro for each integer or string macro and each enumerator in the files that
 * hold `declarations`. The caller unrefs the array. */
GPtrArray *headers_macros(const struct parsed_headers *headers, const GPtrArray *declarations);

/* Returns the text of each function-like macro in the same files, from its name on. The caller
 * unrefs the list. */
GPtrArray *headers_function_macros(const struct parsed_headers *headers,
                                   const GPtrArray *declarations);

#endif
