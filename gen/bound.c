#include "gen/bound.h"

#include "gen/vary.h"

#include <string.h>

static bool is_bound_in_prefix(const struct api *api, const struct test *test,
                               struct argument argument)
{
    return argument.form == FORM_VARIABLE && argument.value < test->prefix &&
           api->classes[api->functions[test->calls[argument.value].function].product.index]
               .is_bound;
}

bool bound_takes_from_prefix(const struct api *api, const struct test *test,
                             const struct call *call)
{
    for (uint32_t i = 0; i < api->functions[call->function].slots; i++)
        if (is_bound_in_prefix(api, test, call->arguments[i]))
            return true;
    return false;
}

/* Appends the call after copies of its makers, while the test has fewer calls than `limit`. Returns
 * its index. */
static uint32_t append(const struct api *api, struct test *test, struct call call, uint32_t limit)
{
    for (uint32_t i = 0; i < api->functions[call.function].slots; i++) {
        if (!is_bound_in_prefix(api, test, call.arguments[i]) || test->concurrent + 1 >= limit)
            continue;
        struct call maker = test->calls[call.arguments[i].value];
        gen_place(api, &maker, call.thread);
        call.arguments[i].value = append(api, test, maker, limit - 1);
    }
    test->calls[test_length(test)] = call;
    return test->prefix + test->concurrent++;
}

void gen_make_bound_objects(const struct api *api, struct test *test)
{
    struct call calls[MAX_TEST_THREADS];
    uint32_t count = test->concurrent;
    memcpy(calls, test_concurrent(test), count * sizeof *calls);
    test->concurrent = 0;
    for (uint32_t i = 0; i < count; i++)
        append(api, test, calls[i], test->concurrent + MAX_THREAD_CALLS);
}
