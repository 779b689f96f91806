#include "model/test_print.h"

#include "base/bits.h"
#include "model/strings.h"

#include <inttypes.h>
#include <string.h>

static char initial_of(const struct api *api, const struct call *call)
{
    const struct type *product = &api->functions[call->function].product;
    if (product->kind == TYPE_VOID)
        return '\0';
    return (char)(product->kind == TYPE_OBJECT ? api->classes[product->index].initial : 'v');
}

void test_print_variable(FILE *out, const struct api *api, const struct test *test, uint32_t index)
{
    char initial = initial_of(api, &test->calls[index]);
    unsigned number = 1;
    for (uint32_t i = 0; i < index; i++)
        number += initial_of(api, &test->calls[i]) == initial;
    fputc(initial, out);
    if (number > 1)
        fprintf(out, "%u", number);
}

void test_print_string(FILE *out, const char *bytes, size_t length)
{
    fputc('"', out);
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte == '"' || byte == '\\')
            fprintf(out, "\\%c", byte);
        else if (byte < ' ' || byte > '~')
            fprintf(out, "\\%03o", byte);
        else
            fputc(byte, out);
    }
    fputc('"', out);
}

static void print_integer(FILE *out, const struct api *api, const struct type *type, uint64_t value)
{
    for (uint32_t i = 0; i < type->members.count; i++) {
        const struct constant *constant = &api->constants[type->members.first + i];
        if (type_fit(type, constant->value) == value) {
            fputs(constant->text, out);
            return;
        }
    }
    fprintf(out, type->is_signed ? "%" PRId64 : "%" PRIu64, value);
}

static void print_buffer(FILE *out, const struct type *type, struct string string)
{
    if (type->kind == TYPE_STRING || type->size == 1) {
        test_print_string(out, string.bytes, string.length);
        return;
    }
    fputc('{', out);
    for (size_t i = 0; i < string.length; i++)
        fprintf(out, "%s%u", i ? ", " : "", (unsigned char)string.bytes[i]);
    fputc('}', out);
}

void test_print_literal(FILE *out, const struct api *api, const struct type *type, uint64_t value)
{
    if (type->kind == TYPE_BOOL) {
        fputs(value ? "true" : "false", out);
    } else if (type->kind == TYPE_INT || type->kind == TYPE_ENUM ||
               (type->kind == TYPE_OBJECT && api->classes[type->index].is_integer)) {
        print_integer(out, api, type, value);
    } else if (type->kind == TYPE_FLOAT) {
        fprintf(out, "%.17g", real_from_word(value));
    } else if (!value) {
        fputs("NULL", out);
    } else if (type->kind == TYPE_CALLBACK) {
        fprintf(out, "callback%" PRIu64, value - 1);
    } else if (type->kind == TYPE_TOKEN) {
        fprintf(out, "item%" PRIu64, value);
    } else {
        print_buffer(out, type, strings_get(value));
    }
}

static void print_scalar(FILE *out, const struct api *api, const struct test *test,
                         const struct type *type, struct argument argument)
{
    if (argument.form == FORM_VARIABLE)
        test_print_variable(out, api, test, (uint32_t)argument.value);
    else if (argument.form == FORM_EXPRESSION)
        fputs(api->constants[argument.value].text, out);
    else
        test_print_literal(out, api, type, argument.value);
}

static void print_element(FILE *out, const struct api *api, const struct test *test,
                          const struct param *param, const struct argument *slots)
{
    if (param->type.kind != TYPE_STRUCT) {
        print_scalar(out, api, test, &param->type, *slots);
        return;
    }
    const struct param *fields = api_params(api, param->type.members);
    const char *separator = "";
    fputc('{', out);
    for (uint32_t i = 0; i < param->type.members.count; i++) {
        if (slots[1 + i].form == FORM_LITERAL && !slots[1 + i].value)
            continue;
        fprintf(out, "%s.%s = ", separator, fields[i].name);
        print_scalar(out, api, test, &fields[i].type, slots[1 + i]);
        separator = ", ";
    }
    fputc('}', out);
}

static void print_argument(FILE *out, const struct api *api, const struct test *test,
                           const struct call *call, const struct param *param)
{
    const struct argument *slots = &call->arguments[param->slot];
    if (slots->form == FORM_EXPRESSION) {
        print_scalar(out, api, test, &param->type, *slots);
        return;
    }
    if (!param_is_input(param)) {
        fputc('_', out);
        return;
    }
    uint32_t count = call_elements(call, param);
    fputs(count > 1 ? "{" : param->passing == PASS_POINTER ? "&" : "", out);
    for (uint32_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", out);
        print_element(out, api, test, param, &call->arguments[param_element_slot(param, i)]);
    }
    fputs(count > 1 ? "}" : "", out);
}

static bool is_used(const struct api *api, const struct test *test, uint32_t index)
{
    for (uint32_t i = index + 1; i < test_length(test); i++)
        if (call_uses(api, &test->calls[i], index))
            return true;
    return false;
}

void test_print_call(FILE *out, const struct api *api, const struct test *test, uint32_t index)
{
    const struct call *call = &test->calls[index];
    const struct function *function = &api->functions[call->function];
    const struct param *params = api_params(api, function->params);
    if (is_used(api, test, index) || (index < test->prefix && initial_of(api, call))) {
        test_print_variable(out, api, test, index);
        fputs(" = ", out);
    }
    fprintf(out, "%s(", function->name);
    for (uint32_t i = 0; i < function->params.count; i++) {
        fputs(i ? ", " : "", out);
        print_argument(out, api, test, call, &params[i]);
    }
    fputc(')', out);
}

void test_print(FILE *out, const struct api *api, const struct test *test)
{
    uint32_t thread = 0;
    for (uint32_t i = 0; i < test_length(test); i++) {
        uint32_t next = test->calls[i].thread;
        if (thread && next != thread)
            fputs(next ? " } || " : " }; ", out);
        else if (i)
            fputs("; ", out);
        if (next && next != thread)
            fputs("{ ", out);
        thread = next;
        test_print_call(out, api, test, i);
    }
    if (thread)
        fputs(" }", out);
}

char *test_text(const struct api *api, const struct test *test)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    test_print(out, api, test);
    fclose(out);
    return text;
}
