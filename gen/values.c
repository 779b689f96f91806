#include "gen/values.h"

#include "base/bits.h"
#include "base/fatal.h"
#include "model/strings.h"

#include <string.h>

enum { LETTERS = 26, WORD_PLACES = 3, LOOKBACK = 64 };

static uint32_t list_fields(const struct api *api, const struct type *type, uint32_t slot,
                            struct input *inputs)
{
    const struct param *fields = api_params(api, type->members);
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->members.count; i++)
        if (fields[i].passing == PASS_VALUE)
            inputs[count++] = (struct input){&fields[i], slot + 1 + i, MAX_SLOTS};
    return count;
}

uint32_t values_inputs(const struct api *api, uint32_t function, struct input inputs[MAX_SLOTS])
{
    struct range range = api->functions[function].params;
    const struct param *params = api_params(api, range);
    uint32_t count = 0;
    for (const struct param *param = params; param < params + range.count; param++) {
        bool whole = param->type.kind != TYPE_STRUCT || param->expressions.count;
        uint32_t length_slot =
            param->length == NO_PARAM || param->is_array ? MAX_SLOTS : params[param->length].slot;
        if (!param_is_input(param) && !param->expressions.count)
            continue;
        for (uint32_t element = 0; element <= param->more_elements; element++) {
            uint32_t slot = param_element_slot(param, element);
            if (whole)
                inputs[count++] = (struct input){param, slot, length_slot};
            else
                count += list_fields(api, &param->type, slot, inputs + count);
        }
    }
    return count;
}

bool values_in_series(const struct param *param)
{
    enum type_kind kind = param->type.kind;
    return !param->expressions.count && !param->fixed && param->meaning == MEANS_ANYTHING &&
           (kind == TYPE_INT || kind == TYPE_FLOAT || kind == TYPE_STRING || kind == TYPE_BUFFER ||
            kind == TYPE_TOKEN);
}

uint64_t values_string(const char *bytes, size_t length)
{
    uint32_t number = strings_intern(bytes, length);
    if (number == NO_STRING)
        fatal("the tests pass the limit of %d different strings", MAX_STRINGS);
    return number;
}

uint64_t values_nth(const struct type *type, uint64_t n)
{
    char word[8];
    switch (type->kind) {
    case TYPE_FLOAT:
        return real_to_word((double)n);
    case TYPE_TOKEN:
        return (MAX(n, 1) - 1) % (MAX_TOKENS - 1) + 1;
    case TYPE_BUFFER:
        if (type->size > 1)
            return values_string(&(char){(char)n}, 1);
        /* fall through */
    case TYPE_STRING:
        return values_string(word,
                             strings_word((unsigned)((MAX(n, 1) - 1) % MAX_TOKENS + 1), word));
    default:
        return type_fit(type, n);
    }
}

uint64_t values_place(const struct type *type, uint64_t value)
{
    if (type->kind == TYPE_FLOAT) {
        double real = real_from_word(value);
        return real >= 0 && real < MAX_TOKENS ? (uint64_t)real : 0;
    }
    if (!value || (type->kind != TYPE_STRING && type->kind != TYPE_BUFFER))
        return value;
    struct string string = strings_get(value);
    if (type->kind == TYPE_BUFFER && type->size > 1)
        return string.length ? (unsigned char)string.bytes[0] : 0;
    uint64_t place = 0;
    for (size_t i = string.length < WORD_PLACES ? string.length : 1; i-- > 0;)
        place = place * LETTERS + (unsigned char)(string.bytes[i] - 'a') % LETTERS + 1;
    return place;
}

