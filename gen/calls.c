#include "gen/calls.h"

#include "base/bits.h"
#include "gen/hypotheses.h"
#include "gen/ownership.h"
#include "gen/values.h"
#include "gen/vary.h"

#include <string.h>

enum { RECENT_VALUES = 8, LONG_BUFFER = 40, MAX_DRAWN_LENGTH = 1024, LETTERS = 26 };

static bool offers(const struct api *api, const struct scope *scope, uint32_t variable,
                   uint32_t class, uint32_t taker)
{
    const struct call *maker = &scope->test->calls[variable];
    return variable >= scope->first && scope->usable[variable] &&
           api_makes(api, &api->functions[maker->function], class) &&
           (!maker->thread || maker->thread == scope->thread) &&
           (api->functions[taker].enables_locking ||
            ownership_is_ready(api, scope->test, scope->length, variable));
}

/* Prefers an object that the call does not have yet. False when there is none. */
static bool draw_object(struct generator *gen, const struct scope *scope, uint32_t class,
                        struct call *call, uint32_t slot)
{
    uint32_t chosen = 0, weight = 0;
    for (uint32_t i = 0; i < scope->length; i++) {
        if (!offers(gen->api, scope, i, class, call->function))
            continue;
        uint32_t share = call_uses(gen->api, call, i) ? 1 : scope->test->calls[i].thread ? 64 : 16;
        weight += share;
        if (rng_below(&gen->rng, weight) < share)
            chosen = i;
    }
    if (weight)
        call->arguments[slot] = (struct argument){FORM_VARIABLE, chosen};
    return weight;
}

static uint64_t draw_length(struct generator *gen, const struct pool *operands)
{
    if (operands->count && rng_one_in(&gen->rng, 3)) {
        uint64_t length = gen_pick(gen, operands->values, operands->count);
        if (length && length <= MAX_DRAWN_LENGTH)
            return length;
    }
    return 1 + rng_below(&gen->rng, rng_one_in(&gen->rng, 2)   ? SMALL_VALUE
                                    : rng_one_in(&gen->rng, 4) ? LONG_BUFFER
                                                               : 16);
}

/* The bytes differ along the buffer, so that a misplaced part shows. */
static uint64_t draw_bytes(struct generator *gen, const struct type *type, uint64_t length)
{
    char bytes[MAX_DRAWN_LENGTH];
    unsigned start = rng_below(&gen->rng, LETTERS);
    char base = (char)(type->kind == TYPE_BUFFER && type->size > 1 ? 1
                       : rng_one_in(&gen->rng, 4)                  ? 'A'
                                                                   : 'a');
    for (size_t i = 0; i < length; i++)
        bytes[i] = (char)(base + (char)((start + i) % LETTERS));
    return values_string(bytes, length);
}

static uint64_t draw_integer(struct generator *gen, const struct type *type,
                             const struct pool *operands)
{
    static const uint64_t unusual[] = {UINT64_MAX, 8, 10, 16, 64, 100, 255, 1000};
    if (operands->count && rng_one_in(&gen->rng, 2))
        return type_fit(type, gen_pick(gen, operands->values, operands->count));
    uint64_t value = gen_pick(gen, unusual, LENGTH(unusual));
    if (!rng_one_in(&gen->rng, 8) || (value == UINT64_MAX && !type->is_signed))
        value = rng_below(&gen->rng, SMALL_VALUE);
    return type_fit(type, value);
}

static uint64_t draw_constant(struct generator *gen, const struct param *param)
{
    struct range members = param->type.members;
    uint64_t value = gen->api->constants[members.first + rng_below(&gen->rng, members.count)].value;
    if (param->meaning != MEANS_FLAGS)
        return type_fit(&param->type, value);
    if (rng_one_in(&gen->rng, 3))
        return 0;
    return type_fit(&param->type,
                    rng_one_in(&gen->rng, 3) ? value | draw_constant(gen, param) : value);
}

static uint64_t draw_sample(struct generator *gen, const struct param *param)
{
    const struct constant *sample =
        &gen->api->constants[param->samples.first + rng_below(&gen->rng, param->samples.count)];
    return param->type.kind == TYPE_INT ? type_fit(&param->type, sample->value)
                                        : values_string(sample->text, strlen(sample->text));
}

static uint64_t draw_in_series(struct generator *gen, const struct scope *scope,
                               const struct call *call, const struct input *input, enum draw draw,
                               uint32_t position)
{
    const struct type *type = &input->param->type;
    const struct function *function = &gen->api->functions[call->function];
    uint64_t used[RECENT_VALUES];
    struct range samples = input->param->samples;
    const struct pool *operands = gen_operands(gen, call->function, input->slot);
    if (values_is_text(type) && operands->count && draw != DRAW_SHARED && rng_one_in(&gen->rng, 3))
        return gen_pick(gen, operands->values, operands->count);
    if (samples.count && rng_below(&gen->rng, 3) < (type->kind == TYPE_INT ? 1U : 2U))
        return draw_sample(gen, input->param);
    if (draw == DRAW_ANY && !rng_one_in(&gen->rng, 2))
        draw = rng_one_in(&gen->rng, 2) ? DRAW_SHARED : DRAW_FRESH;
    else if (draw == DRAW_SHARED && position)
        draw = DRAW_FRESH;
    /* A constructor's integer is often a capacity, and two calls need room for a few items. */
    if (draw != DRAW_ANY && type->kind == TYPE_INT && function->role != ROLE_OPERATION)
        return (draw == DRAW_FRESH ? 3U : 1U) + rng_below(&gen->rng, 2);
    if (draw == DRAW_SHARED) {
        uint32_t length =
            scope->length > RECENT_VALUES ? 1 + rng_below(&gen->rng, scope->length) : scope->length;
        uint32_t count =
            values_used(gen->api, scope->test->calls, length, type, used, RECENT_VALUES);
        if (count && !rng_one_in(&gen->rng, 4))
            return gen_pick(gen, used, count);
        return values_nth(type, type->kind == TYPE_INT ? rng_below(&gen->rng, 3) : 1);
    }
    if (draw == DRAW_FRESH)
        return values_nth(type, MAX(scope->length, 1) + position);
    if (type->kind == TYPE_INT)
        return draw_integer(gen, type, operands);
    if (type->kind == TYPE_FLOAT || type->kind == TYPE_TOKEN)
        return values_nth(type, rng_below(&gen->rng, SMALL_VALUE));
    static const struct pool none;
    const struct pool *lengths = input->length_slot < MAX_SLOTS
                                     ? gen_operands(gen, call->function, input->length_slot)
                                     : &none;
    return draw_bytes(gen, type, draw_length(gen, lengths));
}

