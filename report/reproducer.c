/* Objects are `void *` here, as they are in the stubs, so that few types need spelling. */
#include "report/reproducer.h"

#include "base/bits.h"
#include "model/schedule.h"
#include "model/strings.h"
#include "model/test_parse.h"
#include "model/test_print.h"
#include "report/text.h"

#include <inttypes.h>
#include <stdlib.h>

EMBED(support_text, "report/" REPRODUCER_SUPPORT);

struct writer {
    FILE *out;
    const struct api *api;
    const struct reproduced *subject;
    const struct test *test;
};

#define PUT(...) fprintf(writer->out, __VA_ARGS__)

const char *reproducer_support(void)
{
    return support_text;
}

static const char *in_comment(const char *text)
{
    g_autoptr(GString) safe = g_string_new(text_printable(text));
    g_string_replace(safe, "\n", " ", 0);
    g_string_replace(safe, "*/", "*\\/", 0);
    g_string_replace(safe, "/*", "/\\*", 0);
    return g_intern_string(safe->str);
}

static const char *spelling(const struct api *api, const struct type *type)
{
    return api_is_pointer(api, type) ? "void *" : intern_printf("%s ", api_scalar_spelling(type));
}

static const struct function *function_of(const struct writer *writer, uint32_t index)
{
    return &writer->api->functions[writer->test->calls[index].function];
}

static const char *variable_name(const struct writer *writer, uint32_t index)
{
    g_autofree char *name = NULL;
    size_t size;
    FILE *out = open_memstream(&name, &size);
    test_print_variable(out, writer->api, writer->test, index);
    fclose(out);
    return intern_printf("the_%s", name);
}

static void put_variable(const struct writer *writer, uint32_t index)
{
    PUT("%s", variable_name(writer, index));
}

static void put_buffer(const struct writer *writer, const struct type *type, uint64_t number)
{
    struct string string = strings_get(number);
    size_t stride = type->kind == TYPE_BUFFER ? type->size : 1;
    g_autofree char *bytes = g_malloc0(string.length * stride + 1);
    for (size_t i = 0; i < string.length; i++)
        bytes[i * stride] = string.bytes[i];
    bool plain = type->kind == TYPE_STRING && !type->writable;
    PUT(plain ? "(void *)" : "duet_copy(");
    test_print_string(writer->out, bytes, string.length * stride);
    if (!plain)
        PUT(", %zu)", string.length * stride);
}

static void put_value(const struct writer *writer, const struct type *type,
                      struct argument argument)
{
    if (argument.form == FORM_VARIABLE)
        put_variable(writer, (uint32_t)argument.value);
    else if (argument.form == FORM_EXPRESSION)
        PUT("%s", writer->api->constants[argument.value].text);
    else if (type->kind == TYPE_BOOL || (!argument.value && type->kind == TYPE_VOID))
        PUT("%d", argument.value != 0);
    else if (type->kind < TYPE_STRING || !argument.value)
        test_print_literal(writer->out, writer->api, type, argument.value);
    else if (type->kind == TYPE_TOKEN)
        PUT("duet_item(%" PRIu64 ")", argument.value);
    else if (type->kind == TYPE_CALLBACK)
        PUT("(void *)callback_%u_%" PRIu64, type->index, argument.value - 1);
    else
        put_buffer(writer, type, argument.value);
}

static size_t out_size(const struct call *call, const struct param *params, uint32_t at)
{
    const struct param *param = &params[at];
    if (param->type.kind != TYPE_BUFFER)
        return MAX(param->type.size, sizeof(void *));
    return buffer_capacity(&param->type, call_out_length(call, params, at));
}

static bool needs_memory(const struct call *call, const struct param *param)
{
    return call->arguments[param->slot].form != FORM_EXPRESSION &&
           (param->passing != PASS_VALUE || param->type.kind == TYPE_STRUCT);
}