/* `slots` holds the arguments of `range`: by slot for parameters, and in order for fields. */
static void fit_lengths(const struct api *api, struct range range, struct argument *slots,
                        bool fields)
{
    const struct param *params = api_params(api, range);
    for (uint32_t i = 0; i < range.count; i++) {
        const struct param *param = &params[i];
        struct argument buffer = slots[fields ? i : param->slot];
        for (uint32_t element = 0; param->type.kind == TYPE_STRUCT && param_is_input(param) &&
                                   element <= param->more_elements;
             element++)
            fit_lengths(api, param->type.members, &slots[param_element_slot(param, element) + 1],
                        true);
        if (param->length == NO_PARAM || (uint32_t)param->length >= range.count ||
            param->passing != PASS_VALUE || buffer.form != FORM_LITERAL ||
            params[param->length].expressions.count)
            continue;
        slots[fields ? (uint32_t)param->length : params[param->length].slot] =
            (struct argument){FORM_LITERAL, buffer.value ? strings_get(buffer.value).length : 0};
    }
}

void values_cut_array(struct call *call, const struct param *param, uint32_t count)
{
    for (uint32_t slot = param_element_slot(param, count);
         slot < param_element_slot(param, param->more_elements + 1U); slot++)
        call->arguments[slot] = (struct argument){0};
}

/* Returns how many elements come before the first that repeats an earlier one. */
static uint32_t distinct_elements(const struct call *call, const struct param *param)
{
    const struct argument *elements = &call->arguments[param->slot];
    uint32_t count = elements->form == FORM_EXPRESSION ? 1 : call_elements(call, param);
    for (uint32_t i = 1; param->type.kind != TYPE_STRUCT && i < count; i++)
        for (uint32_t j = 0; j < i; j++)
            if (elements[i].form == elements[j].form && elements[i].value == elements[j].value)
                return i;
    return count;
}

void values_fit_lengths(const struct api *api, struct call *call)
{
    struct range range = api->functions[call->function].params;
    const struct param *params = api_params(api, range);
    for (const struct param *param = params; param < params + range.count; param++) {
        if (!param->is_array || param->passing != PASS_POINTER)
            continue;
        uint32_t count = distinct_elements(call, param);
        values_cut_array(call, param, count);
        if (param->length != NO_PARAM && !params[param->length].expressions.count)
            call->arguments[params[param->length].slot] = (struct argument){FORM_LITERAL, count};
    }
    fit_lengths(api, range, call->arguments, false);
}

static uint32_t class_of(const struct api *api, const struct test *test, struct argument variable)
{
    return api->functions[test->calls[variable.value].function].product.index;
}

void values_fit_parent(const struct api *api, const struct test *test, struct call *call)
{
    struct argument *owner = call->arguments;
    for (uint32_t i = 1; owner->form == FORM_VARIABLE && i < api->functions[call->function].slots;
         i++) {
        struct argument child = call->arguments[i];
        if (child.form != FORM_VARIABLE ||
            class_of(api, test, child) == class_of(api, test, *owner))
            continue;
        struct argument parent = test->calls[child.value].arguments[0];
        if (parent.form == FORM_VARIABLE &&
            class_of(api, test, parent) == class_of(api, test, *owner))
            *owner = parent;
    }
}

/* Strings and byte buffers are the same kind of value. */
static bool same_kind(const struct type *a, const struct type *b)
{
    return values_is_text(a) || values_is_text(b) ? values_is_text(a) == values_is_text(b)
                                                  : a->kind == b->kind;
}

uint32_t values_used(const struct api *api, const struct call *calls, uint32_t length,
                     const struct type *type, uint64_t *values, uint32_t limit)
{
    uint32_t count = 0;
    for (uint32_t i = length; i-- > 0 && length - i <= LOOKBACK && count < limit;) {
        struct input inputs[MAX_SLOTS];
        uint32_t input_count = values_inputs(api, calls[i].function, inputs);
        for (uint32_t j = 0; j < input_count && count < limit; j++) {
            struct argument argument = calls[i].arguments[inputs[j].slot];
            if (argument.form != FORM_LITERAL || !values_in_series(inputs[j].param) ||
                !same_kind(&inputs[j].param->type, type) ||
                (!argument.value && type->kind >= TYPE_STRING))
                continue;
            uint32_t at = 0;
            values[count] =
                type->kind == TYPE_INT ? type_fit(type, argument.value) : argument.value;
            while (values[at] != values[count])
                at++;
            count += at == count;
        }
    }
    return count;
}
