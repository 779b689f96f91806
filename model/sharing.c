#include "model/sharing.h"

#include "base/bits.h"

struct families {
    const struct api *api;
    const struct test *test;
    const bool *owned;
    uint32_t elders[MAX_CALLS]; /* for each variable, an older one of its family, or itself */
};

static const struct type *type_of(const struct families *families, uint64_t variable)
{
    return &families->api->functions[families->test->calls[variable].function].product;
}

/* Returns the class, or else its nearest base, that is owned. Returns NO_CLASS if none is. */
static int owned_class(const struct families *families, uint32_t class)
{
    while (!families->owned[class] && families->api->classes[class].has_base)
        class = families->api->classes[class].base;
    return families->owned[class] ? (int)class : NO_CLASS;
}

static int class_of(const struct families *families, uint64_t variable)
{
    const struct type *type = type_of(families, variable);
    return type->kind == TYPE_OBJECT ? owned_class(families, type->index) : NO_CLASS;
}

static bool is_owned(const struct families *families, uint64_t variable)
{
    return class_of(families, variable) != NO_CLASS;
}

/* Returns the first object of an owned class that the first `limit` calls have opened at a path of
 * the call's, or -1. In a small API, calls that meet in a file may be what the API is for. */
static int opened_at_same_path(const struct families *families, const struct call *call,
                               uint32_t limit)
{
    const struct api *api = families->api;
    struct range range = api->functions[call->function].params;
    for (const struct param *param = api_params(api, range); range.count--; param++)
        for (uint32_t i = 0;
             param_may_be_path(param, true) && api->function_count > SMALL_API && i < limit; i++)
            if (is_owned(families, i) && call_takes_path(api, &families->test->calls[i], false,
                                                         call->arguments[param->slot]))
                return (int)i;
    return -1;
}

/* Lists the call's variables that are of an owned class or are passed as one, and returns how many
 * there are. A handle that any thread may signal is still owned as its base, and a path stands for
 * the object that has the file open. */
static uint32_t owned_arguments(const struct families *families, const struct call *call,
                                uint32_t before, uint32_t variables[MAX_SLOTS + 1])
{
    struct range range = families->api->functions[call->function].params;
    uint32_t count = 0;
    for (const struct param *param = api_params(families->api, range); range.count--; param++) {
        for (uint32_t element = 0; element <= param->more_elements; element++) {
            struct argument argument = call->arguments[param_element_slot(param, element)];
            if (argument.form != FORM_VARIABLE || !is_owned(families, argument.value))
                continue;
            if (families->owned[type_of(families, argument.value)->index] ||
                (param->type.kind == TYPE_OBJECT && families->owned[param->type.index]))
                variables[count++] = (uint32_t)argument.value;
        }
    }
    int opened = opened_at_same_path(families, call, MIN(before, families->test->prefix));
    if (opened >= 0)
        variables[count++] = (uint32_t)opened;
    return count;
}

static uint32_t oldest(const struct families *families, uint32_t variable)
{
    while (families->elders[variable] != variable)
        variable = families->elders[variable];
    return variable;
}

static void join(struct families *families, uint32_t a, uint32_t b)
{
    uint32_t first = oldest(families, a), second = oldest(families, b);
    families->elders[MAX(first, second)] = MIN(first, second);
}

static void add_call(struct families *families, uint32_t index, const uint64_t *values)
{
    uint32_t members[MAX_SLOTS + 2];
    uint32_t count = owned_arguments(families, &families->test->calls[index], index, members);
    families->elders[index] = index;
    if (is_owned(families, index)) {
        members[count++] = index;
        for (uint32_t i = 0; values && values[index] && i < index; i++)
            if (values[i] == values[index] && is_owned(families, i) &&
                type_of(families, i)->index == type_of(families, index)->index)
                join(families, i, index);
    }
    for (uint32_t i = 1; i < count; i++)
        join(families, members[0], members[i]);
}

int sharing_common_class(const struct api *api, const struct test *test, const uint64_t *values,
                         const bool *owned, const struct call *a, const struct call *b)
{
    struct families families;
    families.api = api;
    families.test = test;
    families.owned = owned;
    uint32_t left[MAX_SLOTS + 1], right[MAX_SLOTS + 1], length = test->prefix;
    uint32_t left_count = owned_arguments(&families, a, length, left);
    uint32_t right_count = left_count ? owned_arguments(&families, b, length, right) : 0;
    if (!right_count)
        return NO_CLASS;
    for (uint32_t i = 0; i < left_count; i++)
        for (uint32_t j = 0; j < right_count; j++)
            if (left[i] == right[j])
                return class_of(&families, left[i]);
    for (uint32_t i = 0; i < left_count + right_count; i++)
        length = MAX(length, 1 + (i < left_count ? left[i] : right[i - left_count]));
    for (uint32_t i = 0; i < length; i++)
        add_call(&families, i, i < test->prefix ? values : NULL);
    for (uint32_t i = 0; i < left_count; i++)
        for (uint32_t j = 0; j < right_count; j++)
            if (oldest(&families, left[i]) == oldest(&families, right[j]))
                return class_of(&families, oldest(&families, left[i]));
    return NO_CLASS;
}

int sharing_class_of_test(const struct api *api, const struct test *test, const uint64_t *values,
                          const bool *owned)
{
    const struct call *calls = test_concurrent(test), *end = calls + test->concurrent;
    int class = NO_CLASS;
    for (const struct call *a = calls; a < end; a++)
        for (const struct call *b = a + 1; b < end && class == NO_CLASS; b++)
            if (a->thread != b->thread)
                class = sharing_common_class(api, test, values, owned, a, b);
    return class;
}
