#include "gen/contract.h"

#include "gen/bound.h"
#include "gen/ownership.h"
#include "model/sharing.h"

static bool may_be_concurrent(const struct generator *gen, uint32_t index)
{
    const struct function *function = &gen->api->functions[index];
    return function_callable(function) && !function->helper &&
           !api_runs_beside_nothing(gen->api, function) &&
           (function->role == ROLE_OPERATION || function->role == ROLE_CONSTRUCTOR ||
            function->role == ROLE_INITIALISER || function->role == ROLE_RETAIN ||
            function->role == ROLE_DESTRUCTOR);
}

bool gen_may_race(const struct generator *gen, uint32_t index)
{
    return may_be_concurrent(gen, index) && !gen->facts[index].lends_lock;
}

/* Handles of different kinds may well have the same number. */
static bool is_alias(const struct scope *scope, uint32_t a, uint32_t b)
{
    const struct test *test = scope->test;
    return a == b ||
           (a < test->prefix && b < test->prefix && scope->usable[a] &&
            scope->values[a] == scope->values[b] &&
            (scope->values[a] > UINT32_MAX || test->calls[a].function == test->calls[b].function));
}

/* Whether `variable` stands for the same object as `ancestor`, or was made from that object. */
static bool descends(const struct api *api, const struct scope *scope, uint32_t variable,
                     uint32_t ancestor)
{
    const struct call *maker = &scope->test->calls[variable];
    if (is_alias(scope, variable, ancestor))
        return true;
    for (uint32_t i = 0; variable >= ancestor && i < api->functions[maker->function].slots; i++)
        if (maker->arguments[i].form == FORM_VARIABLE &&
            descends(api, scope, (uint32_t)maker->arguments[i].value, ancestor))
            return true;
    return false;
}

/* Whether `other` stays clear of a variable that a call consumes, or that is confined. */
static bool stays_clear(const struct generator *gen, const struct scope *scope, uint32_t variable,
                        bool ends_object, const struct call *other)
{
    uint32_t first = 0; /* the earliest variable for the object */
    while (ends_object && !is_alias(scope, first, variable))
        first++;
    for (uint32_t i = 0; i < gen->api->functions[other->function].slots; i++) {
        uint32_t used = (uint32_t)other->arguments[i].value;
        if (other->arguments[i].form == FORM_VARIABLE &&
            (used == variable || (ends_object && descends(gen->api, scope, used, first))))
            return false;
    }
    return true;
}

static bool tolerates(const struct generator *gen, const struct scope *scope,
                      const struct call *call, const struct call *other)
{
    struct range range = gen->api->functions[call->function].params;
    const struct param *params = api_params(gen->api, range);
    const struct facts *facts = &gen->facts[call->function];
    for (uint32_t i = 0; i < range.count; i++) {
        struct argument argument = call->arguments[params[i].slot];
        if (argument.form != FORM_VARIABLE)
            continue;
        bool consumed = facts_consume(facts, params, i);
        bool confined =
            params[i].type.kind == TYPE_OBJECT && gen->api->classes[params[i].type.index].confined;
        if (params[i].confined && call_uses(gen->api, other, (uint32_t)argument.value))
            return false;
        if ((consumed || confined) &&
            !stays_clear(gen, scope, (uint32_t)argument.value,
                         confined || !facts_release_reference(facts), other))
            return false;
    }
    return true;
}

/* A call that must run alone keeps others from its first object, and from all made from that. */
static bool leaves_alone(const struct generator *gen, const struct scope *scope,
                         const struct call *call, const struct call *other)
{
    const struct function *function = &gen->api->functions[call->function];
    for (uint32_t i = 0; function->alone && i < function->slots; i++)
        if (call->arguments[i].form == FORM_VARIABLE)
            return stays_clear(gen, scope, (uint32_t)call->arguments[i].value, true, other);
    return !function->alone;
}

/* A large API has functions that just load and save files, and what one reads while another writes
 * is no fault of the library's. A small one may well be about those files. */
static bool meet_in_file(const struct generator *gen, const struct call *a, const struct call *b)
{
    const struct api *api = gen->api;
    struct range range = api->functions[a->function].params;
    if (api->function_count <= SMALL_API || a->function == b->function ||
        (a->arguments->form == FORM_VARIABLE && call_uses(api, b, (uint32_t)a->arguments->value)))
        return false;
    for (const struct param *param = api_params(api, range); range.count--; param++)
        if (param_may_be_path(param, gen->facts[a->function].names_files) &&
            call_takes_path(api, b, gen->facts[b->function].names_files, a->arguments[param->slot]))
            return true;
    return false;
}

