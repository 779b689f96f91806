/* A variable's name ends in the number of its call, which keeps it apart from the subject's names.
 * Memory for arguments is allocated at the start, where no allocation is made to fail. */
#include "report/reproducer/calls.h"

#include "base/bits.h"
#include "model/argument.h"
#include "model/test_print.h"
#include "report/reproducer/callbacks.h"

#include <inttypes.h>

/* One call that is being spelled. */
struct spelling {
    struct draft *draft;
    uint32_t index;
    const struct call *call;
    const struct function *function;
    const struct param *params;
    const struct detail *detail;
    GPtrArray *before, *after; /* statements */
};

static const char *without_const(const char *type)
{
    g_autoptr(GRegex) qualifier =
        g_regex_new("^const (?=[^*]*$)|(?<=\\*) ?(const|(__)?restrict)$", 0, 0, NULL);
    g_autofree char *bare = g_regex_replace(qualifier, type, -1, 0, "", 0, NULL);
    return g_intern_string(bare);
}

/* Returns a type that a name can follow. `spelled` is the header's. */
static const char *declarable(const struct api *api, const struct type *type, const char *spelled)
{
    if (!spelled || strstr(spelled, "(unnamed") || strstr(spelled, "(anonymous") ||
        strchr(spelled, '['))
        return api_is_pointer(api, type) ? "void *" : api_scalar_spelling(type);
    if (g_str_equal(spelled, "_Bool"))
        return g_intern_static_string("bool");
    return strchr(spelled, '(') ? intern_printf("__typeof__(%s)", spelled) : without_const(spelled);
}

/* A parameter may be spelled as an array, or by a typedef of a pointer. */
static const char *pointee(const struct spelling *spelling, uint32_t at)
{
    const char *pointer = without_const(spelling->detail->types[at]);
    g_autofree char *target = g_strndup(
        pointer, g_str_has_suffix(pointer, "*") ? strlen(pointer) - 1 : strcspn(pointer, "["));
    if (g_str_equal(target, pointer))
        return intern_printf("__typeof__(*(%s)0)", pointer);
    return declarable(spelling->draft->api, &spelling->params[at].type, g_strchomp(target));
}

static bool is_taken(const struct draft *draft, const char *name)
{
    for (uint32_t i = 0; i < draft->api->function_count; i++)
        if (g_str_equal(draft->api->functions[i].name, name))
            return true;
    return g_hash_table_contains(draft->types, name) || g_str_has_prefix(name, "thread_") ||
           g_str_has_prefix(name, "item_") || g_str_has_prefix(name, "done_");
}

static void declare_as(struct draft *draft, const char *type, const char *name)
{
    g_hash_table_insert(draft->types, (void *)name, (void *)type);
    g_string_append_printf(draft->variables, "static %s%s%s;\n", type,
                           g_str_has_suffix(type, "*") ? "" : " ", name);
}

static const char *declare(const struct spelling *spelling, const char *type, const char *word)
{
    word += strspn(word, "_");
    g_autofree char *stem = g_strcanon(g_strdup(g_ascii_isalpha(*word) ? word : "value"),
                                       G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    const char *name = intern_printf("%s_%u", stem, spelling->index + 1);
    while (is_taken(spelling->draft, name))
        name = intern_printf("the_%s", name);
    declare_as(spelling->draft, type, name);
    return name;
}

/* With -std=c99, two question marks would start a trigraph. */
static const char *string_literal(const char *bytes, size_t length)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    test_print_string(out, bytes, length);
    fclose(out);
    g_autoptr(GString) safe = g_string_new(text);
    while (g_string_replace(safe, "??", "?\\?", 0))
        continue;
    return g_intern_string(safe->str);
}

static const char *allocation(size_t size, const char *bytes, size_t length)
{
    return length ? intern_printf("memcpy(calloc(1, %zu), %s, %zu)", size,
                                  string_literal(bytes, length), length)
                  : intern_printf("calloc(1, %zu)", size);
}

static const char *prepare(const struct spelling *spelling, const char *name, const char *value)
{
    g_string_append_printf(spelling->draft->preparation, "    %s = %s;\n", name, value);
    return name;
}

static const char *spell_token(const struct spelling *spelling, uint64_t number)
{
    const char *name = intern_printf("item_%" PRIu64, number);
    char word[8];
    if (list_has(spelling->draft->items, name))
        return name;
    list_add(spelling->draft->items, name);
    declare_as(spelling->draft, "void *", name);
    size_t length = strings_word((unsigned)number, word);
    return prepare(spelling, name, allocation(TOKEN_SIZE, word, length));
}