/* Returns the type of a pointer to the struct that a parameter takes. */
static const char *pointer_type(const struct writer *writer, const struct call *call, uint32_t at)
{
    const struct detail *detail = writer->subject->details->pdata[call->function];
    const struct param *params =
        api_params(writer->api, writer->api->functions[call->function].params);
    return intern_printf("%s%s", detail->types[at], params[at].passing == PASS_VALUE ? " *" : "");
}

static void put_storage(const struct writer *writer, uint32_t index)
{
    const struct object_class *class = &writer->api->classes[index];
    if (class->size)
        PUT("duet_storage(sizeof(%s))", class->name);
    else
        PUT("duet_storage(%u)", class_storage(class));
}

static void put_memory(const struct writer *writer, const struct call *call, uint32_t at)
{
    const struct api *api = writer->api;
    const struct param *params = api_params(api, api->functions[call->function].params);
    const struct param *param = &params[at];
    const struct argument *slots = &call->arguments[param->slot];
    PUT("    memory[%u] = ", at);
    if (param->passing == PASS_STORAGE) {
        put_storage(writer, param->type.index);
    } else if (param->passing == PASS_OUT && param->type.kind == TYPE_STRUCT) {
        PUT("duet_out(sizeof *(%s)0)", pointer_type(writer, call, at));
    } else if (param->passing == PASS_OUT) {
        PUT("duet_out(%zu)", out_size(call, params, at));
    } else if (param->type.kind != TYPE_STRUCT) {
        PUT("DUET_NEW(%s*, ", spelling(api, &param->type));
        put_value(writer, &param->type, *slots);
        PUT(")");
    } else {
        const struct param *fields = api_params(api, param->type.members);
        PUT("DUET_NEW(%s, ", pointer_type(writer, call, at));
        for (uint32_t i = 0; i < param->type.members.count; i++) {
            if (slots[1 + i].form == FORM_LITERAL && !slots[1 + i].value)
                continue;
            PUT(".%s = ", fields[i].name);
            put_value(writer, &fields[i].type, slots[1 + i]);
            PUT(", ");
        }
        PUT(")");
    }
    PUT(";\n");
}

static void put_expression(const struct writer *writer, const struct call *call, uint32_t index)
{
    const struct function *function = &writer->api->functions[index];
    const struct detail *detail = writer->subject->details->pdata[index];
    const struct param *params = api_params(writer->api, function->params);
    if (function->role == ROLE_STORAGE) {
        put_storage(writer, function->product.index);
        return;
    }
    PUT("%s(", function->name);
    for (uint32_t i = 0; i < function->params.count; i++) {
        PUT("%s", i ? ", " : "");
        if (!needs_memory(call, &params[i]) &&
            call->arguments[params[i].slot].form == FORM_VARIABLE)
            PUT("%s", api_from_scalar(
                          writer->api, &params[i].type, detail->types[i],
                          variable_name(writer, (uint32_t)call->arguments[params[i].slot].value)));
        else if (!needs_memory(call, &params[i]))
            put_value(writer, &params[i].type, call->arguments[params[i].slot]);
        else if (params[i].passing == PASS_VALUE)
            PUT("*(%s *)memory[%u]", detail->types[i], i);
        else
            PUT("memory[%u]", i);
    }
    PUT("%s)", api_variadic_arguments(function));
}

/* The same, as the scalar that stands for the result. */
static void put_scalar_expression(const struct writer *writer, const struct call *call)
{
    g_autofree char *text = NULL;
    size_t size;
    struct writer inner = *writer;
    inner.out = open_memstream(&text, &size);
    put_expression(&inner, call, call->function);
    fclose(inner.out);
    PUT("%s", api_to_scalar(writer->api, &writer->api->functions[call->function].result, text));
}

/* Returns the start of the call that adds a value of this type to the result. */
static const char *noting(const struct api *api, const struct type *type)
{
    if (type->kind == TYPE_STRING)
        return "duet_string((const char *)";
    if (type->kind == TYPE_FLOAT)
        return "duet_real(";
    return api_is_pointer(api, type) ? "duet_pointer((const void *)" : "duet_number(";
}

