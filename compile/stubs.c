/* Every pointer goes as a `void *` and every
 * integer as a word, so few types need spelling. Names are in parentheses to get past macros. */
#include "compile/stubs.h"

#include "compile/rewrite.h"

EMBED(stubs_interface, "model/stubs.h");
EMBED(stubs_prologue, "compile/stubs.in.c");

static void write_word(GString *out, const struct type *type, const char *expression)
{
    g_string_append_printf(out, "%s(%s)",
                           type->kind == TYPE_FLOAT ? "duet_from_real" : "(duet_word)", expression);
}

static char *call_text(const struct api *api, const struct function *function,
                       const struct detail *detail)
{
    GString *out = g_string_new(NULL);
    const struct param *params = api_params(api, function->params);
    g_string_printf(out, "(%s)(", function->name);
    for (uint32_t i = 0; i < function->params.count; i++) {
        const struct type *type = &params[i].type;
        g_string_append(out, i ? ", " : "");
        if (params[i].passing == PASS_VALUE && type->kind == TYPE_STRUCT)
            g_string_append_printf(out, "*(%s *)duet_a[%u]", detail->types[i], i);
        else if (params[i].passing == PASS_VALUE && type->kind == TYPE_OBJECT &&
                 !api_is_pointer(api, type))
            g_string_append(
                out, api_from_scalar(api, type, detail->types[i], intern_printf("duet_a[%u]", i)));
        else if (params[i].passing != PASS_VALUE || api_is_pointer(api, type))
            g_string_append_printf(out, "(void *)duet_a[%u]", i);
        else
            g_string_append_printf(
                out, type->kind == TYPE_FLOAT ? "duet_to_real(duet_a[%u])" : "duet_a[%u]", i);
    }
    g_string_append_printf(out, "%s)", api_variadic_arguments(function));
    return g_string_free(out, false);
}

static void write_partner(GString *out, const struct api *api, const GPtrArray *details,
                          int partner)
{
    if (partner == NO_FUNCTION)
        return;
    g_autofree char *call = call_text(api, &api->functions[partner], details->pdata[partner]);
    g_string_append_printf(out, "    %s;\n", call);
}

/* The stub of an inline function keeps its hooks, because the body may be inlined into it. */
static void write_call(GString *out, const struct api *api, const GPtrArray *details,
                       uint32_t index)
{
    const struct function *function = &api->functions[index];
    const struct detail *detail = details->pdata[index];
    g_autofree char *call = call_text(api, function, detail);
    g_string_append_printf(out,
                           "\n%sstatic duet_word duet_call_%u(const duet_word *duet_a)\n{\n    "
                           "duet_word duet_r = 0;\n",
                           detail->is_inline ? "" : "DUET_PLAIN ", index);
    write_partner(out, api, details, function->lock);
    if (function->result.kind == TYPE_STRUCT) {
        g_string_append_printf(out, "    *(__typeof__(%s) *)duet_a[%u] = %s;\n", call,
                               function->params.count, call);
    } else if (function->result.kind == TYPE_VOID) {
        g_string_append_printf(out, "    %s;\n", call);
    } else {
        g_string_append(out, "    duet_r = ");
        write_word(out, &function->result, api_to_scalar(api, &function->result, call));
        g_string_append(out, ";\n");
    }
    write_partner(out, api, details, function->unlock);
    g_string_append(out, "    return duet_r;\n}\n");
}

static void write_callback(GString *out, const struct api *api, uint32_t index, unsigned answer)
{
    const struct callback *callback = &api->callbacks[index];
    const struct param *params = api_params(api, callback->params);
    g_string_append_printf(out, "\nDUET_PLAIN static %s duet_callback_%u_%u(",
                           api_scalar_spelling(&callback->result), index, answer);
    for (uint32_t i = 0; i < callback->params.count; i++)
        g_string_append_printf(out, "%s%s duet_%u", i ? ", " : "",
                               api_scalar_spelling(&params[i].type), i);
    g_string_append_printf(out, ")\n{\n    duet_word duet_a[%u];\n", callback->params.count + 1);
    for (uint32_t i = 0; i < callback->params.count; i++) {
        g_autofree char *name = g_strdup_printf("duet_%u", i);
        g_string_append_printf(out, "    duet_a[%u] = ", i);
        write_word(out, &params[i].type, name);
        g_string_append(out, ";\n");
    }
    g_string_append(out, api_callback_reentry(callback, "duet_"));
    g_string_append_printf(out, "    return duet_callback(%u, %u, duet_a);\n}\n", index, answer);
}

