/* The functions and statements of one source file, by libclang's ranges. Places are offsets in the
 * file's text, and strings are interned. */
#ifndef DUET_FIX_PATCH_SOURCE_H
#define DUET_FIX_PATCH_SOURCE_H

#include "base/support.h"

/* All that one macro expands to is a STATEMENT_PLAIN, unless the source gives it a body. */
enum statement_kind {
    STATEMENT_PLAIN,
    STATEMENT_DECLARATION,
    STATEMENT_BLOCK,
    STATEMENT_IF, /* its parts are the two branches */
    STATEMENT_LOOP,
    STATEMENT_SWITCH,
    STATEMENT_LABEL, /* of a goto or a case */
    STATEMENT_RETURN,
    STATEMENT_GOTO,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
};

struct routine;

struct statement {
    enum statement_kind kind;
    unsigned begin, end;
    unsigned line, last_line;
    const char *callee, *arguments; /* if it is one call, or an `if` on one; otherwise NULL */
    const char *result;             /* the variable that gets the result of that call, or NULL */
    const char *expansion;          /* the first function that it calls once macros are expanded */
    const struct statement *parent; /* NULL for the body of a function */
    const struct routine *routine;
    GPtrArray *parts; /* the statements directly in it */
};

struct local {
    const char *name, *type; /* the type has no qualifiers */
    unsigned begin;
    bool is_static;
};

/* An expression that changes a variable by an amount, as `n++` and `n -= 2` do. */
struct update {
    unsigned begin, end, line;
    const char *target, *amount;
    bool adds, gives_old;
};

struct routine {
    const char *name, *result; /* the latter is its type */
    unsigned begin, name_begin;
    const struct statement *body;
    GPtrArray *statements; /* all of them, in the order of the text */
    GPtrArray *locals;     /* of struct local, the parameters included */
    GPtrArray *updates;    /* of struct update */
};

struct source {
    const char *path; /* as the debug information has it */
    char *text;       /* with its own line ends */
    const char *line_end;
    GPtrArray *routines;
};

/* Returns NULL if the file cannot be read or parsed. The caller frees it with source_free. */
struct source *source_parse(const char *path, const GPtrArray *flags);
void source_free(void *source);

const char *source_text(const struct source *source, unsigned begin, unsigned end);

/* Returns the function with this interned name, or NULL. */
const struct routine *source_routine(const struct source *source, const char *name);

/* Returns the innermost statement that is not a block and has the line, or NULL. */
const struct statement *source_statement_at(const struct source *source, unsigned line);

/* Returns the statement `distance` places on in the same block, or NULL. */
const struct statement *statement_sibling(const struct statement *statement, int distance);

static inline bool statement_holds(const struct statement *outer, const struct statement *inner)
{
    return outer->begin <= inner->begin && inner->end <= outer->end;
}

/* Whether it is a call whose result is not used. */
static inline bool statement_only_calls(const struct statement *statement)
{
    return statement->callee && !statement->result && statement->kind == STATEMENT_PLAIN;
}

static inline bool statement_jumps(const struct statement *statement)
{
    return statement->kind >= STATEMENT_RETURN;
}

#endif