/* A string that the call has not written cannot be read, so only its pointer counts. */
static void put_note(const struct writer *writer, const struct type *type, const char *value)
{
    const struct param *field = api_params(writer->api, type->members);
    if (type->kind == TYPE_BUFFER)
        PUT("    duet_bytes(&%1$s, sizeof %1$s);\n", value);
    else if (type->kind == TYPE_STRING)
        PUT("    duet_pointer(%s);\n", value);
    else if (type->kind != TYPE_VOID && type->kind != TYPE_STRUCT)
        PUT("    %s%s);\n", noting(writer->api, type), value);
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->members.count; i++)
        put_note(writer, &field[i].type, intern_printf("%s.%s", value, field[i].name));
}

static void put_out_note(const struct writer *writer, const struct call *call, uint32_t at)
{
    const struct param *params =
        api_params(writer->api, writer->api->functions[call->function].params);
    const struct type *type = &params[at].type;
    if (type->kind == TYPE_BUFFER)
        PUT("    duet_bytes(memory[%u], %zu);\n", at, out_size(call, params, at));
    else if (type->kind == TYPE_STRUCT)
        put_note(writer, type,
                 intern_printf("(*(%s)memory[%u])", pointer_type(writer, call, at), at));
    else
        put_note(writer, type, intern_printf("*(%s*)memory[%u]", spelling(writer->api, type), at));
}

static void put_partner(const struct writer *writer, const struct call *call, int partner)
{
    if (partner == NO_FUNCTION)
        return;
    PUT("    ");
    put_expression(writer, call, (uint32_t)partner);
    PUT(";\n");
}

static void put_invocation(const struct writer *writer, uint32_t index, bool judged)
{
    const struct call *call = &writer->test->calls[index];
    const struct function *function = function_of(writer, index);
    const struct type *result = &function->result;
    bool makes = function->product.kind != TYPE_VOID && function->product_param == NO_PARAM;
    bool noted = judged && result->kind != TYPE_VOID && result->kind != TYPE_STRUCT;
    bool whole = judged && result->kind == TYPE_STRUCT;
    PUT("    %s", noted ? noting(writer->api, result) : whole ? "__auto_type whole = " : "");
    if (makes) {
        PUT(noted ? "(" : "");
        put_variable(writer, index);
        PUT(" = %s", api_is_pointer(writer->api, &function->product) ? "(void *)" : "");
    }
    put_scalar_expression(writer, call);
    PUT("%s%s;\n", makes && noted ? ")" : "", noted ? ")" : "");
    if (whole)
        put_note(writer, result, "whole");
}

static void put_call(const struct writer *writer, uint32_t index)
{
    const struct call *call = &writer->test->calls[index];
    const struct function *function = function_of(writer, index);
    const struct param *params = api_params(writer->api, function->params);
    bool judged = index >= writer->test->prefix && function->weakness == WEAK_NOT &&
                  !writer->subject->facts[call->function].varies;
    bool scoped = judged && function->result.kind == TYPE_STRUCT;
    PUT("    duet_call(\"%s\");\n%s", function->name, scoped ? "    {\n" : "");
    for (uint32_t i = 0; i < function->params.count; i++)
        if (needs_memory(call, &params[i]))
            put_memory(writer, call, i);
    put_partner(writer, call, function->lock);
    put_invocation(writer, index, judged);
    put_partner(writer, call, function->unlock);
    if (function->product.kind != TYPE_VOID && function->product_param != NO_PARAM) {
        PUT("    ");
        put_variable(writer, index);
        if (params[function->product_param].passing == PASS_OUT)
            PUT(" = *(%s*)memory[%d];\n", spelling(writer->api, &function->product),
                function->product_param);
        else if (params[function->product_param].passing == PASS_STORAGE)
            PUT(" = memory[%d];\n", function->product_param);
        else
            PUT(" = %s;\n",
                variable_name(
                    writer, (uint32_t)call->arguments[params[function->product_param].slot].value));
    }
    for (uint32_t i = 0; judged && i < function->params.count; i++)
        if (params[i].passing == PASS_OUT && needs_memory(call, &params[i]))
            put_out_note(writer, call, i);
    PUT(scoped ? "    }\n" : "");
}

