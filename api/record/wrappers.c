#include "api/record/wrappers.h"

#include "api/spelling.h"

EMBED(recorder_prologue, "api/record/wrappers.in.c");

static void write_value(GString *out, const struct param *param, const char *value,
                        const char *length)
{
    const struct type *type = &param->type;
    if (type->kind == TYPE_STRING && !length)
        g_string_append_printf(out, "    duet_put_string(%s);\n", value);
    else if (type->kind == TYPE_STRING || type->kind == TYPE_BUFFER)
        g_string_append_printf(out, "    duet_put_bytes(%s, %s, %u);\n", value,
                               length ? length : "1", type->kind == TYPE_BUFFER ? type->size : 1);
    else if (type->kind == TYPE_FLOAT)
        g_string_append_printf(out, "    duet_put_real(%s);\n", value);
    else if (type->kind == TYPE_VOID)
        g_string_append(out, "    duet_put_word(0);\n");
    else
        g_string_append_printf(out, "    duet_put_word((unsigned long)%s);\n", value);
}

/* Returns the scalar that a parameter holds or points to. The caller frees it. */
static char *value_of(const struct api *api, const struct param *param, uint32_t position)
{
    bool direct = param->passing == PASS_VALUE || param->passing == PASS_STORAGE;
    const char *value =
        api_to_scalar(api, &param->type, intern_printf(direct ? "a%u" : "*a%u", position));
    return direct ? g_strdup(value) : g_strdup_printf("(a%u ? %s : 0)", position, value);
}

/* Writes the statements that log one word for each slot of the call, in order. */
static void write_slots(GString *out, const struct api *api, const struct function *function)
{
    const struct param *params = api_params(api, function->params);
    for (uint32_t i = 0; i < function->params.count; i++) {
        const struct param *param = &params[i], *fields = api_params(api, param->type.members);
        bool direct = param->passing == PASS_VALUE, is_struct = param->type.kind == TYPE_STRUCT;
        bool sized = param->length != NO_PARAM && !param->is_array &&
                     params[param->length].passing == PASS_VALUE;
        uint32_t end = i + 1 < function->params.count ? params[i + 1].slot : function->slots;
        g_autofree char *whole = value_of(api, param, i);
        g_autofree char *length = sized ? g_strdup_printf("a%d", param->length) : NULL;
        for (uint32_t slot = param->slot; slot < end; slot++) {
            uint32_t field = slot - param->slot - 1;
            if (!param_is_input(param) || param->expressions.count ||
                slot >= param_element_slot(param, 1) || (is_struct && slot == param->slot)) {
                g_string_append(out, "    duet_put_word(0);\n");
            } else if (is_struct) {
                g_autofree char *value = g_strdup_printf(
                    direct ? "a%1$u.%2$s" : "(a%1$u ? a%1$u->%2$s : 0)", i, fields[field].name);
                write_value(out, &fields[field], value, NULL);
            } else {
                write_value(out, param, whole, length);
            }
        }
    }
}

static void write_wrapper(GString *out, const struct api *api, uint32_t index,
                          const struct detail *detail)
{
    const struct function *function = &api->functions[index];
    g_autoptr(GString) declared = g_string_new(NULL), passed = g_string_new(NULL),
                       imagined = g_string_new(NULL);
    for (uint32_t i = 0; i < function->params.count; i++) {
        g_string_append_printf(declared, "%s__typeof__(%s) a%u", i ? ", " : "", detail->types[i],
                               i);
        g_string_append_printf(imagined, "%s*(__typeof__(%s) *)0", i ? ", " : "", detail->types[i]);
        g_string_append_printf(passed, "%sa%u", i ? ", " : "", i);
    }
    g_string_append_printf(out,
                           "\n#undef %1$s\nstatic __inline__ __typeof__(%1$s(%2$s)) "
                           "duet_%1$s(%3$s)\n{\n    duet_begin(%4$u);\n",
                           function->name, imagined->str, declared->len ? declared->str : "void",
                           index);
    write_slots(out, api, function);
    g_string_append_printf(out, "    %s%s(%s);\n    duet_end((unsigned long)",
                           detail->returns_nothing ? "" : "__auto_type result = ", function->name,
                           passed->str);
    if (function->product.kind == TYPE_VOID) {
        g_string_append(out, "0");
    } else if (function->product_param == NO_PARAM) {
        g_string_append(out, api_to_scalar(api, &function->product, "result"));
    } else {
        uint32_t position = (uint32_t)function->product_param;
        g_autofree char *value =
            value_of(api, &api_params(api, function->params)[position], position);
        g_string_append(out, value);
    }
    g_string_append_printf(out, ");\n    return%1$s;\n}\n#define %2$s duet_%2$s\n",
                           detail->returns_nothing ? "" : " result", function->name);
}

char *recorder_wrappers(const struct api *api, const GPtrArray *details)
{
    GString *out = g_string_new(recorder_prologue);
    for (uint32_t i = 0; i < api->function_count; i++)
        if (function_callable(&api->functions[i]) && function_is_declared(&api->functions[i]) &&
            api->functions[i].role != ROLE_SETUP && !api->functions[i].variadic)
            write_wrapper(out, api, i, details->pdata[i]);
    return g_string_free(out, false);
}
