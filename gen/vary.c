#include "gen/vary.h"

#include "gen/values.h"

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

bool gen_set_operand(const struct api *api, struct call *call, uint32_t slot, uint64_t operand)
{
    struct input inputs[MAX_SLOTS];
    uint32_t count = values_inputs(api, call->function, inputs);
    for (const struct input *input = inputs; input < inputs + count; input++) {
        const struct type *type = &input->param->type;
        if (input->slot != slot || !values_in_series(input->param) ||
            call->arguments[slot].form != FORM_LITERAL)
            continue;
        call->arguments[slot].value = values_is_text(type) ? operand : type_fit(type, operand);
        values_fit_lengths(api, call);
        return true;
    }
    return false;
}