static void put_function(const struct writer *writer, const char *name, uint32_t first,
                         uint32_t end)
{
    uint32_t slots = 0;
    for (uint32_t index = first; index < end; index++) {
        struct range range = function_of(writer, index)->params;
        for (uint32_t i = 0; i < range.count; i++)
            if (needs_memory(&writer->test->calls[index], &api_params(writer->api, range)[i]))
                slots = MAX(slots, i + 1);
    }
    PUT("\nstatic void %s(void)\n{\n", name);
    if (slots)
        PUT("    void *memory[%u];\n", slots);
    for (uint32_t i = 0; g_str_equal(name, "before_threads") && i < writer->api->function_count;
         i++)
        if (writer->api->functions[i].role == ROLE_SETUP)
            PUT("    %s();\n", writer->api->functions[i].name);
    for (uint32_t index = first; index < end; index++)
        put_call(writer, index);
    PUT("}\n");
}

static const char *key_of(const struct api *api, const struct param *params, unsigned at)
{
    return intern_printf(api_is_pointer(api, &params[at].type) ? "duet_key(a%u)" : "a%u", at);
}

static const char *callback_body(const struct api *api, const struct callback *callback,
                                 uint64_t answer)
{
    const struct param *params = api_params(api, callback->params);
    switch (callback->role) {
    case CALLBACK_HASH:
        return intern_printf("return %s;", key_of(api, params, 0));
    case CALLBACK_EQUAL:
        return intern_printf("return %s == %s;", key_of(api, params, 0), key_of(api, params, 1));
    case CALLBACK_COMPARE:
        return intern_printf("return (%1$s > %2$s) - (%1$s < %2$s);", key_of(api, params, 0),
                             key_of(api, params, 1));
    case CALLBACK_ALLOCATE:
        return "return (unsigned long)duet_storage(1 << 20);";
    case CALLBACK_RELEASE:
        return "return 0;";
    case CALLBACK_PREDICATE:
        return answer ? "return 1;" : "return 0;";
    case CALLBACK_NOTIFY:
        break;
    }
    if (callback->params.count && params->passing == PASS_OUT && params->type.kind == TYPE_TOKEN)
        return intern_printf("*(void **)a0 = duet_storage(64);\n    return %" PRIu64 ";", answer);
    bool echoes = callback->params.count && params->type.kind == callback->result.kind;
    return intern_printf("duet_called();\n    return %s;", callback->result.kind < TYPE_STRING
                                                               ? answer ? "1" : "0"
                                                           : echoes ? "(unsigned long)a0"
                                                                    : "0");
}

static void put_callback(const struct writer *writer, uint32_t index, uint64_t answer)
{
    const struct api *api = writer->api;
    const struct callback *callback = &api->callbacks[index];
    const struct param *params = api_params(api, callback->params);
    PUT("\nstatic %s callback_%u_%" PRIu64 "(%s",
        callback->result.kind == TYPE_FLOAT ? api_scalar_spelling(&callback->result)
                                            : "unsigned long",
        index, answer, callback->params.count ? "" : "void");
    for (uint32_t i = 0; i < callback->params.count; i++)
        PUT("%s%sa%u", i ? ", " : "",
            params[i].passing == PASS_VALUE ? spelling(api, &params[i].type) : "void *", i);
    PUT(")\n{\n%s    %s\n}\n", api_callback_reentry(callback, "a"),
        callback_body(api, callback, answer));
}

