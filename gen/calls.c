/* Draws the arguments of a call. */
#include "base/bits.h"
#include "base/memory.h"
#include "gen/values.h"
#include "model/strings.h"

enum {
    RECENT_VALUES = 8,
    SMALL = 5,
    LONG_BUFFER = 40,
    MAX_DRAWN_LENGTH = 1024,
    LETTERS = 26,
    MAX_SIZE = 1 << 17
};

void gen_start(struct generator *gen, const struct api *api, const struct facts *facts,
               uint64_t seed)
{
    size_t pools = (size_t)api->function_count * MAX_SLOTS + 1;
    *gen = (struct generator){api, facts, {seed}, memory_reserve(pools * sizeof(struct pool)), {0}};
}

static struct pool *pool_of(const struct generator *gen, uint32_t function, uint32_t slot)
{
    return &gen->operands[(size_t)function * MAX_SLOTS + slot];
}

static uint64_t pick(struct generator *gen, const uint64_t *values, uint32_t count)
{
    return values[rng_below(&gen->rng, count)];
}

static bool offers(const struct api *api, const struct scope *scope, uint32_t variable,
                   uint32_t class)
{
    const struct call *maker = &scope->test->calls[variable];
    return scope->usable[variable] && api->functions[maker->function].product.index == class &&
           (!maker->thread || maker->thread == scope->thread);
}

/* Prefers an object that the call does not have yet. False when there is none. */
static bool draw_object(struct generator *gen, const struct scope *scope, uint32_t class,
                        struct call *call, uint32_t slot)
{
    uint32_t chosen = 0, weight = 0;
    for (uint32_t i = 0; i < scope->length; i++) {
        if (!offers(gen->api, scope, i, class))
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
        uint64_t length = pick(gen, operands->values, operands->count);
        if (length && length <= MAX_DRAWN_LENGTH)
            return length;
    }
    return 1 + rng_below(&gen->rng, rng_one_in(&gen->rng, 2)   ? SMALL
                                    : rng_one_in(&gen->rng, 4) ? LONG_BUFFER
                                                               : 16);
}

/* Bytes that differ along the buffer, and from those of a buffer with another start. */
static uint64_t draw_bytes(struct generator *gen, const struct type *type, uint64_t length)
{
    char bytes[MAX_DRAWN_LENGTH];
    unsigned start = rng_below(&gen->rng, LETTERS);
    char base = (char)(type->kind == TYPE_BUFFER && type->size > 1 ? 1
                       : rng_one_in(&gen->rng, 4)                  ? 'A'
                                                                   : 'a');
    for (size_t i = 0; i < length; i++)
        bytes[i] = (char)(base + (char)((start + i) % LETTERS));
    return strings_intern(bytes, length);
}

