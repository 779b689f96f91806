#include "gen/observers.h"

#include "base/bits.h"
#include "gen/bound.h"
#include "gen/ownership.h"
#include "gen/values.h"

enum {
    MAX_CHOICES = 10,
    USED_CHOICES = 6,
    MAX_OBJECTS = 3,
    SMALL = 4,
    WHOLE_BUFFER = 64,
    MIN_DRAIN = 3
};

struct choices {
    uint32_t count;
    struct argument arguments[MAX_CHOICES];
};

static void offer(struct choices *choices, enum form form, uint64_t value)
{
    for (uint32_t i = 0; i < choices->count; i++)
        if (choices->arguments[i].value == value)
            return;
    if (choices->count < MAX_CHOICES)
        choices->arguments[choices->count++] = (struct argument){form, value};
}

/* The objects that the concurrent calls use or make come first. */
static void offer_objects(const struct generator *gen, const struct test *test, uint32_t class,
                          struct choices *choices)
{
    const struct api *api = gen->api;
    uint32_t length = test->prefix + test->concurrent;
    for (unsigned round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < length && choices->count < MAX_OBJECTS; i++) {
            bool involved = i >= test->prefix;
            if (!api_makes(api, &api->functions[test->calls[i].function], class) ||
                (involved && bound_class(gen, class)) ||
                !ownership_is_ready(api, test, length, i) ||
                ownership_has_lost_container(gen, test, length, i))
                continue;
            for (uint32_t j = test->prefix; j < length; j++)
                involved |= call_uses(api, &test->calls[j], i);
            if (involved || round)
                offer(choices, FORM_VARIABLE, i);
        }
    }
}

static struct choices choices_for(const struct generator *gen, const struct test *test,
                                  const struct param *param)
{
    const struct api *api = gen->api;
    const struct type *type = &param->type;
    struct choices choices = {0};
    uint64_t used[USED_CHOICES];
    for (uint32_t i = 0; i < param->expressions.count; i++)
        offer(&choices, FORM_EXPRESSION, param->expressions.first + i);
    if (!choices.count && (param->fixed || param->required))
        offer(&choices, FORM_LITERAL, param->required);
    if (choices.count)
        return choices;
    if (type->kind == TYPE_OBJECT) {
        offer_objects(gen, test, type->index, &choices);
        if (param->optional && !choices.count)
            offer(&choices, FORM_LITERAL, 0);
    } else if (values_in_series(param)) {
        uint32_t count = values_used(api, test->calls, test->prefix + test->concurrent, type, used,
                                     USED_CHOICES);
        for (uint32_t i = 0; i < count; i++)
            offer(&choices, FORM_LITERAL, used[i]);
        for (uint64_t n = 0; n < (type->kind == TYPE_INT ? SMALL : 2); n++)
            offer(&choices, FORM_LITERAL, values_nth(type, n));
    } else if (type->members.count && param->meaning != MEANS_FLAGS) {
        for (uint32_t i = 0; i < type->members.count; i++)
            offer(&choices, FORM_LITERAL,
                  type_fit(type, api->constants[type->members.first + i].value));
    } else {
        offer(&choices, FORM_LITERAL,
              param->meaning == MEANS_LENGTH
                  ? WHOLE_BUFFER
                  : type->kind == TYPE_CALLBACK || param->meaning == MEANS_WORKERS ||
                        param->meaning == MEANS_THREAD_LIMIT);
        if (type->kind == TYPE_CALLBACK && api->callbacks[type->index].result.kind != TYPE_VOID)
            offer(&choices, FORM_LITERAL, 2);
    }
    return choices;
}

/* Each object of the first parameter is combined with each value of the parameter that has the
 * most. A function that
 * changes the state and takes no values, like a pop, is repeated to drain the object. */
uint32_t gen_observers(const struct generator *gen, const struct test *test, uint32_t function,
                       struct call *calls, uint32_t limit)
{
    struct input inputs[MAX_SLOTS];
    struct choices choices[MAX_SLOTS];
    uint32_t input_count = values_inputs(gen->api, function, inputs), objects = 1, rounds = 1,
             count = 0;
    for (uint32_t i = 0; i < input_count; i++) {
        choices[i] = choices_for(gen, test, inputs[i].param);
        if (!choices[i].count)
            return 0;
        if (!i && inputs[i].param->type.kind == TYPE_OBJECT)
            objects = choices[i].count;
        else
            rounds = MAX(rounds, choices[i].count);
    }
    if (gen->facts[function].mutates && gen->api->functions[function].role == ROLE_OPERATION &&
        rounds == 1)
        rounds = MAX(MIN_DRAIN, test->prefix + test->concurrent);
    rounds = MIN(rounds, MAX(limit / objects, 1));
    for (uint32_t object = 0; object < objects; object++) {
        for (uint32_t round = 0; round < rounds && count < limit; round++) {
            struct call *call = &calls[count++];
            *call = (struct call){.function = function};
            for (uint32_t i = 0; i < input_count; i++) {
                uint32_t at = !i && inputs[i].param->type.kind == TYPE_OBJECT ? object : round;
                call->arguments[inputs[i].slot] = choices[i].arguments[at % choices[i].count];
            }
            values_fit_lengths(gen->api, call);
            values_fit_parent(gen->api, test, call);
        }
    }
    return count;
}