bool gen_compatible(const struct generator *gen, const struct scope *scope, const struct call *a,
                    const struct call *b)
{
    return !functions_exclusive(&gen->api->functions[a->function],
                                &gen->api->functions[b->function]) &&
           tolerates(gen, scope, a, b) && tolerates(gen, scope, b, a) &&
           leaves_alone(gen, scope, a, b) && leaves_alone(gen, scope, b, a) &&
           !ownership_contested(gen, a, b) && !meet_in_file(gen, a, b) &&
           sharing_common_class(gen->api, scope->test, scope->values, gen->owned, a, b) == NO_CLASS;
}

static bool uses_consumed(const struct generator *gen, const struct call *earlier,
                          const struct call *later)
{
    struct range range = gen->api->functions[earlier->function].params;
    const struct param *params = api_params(gen->api, range);
    for (uint32_t i = 0; i < range.count; i++) {
        struct argument argument = earlier->arguments[params[i].slot];
        if (argument.form == FORM_VARIABLE &&
            facts_consume(&gen->facts[earlier->function], params, i) &&
            call_uses(gen->api, later, (uint32_t)argument.value))
            return true;
    }
    return false;
}

/* Whether `ender` is a destructor that follows a wait for `waker` on its object. Its library allows
 * that only if no other call can still be using the object. */
static bool ends_after_wait(const struct generator *gen, const struct test *test,
                            const struct call *ender, const struct call *waker)
{
    const struct call *calls = test_concurrent(test), *waiter = ender - 1;
    if (ender == calls || waiter->thread != ender->thread ||
        !gen->api->functions[waiter->function].awaits ||
        gen->api->functions[ender->function].role != ROLE_DESTRUCTOR ||
        gen->api->functions[waker->function].role != ROLE_OPERATION ||
        gen->api->functions[waker->function].awaits || ender->arguments->form != FORM_VARIABLE ||
        !call_uses(gen->api, waiter, (uint32_t)ender->arguments->value))
        return false;
    for (const struct call *other = calls; other < calls + test->concurrent; other++)
        if (other != waker && other != waiter && other != ender)
            return false;
    return true;
}

static bool may_overlap(const struct generator *gen, const struct scope *scope,
                        const struct call *a, const struct call *b)
{
    return gen_compatible(gen, scope, a, b) || ends_after_wait(gen, scope->test, a, b) ||
           ends_after_wait(gen, scope->test, b, a);
}

static bool is_valid(const struct generator *gen, const struct scope *scope, bool waits_block)
{
    const struct call *calls = test_concurrent(scope->test), *end = calls + scope->test->concurrent;
    for (const struct call *a = calls; a < end; a++) {
        bool is_followed = a + 1 < end && a[1].thread == a->thread; /* by a release, it may be */
        if (!(is_followed ? may_be_concurrent : gen_may_race)(gen, a->function) ||
            bound_takes_from_prefix(gen, scope->test, a) ||
            !ownership_allows(gen, scope->test, (uint32_t)(a - scope->test->calls), a))
            return false;
        for (const struct call *b = a + 1; b < end; b++)
            if (a->thread == b->thread
                    ? uses_consumed(gen, a, b)
                    : !(waits_block ? may_overlap : gen_compatible)(gen, scope, a, b))
                return false;
    }
    return true;
}

static bool has_allowed_arguments(const struct api *api, const struct call *call)
{
    struct range range = api->functions[call->function].params;
    const struct param *params = api_params(api, range);
    for (const struct param *param = params; param < params + range.count; param++)
        if (param->expressions.count && call->arguments[param->slot].form != FORM_EXPRESSION)
            return false;
    return true;
}

bool gen_contract_allows(const struct api *api, const struct test *test)
{
    const struct call *calls = test_concurrent(test), *end = calls + test->concurrent;
    for (const struct call *call = test->calls; call < end; call++)
        if (!has_allowed_arguments(api, call))
            return false;
    for (const struct call *a = calls; a < end; a++) {
        const struct function *function = &api->functions[a->function];
        if (function->helper)
            return false;
        for (const struct call *b = a + 1; b < end; b++)
            if (a->thread != b->thread &&
                functions_exclusive(function, &api->functions[b->function]))
                return false;
    }
    return true;
}

bool gen_valid(const struct generator *gen, const struct scope *scope)
{
    return is_valid(gen, scope, true);
}

bool gen_valid_in_any_state(const struct generator *gen, const struct scope *scope)
{
    return is_valid(gen, scope, false);
}
