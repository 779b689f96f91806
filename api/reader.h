/* The stages of reading an API, in their order. Private to api/. */
#ifndef DUET_API_READER_H
#define DUET_API_READER_H

#include "api/api.h"
#include "api/words.h"

#include <clang-c/Index.h>

enum {
    MAX_STRUCT_SIZE = 1 << 16, /* of a struct that is a value */
    POINTER_SIZE = 8
};

/* A function of the headers, with its types as libclang has them. */
struct declaration {
    CXCursor cursor;
    CXFile file;
    char *name;
    CXType result;
    unsigned arity;
    CXType types[MAX_ARITY];
    char *names[MAX_ARITY];
    bool own;      /* a named header declares it */
    bool selected; /* by `only` and `skip` */
};

/* How the headers use a struct, or a typedef of `void *` or of an integer. */
struct usage {
    CXType type;
    char *name;
    bool made, initialised, returned, taken;
    bool passed_along; /* as a later parameter, after an object of another type */
    unsigned leads;    /* functions that have it, not const, as their first parameter */
    const char *param; /* a name that it goes by */
    int class;         /* or -1 */
};

struct reader {
    const struct config *config;
    struct recipe *recipe;
    struct api *api;
    CXIndex index;
    CXTranslationUnit unit;
    GPtrArray *declarations; /* all of them */
    GPtrArray *chosen;       /* those in the API, by function; NULL for storage */
    GHashTable *usages;      /* by name */
    GHashTable *shared; /* callbacks, enums and structs that are already in the API, by spelling */
    GArray *macros;     /* of struct constant, once a flags parameter has needed them */
    bool has_threads;   /* some function takes the number of its thread */
    bool full;          /* one of the API's tables is */
};

/* headers.c */
bool headers_parse(struct reader *reader, GError **error);
const GArray *headers_macros(struct reader *reader);
char *take_string(CXString string);
void declaration_free(void *declaration);

/* selection.c: which functions are in the API */
bool selection_choose(struct reader *reader, GError **error);
void selection_drop_idle_helpers(struct reader *reader);

/* objects.c: which types are objects */
#define BLOCK_CLASS "block" /* the `void *` that a pool hands out */
void objects_survey(struct reader *reader);
void usage_free(void *usage);
uint32_t objects_add_class(struct reader *reader, struct object_class class);

/* The class of a type that is an object wherever it stands, or -1. */
int objects_class_of(struct reader *reader, CXType type);

/* The class of a plain `int` or `void *` in one place: a parameter, or the result with NO_PARAM. */
int objects_class_at(struct reader *reader, const struct declaration *declaration, int position);

/* types.c */
CXType type_pointee(CXType type);
CXType type_named(CXType type);
bool type_points_to_const(CXType type);
bool type_is_integer(CXType type);

/* False when duet cannot make or compare a value of the type. `name` hints at a callback's role. */
bool types_describe(struct reader *reader, CXType type, const char *name, struct type *described);
struct param *reader_add_params(struct reader *reader, uint32_t count, struct range *range);
struct constant *reader_add_constant(struct reader *reader, const char *text, uint64_t value,
                                     struct range *range);

/* flags.c: what integers mean */
void flags_describe(struct reader *reader, const char *function, struct param *param);
bool flags_names_thread(const char *param);

/* params.c */
void params_describe(struct reader *reader, const struct declaration *declaration,
                     struct function *function);
G_GNUC_PRINTF(2, 3) void function_exclude(struct function *function, const char *format, ...);

/* roles.c */
void roles_assign(struct reader *reader);

/* nodes.c: the structs that callers allocate */
void nodes_provide(struct reader *reader);

/* locks.c: lock, unlock and _unlocked */
void locks_pair(struct reader *reader);

/* contract.c: the rules of duet.json */
const struct rule *contract_arguments(const struct reader *reader,
                                      const struct declaration *declaration, unsigned position);
bool contract_check_names(const struct reader *reader, GError **error);
bool contract_apply(struct reader *reader, GError **error);

static inline struct param *reader_params(const struct reader *reader,
                                          const struct function *function)
{
    return &reader->api->params[function->params.first];
}

static inline bool param_needs_object(const struct param *param)
{
    return param->type.kind == TYPE_OBJECT && param_is_input(param) && !param->expressions.count;
}

#define FOR_EACH_FUNCTION(item, api)                                                               \
    for (struct function * (item) = (api)->functions;                                              \
         (item) < (api)->functions + (api)->function_count; (item)++)

#endif
