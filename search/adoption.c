#include "search/adoption.h"

#include "base/bits.h"

enum { WIDEST_STORE = 32 };

/* A request in the caller's storage may be queued anywhere, and by a link in its middle. */
static bool refers_to(uintptr_t address, uint64_t pointer, bool is_storage)
{
    uint64_t word = runner_peek(address, sizeof word);
    return is_storage ? runner_block_start(word) == pointer
                      : word == pointer && runner_block_start(address);
}

static bool stores(const struct trace *trace, uint64_t pointer, bool is_storage)
{
    for (const struct event *event = trace->events; event < trace->events + trace->event_count;
         event++) {
        if (event->size > WIDEST_STORE || event->kind == EVENT_FREE || event->kind >= EVENT_LOCK ||
            !event_writes(event->kind) || !runner_is_field(event->address) ||
            runner_block_start(event->address) == runner_block_start(pointer))
            continue;
        for (size_t at = 0; at + sizeof pointer <= event->size; at += sizeof pointer)
            if (refers_to(event->address + at, pointer, is_storage))
                return true;
    }
    return false;
}

/* An operation that stores the address of a later object in the heap adopts that object. One that
 * makes an object only tells it of its parents. */
void adoption_learn(struct search *search, const struct call *call, const struct trace *trace)
{
    const struct function *function = &search->api->functions[call->function];
    const struct param *params = api_params(search->api, function->params);
    struct facts *facts = &search->facts[call->function];
    if (function->role != ROLE_OPERATION || function->product.kind != TYPE_VOID ||
        call->arguments->form != FORM_VARIABLE)
        return;
    for (uint32_t i = 1; i < function->params.count; i++) {
        struct argument argument = call->arguments[params[i].slot];
        uint64_t pointer =
            argument.form == FORM_VARIABLE ? search->scope.values[argument.value] : 0;
        if (!has_bit(facts->keeps, i) && !params[i].consumes && !params[i].confined &&
            runner_block_start(pointer) &&
            pointer != search->scope.values[call->arguments->value] &&
            stores(trace, pointer, gen_is_storage(search->api, &search->test, argument.value)))
            facts->keeps |= (uint16_t)bit(i);
    }
}
