#include "model/test_parse.h"

#include "base/bits.h"
#include "base/edit_distance.h"
#include "model/strings.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct word {
    const char *start;
    int length;
};

struct parser {
    const struct api *api;
    const char *text, *at;
    struct test *test;
    struct word variables[MAX_CALLS];
    uint32_t thread;
    char *error;
};

__attribute__((format(printf, 2, 3))) static bool fail(struct parser *parser, const char *format,
                                                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    int used = snprintf(parser->error, MESSAGE_SIZE, "column %td: ", parser->at - parser->text + 1);
    vsnprintf(parser->error + used, (size_t)(MESSAGE_SIZE - used), format, arguments);
    va_end(arguments);
    return false;
}

static void skip_space(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

static bool in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (unsigned char)character > SCHAR_MAX;
}

static bool take(struct parser *parser, const char *text)
{
    skip_space(parser);
    size_t length = strlen(text);
    if (!length || strncmp(parser->at, text, length) != 0 ||
        (in_word(text[length - 1]) && in_word(parser->at[length])))
        return false;
    parser->at += length;
    return true;
}

static bool expect(struct parser *parser, const char *text)
{
    return take(parser, text) || fail(parser, "expected '%s'", text);
}

static struct word take_word(struct parser *parser)
{
    skip_space(parser);
    const char *start = parser->at;
    while (in_word(*parser->at))
        parser->at++;
    return (struct word){start, (int)(parser->at - start)};
}

/* Takes a constant that is the whole argument, and gives its index. */
static bool take_constant(struct parser *parser, struct range range, uint64_t *index)
{
    const char *start = parser->at;
    for (*index = range.first; *index < range.first + range.count; ++*index) {
        if (take(parser, parser->api->constants[*index].text)) {
            skip_space(parser);
            if (*parser->at && strchr(",)}", *parser->at))
                return true;
        }
        parser->at = start;
    }
    return false;
}

static bool parse_number(struct parser *parser, const struct type *type, uint64_t *value)
{
    char *end;
    if (take_constant(parser, type->members, value)) {
        *value = type_fit(type, parser->api->constants[*value].value);
        return true;
    }
    *value = take(parser, "true");
    if (*value || take(parser, "false"))
        return true;
    *value = type->kind == TYPE_FLOAT ? real_to_word(strtod(parser->at, &end))
                                      : type_fit(type, strtoull(parser->at, &end, 0));
    if (end == parser->at)
        return fail(parser, "expected a number");
    parser->at = end;
    return true;
}

static char take_character(struct parser *parser)
{
    static const char letters[] = "ntr", meanings[] = "\n\t\r";
    char character = *parser->at++;
    if (character != '\\' || !*parser->at)
        return character;
    int code = 0, digits = 0;
    for (; digits < 3 && *parser->at >= '0' && *parser->at <= '7'; digits++)
        code = code * 8 + *parser->at++ - '0';
    if (digits)
        return (char)code;
    const char *letter = strchr(letters, *parser->at);
    character = *parser->at++;
    return (char)(letter ? meanings[letter - letters] : character);
}

static bool parse_bytes(struct parser *parser, uint64_t *value)
{
    static const struct type element = {.kind = TYPE_INT, .size = sizeof(uint64_t)};
    char bytes[MAX_BUFFER_LENGTH];
    size_t length = 0;
    bool list = take(parser, "{");
    if (!list && !expect(parser, "\""))
        return false;
    while (list ? !take(parser, "}") : *parser->at != '"') {
        if (!*parser->at)
            return fail(parser, "the %s does not end", list ? "list" : "string");
        if (length == sizeof bytes)
            return fail(parser, "longer than the limit of %zu", sizeof bytes);
        if (!list) {
            bytes[length++] = take_character(parser);
            continue;
        }
        if ((length && !expect(parser, ",")) || !parse_number(parser, &element, value))
            return false;
        if (*value > UCHAR_MAX)
            return fail(parser, "an element must be from 0 to %d", UCHAR_MAX);
        bytes[length++] = (char)*value;
    }
    parser->at += !list;
    *value = strings_intern(bytes, length);
    return *value != NO_STRING ||
           fail(parser, "the tests pass the limit of %d different strings, or %d MiB of them",
                MAX_STRINGS, STRING_POOL_SIZE >> 20);
}

static bool parse_variable(struct parser *parser, const struct type *type, struct argument *out)
{
    struct word name = take_word(parser);
    for (uint32_t i = test_length(parser->test); name.length && i-- > 0;) {
        const struct call *maker = &parser->test->calls[i];
        if (parser->variables[i].length != name.length ||
            memcmp(parser->variables[i].start, name.start, (size_t)name.length) != 0)
            continue;
        if (type->kind == TYPE_OBJECT &&
            !api_makes(parser->api, &parser->api->functions[maker->function], type->index))
            return fail(parser, "%.*s is not a %s", name.length, name.start,
                        parser->api->classes[type->index].name);
        if (maker->thread && parser->thread && maker->thread != parser->thread)
            return fail(parser, "%.*s belongs to another thread", name.length, name.start);
        *out = (struct argument){FORM_VARIABLE, i};
        return true;
    }
    return fail(parser, "no earlier call sets the variable '%.*s'", name.length, name.start);
}

