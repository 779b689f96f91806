#include "api/infer/roles.h"

#include "api/infer/objects.h"

#include <string.h>

#define DESTROYING_WORDS "destroy dispose fini deinit uninit finalize finalise destruct teardown"
#define FREEING_WORDS DESTROYING_WORDS " free delete del unref decref cleanup dealloc"
/* These words name a destructor only if the class has no other destructor. */
#define CLOSING_WORDS "close release clean shutdown put drop terminate done finish end exit"
#define COUNTING_WORDS "num count bytes is get space slots set n has total all"
#define RETAINING_WORDS "ref retain incref addref hold grab"

static bool is_error(const struct reader *reader, const struct type *type)
{
    return words_have(reader->api->classes[type->index].name, "error err");
}

/* Returns the last object that the function takes, or NULL, and counts its objects. */
static struct param *last_object(const struct reader *reader, const struct function *function,
                                 unsigned *count)
{
    struct param *params = reader_params(reader, function), *last = NULL;
    *count = 0;
    for (struct param *param = params; param < params + function->params.count; param++) {
        if (param_needs_object(param)) {
            last = param;
            ++*count;
        }
    }
    return last;
}

static void find_product(const struct reader *reader, struct function *function)
{
    const struct param *params = reader_params(reader, function);
    if (function->result.kind == TYPE_OBJECT && !is_error(reader, &function->result))
        function->product = function->result;
    for (uint32_t i = 0; i < function->params.count && function->product.kind == TYPE_VOID; i++) {
        if (params[i].passing == PASS_OUT && params[i].type.kind == TYPE_OBJECT &&
            !is_error(reader, &params[i].type)) {
            function->product = params[i].type;
            function->product_param = (int)i;
        }
    }
}

static void produce_param(const struct reader *reader, struct function *function, enum role role,
                          int position)
{
    function->role = role;
    function->product = reader_params(reader, function)[position].type;
    function->product_param = position;
}

/* Returns whether the verb of a name is in the vocabulary, as in list_free, free_list and
 * list_destroy_tagged_value. */
static bool names_ending(const char *name, const char *class, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    unsigned count = g_strv_length(words);
    if (words_end_with(name, vocabulary) || words_start_with(name, vocabulary))
        return true;
    while (count > 1 && words_have(class, words[count - 1]))
        count--;
    return count && word_in(words[count - 1], vocabulary);
}

/* `iter_init(map, &iterator)` initialises its second object, which its name tells. */
static bool try_initialiser(const struct reader *reader, struct function *function)
{
    struct param *params = reader_params(reader, function), *storage = NULL;
    bool reports =
        function->product.kind == TYPE_VOID ||
        (function->product_param == NO_PARAM && function->params.count &&
         params[0].type.kind == TYPE_OBJECT && params[0].type.index == function->product.index);
    if (!reports || !words_have(function->name, INIT_WORDS " create") ||
        words_have(function->name, "is get set re"))
        return false;
    for (struct param *param = params; param < params + function->params.count; param++) {
        if (!param_needs_object(param))
            continue;
        const struct object_class *class = &reader->api->classes[param->type.index];
        if (!storage ||
            (class->confined && class->size && words_have(function->name, "iter iterator cursor")))
            storage = param;
    }
    if (!storage || storage->passing != PASS_VALUE ||
        (storage != params && !reader->api->classes[storage->type.index].size))
        return false;
    const struct object_class *class = &reader->api->classes[storage->type.index];
    if (words_have(function->name, "create") &&
        (!class->size || !words_end_with(function->name, "create")))
        return false;
    if (!class->size && !names_ending(function->name, class->name, INIT_WORDS))
        return false;
    storage->passing = PASS_STORAGE;
    produce_param(reader, function, ROLE_INITIALISER, (int)(storage - params));
    return true;
}