static const char *spell_bytes(const struct spelling *spelling, const struct param *param,
                               uint64_t number)
{
    struct bytes_plan plan = bytes_plan_of(&param->type, number);
    size_t length = plan.string.length * plan.stride;
    g_autofree char *bytes = g_malloc0(length + 1);
    for (size_t i = 0; i < plan.string.length; i++)
        bytes[i * plan.stride] = plan.string.bytes[i];
    if (plan.is_constant)
        return string_literal(bytes, length);
    return prepare(spelling, declare(spelling, "void *", param->name),
                   allocation(plan.size, bytes, length));
}

static const char *spell_literal(const struct api *api, const struct type *type, uint64_t value)
{
    g_autofree char *text = NULL;
    size_t size;
    if (type->kind == TYPE_VOID)
        return api_is_pointer(api, type) ? "NULL" : "0";
    FILE *out = open_memstream(&text, &size);
    test_print_literal(out, api, type, value);
    fclose(out);
    bool is_large = type->kind == TYPE_INT && g_ascii_isdigit(*text) && value > INT64_MAX;
    return intern_printf("%s%s", text, is_large ? "u" : "");
}

/* `wanted` is the type that the header asks for, or NULL for a field. */
static const char *spell_variable(const struct draft *draft, const struct type *type,
                                  uint64_t index, const char *wanted)
{
    const char *name = draft->names[index].product;
    const char *own = g_hash_table_lookup(draft->types, name);
    bool fits = wanted && (without_const(wanted) == own ||
                           without_const(wanted) == intern_printf("const %s", own));
    return fits || !api_is_pointer(draft->api, type) ? name : intern_printf("(void *)%s", name);
}

static const char *spell_value(const struct spelling *spelling, const struct param *param,
                               struct argument argument, const char *wanted)
{
    struct draft *draft = spelling->draft;
    switch (value_shape_of(&param->type, argument)) {
    case VALUE_LITERAL:
        break;
    case VALUE_VARIABLE:
        return spell_variable(draft, &param->type, argument.value, wanted);
    case VALUE_EXPRESSION:
        return draft->api->constants[argument.value].text;
    case VALUE_TOKEN:
        return spell_token(spelling, argument.value);
    case VALUE_CALLBACK:
        return intern_printf("(void *)%s",
                             callbacks_name(draft, param->type.index, argument.value));
    case VALUE_BYTES:
        return spell_bytes(spelling, param, argument.value);
    }
    return spell_literal(draft->api, &param->type, argument.value);
}

static const char *spell_fields(const struct spelling *spelling, const struct type *type,
                                const struct argument *slots)
{
    const struct param *fields = api_params(spelling->draft->api, type->members);
    g_autoptr(GPtrArray) parts = list_new();
    for (uint32_t i = 0; i < type->members.count; i++)
        if (slots[i].form != FORM_LITERAL || slots[i].value)
            list_add(parts, intern_printf(".%s = %s", fields[i].name,
                                          spell_value(spelling, &fields[i], slots[i], NULL)));
    g_autofree char *text = list_join(parts, ", ");
    return intern_printf("{%s}", parts->len ? text : "0");
}

static const char *spell_element(const struct spelling *spelling, uint32_t at, uint32_t element,
                                 const char *type)
{
    const struct param *param = &spelling->params[at];
    const struct argument *slots = &spelling->call->arguments[param_element_slot(param, element)];
    return param->type.kind == TYPE_STRUCT
               ? intern_printf("(%s)%s", type, spell_fields(spelling, &param->type, slots + 1))
               : spell_value(spelling, param, *slots, type);
}

/* The subject may free or keep what it is pointed at, so that is on the heap. */
static const char *spell_pointer(const struct spelling *spelling, uint32_t at,
                                 struct argument_plan plan)
{
    const char *type = pointee(spelling, at);
    const char *name =
        declare(spelling, intern_printf(g_str_has_suffix(type, "*") ? "%s*" : "%s *", type),
                spelling->params[at].name);
    for (uint32_t i = 0; i < plan.elements; i++)
        list_add(spelling->before,
                 intern_printf("%s = %s;",
                               plan.elements > 1 ? intern_printf("%s[%u]", name, i)
                                                 : intern_printf("*%s", name),
                               spell_element(spelling, at, i, type)));
    return prepare(spelling, name,
                   plan.shape == ARGUMENT_BOXED
                       ? allocation(plan.size, NULL, 0)
                       : intern_printf("calloc(%u, sizeof *%s)", plan.elements, name));
}

