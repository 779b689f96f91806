#include "api/spelling.h"

#include <glib.h>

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
