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

/* The object that a function works on, and what duet.json or thread safety fixes, stay. */
static bool is_negotiable(const struct generator *gen, const struct call *call,
                          const struct input *input)
{
    const struct param *param = input->param;
    if (param->type.kind == TYPE_OBJECT)
        return !param->nonnull && !param->expressions.count &&
               !gen->api->classes[param->type.index].is_integer &&
               (input->slot || gen->api->functions[call->function].role == ROLE_CONSTRUCTOR);
    return !param->nonnull && !param->fixed && !param->expressions.count &&
           (param->meaning == MEANS_ANYTHING || param->meaning == MEANS_FLAGS) &&
           param->type.kind != TYPE_ENUM;
}

void hypotheses_revise(struct generator *gen, struct call *call)
{
    const struct track_record *record = &gen->records[call->function];
    if (record->failures < FAILURES_TO_DOUBT + 2 * record->successes)
        return;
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
}
