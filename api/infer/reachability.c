#include "api/infer/reachability.h"

static const struct param *first_unmade(const struct reader *reader,
                                        const struct function *function, const bool *made)
{
    const struct param *params = reader_params(reader, function);
    for (const struct param *param = params; param < params + function->params.count; param++)
        if (param_needs_object(param) && !param->optional && !made[param->type.index])
            return param;
    return NULL;
}

/* Marks the class and its bases. */
static void mark(const struct api *api, uint32_t class, bool *marks)
{
    marks[class] = true;
    if (api->classes[class].has_base)
        mark(api, api->classes[class].base, marks);
}

/* Leaves out the makers of the class `barred`, which may be NO_CLASS. */
static void find_made(const struct reader *reader, int barred, bool *made)
{
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_FUNCTION (function, reader->api) {
            if (function->product.kind == TYPE_OBJECT && !made[function->product.index] &&
                (int)function->product.index != barred && function_callable(function) &&
                !first_unmade(reader, function, made)) {
                mark(reader->api, function->product.index, made);
                grew = true;
            }
        }
    }
}

static bool has_constructor(const struct reader *reader, uint32_t class)
{
    FOR_EACH_FUNCTION (function, reader->api)
        if (function->product.kind == TYPE_OBJECT && function->product.index == class &&
            function->role != ROLE_OPERATION && function->role != ROLE_RETAIN)
            return true;
    return false;
}

/* A pool may take an allocator that only a pool gives. The first pool then has to do without. */
static void break_cycles(const struct reader *reader, const bool *made)
{
    FOR_EACH_FUNCTION (function, reader->api) {
        struct param *params = reader_params(reader, function);
        for (uint32_t i = 0; function->role == ROLE_CONSTRUCTOR && i < function->params.count;
             i++) {
            if (!param_needs_object(&params[i]) || params[i].optional ||
                made[params[i].type.index] || made[function->product.index] ||
                has_constructor(reader, params[i].type.index))
                continue;
            struct topic *topic = reader_function_topic(reader, function, (int)i);
            evidence_from_types(topic, CLAIM_OPTIONAL, LIKELY, true,
                                "nothing makes one before this call");
            params[i].optional = evidence_decide(topic, CLAIM(OPTIONAL) | CLAIM(REQUIRED),
                                                 CLAIM_REQUIRED) == CLAIM_OPTIONAL;
        }
    }
}

void reachability_resolve(const struct reader *reader)
{
    bool made[API_MAX_CLASSES] = {false}, offered[API_MAX_CLASSES] = {false};
    FOR_EACH_FUNCTION (function, reader->api)
        if (function->product.kind == TYPE_OBJECT && function_callable(function))
            mark(reader->api, function->product.index, offered);
    FOR_EACH_FUNCTION (function, reader->api) {
        struct param *params = reader_params(reader, function);
        for (struct param *param = params; param < params + function->params.count; param++)
            if (param_needs_object(param) && !offered[param->type.index] && !param->consumes &&
                (param > params || function->role == ROLE_CONSTRUCTOR))
                param->type.kind = TYPE_VOID;
    }
    find_made(reader, NO_CLASS, made);
    break_cycles(reader, made);
    find_made(reader, NO_CLASS, made);
    FOR_EACH_FUNCTION (function, reader->api) {
        const struct param *unmade = first_unmade(reader, function, made);
        if (unmade)
            function_exclude(function,
                             "needs a %s, and no function that duet can call makes one; add a "
                             "static inline function that does",
                             reader->api->classes[unmade->type.index].name);
    }
}

bool reachability_makes_first(const struct reader *reader, const struct function *function)
{
    bool made[API_MAX_CLASSES] = {false};
    if (first_unmade(reader, function, made))
        find_made(reader, (int)function->product.index, made);
    return !first_unmade(reader, function, made);
}
