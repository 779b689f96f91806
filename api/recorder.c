#include "api/recorder.h"

#include "model/strings.h"

#include <stdlib.h>

EMBED(recorder_prologue, "api/recorder.in.c");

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

/* One word for each slot of the call, in order. */
static void write_slots(GString *out, const struct api *api, const struct function *function)
{
    const struct param *params = api_params(api, function->params);
    for (uint32_t i = 0; i < function->params.count; i++) {
        const struct param *param = &params[i], *fields = api_params(api, param->type.members);
        bool direct = param->passing == PASS_VALUE, is_struct = param->type.kind == TYPE_STRUCT;
        bool sized = param->length != NO_PARAM && params[param->length].passing == PASS_VALUE;
        uint32_t end = i + 1 < function->params.count ? params[i + 1].slot : function->slots;
        g_autofree char *whole = g_strdup_printf(direct ? "a%u" : "(a%1$u ? *a%1$u : 0)", i);
        g_autofree char *length = sized ? g_strdup_printf("a%d", param->length) : NULL;
        for (uint32_t slot = param->slot; slot < end; slot++) {
            uint32_t field = slot - param->slot - 1;
            if (!param_is_input(param) || param->expressions.count ||
                (is_struct && slot == param->slot)) {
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
    if (function->product.kind == TYPE_VOID)
        g_string_append(out, "0");
    else if (function->product_param == NO_PARAM)
        g_string_append(out, "result");
    else if (api_params(api, function->params)[function->product_param].passing == PASS_OUT)
        g_string_append_printf(out, "(a%1$d ? *a%1$d : 0)", function->product_param);
    else
        g_string_append_printf(out, "a%d", function->product_param);
    g_string_append_printf(out, ");\n    return%1$s;\n}\n#define %2$s duet_%2$s\n",
                           detail->returns_nothing ? "" : " result", function->name);
}

char *recorder_wrappers(const struct api *api, const GPtrArray *details)
{
    GString *out = g_string_new(recorder_prologue);
    for (uint32_t i = 0; i < api->function_count; i++)
        if (function_callable(&api->functions[i]) && api->functions[i].role != ROLE_STORAGE &&
            api->functions[i].role != ROLE_SETUP)
            write_wrapper(out, api, i, details->pdata[i]);
    return g_string_free(out, false);
}

struct reading {
    const struct api *api;
    GPtrArray *tests;
    struct test *test;
    uint64_t products[MAX_PREFIX];
    bool live[MAX_PREFIX];
    GHashTable *tokens;
};

static void start_test(struct reading *reading)
{
    reading->test = g_new0(struct test, 1);
    g_ptr_array_add(reading->tests, reading->test);
    g_hash_table_remove_all(reading->tokens);
}

static void append(struct reading *reading, const struct call *call, uint64_t product)
{
    uint32_t at = reading->test->prefix++;
    reading->test->calls[at] = *call;
    reading->products[at] = product;
    reading->live[at] = reading->api->functions[call->function].product.kind != TYPE_VOID;
}

/* The caller's own struct, like a list node, is made when it is first seen. */
static bool find_object(struct reading *reading, const struct type *type, uint64_t word,
                        struct argument *argument)
{
    const struct api *api = reading->api;
    for (uint32_t i = reading->test->prefix; i-- > 0;) {
        *argument = (struct argument){FORM_VARIABLE, i};
        if (reading->live[i] && reading->products[i] == word &&
            api->functions[reading->test->calls[i].function].product.index == type->index)
            return true;
    }
    *argument = (struct argument){FORM_LITERAL, 0};
    for (uint32_t i = 0; word && i < api->function_count; i++) {
        if (api->functions[i].role == ROLE_STORAGE &&
            api->functions[i].product.index == type->index) {
            *argument = (struct argument){FORM_VARIABLE, reading->test->prefix};
            append(reading, &(struct call){.function = i}, word);
            return true;
        }
    }
    return !word && !api->classes[type->index].is_integer;
}

static uint64_t read_bytes(const char *digits)
{
    char bytes[MAX_BUFFER_LENGTH];
    size_t length = 0;
    for (; digits[0] && digits[1] && length < sizeof bytes; digits += 2)
        bytes[length++] =
            (char)(g_ascii_xdigit_value(digits[0]) * 16 + g_ascii_xdigit_value(digits[1]));
    return strings_intern(bytes, length);
}

static uint64_t number_token(struct reading *reading, uint64_t word)
{
    unsigned number =
        GPOINTER_TO_UINT(g_hash_table_lookup(reading->tokens, GSIZE_TO_POINTER(word)));
    number = number ? number : g_hash_table_size(reading->tokens) % (MAX_TOKENS - 1) + 1;
    g_hash_table_insert(reading->tokens, GSIZE_TO_POINTER(word), GUINT_TO_POINTER(number));
    return number;
}

static bool read_value(struct reading *reading, const struct type *type, const char *text,
                       struct argument *argument)
{
    uint64_t word = strtoull(text, NULL, 16);
    if (type->kind == TYPE_OBJECT)
        return find_object(reading, type, word, argument);
    if (type->kind == TYPE_STRING || type->kind == TYPE_BUFFER)
        argument->value = *text == 's' ? read_bytes(text + 1) : 0;
    else if (type->kind == TYPE_TOKEN)
        argument->value = word ? number_token(reading, word) : 0;
    else if (type->kind == TYPE_INT || type->kind == TYPE_ENUM)
        argument->value = type_fit(type, word);
    else
        argument->value = type->kind == TYPE_FLOAT ? word : word != 0;
    return true;
}

static bool read_arguments(struct reading *reading, char *const *slots, struct call *call)
{
    struct range range = reading->api->functions[call->function].params;
    const struct param *params = api_params(reading->api, range);
    bool known = true;
    for (const struct param *param = params; param < params + range.count; param++) {
        const struct param *fields = api_params(reading->api, param->type.members);
        uint32_t slot = param->slot;
        if (param->expressions.count)
            call->arguments[slot] = (struct argument){FORM_EXPRESSION, param->expressions.first};
        else if (param_is_input(param) && param->type.kind != TYPE_STRUCT)
            known &= read_value(reading, &param->type, slots[slot], &call->arguments[slot]);
        else if (param_is_input(param))
            for (uint32_t i = 0; i < param->type.members.count; i++)
                known &= read_value(reading, &fields[i].type, slots[slot + 1 + i],
                                    &call->arguments[slot + 1 + i]);
    }
    for (const struct param *param = params; known && param < params + range.count; param++)
        if (param->consumes && call->arguments[param->slot].form == FORM_VARIABLE)
            reading->live[call->arguments[param->slot].value] = false;
    return known;
}

/* A test ends when all of its objects have, or a global API has been shut down. */
static bool is_over(const struct reading *reading)
{
    const struct test *test = reading->test;
    enum role last = reading->api->functions[test->calls[test->prefix - 1].function].role;
    bool any_live = false;
    for (uint32_t i = 0; i < test->prefix; i++) {
        const struct function *maker = &reading->api->functions[test->calls[i].function];
        any_live |= reading->live[i] &&
                    (maker->role == ROLE_CONSTRUCTOR || maker->role == ROLE_INITIALISER);
        any_live |= maker->role == ROLE_STARTUP;
    }
    return last == ROLE_SHUTDOWN || (last == ROLE_DESTRUCTOR && !any_live) ||
           test->prefix + MAX_SLOTS >= MAX_PREFIX;
}

GPtrArray *recorder_read(const struct api *api, const char *log, unsigned *dropped)
{
    g_auto(GStrv) lines = g_strsplit(log, "\n", 0);
    g_autoptr(GHashTable) tokens = g_hash_table_new(NULL, NULL);
    struct reading reading = {
        .api = api, .tests = g_ptr_array_new_with_free_func(g_free), .tokens = tokens};
    start_test(&reading);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", 0);
        struct call call = {.function = *words ? (uint32_t)strtoul(*words, NULL, 16) : UINT32_MAX};
        if (call.function >= api->function_count ||
            g_strv_length(words) != api->functions[call.function].slots + 2)
            continue;
        if (!read_arguments(&reading, words + 1, &call)) {
            ++*dropped;
            continue;
        }
        append(&reading, &call, strtoull(words[api->functions[call.function].slots + 1], NULL, 16));
        if (is_over(&reading))
            start_test(&reading);
    }
    if (!reading.test->prefix)
        g_ptr_array_set_size(reading.tests, (int)reading.tests->len - 1);
    return reading.tests;
}
