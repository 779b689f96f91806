#include "gen/ownership.h"

#include "base/bits.h"

static const struct param *params_of(const struct generator *gen, const struct call *call)
{
    return api_params(gen->api, gen->api->functions[call->function].params);
}

static bool adopts(const struct generator *gen, const struct call *call, uint64_t variable)
{
    FOR_EACH_BIT (i, gen->facts[call->function].keeps) {
        const struct param *param = &params_of(gen, call)[i];
        struct argument argument = call->arguments[param->slot];
        if (argument.form == FORM_VARIABLE && argument.value == variable &&
            !gen->counted[param->type.index])
            return true;
    }
    return false;
}

static bool takes_callback(const struct generator *gen, const struct call *call)
{
    struct range range = gen->api->functions[call->function].params;
    for (const struct param *param = params_of(gen, call); range.count--; param++)
        if (param->type.kind == TYPE_CALLBACK)
            return true;
    return false;
}

/* Whether the call hands the caller's storage over with a callback, as a request. */
static bool submits(const struct generator *gen, const struct test *test, const struct call *call,
                    uint32_t variable)
{
    return takes_callback(gen, call) && gen_is_storage(gen->api, test, variable);
}

/* Whether the variable is a request with a callback of its own, which a concurrent call has already
 * handed to another object. Nothing has waited for that to complete. */
static bool is_in_flight(const struct generator *gen, const struct test *test, uint32_t length,
                         uint32_t variable)
{
    const struct call *maker = &test->calls[variable];
    if (!gen->api->classes[gen->api->functions[maker->function].product.index].confined ||
        !takes_callback(gen, maker))
        return false;
    for (const struct call *call = test_concurrent(test); call < test->calls + length; call++)
        if (call->thread && call_uses(gen->api, call, variable) &&
            call->arguments->value != variable)
            return true;
    return false;
}

/* A call that also takes the container, like list_delete(list, node), may end what it holds. */
static bool is_held(const struct generator *gen, const struct test *test, uint32_t length,
                    const struct call *call, uint32_t variable)
{
    for (uint32_t i = variable + 1; i < length; i++) {
        const struct call *keeper = &test->calls[i];
        if ((keeper->thread && keeper->thread != call->thread) || !adopts(gen, keeper, variable))
            continue;
        if (adopts(gen, call, variable) || submits(gen, test, call, variable) ||
            keeper->arguments->form != FORM_VARIABLE ||
            !call_uses(gen->api, call, (uint32_t)keeper->arguments->value))
            return true;
    }
    return false;
}

static bool is_lent(const struct generator *gen, const struct test *test, const struct call *call,
                    uint32_t variable)
{
    const struct call *maker = &test->calls[variable];
    const struct function *function = &gen->api->functions[maker->function];
    const struct facts *facts = &gen->facts[maker->function];
    return function->role == ROLE_OPERATION && facts->lends && !facts->mutates &&
           maker->arguments->form == FORM_VARIABLE &&
           !call_uses(gen->api, call, (uint32_t)maker->arguments->value);
}

/* Whether `inner` is `outer`, or one of the first `length` calls made it from something in `outer`
 * or put it there. `steps` bounds the walk, since an earlier call may have made a cycle. */
static bool is_within(const struct generator *gen, const struct test *test, uint32_t length,
                      uint64_t inner, uint64_t outer, uint32_t steps)
{
    for (uint32_t i = length; inner != outer && i-- > inner;) {
        const struct call *call = &test->calls[i];
        if (call->arguments->form == FORM_VARIABLE && (i == inner || adopts(gen, call, inner)) &&
            steps < length)
            return is_within(gen, test, length, call->arguments->value, outer, steps + 1);
    }
    return inner == outer;
}

/* Whether the variable is a node that was linked into a container of another class. */
static bool is_linked_elsewhere(const struct generator *gen, const struct test *test,
                                const struct call *call, uint32_t variable)
{
    const struct call *maker = &test->calls[variable];
    const struct function *linker = &gen->api->functions[maker->function];
    return linker->role == ROLE_OPERATION && linker->product_param != NO_PARAM &&
           params_of(gen, maker)[linker->product_param].consumes &&
           api_first_class(gen->api, linker) !=
               api_first_class(gen->api, &gen->api->functions[call->function]);
}

