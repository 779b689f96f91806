#include "api/infer/selection.h"

#include "api/infer/reachability.h"

#include <fnmatch.h>
#include <string.h>

static bool matches(const GPtrArray *patterns, const char *name)
{
    FOR_EACH (const char, pattern, patterns)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

/* Returns the interned name of what a pointer leads to, if that is a struct or a typedef. */
static const char *target_name(CXType type)
{
    CXType target = type_pointee(type).kind == CXType_Record
                        ? type_pointee(type)
                        : type_named(type_written_pointee(type));
    if (target.kind != CXType_Record && target.kind != CXType_Typedef)
        return NULL;
    g_autofree char *name = take_string(clang_getCursorUSR(clang_getTypeDeclaration(target)));
    return g_intern_string(name);
}

static const char *made_name(const struct declaration *declaration)
{
    return words_have(declaration->name, MAKING_WORDS) && !type_is_string(declaration->result)
               ? target_name(declaration->result)
               : NULL;
}

/* A header may take an object that only a header which it includes can make. */
static void choose_distant_makers(struct reader *reader)
{
    g_autoptr(GHashTable) unmade = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct declaration, declaration, reader->chosen)
        for (unsigned i = 0; declaration->selected && i < MIN(declaration->arity, MAX_ARITY); i++)
            g_hash_table_add(unmade, (void *)target_name(declaration->types[i]));
    FOR_EACH (const struct declaration, declaration, reader->chosen)
        g_hash_table_remove(unmade, made_name(declaration));
    g_hash_table_remove(unmade, NULL);
    FOR_EACH (struct declaration, declaration, reader->headers->declarations)
        if (g_hash_table_contains(unmade, made_name(declaration)) &&
            !matches(reader->config->skip, declaration->name))
            g_ptr_array_add(reader->chosen, declaration);
}

bool selection_choose(struct reader *reader, GError **error)
{
    const struct config *config = reader->config;
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct declaration, declaration, reader->headers->declarations) {
        declaration->selected =
            !matches(config->skip, declaration->name) &&
            (config->only->len ? matches(config->only, declaration->name) : declaration->own);
        if (declaration->selected)
            g_hash_table_add(files, declaration->file);
    }
    FOR_EACH (struct declaration, declaration, reader->headers->declarations) {
        bool nearby = declaration->own || g_hash_table_contains(files, declaration->file);
        if (declaration->selected || g_strcmp0(config->setup, declaration->name) == 0 ||
            g_strcmp0(config->invariant, declaration->name) == 0 ||
            (nearby && !matches(config->skip, declaration->name)))
            g_ptr_array_add(reader->chosen, declaration);
    }
    choose_distant_makers(reader);
    if (reader->chosen->len > API_MAX_FUNCTIONS - API_MAX_CLASSES)
        return refuse(error,
                      "the headers declare %u functions, and the limit is %d. Name fewer headers.",
                      reader->chosen->len, API_MAX_FUNCTIONS - API_MAX_CLASSES);
    return true;
}

static bool constructs(const struct function *function)
{
    return function_callable(function) && function->product.kind == TYPE_OBJECT &&
           function->role != ROLE_OPERATION && function->role != ROLE_RETAIN;
}

static bool may_refuse_text(const struct reader *reader, const struct function *function)
{
    const struct param *params = reader_params(reader, function);
    for (const struct param *param = params; param < params + function->params.count; param++)
        if (param->samples.count && param->type.kind >= TYPE_STRING && !param->expressions.count)
            return true;
    return false;
}

/* Ranks a maker from 0. It must be able to make the first object of its class. A constructor is
 * better than an operation, and better still if it takes no text that it might refuse. */
static unsigned rank_of(const struct reader *reader, const struct function *function)
{
    if (!function_callable(function) || function->product.kind != TYPE_OBJECT ||
        !reachability_makes_first(reader, function))
        return 0;
    return !constructs(function) ? 1 : may_refuse_text(reader, function) ? 2 : 3;
}