static void put_callbacks(const struct writer *writer, struct range range,
                          const struct argument *slots, uint8_t written[API_MAX_CALLBACKS])
{
    const struct param *params = api_params(writer->api, range);
    for (const struct param *param = params; param < params + range.count; param++) {
        struct argument argument = slots[param->slot];
        if (param->type.kind == TYPE_STRUCT && param_is_input(param)) {
            const struct param *fields = api_params(writer->api, param->type.members);
            for (uint32_t i = 0; i < param->type.members.count; i++)
                put_callbacks(writer, (struct range){param->type.members.first + i, 1},
                              &slots[param->slot + 1 + i] - fields[i].slot, written);
        } else if (param->type.kind == TYPE_CALLBACK && argument.form == FORM_LITERAL &&
                   argument.value & ~written[param->type.index]) {
            written[param->type.index] |= (uint8_t)argument.value;
            put_callback(writer, param->type.index, argument.value - 1);
        }
    }
}

static const char *relative(const char *path)
{
    g_autofree char *directory = g_get_current_dir();
    size_t length = strlen(directory);
    if (g_str_equal(path, directory))
        return ".";
    return g_str_has_prefix(path, directory) && path[length] == '/' ? path + length + 1 : path;
}

static void put_word(const struct writer *writer, const char *given)
{
    const char *word = relative(given);
    g_autofree char *quoted = g_shell_quote(word);
    bool plain = !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=./,+")];
    g_autoptr(GString) safe = g_string_new(plain ? word : quoted);
    g_string_replace(safe, "*/", "*''/", 0);
    g_string_replace(safe, "/*", "/''*", 0);
    PUT(" %s", safe->str);
}

/* An #include cannot name some files, so those stay on the command line. */
static bool is_included(const struct writer *writer, const char *word)
{
    return list_has(writer->subject->recipe->headers.paths, word) &&
           !strpbrk(relative(word), "\"\n\r");
}

static void put_words(const struct writer *writer, const GPtrArray *words)
{
    for (unsigned i = 0; i < words->len; i++) {
        if (i + 1 < words->len && is_included(writer, list_at(words, i + 1)))
            i++;
        else
            put_word(writer, list_at(words, i));
    }
}

#define COMPILE "\n *     cc -c $HOOKS -o test_%s-%u.o"

static void put_heading(const struct writer *writer, const struct finding *finding)
{
    const struct recipe *recipe = writer->subject->recipe;
    const char *id = finding->id;
    unsigned number = 0;
    PUT("/* %s (duet's finding %s):\n *\n *     %s\n *\n", in_comment(text_title(finding)), id,
        in_comment(finding->test));
    PUT(" * This fails while some schedule has an outcome that no serial order has. To run it,\n"
        " * with $D as its directory:\n *\n"
        " *     HOOKS='-fsanitize=thread,bounds -fsanitize-undefined-trap-on-error -fno-builtin'\n"
        " *     HOOKS=\"$HOOKS -U_FORTIFY_SOURCE -U__SANITIZE_THREAD__\"\n"
        " *     HOOKS=\"$HOOKS -Dmemcpy=__tsan_memcpy -Dmemmove=__tsan_memmove\"\n"
        " *     cc -c -x c -DDUET_SUPPORT_CODE \"$D\"/" REPRODUCER_SUPPORT);
    PUT(COMPILE " -iquote . \"$D\"/test_%s.c", id, number++, id);
    put_words(writer, recipe->headers.flags);
    FOR_EACH (const struct unit, unit, recipe->units) {
        PUT(COMPILE, id, number++);
        put_word(writer, unit->source);
        put_words(writer, unit->flags);
    }
    PUT("\n *     cc -o test_%1$s test_%1$s-*.o duet_support.o -lcunit -lm", id);
    put_words(writer, recipe->libs);
    PUT("\n *     ./test_%s\n */\n", id);
    FOR_EACH (const char, header, recipe->headers.paths)
        if (is_included(writer, header))
            PUT("#include \"%s\"\n", relative(header));
    PUT("\n#include \"" REPRODUCER_SUPPORT "\"\n\n#include <CUnit/Basic.h>\n\n");
    PUT("%s", api_built_ins(writer->api));
}