static bool parse_token(struct parser *parser, const struct type *type, struct argument *out)
{
    static const char stem[] = "item";
    char *end;
    skip_space(parser);
    if (strncmp(parser->at, stem, strlen(stem)) != 0 ||
        !isdigit((unsigned char)parser->at[strlen(stem)]))
        return parse_variable(parser, type, out);
    out->value = strtoull(parser->at + strlen(stem), &end, 10);
    parser->at = end;
    return (out->value && out->value < MAX_TOKENS) ||
           fail(parser, "items are numbered from 1 to %d", MAX_TOKENS - 1);
}

static bool parse_scalar(struct parser *parser, const struct type *type, struct argument *out)
{
    if (take(parser, "NULL"))
        return true;
    switch (type->kind) {
    case TYPE_VOID:
        return fail(parser, "only NULL can be passed here");
    case TYPE_STRING:
    case TYPE_BUFFER:
        return parse_bytes(parser, &out->value);
    case TYPE_TOKEN:
        return parse_token(parser, type, out);
    case TYPE_OBJECT:
        return parser->api->classes[type->index].is_integer &&
                       (isdigit((unsigned char)*parser->at) || *parser->at == '-')
                   ? parse_number(parser, type, &out->value)
                   : parse_variable(parser, type, out);
    case TYPE_CALLBACK:
        out->value = take(parser, "callback0") ? 1 : take(parser, "callback1") ? 2 : 0;
        return out->value || fail(parser, "expected callback0, callback1 or NULL");
    default:
        return parse_number(parser, type, &out->value);
    }
}

static bool parse_struct(struct parser *parser, const struct type *type, struct argument *slots)
{
    const struct param *fields = api_params(parser->api, type->members);
    if (!expect(parser, "{"))
        return false;
    for (bool first = true; !take(parser, "}"); first = false) {
        if ((!first && !expect(parser, ",")) || !expect(parser, "."))
            return false;
        uint32_t i = 0;
        while (i < type->members.count && !take(parser, fields[i].name))
            i++;
        if (i == type->members.count)
            return fail(parser, "no such field");
        if (!expect(parser, "=") || !parse_scalar(parser, &fields[i].type, &slots[i]))
            return false;
    }
    return true;
}

static bool parse_element(struct parser *parser, const struct type *type, struct argument *slots)
{
    return type->kind == TYPE_STRUCT ? parse_struct(parser, type, slots + 1)
                                     : parse_scalar(parser, type, slots);
}

/* The opening brace has been taken. */
static bool parse_array(struct parser *parser, const struct param *param, struct argument *slots)
{
    uint32_t count = 0;
    do {
        if (count > param->more_elements)
            return fail(parser, "more than the limit of %u in this array", count);
        struct argument *element = slots + (param_element_slot(param, count) - param->slot);
        element->value = count++ && param->type.kind == TYPE_STRUCT;
        if (!parse_element(parser, &param->type, element))
            return false;
    } while (take(parser, ","));
    return expect(parser, "}");
}

static bool parse_argument(struct parser *parser, const struct param *param, struct argument *slots)
{
    if (take_constant(parser, param->expressions, &slots->value) ||
        (param_is_built(param) &&
         take_constant(parser, parser->api->null_expression, &slots->value))) {
        slots->form = FORM_EXPRESSION;
        return true;
    }
    slots->value = 0;
    if (!param_is_input(param))
        return expect(parser, "_");
    if (param->is_array && param->passing == PASS_POINTER && take(parser, "{"))
        return parse_array(parser, param, slots);
    return (param->passing != PASS_POINTER || expect(parser, "&")) &&
           parse_element(parser, &param->type, slots);
}

static bool find_function(struct parser *parser, struct word name, uint32_t *index)
{
    for (*index = 0; *index < parser->api->function_count; ++*index) {
        const struct function *function = &parser->api->functions[*index];
        if (strlen(function->name) == (size_t)name.length &&
            memcmp(function->name, name.start, (size_t)name.length) == 0)
            return function_callable(function) ||
                   fail(parser, "%s cannot be called: %s", function->name, function->why_not);
    }
    parser->at = name.start;
    if (!name.length)
        return fail(parser, "expected a call");
    struct closest_name closest = closest_name_start(name.start, (size_t)name.length);
    for (uint32_t i = 0; i < parser->api->function_count; i++)
        closest_name_offer(&closest, parser->api->functions[i].name);
    return fail(parser, "the API has no function %.*s%s%s%s", name.length, name.start,
                closest.best ? ". Did you mean " : "", closest.best ? closest.best : "",
                closest.best ? "?" : "");
}

