/* The state that the stages of inference share, and the functions that add to the model. */
#ifndef DUET_API_INFER_READER_H
#define DUET_API_INFER_READER_H

#include "api/config.h"
#include "api/infer/evidence.h"
#include "api/infer/words.h"
#include "api/parse/headers.h"

enum {
    MAX_STRUCT_SIZE = 1 << 16, /* of a struct that is a value */
    POINTER_SIZE = 8
};

struct reader {
    const struct config *config;
    const struct parsed_headers *headers;
    struct api *api;
    GPtrArray *chosen;       /* the declaration of each function of `api`; NULL if it has none */
    GHashTable *usages;      /* struct usage, by name */
    GHashTable *known_types; /* the callbacks, enums and structs that `api` has, by spelling */
    GHashTable *evidence;
    GHashTable *callers;    /* see callers.h */
    GPtrArray *families;    /* the prefixes that tell plain handles apart; see handles.c */
    const char *any_object; /* the name of a `void *` parameter that takes every object, or NULL */
    GPtrArray *macros;      /* use reader_macros */
    GPtrArray *limits; /* where reader_note_limit adds: those of the function being described */
    bool has_threads;  /* some function takes the number of its thread */
    const char *full_table; /* names the first table of `api` that overflowed, or is NULL */
};

/* The places in a declaration, besides the positions of its parameters. */
enum { AT_FUNCTION = NO_PARAM - 1, AT_RESULT = NO_PARAM };

/* Returns the topic for a place in a declaration. The reader owns it. */
struct topic *reader_topic(const struct reader *reader, const struct declaration *declaration,
                           int place);

/* The same for a function of the model, which the headers must declare. */
struct topic *reader_function_topic(const struct reader *reader, const struct function *function,
                                    int place);

/* Returns whether the name of a function, or duet.json, says that it makes something. */
bool reader_names_maker(const struct reader *reader, const char *function);

/* Returns whether a constructor or an initialiser gives objects that fit the class, and needs none.
 */
bool reader_constructs(const struct reader *reader, uint32_t class);

/* Returns the headers' constants, as struct macro. The first call parses the headers again. The
 * reader owns the array. */
const GPtrArray *reader_macros(struct reader *reader);

/* Records that a limit made the model of the current function incomplete. */
G_GNUC_PRINTF(2, 3) void reader_note_limit(struct reader *reader, const char *format, ...);

/* Copies a name into a field of the model that has `size` bytes, and notes it if it does not fit.
 */
void reader_copy_name(struct reader *reader, char *field, size_t size, const char *name);

/* Each of these four adds to a table of the model. If the table is full, it sets `full_table`, and
 * its result is safe to use but meaningless. */

/* Adds `count` blank parameters, sets `range` to them, and returns the first. */
struct param *reader_add_params(struct reader *reader, uint32_t count, struct range *range);

/* Adds a constant to the end of `range`. The constants of one range must be added consecutively. */
void reader_add_constant(struct reader *reader, const char *text, uint64_t value,
                         struct range *range);

/* These return the index of the new entry. */
uint32_t reader_add_class(struct reader *reader, struct object_class class);
uint32_t reader_add_callback(struct reader *reader, struct callback callback);

/* Adds a function that no header declares, and names it after the verb and a class. */
struct function *reader_add_own_function(struct reader *reader, enum role role, const char *verb,
                                         uint32_t class);

/* Marks a function as not callable. If it has a reason already, that one stays. */
G_GNUC_PRINTF(2, 3) void function_exclude(struct function *function, const char *format, ...);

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