static void write_constant(GString *out, GString *table, const struct api *api,
                           const struct type *type, uint32_t index)
{
    g_autofree char *expression = g_strconcat(api->constants[index].text, "\n", NULL);
    g_string_append_printf(out, "\nstatic duet_word duet_constant_%u(void)\n{\n    return ", index);
    write_word(out, type, expression);
    g_string_append(out, ";\n}\n");
    g_string_append_printf(table, "    [%u] = duet_constant_%u,\n", index, index);
}

static void write_constants(GString *out, GString *table, const struct api *api,
                            const struct function *function)
{
    const struct param *params = api_params(api, function->params);
    if (function->weakness == WEAK_RESULT)
        write_constant(out, table, api, &function->result, function->weak_result);
    for (const struct param *param = params; param < params + function->params.count; param++)
        for (uint32_t i = 0; i < param->expressions.count; i++)
            write_constant(out, table, api, &param->type, param->expressions.first + i);
}

/* Only the callbacks that some function takes are worth the compiler's time. */
static void note_callbacks(const struct api *api, struct range range, bool *used)
{
    for (const struct param *param = api_params(api, range); range.count--; param++) {
        if (param->type.kind == TYPE_CALLBACK)
            used[param->type.index] = true;
        if (param->type.kind == TYPE_STRUCT)
            note_callbacks(api, param->type.members, used);
    }
}

/* The references are weak, since a header may declare what its library lacks. */
char *stubs_source(const struct api *api, const GPtrArray *details)
{
    GString *out = g_string_new(REWRITE_END "\n");
    g_autoptr(GString) functions = g_string_new(NULL), constants = g_string_new(NULL),
                       callbacks = g_string_new(NULL);
    bool used[API_MAX_CALLBACKS] = {false};
    g_string_append(out, stubs_interface);
    g_string_append(out, stubs_prologue);
    g_string_append(out, api_built_ins(api));
    if (api->null_expression.count)
        g_string_append_printf(constants, "    [%u] = duet_null,\n", api->null_expression.first);
    for (uint32_t i = 0; i < api->function_count; i++) {
        const struct function *function = &api->functions[i];
        const struct detail *detail = details->pdata[i];
        if (!function_callable(function) || !function_is_declared(function))
            continue;
        write_constants(out, constants, api, function);
        g_string_append_printf(out, "\n#undef %s\n", function->name);
        if (!detail->is_static)
            g_string_append_printf(out, "extern __typeof__(%s) %s __attribute__((weak));\n",
                                   function->name, function->name);
        write_call(out, api, details, i);
        note_callbacks(api, function->params, used);
        g_autofree char *stub = g_strdup_printf("duet_call_%u", i);
        g_string_append_printf(functions, "    [%u] = {%s, (duet_code)%s},\n", i, stub,
                               detail->is_inline ? stub : function->name);
    }
    for (uint32_t i = 0; i < api->callback_count; i++) {
        for (unsigned answer = 0; used[i] && answer < 2; answer++) {
            write_callback(out, api, i, answer);
            g_string_append_printf(callbacks, "    [%u] = (duet_code)duet_callback_%u_%u,\n",
                                   2 * i + answer, i, answer);
        }
    }
    g_string_append_printf(
        out,
        "\nstatic const struct duet_function duet_functions[%u] = {\n%s};\n"
        "static duet_word (*const duet_constants[])(void) = {\n%s    0};\n"
        "static const duet_code duet_callbacks[] = {\n%s    0};\n"
        "__attribute__((visibility(\"default\"))) const struct duet_stubs duet_stubs = {\n"
        "    duet_functions, duet_constants, duet_callbacks, __start_duet_assembly, "
        "__stop_duet_assembly};\n",
        api->function_count + 1, functions->str, constants->str, callbacks->str);
    return g_string_free(out, false);
}
