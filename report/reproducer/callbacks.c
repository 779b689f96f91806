/* A callback has the types in which the ABI passes the header's, and its callers cast it. */
#include "report/reproducer/callbacks.h"

#include "base/bits.h"

static const char key_function[] =
    "\nstatic unsigned long key_of(const char *text)\n{\n    unsigned long key = 0;\n    int i;\n"
    "    for (i = 0; text && i < 64 && text[i]; i++)\n"
    "        key = key * 31 + (unsigned char)text[i];\n    return key;\n}\n";

const char *callbacks_name(struct draft *draft, uint32_t index, uint64_t literal)
{
    static const char *const words[] = {
        [CALLBACK_NOTIFY] = "notify",  [CALLBACK_PREDICATE] = "answer",
        [CALLBACK_HASH] = "hash",      [CALLBACK_COMPARE] = "compare",
        [CALLBACK_EQUAL] = "equal",    [CALLBACK_ALLOCATE] = "allocate",
        [CALLBACK_RELEASE] = "release"};
    unsigned number = 2 * index + (unsigned)literal - 1;
    const char *name =
        intern_printf("%s_callback_%u", words[draft->api->callbacks[index].role], number);
    g_hash_table_insert(draft->callbacks, (void *)name, GUINT_TO_POINTER(number));
    return name;
}

static const char *type_of(const struct api *api, const struct type *type)
{
    return api_is_pointer(api, type) ? "void *"
           : type->kind == TYPE_VOID ? "void "
                                     : intern_printf("%s ", api_scalar_spelling(type));
}

static const char *key_of(const struct param *params, unsigned at)
{
    return intern_printf(params[at].type.kind >= TYPE_STRING ? "key_of((void *)a%u)" : "a%u", at);
}

/* Among the pointers that an allocator gets, its blocks are those that are not the test's items. */
static const char *is_block(const struct draft *draft, unsigned at)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "a%u", at);
    FOR_EACH (const char, item, draft->items)
        g_string_append_printf(text, " && a%u != %s", at, item);
    return g_intern_string(text->str);
}

static bool has_role(const struct draft *draft, enum callback_role role)
{
    g_autoptr(GList) numbers = g_hash_table_get_values(draft->callbacks);
    for (const GList *number = numbers; number; number = number->next)
        if (draft->api->callbacks[GPOINTER_TO_UINT(number->data) / 2].role == role)
            return true;
    return false;
}

/* Returns the value to return. */
static const char *put_allocation(GString *out, const struct draft *draft,
                                  const struct callback *callback)
{
    const struct param *params = api_params(draft->api, callback->params);
    const char *size = NULL;
    for (unsigned i = 0; i < callback->params.count; i++)
        if (params[i].type.kind == TYPE_INT)
            size = size ? intern_printf("%s * a%u", size, i) : intern_printf("a%u", i);
    size = size ? size : "1";
    for (unsigned i = 0; i < callback->params.count; i++)
        if (params[i].type.kind == TYPE_TOKEN)
            g_string_append_printf(out, "    if (%s)\n        return realloc(a%u, %s);\n",
                                   is_block(draft, i), i, size);
    return intern_printf("calloc(1, %s)", size);
}

static const char *put_notification(GString *out, const struct callback *callback,
                                    const struct param *params, bool counts, const char *answer)
{
    if (callback->params.count && params->passing == PASS_OUT && params->type.kind == TYPE_TOKEN)
        g_string_append(out, "    if (a0)\n        *(void **)a0 = calloc(1, 64);\n");
    else if (counts)
        g_string_append(out, "    " CALLBACK_COUNT "++;\n");
    if (callback->result.kind < TYPE_STRING)
        return callback->result.kind == TYPE_FLOAT ? "0" : answer;
    return callback->params.count && params->type.kind == callback->result.kind ? "a0" : "0";
}

/* Appends the statements before the return, and returns the value to return. */
static const char *put_body(GString *out, const struct draft *draft,
                            const struct callback *callback, bool counts, const char *answer)
{
    const struct param *params = api_params(draft->api, callback->params);
    switch (callback->role) {
    case CALLBACK_HASH:
        return key_of(params, 0);
    case CALLBACK_EQUAL:
        return intern_printf("%s == %s", key_of(params, 0), key_of(params, 1));
    case CALLBACK_COMPARE:
        return intern_printf("(%1$s > %2$s) - (%1$s < %2$s)", key_of(params, 0), key_of(params, 1));
    case CALLBACK_ALLOCATE:
        return put_allocation(out, draft, callback);
    case CALLBACK_RELEASE:
        for (unsigned i = 0; i < callback->params.count; i++)
            if (params[i].type.kind == TYPE_TOKEN && has_role(draft, CALLBACK_ALLOCATE))
                g_string_append_printf(out, "    if (%s)\n        free(a%u);\n", is_block(draft, i),
                                       i);
        return "0";
    case CALLBACK_PREDICATE:
        return answer;
    case CALLBACK_NOTIFY:
        break;
    }
    return put_notification(out, callback, params, counts, answer);
}

static void define(GString *out, const struct draft *draft, const char *name, bool counts)
{
    const struct api *api = draft->api;
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(draft->callbacks, name));
    const struct callback *callback = &api->callbacks[number / 2];
    const struct param *params = api_params(api, callback->params);
    const char *result = type_of(api, &callback->result);
    g_string_append_printf(out, "\nstatic %s%s(%s", result, name,
                           callback->params.count ? "" : "void");
    for (uint32_t i = 0; i < callback->params.count; i++)
        g_string_append_printf(
            out, "%s%sa%u", i ? ", " : "",
            params[i].passing == PASS_VALUE ? type_of(api, &params[i].type) : "void *", i);
    g_string_append_printf(out, ")\n{\n%s", api_callback_reentry(callback, "a"));
    const char *value = put_body(out, draft, callback, counts, number % 2 ? "1" : "0");
    if (!g_str_equal(result, "void "))
        g_string_append_printf(out, "    return %s;\n", value);
    g_string_append(out, "}\n");
}

void callbacks_define(GString *out, const struct draft *draft, bool counts)
{
    g_autoptr(GString) definitions = g_string_new(NULL);
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(draft->callbacks), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next)
        define(definitions, draft, name->data, counts);
    g_string_append_printf(out, "%s%s", strstr(definitions->str, "key_of(") ? key_function : "",
                           definitions->str);
}