static uint64_t draw_literal(struct generator *gen, const struct call *call,
                             const struct input *input, enum draw draw)
{
    const struct param *param = input->param;
    if (param->meaning == MEANS_FLAGS && param->samples.count && rng_one_in(&gen->rng, 3))
        return draw_sample(gen, param);
    if (param->type.members.count)
        return draw_constant(gen, param);
    switch (param->meaning) {
    case MEANS_LENGTH:
        return draw == DRAW_SHARED ? 1
               : draw == DRAW_FRESH
                   ? LONG_BUFFER
                   : draw_length(gen, gen_operands(gen, call->function, input->slot));
    case MEANS_THREAD_LIMIT:
        return 1 + MAX_TEST_THREADS;
    case MEANS_WORKERS:
        return draw == DRAW_FRESH ? 1 : 1 + rng_below(&gen->rng, 2);
    case MEANS_FLAGS:
        return draw == DRAW_ANY
                   ? draw_integer(gen, &param->type, gen_operands(gen, call->function, input->slot))
                   : rng_below(&gen->rng, 2);
    default:
        break;
    }
    if (param->type.kind == TYPE_CALLBACK)
        return gen->api->callbacks[param->type.index].result.kind != TYPE_VOID &&
                       gen->api->callbacks[param->type.index].role == CALLBACK_NOTIFY
                   ? 1 + rng_below(&gen->rng, 2)
                   : 1;
    return param->type.kind == TYPE_BOOL ? rng_below(&gen->rng, 2) : 0;
}

/* Every element has been drawn, and this decides how many stay. */
static void draw_array_lengths(struct generator *gen, struct call *call, enum draw draw)
{
    struct range range = gen->api->functions[call->function].params;
    for (const struct param *param = api_params(gen->api, range); range.count--; param++) {
        if (!param->more_elements)
            continue;
        uint32_t count = draw == DRAW_SHARED  ? 1
                         : draw == DRAW_FRESH ? 2
                                              : 1 + rng_below(&gen->rng, param->more_elements + 1U);
        for (uint32_t i = 1; param->type.kind == TYPE_STRUCT && i < count; i++)
            call->arguments[param_element_slot(param, i)].value = 1;
        values_cut_array(call, param, count);
    }
}

bool gen_call(struct generator *gen, const struct scope *scope, uint32_t function, enum draw draw,
              struct call *call)
{
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(gen->api, function, inputs), position = 0;
    *call = (struct call){.function = function};
    for (const struct input *input = inputs; input < inputs + count; input++) {
        const struct param *param = input->param;
        struct argument *argument = &call->arguments[input->slot];
        if (param->expressions.count)
            *argument = (struct argument){FORM_EXPRESSION,
                                          param->expressions.first +
                                              rng_below(&gen->rng, param->expressions.count)};
        else if (param->optional && rng_one_in(&gen->rng, 2))
            argument->value = 0;
        else if (param->type.kind == TYPE_OBJECT &&
                 !draw_object(gen, scope, param->type.index, call, input->slot) && !param->optional)
            return false;
        else if (param->fixed)
            argument->value = param->required;
        else if (values_in_series(param))
            argument->value = draw_in_series(gen, scope, call, input, draw, position++);
        else if (param->type.kind != TYPE_OBJECT)
            argument->value = draw_literal(gen, call, input, draw) | param->required;
    }
    draw_array_lengths(gen, call, draw);
    hypotheses_revise(gen, call);
    values_fit_lengths(gen->api, call);
    struct argument owner = call->arguments[0];
    values_fit_parent(gen->api, scope->test, call);
    /* A handle may outlive the transaction that made it. */
    if (owner.form == FORM_VARIABLE && !scope->usable[call->arguments->value])
        call->arguments[0] = owner;
    gen_place(gen->api, call, scope->thread);
    return gen_may_follow(gen, scope, call);
}

bool gen_may_follow(const struct generator *gen, const struct scope *scope, const struct call *call)
{
    for (uint32_t i = 0; i < gen->api->functions[call->function].slots; i++)
        if (call->arguments[i].form == FORM_VARIABLE && !scope->usable[call->arguments[i].value])
            return false;
    return ownership_allows(gen, scope->test, scope->length, call);
}

int gen_missing_class(const struct generator *gen, const struct scope *scope, uint32_t function)
{
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(gen->api, function, inputs);
    for (const struct input *input = inputs; input < inputs + count; input++) {
        const struct type *type = &input->param->type;
        uint32_t variable = 0;
        if (type->kind != TYPE_OBJECT || input->param->expressions.count || input->param->optional)
            continue;
        while (variable < scope->length &&
               !offers(gen->api, scope, variable, type->index, function))
            variable++;
        if (variable == scope->length)
            return (int)type->index;
    }
    return NO_CLASS;
}
