#include "gen/hypotheses.h"

#include "gen/values.h"

enum { FAILURES_TO_DOUBT = 3, FAILURES_TO_DESPAIR = 12, DEPARTURE_ODDS = 6 };

void gen_note_outcome(struct generator *gen, const struct call *call, bool worked)
{
    struct track_record *record = &gen->records[call->function];
    if (worked && !record->successes)
        record->example = *call;
    ++*(worked ? &record->successes : &record->failures);
}

bool gen_is_hopeless(const struct generator *gen, uint32_t function)
{
    return !gen->records[function].successes &&
           gen->records[function].failures >= FAILURES_TO_DESPAIR;
}

bool gen_zero_is_success(const struct generator *gen, uint32_t function)
{
    const struct track_record *record = &gen->records[function];
    return record->zero_is_success ||
           (gen->zero_is_success && record->failures < 4 * FAILURES_TO_DESPAIR);
}

/* The object that a function works on, and what duet.json or thread safety fixes, stay. */
static bool is_negotiable(const struct generator *gen, const struct call *call,
                          const struct input *input)
{
    const struct param *param = input->param;
    if (param->type.kind == TYPE_OBJECT)
        return !param->nonnull && !param->expressions.count &&
               !gen->api->classes[param->type.index].is_integer &&
               !gen->api->classes[param->type.index].of_system &&
               (input->slot || gen->api->functions[call->function].role == ROLE_CONSTRUCTOR);
    return !param->nonnull && !param->fixed && !param->expressions.count &&
           (param->meaning == MEANS_ANYTHING || param->meaning == MEANS_FLAGS) &&
           param->type.kind != TYPE_ENUM;
}

/* Passes NULL in place of some structs and outputs: where that is allowed, where the function has
 * only failed without, and where its one good call had it. */
static void leave_out_pointers(struct generator *gen, struct call *call, bool doubted)
{
    const struct track_record *record = &gen->records[call->function];
    struct range range = gen->api->functions[call->function].params;
    const struct param *params = api_params(gen->api, range);
    for (const struct param *param = params; param < params + range.count; param++) {
        if (!param_is_built(param) || param->nonnull || param->expressions.count ||
            !gen->api->null_expression.count)
            continue;
        if (doubted && record->successes
                ? record->example.arguments[param->slot].form == FORM_EXPRESSION
                : (doubted || param->optional) && rng_one_in(&gen->rng, 3))
            call->arguments[param->slot] =
                (struct argument){FORM_EXPRESSION, gen->api->null_expression.first};
    }
}

void hypotheses_revise(struct generator *gen, struct call *call)
{
    const struct track_record *record = &gen->records[call->function];
    bool doubted = record->failures >= FAILURES_TO_DOUBT + 2 * record->successes;
    if (!doubted) {
        leave_out_pointers(gen, call, false);
        return;
    }
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(gen->api, call->function, inputs);
    for (const struct input *input = inputs; input < inputs + count; input++) {
        struct argument known = record->example.arguments[input->slot];
        if (record->successes && known.form != FORM_VARIABLE &&
            !rng_one_in(&gen->rng, DEPARTURE_ODDS))
            call->arguments[input->slot] = known;
        else if (!record->successes && is_negotiable(gen, call, input) && rng_one_in(&gen->rng, 3))
            call->arguments[input->slot] = (struct argument){FORM_LITERAL, input->param->required};
    }
    leave_out_pointers(gen, call, true);
}
