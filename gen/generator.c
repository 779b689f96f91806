#include "gen/generator.h"

#include "base/bits.h"
#include "base/memory.h"
#include "gen/values.h"
#include "model/strings.h"

#include <string.h>
#include <strings.h>

enum { MAX_SIZE = 1 << 17, MAX_LEARNT_TEXTS = MAX_STRINGS / 4 };

void gen_start(struct generator *gen, const struct api *api, const struct facts *facts,
               uint64_t seed)
{
    size_t pools = (size_t)api->function_count * MAX_SLOTS + 1;
    *gen = (struct generator){
        .api = api,
        .facts = facts,
        .rng = {seed},
        .operands = memory_reserve(pools * sizeof(struct pool)),
        .records = memory_reserve((api->function_count + 1) * sizeof(struct track_record))};
    for (uint32_t i = 0; i < api->class_count; i++)
        gen->owned[i] = api->classes[i].unshared || api->classes[i].confined;
    for (uint32_t i = 0; i < api->function_count; i++)
        if (api->functions[i].role == ROLE_RETAIN)
            gen->counted[api->functions[i].product.index] = true;
}

static void remember(struct generator *gen, struct pool *pool, uint64_t value)
{
    for (uint32_t i = 0; i < pool->count; i++)
        if (pool->values[i] == value)
            return;
    pool->values[pool->count < POOL_SIZE ? pool->count++ : rng_below(&gen->rng, POOL_SIZE)] = value;
}

/* Values between a size that is quick to allocate and one that is refused only slow the search. */
static void remember_around(struct generator *gen, struct pool *pool, uint64_t value)
{
    if (value > MAX_SIZE && value < INT32_MAX)
        value = MAX_SIZE;
    remember(gen, pool, value);
    if (value >= SMALL_VALUE && value != MAX_SIZE) {
        remember(gen, pool, value - 1);
        remember(gen, pool, value + 1);
    }
}

void gen_learn(struct generator *gen, const struct call *call, uint64_t left, uint64_t right,
               unsigned size)
{
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(gen->api, call->function, inputs);
    const struct type width = {.kind = TYPE_INT, .size = size};
    for (const struct input *input = inputs; input < inputs + count; input++) {
        struct argument argument = call->arguments[input->slot];
        if (input->param->type.kind != TYPE_INT || argument.form != FORM_LITERAL)
            continue;
        uint64_t value = type_fit(&width, argument.value);
        if (value == left || value == right)
            remember_around(gen, gen_operands(gen, call->function, input->slot),
                            value == left ? right : left);
    }
    uint64_t larger = MAX(left, right);
    if (larger >= SMALL_VALUE && larger <= MAX_REPEAT)
        remember(gen, &gen->repeats, larger);
}

void gen_learn_constant(struct generator *gen, uint32_t function, uint64_t value)
{
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(gen->api, function, inputs);
    for (const struct input *input = inputs; value >= SMALL_VALUE && input < inputs + count;
         input++)
        if (input->param->type.kind == TYPE_INT &&
            (value <= MAX_SIZE || input->param->type.size < sizeof(size_t)))
            remember(gen, gen_operands(gen, function, input->slot), value);
}

void gen_learn_text(struct generator *gen, const struct call *call, const char *argument,
                    const char *other)
{
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(gen->api, call->function, inputs);
    for (const struct input *input = inputs; input < inputs + count; input++) {
        struct argument passed = call->arguments[input->slot];
        if (!values_is_text(&input->param->type) || passed.form != FORM_LITERAL || !passed.value)
            continue;
        struct string string = strings_get(passed.value);
        size_t length = strlen(argument);
        if (length && length <= string.length && !strncasecmp(string.bytes, argument, length) &&
            gen->learnt_texts++ < MAX_LEARNT_TEXTS)
            remember(gen, gen_operands(gen, call->function, input->slot),
                     values_string(other, strlen(other)));
    }
}

uint32_t gen_repeat_count(struct generator *gen)
{
    if (gen->repeats.count && !rng_one_in(&gen->rng, 3))
        return (uint32_t)gen_pick(gen, gen->repeats.values, gen->repeats.count) + 1;
    return 2 + rng_below(&gen->rng, rng_one_in(&gen->rng, 16)  ? MAX_REPEAT
                                    : rng_one_in(&gen->rng, 3) ? 36
                                                               : 6);
}