/* An object has the name of the first parameter that takes it. */
static const char *product_word(const struct spelling *spelling)
{
    const struct draft *draft = spelling->draft;
    for (uint32_t i = spelling->index + 1; i < test_length(draft->test); i++) {
        struct range range = draft_function(draft, i)->params;
        for (const struct param *param = api_params(draft->api, range); range.count--; param++) {
            struct argument argument = draft->test->calls[i].arguments[param->slot];
            if (argument.form == FORM_VARIABLE && argument.value == spelling->index)
                return param->name;
        }
    }
    return "object";
}

static const char *spell_storage(const struct spelling *spelling, uint32_t class_index,
                                 const char *type)
{
    const struct object_class *class = &spelling->draft->api->classes[class_index];
    const char *name = declare(spelling, type, product_word(spelling));
    return prepare(spelling, name,
                   class->size ? intern_printf("calloc(1, sizeof(%s))", class->name)
                               : allocation(class_storage(class), NULL, 0));
}

static bool is_judged(const struct spelling *spelling)
{
    return spelling->index >= spelling->draft->test->prefix &&
           spelling->function->weakness != WEAK_ANY;
}

/* A string may be borrowed, so it is compared as it is when the call returns. */
static void keep_string(const struct spelling *spelling, const struct type *type, const char *name)
{
    if (type->kind != TYPE_STRING || !is_judged(spelling))
        return;
    spelling->draft->copies_strings = true;
    list_add(spelling->after,
             intern_printf("%1$s = %1$s ? (void *)strdup((const char *)%1$s) : NULL;", name));
}

static const char *spell_out_buffer(const struct spelling *spelling, uint32_t at,
                                    struct argument_plan plan)
{
    const char *name = declare(spelling, "void *", spelling->params[at].name);
    spelling->draft->names[spelling->index].outs[at] = name;
    return prepare(spelling, name,
                   intern_printf("memset(malloc(%1$zu), %2$#x, %1$zu)", plan.size, UNWRITTEN_BYTE));
}

static const char *spell_out(const struct spelling *spelling, uint32_t at,
                             struct argument_plan plan)
{
    const struct param *param = &spelling->params[at];
    struct draft *draft = spelling->draft;
    bool is_product = spelling->function->product_param == (int)at;
    if (param->type.kind == TYPE_BUFFER)
        return spell_out_buffer(spelling, at, plan);
    const char *type = pointee(spelling, at);
    const char *name = declare(spelling, g_str_equal(type, "void") ? "void *" : type,
                               is_product ? product_word(spelling) : param->name);
    draft->names[spelling->index].outs[at] = name;
    if (param->meaning == MEANS_LENGTH)
        prepare(spelling, name, intern_printf("%" PRIu64, argument_unwritten(draft->api, param)));
    else if (is_judged(spelling) && argument_unwritten(draft->api, param))
        g_string_append_printf(draft->preparation, "    memset(&%1$s, %2$#x, sizeof %1$s);\n", name,
                               UNWRITTEN_BYTE);
    keep_string(spelling, &param->type, name);
    return intern_printf("&%s", name);
}

static const char *spell_argument(const struct spelling *spelling, uint32_t at)
{
    const struct api *api = spelling->draft->api;
    const struct param *param = &spelling->params[at];
    const struct argument *slots = &spelling->call->arguments[param->slot];
    const char *spelled = spelling->detail->types[at];
    struct argument_plan plan = argument_plan_of(api, spelling->call, spelling->params, at);
    switch (plan.shape) {
    case ARGUMENT_VALUE:
        break;
    case ARGUMENT_BOXED:
    case ARGUMENT_STRUCT:
        return param->passing == PASS_VALUE ? spell_element(spelling, at, 0, spelled)
                                            : spell_pointer(spelling, at, plan);
    case ARGUMENT_STORAGE:
        return spell_storage(spelling, param->type.index, declarable(api, &param->type, spelled));
    case ARGUMENT_OUT_SCALAR:
    case ARGUMENT_OUT_BYTES:
        return spell_out(spelling, at, plan);
    }
    const char *value = spell_value(spelling, param, *slots, spelled);
    if (slots->form == FORM_LITERAL && param->type.kind == TYPE_OBJECT)
        return api_from_scalar(api, &param->type, spelled, value);
    bool is_other_string = *value == '"' && !g_str_equal(without_const(spelled), "const char *");
    return is_other_string ? intern_printf("(void *)%s", value) : value;
}

