#include "api/describe.h"

#include <glib.h>

static const char *type_words(const struct api *api, const struct type *type)
{
    static const char *const words[] = {
        [TYPE_VOID] = "NULL",     [TYPE_BOOL] = "bool",  [TYPE_INT] = "integer",
        [TYPE_FLOAT] = "float",   [TYPE_ENUM] = "enum",  [TYPE_STRING] = "string",
        [TYPE_BUFFER] = "buffer", [TYPE_TOKEN] = "item", [TYPE_STRUCT] = "struct",
    };
    static const char *const callbacks[] = {
        [CALLBACK_NOTIFY] = "callback",          [CALLBACK_PREDICATE] = "predicate",
        [CALLBACK_HASH] = "hash callback",       [CALLBACK_COMPARE] = "compare callback",
        [CALLBACK_EQUAL] = "equality callback",  [CALLBACK_ALLOCATE] = "allocator callback",
        [CALLBACK_RELEASE] = "release callback",
    };
    if (type->kind == TYPE_OBJECT)
        return api->classes[type->index].name;
    return type->kind == TYPE_CALLBACK ? callbacks[api->callbacks[type->index].role]
                                       : words[type->kind];
}

static void describe_param(GString *out, const struct api *api, const struct param *param)
{
    static const char *const passings[] = {[PASS_VALUE] = "",
                                           [PASS_POINTER] = "&",
                                           [PASS_OUT] = "out ",
                                           [PASS_STORAGE] = "storage for "};
    static const char *const meanings[] = {[MEANS_LENGTH] = "length",
                                           [MEANS_THREAD] = "thread number",
                                           [MEANS_THREAD_LIMIT] = "thread limit",
                                           [MEANS_WORKERS] = "thread count",
                                           [MEANS_FLAGS] = "flags",
                                           [MEANS_DESCRIPTORS] = "descriptors"};
    for (uint32_t i = 0; i < param->expressions.count; i++)
        g_string_append_printf(out, "%s%s", i ? " | " : "",
                               api->constants[param->expressions.first + i].text);
    if (param->expressions.count)
        return;
    if (param->meaning == MEANS_LENGTH && param->fixed) {
        g_string_append(out, "length 1");
        return;
    }
    g_string_append_printf(
        out, "%s%s%s%s%s", param->optional ? "optional " : "", param->consumes ? "consumes " : "",
        passings[param->passing], param->is_array ? "array of " : "",
        param->meaning ? meanings[param->meaning] : type_words(api, &param->type));
    if (param->required || (param->fixed && param->type.kind < TYPE_STRING))
        g_string_append(out, " (thread-safe)");
    if (param->type.kind == TYPE_CALLBACK && api->callbacks[param->type.index].callee[0])
        g_string_append_printf(out, " that calls %s", api->callbacks[param->type.index].callee);
}

char *api_describe(const struct api *api, uint32_t index)
{
    static const char *const roles[] = {
        [ROLE_OPERATION] = "operation",     [ROLE_CONSTRUCTOR] = "constructor",
        [ROLE_INITIALISER] = "initialiser", [ROLE_STORAGE] = "storage",
        [ROLE_ASSIGNMENT] = "sets fields",  [ROLE_RETAIN] = "new reference",
        [ROLE_DESTRUCTOR] = "destructor",   [ROLE_STARTUP] = "startup",
        [ROLE_SHUTDOWN] = "shutdown",       [ROLE_SETUP] = "setup",
    };
    const struct function *function = &api->functions[index];
    if (!function_callable(function))
        return g_strconcat("not called: ", function->why_not, NULL);
    GString *out = g_string_new(roles[function->role]);
    g_string_append(out, " (");
    for (uint32_t i = 0; i < function->params.count; i++) {
        g_string_append(out, i ? ", " : "");
        describe_param(out, api, &api_params(api, function->params)[i]);
    }
    g_string_append(out, function->variadic ? ", NULL...)" : ")");
    const struct type *result =
        function->role == ROLE_STORAGE ? &function->product : &function->result;
    if (result->kind != TYPE_VOID)
        g_string_append_printf(out, " -> %s", type_words(api, result));
    if (function->lock != NO_FUNCTION)
        g_string_append_printf(out, ", after %s", api->functions[function->lock].name);
    if (function->unlock != NO_FUNCTION)
        g_string_append_printf(out, ", then %s", api->functions[function->unlock].name);
    g_string_append(out, function->enables_locking ? ", on each new object" : "");
    g_string_append(out, function->alone ? ", alone" : "");
    g_string_append(out, function->weakness ? ", weak" : "");
    g_string_append(out,
                    function->helper && function->role != ROLE_SETUP ? ", in prefixes only" : "");
    return g_string_free(out, false);
}
