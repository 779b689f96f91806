#include "api/spelling.h"

#include "base/support.h"

EMBED(built_ins_text, "api/built_ins.in.c");

const char *api_built_ins(const struct api *api)
{
    bool needed = !api;
    for (uint32_t i = 0; api && i < api->function_count; i++)
        needed |= api->functions[i].built_in;
    return needed ? built_ins_text : "";
}

bool api_is_pointer(const struct api *api, const struct type *type)
{
    if (type->kind == TYPE_OBJECT)
        return !api->classes[type->index].is_integer;
    return type->kind >= TYPE_STRING || (type->kind == TYPE_VOID && type->size == sizeof(void *));
}

const char *api_scalar_spelling(const struct type *type)
{
    static const char *const integers[][2] = {[1] = {"unsigned char", "signed char"},
                                              [2] = {"unsigned short", "short"},
                                              [4] = {"unsigned", "int"}};
    if (type->kind == TYPE_FLOAT)
        return type->size == sizeof(float) ? "float" : "double";
    return type->size < G_N_ELEMENTS(integers) && integers[type->size][0]
               ? integers[type->size][type->is_signed]
           : type->is_signed ? "long"
                             : "unsigned long";
}

static bool is_wrapped(const struct api *api, const struct type *type)
{
    return type->kind == TYPE_OBJECT && api->classes[type->index].is_wrapped;
}

#define CONVERSION "(__extension__(union { %s duet_from; %s duet_to; }){%s}).duet_to"

const char *api_to_scalar(const struct api *api, const struct type *type, const char *expression)
{
    if (!is_wrapped(api, type))
        return g_intern_string(expression);
    return intern_printf(CONVERSION, intern_printf("__typeof__(%s)", expression),
                         api_scalar_spelling(type), expression);
}

const char *api_from_scalar(const struct api *api, const struct type *type, const char *spelled,
                            const char *expression)
{
    if (!is_wrapped(api, type))
        return g_intern_string(expression);
    return intern_printf(CONVERSION, api_scalar_spelling(type), spelled, expression);
}

/* Zeros end a list, and are valid for most options and conversions. Doubles travel in registers of
 * their own, so they get zeros too. A list in which 0 is an element ends at the -1. */
const char *api_variadic_arguments(const struct function *function)
{
#define FOUR(zero) ", " zero ", " zero ", " zero ", " zero
    return function->variadic ? FOUR("(void *)0") FOUR("0.0") FOUR("0.0") FOUR("(void *)0") ", -1L"
                              : "";
#undef FOUR
}

const char *api_callback_reentry(const struct callback *callback, const char *prefix)
{
    return callback->callee[0]
               ? intern_printf("    if (%2$s%3$u)\n        (void)(%1$s)((void *)%2$s%3$u);\n",
                               callback->callee, prefix, callback->callee_argument)
               : "";
}
