/* Each family of variants gets the index. If that is past its own variants, it subtracts their
 * number and returns false. */
#include "gen/smaller.h"

#include "base/bits.h"
#include "gen/values.h"
#include "gen/vary.h"

#include <string.h>

enum { SIMPLEST = 3, MAX_SIMPLIFIED_CALLS = 16 };

static bool without_concurrent_call(const struct api *api, struct test *test, uint32_t *index)
{
    if (*index >= test->concurrent) {
        *index -= test->concurrent;
        return false;
    }
    test_remove(api, test, test->prefix + *index);
    return true;
}

static void renumber(const struct api *api, struct call *call, uint32_t first, uint32_t moved)
{
    for (uint32_t i = 0; i < api->functions[call->function].slots; i++) {
        struct argument *argument = &call->arguments[i];
        if (argument->form == FORM_VARIABLE && argument->value >= first && argument->value <= moved)
            argument->value = argument->value == moved ? first : argument->value + 1;
    }
}

/* The first call of a thread becomes the last of the prefix. */
static bool with_call_in_prefix(const struct api *api, struct test *test, uint32_t *index)
{
    for (uint32_t at = test->prefix; at < test->prefix + test->concurrent && test->concurrent > 2;
         at++) {
        struct call call = test->calls[at];
        if ((at > test->prefix && test->calls[at - 1].thread == call.thread) ||
            test->prefix == MAX_PREFIX || (*index)--)
            continue;
        memmove(&test->calls[test->prefix + 1], &test->calls[test->prefix],
                (at - test->prefix) * sizeof call);
        gen_place(api, &call, 0);
        test->calls[test->prefix] = call;
        for (uint32_t i = test->prefix; i < test_length(test); i++)
            renumber(api, &test->calls[i], test->prefix, at);
        test->prefix++;
        test->concurrent--;
        test_remove(api, test, UINT32_MAX);
        return true;
    }
    return false;
}

static bool without_prefix_calls(const struct api *api, struct test *test, uint32_t *index)
{
    for (uint32_t size = (test->prefix + 1) / 2; size; size /= 2) {
        for (uint32_t end = test->prefix; end >= size; end -= size) {
            if ((*index)--)
                continue;
            for (uint32_t at = end; at-- > end - size;)
                if (api->functions[test->calls[at].function].role != ROLE_STARTUP &&
                    !api->functions[test->calls[at].function].enables_locking)
                    test_remove(api, test, at);
            return true;
        }
    }
    return false;
}

/* Calls share a key only if its values are equal, so a value changes wherever the test has it. */
static void replace_value(const struct api *api, struct test *test, enum type_kind kind,
                          uint64_t from, uint64_t to)
{
    for (struct call *call = test->calls; call < test->calls + test_length(test); call++) {
        struct input inputs[MAX_SLOTS];
        uint32_t count = values_inputs(api, call->function, inputs);
        for (const struct input *input = inputs; input < inputs + count; input++) {
            struct argument *argument = &call->arguments[input->slot];
            if (values_in_series(input->param) && input->param->type.kind == kind &&
                argument->form == FORM_LITERAL && argument->value == from)
                argument->value = to;
        }
        values_fit_lengths(api, call);
    }
}

static bool with_simpler_value(const struct api *api, struct test *test, uint32_t *index)
{
    uint32_t length = test_length(test);
    for (uint32_t at = length - MIN(length, MAX_SIMPLIFIED_CALLS); at < length; at++) {
        struct input inputs[MAX_SLOTS];
        uint32_t count = values_inputs(api, test->calls[at].function, inputs);
        for (const struct input *input = inputs; input < inputs + count; input++) {
            const struct type *type = &input->param->type;
            struct argument argument = test->calls[at].arguments[input->slot];
            if (!values_in_series(input->param) || argument.form != FORM_LITERAL || !argument.value)
                continue;
            for (uint64_t n = 1; n <= SIMPLEST && values_nth(type, n) != argument.value; n++) {
                if ((*index)--)
                    continue;
                replace_value(api, test, type->kind, argument.value, values_nth(type, n));
                return true;
            }
        }
    }
    return false;
}

static bool with_shorter_array(const struct api *api, struct test *test, uint32_t *index)
{
    for (struct call *call = test->calls; call < test->calls + test_length(test); call++) {
        struct range range = api->functions[call->function].params;
        for (const struct param *param = api_params(api, range); range.count--; param++) {
            uint32_t count = call_elements(call, param);
            if (count == 1 || (*index)--)
                continue;
            values_cut_array(call, param, count - 1);
            values_fit_lengths(api, call);
            return true;
        }
    }
    return false;
}

bool gen_smaller(const struct api *api, const struct test *test, uint32_t index,
                 struct test *smaller)
{
    test_copy(smaller, test);
    bool made =
        without_concurrent_call(api, smaller, &index) ||
        with_call_in_prefix(api, smaller, &index) || without_prefix_calls(api, smaller, &index) ||
        with_shorter_array(api, smaller, &index) || with_simpler_value(api, smaller, &index);
    for (uint32_t i = 0; i < smaller->concurrent; i++) {
        struct call *call = &smaller->calls[smaller->prefix + i];
        gen_place(api, call, call->thread);
    }
    return made;
}