static bool names_same_thing(const struct generator *gen, const struct call *a,
                             const struct call *b)
{
    const struct param *name = &params_of(gen, a)[1];
    return a->function == b->function && gen->api->functions[a->function].params.count > 1 &&
           name->type.kind == TYPE_STRING &&
           a->arguments[name->slot].value == b->arguments[name->slot].value;
}

/* Whether the prefix has opened the call's object, or any earlier call has opened the same file on
 * another. Few libraries allow either. */
static bool is_open(const struct generator *gen, const struct test *test, uint32_t length,
                    const struct call *call)
{
    for (const struct call *earlier = test->calls; earlier < test->calls + length; earlier++)
        if (gen->api->functions[earlier->function].opens &&
            (earlier->arguments->value == call->arguments->value
                 ? !earlier->thread
                 : names_same_thing(gen, earlier, call)))
            return true;
    return false;
}

bool ownership_has_lost_container(const struct generator *gen, const struct test *test,
                                  uint32_t length, uint32_t variable)
{
    const struct call *maker = &test->calls[variable];
    const struct function *function = &gen->api->functions[maker->function];
    if (maker->arguments->form != FORM_VARIABLE || function->role == ROLE_OPERATION ||
        !gen->api->classes[function->product.index].confined)
        return false;
    for (const struct call *call = maker + 1; call < test->calls + length; call++)
        if (gen->api->functions[call->function].role == ROLE_DESTRUCTOR &&
            !facts_release_reference(&gen->facts[call->function]) &&
            call_uses(gen->api, call, (uint32_t)maker->arguments->value))
            return true;
    return false;
}

bool ownership_is_ready(const struct api *api, const struct test *test, uint32_t length,
                        uint32_t variable)
{
    const struct function *maker = &api->functions[test->calls[variable].function];
    if (!api->classes[maker->product.index].needs_locking || maker->role == ROLE_RETAIN ||
        test->calls[variable].thread)
        return true;
    for (const struct call *call = &test->calls[variable]; call < test->calls + length; call++)
        if (api->functions[call->function].enables_locking && call_uses(api, call, variable))
            return true;
    return false;
}

bool ownership_allows(const struct generator *gen, const struct test *test, uint32_t length,
                      const struct call *call)
{
    const struct param *params = params_of(gen, call);
    const struct facts *facts = &gen->facts[call->function];
    if (gen->api->functions[call->function].opens && is_open(gen, test, length, call))
        return false;
    for (uint32_t i = 0; i < gen->api->functions[call->function].params.count; i++) {
        struct argument argument = call->arguments[params[i].slot];
        if (argument.form != FORM_VARIABLE)
            continue;
        uint32_t variable = (uint32_t)argument.value;
        if (is_linked_elsewhere(gen, test, call, variable) ||
            ownership_has_lost_container(gen, test, length, variable) ||
            (i && is_in_flight(gen, test, length, variable)) ||
            ownership_is_ready(gen->api, test, length, variable) ==
                gen->api->functions[call->function].enables_locking)
            return false;
        if (has_bit(facts->keeps, i) && call->arguments->form == FORM_VARIABLE &&
            is_within(gen, test, length, call->arguments->value, variable, 0))
            return false;
        bool ends = facts_consume(facts, params, i);
        if ((ends || adopts(gen, call, variable) || gen_is_storage(gen->api, test, variable)) &&
            (is_lent(gen, test, call, variable) ||
             (!facts_release_reference(facts) && is_held(gen, test, length, call, variable))))
            return false;
    }
    return true;
}

bool ownership_contested(const struct generator *gen, const struct call *a, const struct call *b)
{
    FOR_EACH_BIT (i, gen->facts[a->function].keeps) {
        struct argument argument = a->arguments[params_of(gen, a)[i].slot];
        if (argument.form == FORM_VARIABLE && adopts(gen, b, argument.value))
            return true;
    }
    return false;
}