static bool try_retain(const struct reader *reader, struct function *function)
{
    const struct param *params = reader_params(reader, function);
    if (function->params.count != 1 || !param_needs_object(params))
        return false;
    bool returns_it =
        function->product.kind == TYPE_OBJECT && function->product.index == params->type.index;
    if (!words_end_with(function->name,
                        returns_it ? RETAINING_WORDS " get acquire" : RETAINING_WORDS) ||
        (!returns_it &&
         (function->product.kind != TYPE_VOID || words_have(function->name, "get count dec"))))
        return false;
    if (returns_it)
        function->role = ROLE_RETAIN;
    else
        produce_param(reader, function, ROLE_RETAIN, 0);
    return true;
}

static bool try_destructor(const struct reader *reader, struct function *function,
                           const char *vocabulary)
{
    unsigned objects;
    struct param *ended = last_object(reader, function, &objects);
    bool returns_size = function->result.kind == TYPE_INT &&
                        (!function->result.is_signed || function->result.size > sizeof(int));
    if (!ended || function->product.kind != TYPE_VOID ||
        words_have(function->name, COUNTING_WORDS) ||
        (returns_size && !words_have(function->name, "unref decref release put")))
        return false;
    const char *class = reader->api->classes[ended->type.index].name;
    if (!(objects == function->params.count && names_ending(function->name, class, vocabulary)) &&
        !words_have(function->name, DESTROYING_WORDS))
        return false;
    function->role = ROLE_DESTRUCTOR;
    ended->consumes = true;
    return true;
}

static void assign_global(struct function *function)
{
    if (words_have(function->name, "is get set thread"))
        return;
    if (words_end_with(function->name, INIT_WORDS " startup") ||
        words_start_with(function->name, INIT_WORDS))
        function->role = ROLE_STARTUP;
    else if (!function->params.count &&
             (words_end_with(function->name, DESTROYING_WORDS " cleanup shutdown terminate exit") ||
              words_start_with(function->name, DESTROYING_WORDS)))
        function->role = ROLE_SHUTDOWN;
}

static void assign(const struct reader *reader, struct function *function)
{
    unsigned objects;
    last_object(reader, function, &objects);
    find_product(reader, function);
    if (try_initialiser(reader, function) || try_retain(reader, function) ||
        try_destructor(reader, function, FREEING_WORDS))
        return;
    if (function->product.kind == TYPE_VOID) {
        if (!objects)
            assign_global(function);
        return;
    }
    bool is_block = strcmp(reader->api->classes[function->product.index].name, BLOCK_CLASS) == 0;
    if (!is_block && (words_have(function->name, MAKING_WORDS) ||
                      (!objects && !words_have(function->name, "find lookup pop at"))))
        function->role = ROLE_CONSTRUCTOR;
}

static bool has_destructor(const struct reader *reader, uint32_t class)
{
    unsigned objects;
    FOR_EACH_FUNCTION (function, reader->api)
        if (function->role == ROLE_DESTRUCTOR &&
            last_object(reader, function, &objects)->type.index == class)
            return true;
    return false;
}

static void assign_closer(const struct reader *reader, struct function *function)
{
    unsigned objects;
    struct param *last = last_object(reader, function, &objects);
    if (function->role != ROLE_OPERATION || !last)
        return;
    if (strcmp(reader->api->classes[last->type.index].name, BLOCK_CLASS) == 0)
        last->consumes = true;
    else if (!has_destructor(reader, last->type.index) &&
             (objects == 1 || words_end_with(function->name, "release close")))
        try_destructor(reader, function, CLOSING_WORDS);
}

/* The size of an opaque struct has to be guessed, which is worth it only if nothing else makes one.
 */
static void avoid_guessing(const struct reader *reader, struct function *function)
{
    const struct object_class *class = &reader->api->classes[function->product.index];
    if (function->role != ROLE_INITIALISER || class->size)
        return;
    FOR_EACH_FUNCTION (other, reader->api)
        if (other->role == ROLE_CONSTRUCTOR && other->product.index == function->product.index)
            function_exclude(function, "initialises a %s, whose size the header does not give",
                             class->name);
}

void roles_assign(struct reader *reader)
{
    FOR_EACH_FUNCTION (function, reader->api)
        assign(reader, function);
    FOR_EACH_FUNCTION (function, reader->api)
        assign_closer(reader, function);
    FOR_EACH_FUNCTION (function, reader->api)
        avoid_guessing(reader, function);
}