static void put_options(const struct writer *writer, const struct finding *finding)
{
    static const char *const faults[FAULT_COUNT] = {[FAULT_SPURIOUS_WAKEUP] =
                                                        "DUET_SPURIOUS_WAKEUP",
                                                    [FAULT_WEAK_CAS] = "DUET_WEAK_CAS",
                                                    [FAULT_REUSE] = "DUET_REUSE",
                                                    [FAULT_TIMEOUT] = "DUET_TIMEOUT",
                                                    [FAULT_ALLOCATION] = "DUET_FAILED_ALLOCATION"};
    static const char *const checks[KIND_COUNT] = {[KIND_DATA_RACE] = "DUET_CHECK_RACES",
                                                   [KIND_LEAK] = "DUET_CHECK_LEAKS",
                                                   [KIND_LOCK_MISUSE] = "DUET_CHECK_LOCKS"};
    g_autoptr(GPtrArray) names = list_new();
    FOR_EACH_BIT (fault, finding->faults % bit(FAULT_COUNT))
        if (faults[fault])
            list_add(names, faults[fault]);
    if (checks[finding->kind])
        list_add(names, checks[finding->kind]);
    g_autofree char *text = list_join(names, " | ");
    if (names->len)
        PUT("        .options = %s,\n", text);
}

static void put_test(const struct writer *writer, const struct finding *finding)
{
    const struct test *test = writer->test;
    uint32_t end = test->prefix + test->concurrent, threads = 0;
    put_function(writer, "before_threads", 0, test->prefix);
    for (uint32_t first = test->prefix, next = first; first < end; first = next) {
        while (next < end && test->calls[next].thread == test->calls[first].thread)
            next++;
        put_function(writer, intern_printf("thread_%u", ++threads), first, next);
    }
    if (test->observers)
        put_function(writer, "after_threads", end, test_length(test));
    PUT("\nstatic void every_outcome_is_serial(void)\n{\n    const struct duet_test test = {\n"
        "        .before = before_threads,\n        .threads = {");
    for (uint32_t thread = 1; thread <= threads; thread++)
        PUT("%sthread_%u", thread > 1 ? ", " : "", thread);
    PUT("},\n%s        .preemptions = %u,\n",
        test->observers ? "        .after = after_threads,\n" : "", MAX(finding->preemptions, 1));
    put_options(writer, finding);
    PUT("    };\n    CU_ASSERT(duet_check(&test));\n}\n\nint main(void)\n{\n"
        "    CU_initialize_registry();\n"
        "    CU_ADD_TEST(CU_add_suite(\"concurrency\", NULL, NULL), every_outcome_is_serial);\n"
        "    CU_basic_run_tests();\n    return CU_get_number_of_failures() != 0;\n}\n");
}

char *reproducer_source(const struct finding *finding, const struct reproduced *subject)
{
    char reason[MESSAGE_SIZE], *text = NULL;
    size_t size;
    uint8_t written[API_MAX_CALLBACKS] = {0};
    g_autofree struct test *test = g_new(struct test, 1);
    if (finding->memory || !test_parse(subject->api, finding->test, test, reason))
        return NULL;
    const struct writer *writer =
        &(struct writer){open_memstream(&text, &size), subject->api, subject, test};
    put_heading(writer, finding);
    for (uint32_t i = 0; i < test_length(test); i++) {
        if (function_of(writer, i)->product.kind == TYPE_VOID)
            continue;
        PUT("static %s", spelling(subject->api, &function_of(writer, i)->product));
        put_variable(writer, i);
        PUT(";\n");
    }
    for (uint32_t i = 0; i < test_length(test); i++)
        put_callbacks(writer, function_of(writer, i)->params, test->calls[i].arguments, written);
    put_test(writer, finding);
    fclose(writer->out);
    return text;
}