static void note_needs(const struct reader *reader, const struct function *function, bool *needed)
{
    const struct param *params = reader_params(reader, function);
    for (const struct param *param = params; param < params + function->params.count; param++)
        for (uint32_t class = 0; param_needs_object(param) && class < reader->api->class_count;
             class ++)
            needed[class] |= (!param->optional || !function->helper) &&
                             api_class_fits(reader->api, class, param->type.index);
}

/* Keeps the simplest constructor of a class that is needed, if it is better than those kept. */
static bool keep_one_helper(const struct reader *reader, bool *kept)
{
    const struct api *api = reader->api;
    bool needed[API_MAX_CLASSES] = {false};
    for (uint32_t i = 0; i < api->function_count; i++)
        if (kept[i] && function_callable(&api->functions[i]))
            note_needs(reader, &api->functions[i], needed);
    unsigned ranks[API_MAX_CLASSES] = {0};
    for (uint32_t i = 0; i < api->function_count; i++) {
        unsigned *rank = &ranks[api->functions[i].product.index];
        *rank = kept[i] && needed[api->functions[i].product.index] &&
                        (constructs(&api->functions[i]) || api->functions[i].helper)
                    ? MAX(*rank, rank_of(reader, &api->functions[i]))
                    : *rank;
    }
    const struct function *best = NULL;
    FOR_EACH_FUNCTION (function, reader->api) {
        if (kept[function - api->functions] || !function_callable(function) ||
            function->product.kind != TYPE_OBJECT || !needed[function->product.index] ||
            function->role == ROLE_RETAIN)
            continue;
        unsigned rank = rank_of(reader, function);
        if (rank <= ranks[function->product.index] && !function->built_in)
            continue;
        if (!best || (rank != rank_of(reader, best) ? rank > rank_of(reader, best)
                                                    : function->params.count < best->params.count))
            best = function;
    }
    if (best)
        kept[best - api->functions] = true;
    return best;
}

/* Returns whether a selected function shares its header or its prefix with a start-up function. */
static bool starts_selected(const struct reader *reader, const struct declaration *startup)
{
    const char *last = strrchr(startup->name, '_');
    FOR_EACH (const struct declaration, other, reader->headers->declarations)
        if (other->selected && (other->file == startup->file ||
                                (last && strncmp(other->name, startup->name,
                                                 (size_t)(last - startup->name) + 1) == 0)))
            return true;
    return false;
}

void selection_drop_idle_helpers(struct reader *reader)
{
    struct api *api = reader->api;
    g_autofree bool *kept = g_new0(bool, api->function_count + 1);
    g_autofree int *places = g_new(int, api->function_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < api->function_count; i++) {
        const struct function *function = &api->functions[i];
        const struct declaration *declaration = reader->chosen->pdata[i];
        kept[i] = !function->helper || function->invariant || function->role == ROLE_SETUP ||
                  (function->role == ROLE_STARTUP && !reader->config->setup &&
                   starts_selected(reader, declaration));
    }
    while (keep_one_helper(reader, kept))
        continue;
    for (uint32_t i = 0; i < api->function_count; i++) {
        const struct function *function = &api->functions[i];
        if (kept[i] && function->lock != NO_FUNCTION)
            kept[function->lock] = true;
        if (kept[i] && function->unlock != NO_FUNCTION)
            kept[function->unlock] = true;
    }
    for (uint32_t i = 0; i < api->function_count; i++) {
        places[i] = (int)count;
        api->functions[count] = api->functions[i];
        reader->chosen->pdata[count] = reader->chosen->pdata[i];
        count += kept[i];
    }
    api->function_count = count;
    g_ptr_array_set_size(reader->chosen, (int)count);
    FOR_EACH_FUNCTION (function, api) {
        function->lock = function->lock == NO_FUNCTION ? NO_FUNCTION : places[function->lock];
        function->unlock = function->unlock == NO_FUNCTION ? NO_FUNCTION : places[function->unlock];
    }
}
