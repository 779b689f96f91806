#include "gen/bound.h"

#include "gen/vary.h"

#include <string.h>

bool bound_class(const struct generator *gen, uint32_t class)
{
    return gen->api->classes[class].is_bound ||
           (gen->guards && gen->guards->classes[class].knows_thread &&
            gen->guards->classes[class].used && !guards_protect(gen->guards, class));
}

/* The concurrent calls of a test, as they were before any maker was copied. */
struct users {
    const struct call *calls;
    uint32_t count;
};

static bool is_shared(const struct api *api, struct users users, uint32_t variable)
{
    uint32_t thread = 0;
    for (const struct call *call = users.calls; call < users.calls + users.count; call++) {
        if (!call_uses(api, call, variable))
            continue;
        if (thread && call->thread != thread)
            return true;
        thread = call->thread;
    }
    return false;
}

static bool is_bound_in_prefix(const struct generator *gen, const struct test *test,
                               struct users users, struct argument argument)
{
    if (argument.form != FORM_VARIABLE || argument.value >= test->prefix)
        return false;
    uint32_t class = gen->api->functions[test->calls[argument.value].function].product.index;
    return bound_class(gen, class) && (gen->api->classes[class].is_bound || gen->owned[class] ||
                                       !is_shared(gen->api, users, (uint32_t)argument.value));
}

bool bound_takes_from_prefix(const struct generator *gen, const struct test *test,
                             const struct call *call)
{
    struct users users = {test_concurrent(test), test->concurrent};
    for (uint32_t i = 0; i < gen->api->functions[call->function].slots; i++)
        if (is_bound_in_prefix(gen, test, users, call->arguments[i]))
            return true;
    return false;
}

/* Appends the call after copies of its makers, while the test has fewer calls than `limit`. Returns
 * its index. */
static uint32_t append(const struct generator *gen, struct test *test, struct users users,
                       struct call call, uint32_t limit)
{
    for (uint32_t i = 0; i < gen->api->functions[call.function].slots; i++) {
        if (!is_bound_in_prefix(gen, test, users, call.arguments[i]) ||
            test->concurrent + 1 >= limit)
            continue;
        struct call maker = test->calls[call.arguments[i].value];
        gen_place(gen->api, &maker, call.thread);
        call.arguments[i].value = append(gen, test, users, maker, limit - 1);
    }
    test->calls[test_length(test)] = call;
    return test->prefix + test->concurrent++;
}

void gen_make_bound_objects(const struct generator *gen, struct test *test)
{
    struct call calls[MAX_TEST_THREADS];
    struct users users = {calls, test->concurrent};
    memcpy(calls, test_concurrent(test), users.count * sizeof *calls);
    test->concurrent = 0;
    for (uint32_t i = 0; i < users.count; i++)
        append(gen, test, users, calls[i], test->concurrent + MAX_THREAD_CALLS);
}