/* Appends a call to the part of the test whose size is `*count`. */
static bool parse_call(struct parser *parser, uint32_t *count)
{
    uint32_t index = test_length(parser->test);
    struct call *call = &parser->test->calls[index];
    struct word variable = {0}, name = take_word(parser);
    *call = (struct call){.thread = parser->thread};
    if (take(parser, "=")) {
        variable = name;
        name = take_word(parser);
    }
    if (!find_function(parser, name, &call->function) || !expect(parser, "("))
        return false;
    const struct function *function = &parser->api->functions[call->function];
    const struct param *params = api_params(parser->api, function->params);
    if (variable.length && function->product.kind == TYPE_VOID)
        return fail(parser, "%s gives nothing that a variable can hold", function->name);
    for (uint32_t i = 0; i < function->params.count; i++)
        if ((i && !expect(parser, ",")) ||
            !parse_argument(parser, &params[i], &call->arguments[params[i].slot]))
            return false;
    parser->variables[index] = variable;
    ++*count;
    return expect(parser, ")");
}

/* Calls with ';' between them, up to a brace or the end. */
static bool parse_sequence(struct parser *parser, uint32_t *count, uint32_t limit)
{
    for (uint32_t parsed = 0;; parsed++) {
        skip_space(parser);
        if (!*parser->at || strchr("{}", *parser->at))
            return true;
        if (parsed == limit)
            return fail(parser, "more than the limit of %u calls in this part", limit);
        if (!parse_call(parser, count))
            return false;
        if (!take(parser, ";"))
            return true;
    }
}

static bool parse_threads(struct parser *parser)
{
    do {
        uint32_t before = parser->test->concurrent;
        if (++parser->thread > MAX_TEST_THREADS)
            return fail(parser, "more than the limit of %d threads", MAX_TEST_THREADS);
        if (!expect(parser, "{") ||
            !parse_sequence(parser, &parser->test->concurrent, MAX_THREAD_CALLS) ||
            !expect(parser, "}"))
            return false;
        if (parser->test->concurrent == before)
            return fail(parser, "a thread needs a call");
    } while (take(parser, "||"));
    parser->thread = 0;
    return true;
}

/* Returns the last thread that uses the variable, if an earlier one does too, and otherwise 0. */
static uint32_t second_user(const struct parser *parser, uint32_t variable)
{
    const struct call *calls = test_concurrent(parser->test);
    uint32_t first = 0, last = 0;
    for (const struct call *call = calls; call < calls + parser->test->concurrent; call++) {
        if (call_uses(parser->api, call, variable)) {
            first = first ? first : call->thread;
            last = call->thread;
        }
    }
    return last == first ? 0 : last;
}

/* After `m = mill_new(); mill_acquire(m)`, C code calls both references m. So a new reference that
 * has no name goes to one of the threads that use the object. */
static void share_references(struct parser *parser)
{
    struct test *test = parser->test;
    for (uint32_t i = 0; i < test->prefix; i++) {
        struct argument object = test->calls[i].arguments[0];
        if (parser->variables[i].length || object.form != FORM_VARIABLE ||
            parser->api->functions[test->calls[i].function].role != ROLE_RETAIN)
            continue;
        uint32_t thread = second_user(parser, (uint32_t)object.value);
        for (struct call *call = &test->calls[test->prefix];
             thread && call < &test->calls[test_length(test)]; call++)
            for (uint32_t slot = 0; call->thread == thread && slot < MAX_SLOTS; slot++)
                if (call->arguments[slot].form == FORM_VARIABLE &&
                    call->arguments[slot].value == object.value)
                    call->arguments[slot].value = i;
    }
}

static bool parse(const struct api *api, const char *text, struct test *test, bool threads,
                  char *error)
{
    struct parser parser = {.api = api, .text = text, .at = text, .test = test, .error = error};
    test->prefix = test->concurrent = test->observers = 0;
    error[0] = '\0';
    if (!parse_sequence(&parser, &test->prefix, MAX_PREFIX) || (threads && !parse_threads(&parser)))
        return false;
    if (threads && take(&parser, ";") && !parse_sequence(&parser, &test->observers, MAX_OBSERVERS))
        return false;
    share_references(&parser);
    skip_space(&parser);
    return !*parser.at || fail(&parser, "expected ';' or the end of the test");
}

bool test_parse(const struct api *api, const char *text, struct test *test,
                char error[MESSAGE_SIZE])
{
    return parse(api, text, test, true, error);
}

bool test_parse_sequence(const struct api *api, const char *text, struct test *test,
                         char error[MESSAGE_SIZE])
{
    return parse(api, text, test, false, error);
}
