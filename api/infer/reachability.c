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

static void find_made(const struct reader *reader, bool *made)
{
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_FUNCTION (function, reader->api) {
            if (function->product.kind == TYPE_OBJECT && !made[function->product.index] &&
                function_callable(function) && !first_unmade(reader, function, made))
                grew = made[function->product.index] = true;
        }
    }
}

void reachability_resolve(const struct reader *reader)
{
    bool made[API_MAX_CLASSES] = {false}, offered[API_MAX_CLASSES] = {false};
    FOR_EACH_FUNCTION (function, reader->api)
        if (function->product.kind == TYPE_OBJECT && function_callable(function))
            offered[function->product.index] = true;
    FOR_EACH_FUNCTION (function, reader->api) {
        struct param *params = reader_params(reader, function);
        for (struct param *param = params; param < params + function->params.count; param++)
            if (param_needs_object(param) && !offered[param->type.index] && !param->consumes &&
                (param > params || function->role == ROLE_CONSTRUCTOR))
                param->type.kind = TYPE_VOID;
    }
    find_made(reader, made);
    FOR_EACH_FUNCTION (function, reader->api) {
        const struct param *unmade = first_unmade(reader, function, made);
        if (unmade)
            function_exclude(function,
                             "needs a %s, and no function that duet can call makes one; add a "
                             "static inline function that does",
                             reader->api->classes[unmade->type.index].name);
    }
}
