#include "api/infer/callbacks.h"

#include "api/infer/objects.h"

#include <string.h>

static bool can_hold_pointer(const struct type *type)
{
    return type->kind == TYPE_TOKEN || (type->kind == TYPE_INT && type->size == POINTER_SIZE);
}

static claim_set possible_roles(const struct callback *callback, const struct param *params)
{
    uint32_t arity = callback->params.count;
    enum type_kind result = callback->result.kind;
    bool answers = result == TYPE_INT || result == TYPE_BOOL || result == TYPE_ENUM;
    bool twins = answers && arity >= 2 && params[0].type.kind == params[1].type.kind;
    return CLAIM(NOTIFY) | CLAIM_IF(answers, PREDICATE) | CLAIM_IF(answers && arity, HASH) |
           CLAIM_IF(twins, EQUAL) | CLAIM_IF(twins, COMPARE) |
           CLAIM_IF(can_hold_pointer(&callback->result), ALLOCATES) |
           CLAIM_IF(arity && can_hold_pointer(&params[0].type), RELEASES);
}

static enum callback_role decide_role(struct topic *topic, const struct callback *callback,
                                      const struct param *params, const char *name)
{
    static const enum callback_role roles[CLAIM_COUNT] = {
        [CLAIM_NOTIFY] = CALLBACK_NOTIFY,      [CLAIM_HASH] = CALLBACK_HASH,
        [CLAIM_EQUAL] = CALLBACK_EQUAL,        [CLAIM_COMPARE] = CALLBACK_COMPARE,
        [CLAIM_ALLOCATES] = CALLBACK_ALLOCATE, [CLAIM_RELEASES] = CALLBACK_RELEASE,
        [CLAIM_PREDICATE] = CALLBACK_PREDICATE};
    evidence_from_name(topic, CLAIM_HASH, LIKELY, letters_have(name, "hash"));
    evidence_from_name(
        topic, CLAIM_EQUAL, LIKELY,
        either(words_have(name, "eq equal equals match same"),
               provided(callback->result.kind == TYPE_BOOL, letters_have(name, "cmp compar"))));
    evidence_from_name(topic, CLAIM_COMPARE, LIKELY, letters_have(name, "cmp compar order sort"));
    evidence_from_types(topic, CLAIM_COMPARE, POSSIBLE,
                        callback->params.count == 2 && params[0].type.kind == TYPE_STRING && !*name,
                        "it takes two strings");
    evidence_from_name(topic, CLAIM_ALLOCATES, LIKELY, letters_have(name, "alloc"));
    evidence_from_name(
        topic, CLAIM_RELEASES, LIKELY,
        letters_have(name, "free destr dtor release dispose delete dealloc cleanup"));
    evidence_from_name(topic, CLAIM_PREDICATE, POSSIBLE,
                       words_have(name, "pred predicate match matches matcher filter test accept"));
    return roles[evidence_decide(topic, possible_roles(callback, params), CLAIM_NOTIFY)];
}

/* Returns the callback's parameter that can be the only argument of the function, or NO_PARAM. */
static int argument_for(struct reader *reader, const struct callback *callback, const char *callee)
{
    const struct param *params = api_params(reader->api, callback->params);
    FOR_EACH (const struct declaration, declaration, reader->headers->declarations) {
        if (!g_str_equal(declaration->name, callee) || declaration->arity != 1 ||
            type_pointee(declaration->types[0]).kind == CXType_Invalid)
            continue;
        int class = objects_class_of(reader, declaration->types[0]);
        for (uint32_t i = 0; i < callback->params.count; i++)
            if (params[i].type.kind == TYPE_OBJECT && (int)params[i].type.index == class)
                return (int)i;
    }
    return NO_PARAM;
}

static void decide_reentry(struct reader *reader, struct topic *topic, struct callback *callback)
{
    const struct fact *fact = evidence_for(topic, CLAIM_CALLS);
    int argument = fact ? argument_for(reader, callback, fact->operand) : NO_PARAM;
    if (argument == NO_PARAM ||
        evidence_decide(topic, CLAIM(CALLS) | CLAIM(ORDINARY), CLAIM_ORDINARY) != CLAIM_CALLS)
        return;
    reader_copy_name(reader, callback->callee, sizeof callback->callee, fact->operand);
    callback->callee_argument = (uint32_t)argument;
}

static uint32_t find_or_add(struct reader *reader, uint32_t first, const struct callback *wanted)
{
    for (uint32_t i = first; i < reader->api->callback_count; i++) {
        const struct callback *known = &reader->api->callbacks[i];
        if (known->signature == wanted->signature && known->role == wanted->role &&
            g_str_equal(known->callee, wanted->callee))
            return i;
    }
    return reader_add_callback(reader, *wanted);
}

void callbacks_assign(struct reader *reader, struct topic *topic, CXType type, const char *name,
                      struct type *described)
{
    if (described->kind != TYPE_CALLBACK)
        return;
    struct callback callback = reader->api->callbacks[described->index];
    g_autofree char *names = type_name_hints(type, name);
    callback.role = decide_role(topic, &callback, api_params(reader->api, callback.params), names);
    decide_reentry(reader, topic, &callback);
    described->index = find_or_add(reader, described->index, &callback);
}