static uint64_t draw_integer(struct generator *gen, const struct type *type,
                             const struct pool *operands)
{
    static const uint64_t unusual[] = {UINT64_MAX, 8, 10, 16, 64, 100, 255, 1000};
    if (operands->count && rng_one_in(&gen->rng, 2))
        return type_fit(type, pick(gen, operands->values, operands->count));
    uint64_t value = pick(gen, unusual, LENGTH(unusual));
    if (!rng_one_in(&gen->rng, 8) || (value == UINT64_MAX && !type->is_signed))
        value = rng_below(&gen->rng, SMALL);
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

static uint64_t draw_in_series(struct generator *gen, const struct scope *scope,
                               const struct call *call, const struct input *input, enum draw draw,
                               uint32_t position)
{
    const struct type *type = &input->param->type;
    const struct function *function = &gen->api->functions[call->function];
    uint64_t used[RECENT_VALUES];
    if (draw == DRAW_ANY && !rng_one_in(&gen->rng, 2))
        draw = rng_one_in(&gen->rng, 2) ? DRAW_SHARED : DRAW_FRESH;
    else if (draw == DRAW_SHARED && position)
        draw = DRAW_FRESH;
    /* Constructors take sizes, and two or three is the least that lets calls meet. */
    if (draw != DRAW_ANY && type->kind == TYPE_INT && function->role != ROLE_OPERATION)
        return (draw == DRAW_FRESH ? 3U : 1U) + rng_below(&gen->rng, 2);
    if (draw == DRAW_SHARED) {
        uint32_t length =
            scope->length > RECENT_VALUES ? 1 + rng_below(&gen->rng, scope->length) : scope->length;
        uint32_t count =
            values_used(gen->api, scope->test->calls, length, type, used, RECENT_VALUES);
        if (count && !rng_one_in(&gen->rng, 4))
            return pick(gen, used, count);
        return values_nth(type, type->kind == TYPE_INT ? rng_below(&gen->rng, 3) : 1);
    }
    if (draw == DRAW_FRESH)
        return values_nth(type, MAX(scope->length, 1) + position);
    if (type->kind == TYPE_INT)
        return draw_integer(gen, type, pool_of(gen, call->function, input->slot));
    if (type->kind == TYPE_FLOAT || type->kind == TYPE_TOKEN)
        return values_nth(type, rng_below(&gen->rng, SMALL));
    int length = input->param->length;
    uint32_t length_slot =
        length == NO_PARAM ? input->slot : api_params(gen->api, function->params)[length].slot;
    return draw_bytes(gen, type, draw_length(gen, pool_of(gen, call->function, length_slot)));
}

static uint64_t draw_literal(struct generator *gen, const struct call *call,
                             const struct input *input, enum draw draw)
{
    const struct param *param = input->param;
    if (param->type.members.count)
        return draw_constant(gen, param);
    switch (param->meaning) {
    case MEANS_LENGTH:
        return draw == DRAW_SHARED  ? 1
               : draw == DRAW_FRESH ? LONG_BUFFER
                                    : draw_length(gen, pool_of(gen, call->function, input->slot));
    case MEANS_THREAD_LIMIT:
        return 1 + MAX_TEST_THREADS;
    case MEANS_WORKERS:
        return draw == DRAW_FRESH ? 1 : 1 + rng_below(&gen->rng, 2);
    case MEANS_FLAGS:
        return draw == DRAW_ANY
                   ? draw_integer(gen, &param->type, pool_of(gen, call->function, input->slot))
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
        else if (param->type.kind == TYPE_OBJECT &&
                 !draw_object(gen, scope, param->type.index, call, input->slot))
            return false;
        else if (param->fixed)
            argument->value = param->required;
        else if (values_in_series(param))
            argument->value = draw_in_series(gen, scope, call, input, draw, position++);
        else if (param->type.kind != TYPE_OBJECT)
            argument->value = draw_literal(gen, call, input, draw) | param->required;
    }
    values_fit_lengths(gen->api, call);
    values_fit_parent(gen->api, scope->test, call);
    gen_place(gen->api, call, scope->thread);
    return call->arguments->form != FORM_VARIABLE || scope->usable[call->arguments->value];
}

int gen_missing_class(const struct generator *gen, const struct scope *scope, uint32_t function)
{
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(gen->api, function, inputs);
    for (const struct input *input = inputs; input < inputs + count; input++) {
        const struct type *type = &input->param->type;
        uint32_t variable = 0;
        if (type->kind != TYPE_OBJECT || input->param->expressions.count)
            continue;
        while (variable < scope->length && !offers(gen->api, scope, variable, type->index))
            variable++;
        if (variable == scope->length)
            return (int)type->index;
    }
    return -1;
}

bool gen_has_values(const struct api *api, uint32_t function)
{
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(api, function, inputs);
    return count > 1 || (count && inputs->param->type.kind != TYPE_OBJECT);
}

void gen_vary(const struct api *api, struct call *call, bool keep_key)
{
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(api, call->function, inputs);
    for (const struct input *input = inputs; input < inputs + count; input++) {
        const struct type *type = &input->param->type;
        struct argument *argument = &call->arguments[input->slot];
        if (!values_in_series(input->param) || argument->form != FORM_LITERAL)
            continue;
        if (!keep_key)
            argument->value = values_nth(type, values_place(type, argument->value) + 1);
        keep_key = false;
    }
    values_fit_lengths(api, call);
}

bool gen_mirror(const struct api *api, struct call *call)
{
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(api, call->function, inputs);
    for (const struct input *a = inputs; a < inputs + count; a++) {
        for (const struct input *b = a + 1; b < inputs + count; b++) {
            const struct type *type = &a->param->type, *other = &b->param->type;
            struct argument first = call->arguments[a->slot], second = call->arguments[b->slot];
            bool swappable = (values_in_series(a->param) && values_in_series(b->param)) ||
                             (first.form == FORM_VARIABLE && second.form == FORM_VARIABLE);
            if (!swappable || type->kind != other->kind || type->index != other->index ||
                type->size != other->size || type->is_signed != other->is_signed)
                continue;
            call->arguments[a->slot] = second;
            call->arguments[b->slot] = first;
            values_fit_lengths(api, call);
            return first.value != second.value;
        }
    }
    return false;
}

void gen_place(const struct api *api, struct call *call, uint32_t thread)
{
    struct range range = api->functions[call->function].params;
    const struct param *params = api_params(api, range);
    call->thread = thread;
    for (const struct param *param = params; param < params + range.count; param++)
        if (param->meaning == MEANS_THREAD && !param->expressions.count)
            call->arguments[param->slot].value = thread;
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
    if (value >= SMALL && value != MAX_SIZE) {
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
            remember_around(gen, pool_of(gen, call->function, input->slot),
                            value == left ? right : left);
    }
    uint64_t larger = MAX(left, right);
    if (larger >= SMALL && larger <= MAX_REPEAT)
        remember(gen, &gen->repeats, larger);
}

uint32_t gen_repeat_count(struct generator *gen)
{
    if (gen->repeats.count && !rng_one_in(&gen->rng, 3))
        return (uint32_t)pick(gen, gen->repeats.values, gen->repeats.count) + 1;
    return 2 + rng_below(&gen->rng, rng_one_in(&gen->rng, 16)  ? MAX_REPEAT
                                    : rng_one_in(&gen->rng, 3) ? 36
                                                               : 6);
}
