#include "model/test.h"

#include "base/hash.h"

#include <string.h>

void test_copy(struct test *to, const struct test *from)
{
    memcpy(to, from, offsetof(struct test, calls) + test_length(from) * sizeof *from->calls);
}

uint64_t call_hash(const struct api *api, const struct call *call)
{
    uint64_t hash = hash_mix(call->function, call->thread);
    for (uint32_t i = 0; i < api->functions[call->function].slots; i++)
        hash = hash_mix(hash + call->arguments[i].form, call->arguments[i].value);
    return hash;
}

uint64_t test_hash(const struct api *api, const struct test *test)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < test->prefix + test->concurrent; i++)
        hash = hash_mix(hash, call_hash(api, &test->calls[i]));
    return hash;
}

bool call_uses(const struct api *api, const struct call *call, uint32_t variable)
{
    for (uint32_t i = 0; i < api->functions[call->function].slots; i++)
        if (call->arguments[i].form == FORM_VARIABLE && call->arguments[i].value == variable)
            return true;
    return false;
}

/* Points the call at the new places of its variables. False when one of them is gone. */
static bool renumber(const struct api *api, struct call *call, const int *places)
{
    for (uint32_t i = 0; i < api->functions[call->function].slots; i++) {
        struct argument *argument = &call->arguments[i];
        if (argument->form != FORM_VARIABLE)
            continue;
        if (places[argument->value] < 0)
            return false;
        argument->value = (uint64_t)places[argument->value];
    }
    return true;
}

void test_remove(const struct api *api, struct test *test, uint32_t index)
{
    int places[MAX_CALLS];
    uint32_t length = test_length(test), prefix = test->prefix, kept = 0;
    uint32_t old_thread = 0, new_thread = 0;
    test->prefix = test->concurrent = test->observers = 0;
    for (uint32_t i = 0; i < length; i++) {
        struct call call = test->calls[i];
        places[i] = -1;
        if (i == index || !renumber(api, &call, places))
            continue;
        if (call.thread) {
            new_thread += call.thread != old_thread;
            old_thread = call.thread;
            call.thread = new_thread;
        }
        ++*(i < prefix ? &test->prefix : call.thread ? &test->concurrent : &test->observers);
        places[i] = (int)kept;
        test->calls[kept++] = call;
    }
}

bool call_takes_path(const struct api *api, const struct call *call, bool names_files,
                     struct argument path)
{
    struct range range = api->functions[call->function].params;
    for (const struct param *param = api_params(api, range); range.count--; param++)
        if (param_may_be_path(param, names_files) &&
            call->arguments[param->slot].form == path.form &&
            call->arguments[param->slot].value == path.value)
            return true;
    return false;
}
