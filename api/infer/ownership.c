#include "api/infer/ownership.h"

#include "api/infer/descriptors.h"

static bool makes(const struct function *function, uint32_t class)
{
    return function->product.kind == TYPE_OBJECT && function->product.index == class;
}

/* Whether some function makes an object of the class without being given one. */
static bool has_first_maker(const struct reader *reader, uint32_t class)
{
    FOR_EACH_FUNCTION (function, reader->api) {
        const struct param *params = reader_params(reader, function);
        bool first = function_callable(function) && makes(function, class);
        for (uint32_t i = 0; first && i < function->params.count; i++)
            first = !param_needs_object(&params[i]) || params[i].type.index != class;
        if (first)
            return true;
    }
    return false;
}

/* The object that an operation works on is passed even if NULL would do, since a call on NULL tests
 * nothing. */
static void assign(const struct reader *reader, const struct function *function, uint32_t position)
{
    struct param *param = &reader_params(reader, function)[position];
    struct topic *topic = reader_function_topic(reader, function, (int)position);
    bool own_type = makes(function, param->type.index);
    bool incidental = position || function->role == ROLE_CONSTRUCTOR;
    evidence_from_types(topic, CLAIM_CONSUMES, LIKELY,
                        reader->api->classes[param->type.index].of_system &&
                            function->product.kind != TYPE_VOID && function->role != ROLE_OPERATION,
                        "what is made from a stream or a descriptor goes on using it");
    evidence_from_types(topic, CLAIM_CONSUMES, STRONG,
                        g_str_equal(reader->api->classes[param->type.index].name, VA_LIST_CLASS),
                        "a va_list can be read only once");
    param->consumes =
        evidence_decide(topic, CLAIM(CONSUMES) | CLAIM(BORROWS), CLAIM_BORROWS) == CLAIM_CONSUMES;
    /* The rules of ownership follow only the first element of an array. */
    if (param->consumes || reader->api->classes[param->type.index].confined)
        param->more_elements = 0;
    evidence_from_name(topic, CLAIM_OPTIONAL, POSSIBLE,
                       provided(own_type, words_have(param->name, "parent")));
    evidence_from_types(topic, CLAIM_OPTIONAL, LIKELY,
                        own_type && incidental && !has_first_maker(reader, param->type.index),
                        "nothing else makes the first one");
    bool may_be_null = (incidental || evidence_configured(topic, CLAIM_OPTIONAL)) &&
                       !reader->api->classes[param->type.index].is_integer;
    param->optional = evidence_decide(topic, CLAIM(REQUIRED) | CLAIM_IF(may_be_null, OPTIONAL),
                                      CLAIM_REQUIRED) == CLAIM_OPTIONAL;
}

void ownership_assign(struct reader *reader)
{
    FOR_EACH_FUNCTION (function, reader->api)
        for (uint32_t i = 0; i < function->params.count; i++)
            if (param_needs_object(&reader_params(reader, function)[i]))
                assign(reader, function, i);
}