/* A function that takes or releases the lock around a call has the first of its arguments. */
static const char *spell_invocation(const struct function *function, const char *const *arguments)
{
    g_autoptr(GString) text = g_string_new(function->name);
    for (uint32_t i = 0; i < function->params.count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "(", arguments[i]);
    return intern_printf("%s%s%s)", text->str, function->params.count ? "" : "(",
                         api_variadic_arguments(function));
}

/* A pointer that is returned is kept, so that it does not seem to leak. */
static const char *declare_result(const struct spelling *spelling)
{
    const struct function *function = spelling->function;
    const struct api *api = spelling->draft->api;
    bool is_product = function->product.kind != TYPE_VOID && function->product_param == NO_PARAM;
    bool is_kept =
        api_is_pointer(api, &function->result) && spelling->draft->finding->kind == KIND_LEAK;
    const char *last_word = strrchr(function->name, '_');
    if (!is_product && !is_kept && (function->result.kind == TYPE_VOID || !is_judged(spelling)))
        return NULL;
    return declare(spelling, declarable(api, &function->result, spelling->detail->result),
                   is_product  ? product_word(spelling)
                   : last_word ? last_word
                               : function->name);
}

static void name_product(const struct spelling *spelling, const char *const *arguments)
{
    struct call_names *names = &spelling->draft->names[spelling->index];
    int at = spelling->function->product_param;
    if (spelling->function->product.kind == TYPE_VOID)
        return;
    struct argument given = at == NO_PARAM ? (struct argument){0}
                                           : spelling->call->arguments[spelling->params[at].slot];
    names->product = at == NO_PARAM                ? names->result
                     : names->outs[at]             ? names->outs[at]
                     : given.form == FORM_VARIABLE ? spelling->draft->names[given.value].product
                                                   : arguments[at];
}

static GPtrArray *spell_assignments(const struct spelling *spelling)
{
    const char *object = spelling->draft->names[spelling->call->arguments->value].product;
    for (uint32_t i = 1; i < spelling->function->params.count; i++) {
        const struct param *field = &spelling->params[i];
        struct argument_plan plan =
            argument_plan_of(spelling->draft->api, spelling->call, spelling->params, i);
        const char *value =
            plan.shape == ARGUMENT_OUT_BYTES
                ? spell_out_buffer(spelling, i, plan)
                : spell_value(spelling, field, spelling->call->arguments[field->slot], NULL);
        list_add(spelling->before, intern_printf("%s->%s = %s;", object, field->name, value));
    }
    return spelling->before;
}

GPtrArray *calls_spell(struct draft *draft, uint32_t index)
{
    const struct api *api = draft->api;
    const struct call *call = &draft->test->calls[index];
    const struct function *function = draft_function(draft, index);
    struct call_names *names = &draft->names[index];
    g_autoptr(GPtrArray) after = list_new();
    const struct spelling spelling = {
        draft,
        index,
        call,
        function,
        api_params(api, function->params),
        function_is_declared(function) ? draft->subject->details->pdata[call->function] : NULL,
        list_new(),
        after};
    const char *arguments[MAX_ARITY] = {NULL};
    if (function->role == ROLE_STORAGE) {
        names->product =
            spell_storage(&spelling, function->product.index,
                          intern_printf("%s *", api->classes[function->product.index].name));
        return spelling.before;
    }
    if (function->role == ROLE_ASSIGNMENT)
        return spell_assignments(&spelling);
    for (uint32_t i = 0; i < function->params.count; i++)
        arguments[i] = spell_argument(&spelling, i);
    names->result = declare_result(&spelling);
    name_product(&spelling, arguments);
    if (function->lock != NO_FUNCTION)
        list_add(
            spelling.before,
            intern_printf("%s;", spell_invocation(&api->functions[function->lock], arguments)));
    list_add(spelling.before,
             intern_printf("%s%s%s;", names->result ? names->result : "",
                           names->result ? " = " : "", spell_invocation(function, arguments)));
    if (names->result)
        keep_string(&spelling, &function->result, names->result);
    if (function->unlock != NO_FUNCTION)
        list_add(
            spelling.before,
            intern_printf("%s;", spell_invocation(&api->functions[function->unlock], arguments)));
    list_add_all(spelling.before, after);
    return spelling.before;
}

const char *calls_product_is_valid(const struct draft *draft, uint32_t index)
{
    const struct object_class *class =
        &draft->api->classes[draft_function(draft, index)->product.index];
    const char *name = draft->names[index].product;
    return class->is_wrapped ? NULL : class->is_integer ? intern_printf("%s >= 0", name) : name;
}
