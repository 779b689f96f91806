#include "api/record/log.h"

#include "model/strings.h"

#include <stdlib.h>

struct reading {
    const struct api *api;
    GPtrArray *tests;
    struct test *test;
    uint64_t products[MAX_PREFIX];
    bool live[MAX_PREFIX];
    GHashTable *tokens;
    struct recorder_losses *losses;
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

/* Finds the variable that holds the object at address `word`. A struct that the caller allocates,
 * such as a list node, gets a new variable when it is first seen. */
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

static uint64_t read_bytes(const struct reading *reading, const char *digits)
{
    char bytes[MAX_BUFFER_LENGTH];
    size_t length = 0;
    for (; digits[0] && digits[1] && length < sizeof bytes; digits += 2)
        bytes[length++] =
            (char)(g_ascii_xdigit_value(digits[0]) * 16 + g_ascii_xdigit_value(digits[1]));
    reading->losses->shortened_buffers += *digits != 0;
    uint32_t number = strings_intern(bytes, length);
    reading->losses->lost_strings += number == NO_STRING;
    return number;
}

static uint64_t number_token(struct reading *reading, uint64_t word)
{
    unsigned number =
        GPOINTER_TO_UINT(g_hash_table_lookup(reading->tokens, GSIZE_TO_POINTER(word)));
    reading->losses->merged_items +=
        !number && g_hash_table_size(reading->tokens) >= MAX_TOKENS - 1;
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
        argument->value = *text == 's' ? read_bytes(reading, text + 1) : 0;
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
    /* The log has only the first element of an array. */
    for (const struct param *param = params; param < params + range.count; param++)
        if (param->is_array && param->length != NO_PARAM &&
            call->arguments[params[param->length].slot].form == FORM_LITERAL)
            call->arguments[params[param->length].slot].value = 1;
    for (const struct param *param = params; known && param < params + range.count; param++)
        if (param->consumes && call->arguments[param->slot].form == FORM_VARIABLE)
            reading->live[call->arguments[param->slot].value] = false;
    return known;
}

/* A test ends when all of its objects are destroyed, or when a global API is shut down. */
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
    return last == ROLE_SHUTDOWN || (last == ROLE_DESTRUCTOR && !any_live);
}

GPtrArray *recorder_read(const struct api *api, const char *log, struct recorder_losses *losses)
{
    g_auto(GStrv) lines = g_strsplit(log, "\n", 0);
    g_autoptr(GHashTable) tokens = g_hash_table_new(NULL, NULL);
    struct reading reading = {.api = api,
                              .tests = g_ptr_array_new_with_free_func(g_free),
                              .tokens = tokens,
                              .losses = losses};
    start_test(&reading);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", 0);
        struct call call = {.function = *words ? (uint32_t)strtoul(*words, NULL, 16) : UINT32_MAX};
        if (call.function >= api->function_count ||
            g_strv_length(words) != api->functions[call.function].slots + 2)
            continue;
        if (!read_arguments(&reading, words + 1, &call)) {
            losses->dropped_calls++;
            continue;
        }
        append(&reading, &call, strtoull(words[api->functions[call.function].slots + 1], NULL, 16));
        bool over = is_over(&reading), full = reading.test->prefix + MAX_SLOTS >= MAX_PREFIX;
        losses->split_tests += full && !over;
        if (over || full)
            start_test(&reading);
    }
    if (!reading.test->prefix)
        g_ptr_array_set_size(reading.tests, (int)reading.tests->len - 1);
    return reading.tests;
}
