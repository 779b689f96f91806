#include "api/infer/params.h"

#include "api/infer/callbacks.h"
#include "api/infer/callers.h"
#include "api/infer/contract.h"
#include "api/infer/descriptors.h"
#include "api/infer/flags.h"
#include "api/infer/objects.h"
#include "api/infer/samples.h"
#include "api/infer/types.h"

#include <string.h>

#define OUT_WORDS "out output dst dest destination target result res ret into"
#define CONTEXT_WORDS "user userdata ctx context arg opaque cookie closure priv"
#define IN_WORDS "key name tag src source in input match expected pattern path " CONTEXT_WORDS
#define SETTING_WORDS "config cfg conf options opts params settings attr spec timeout deadline"
#define WRITING_WORDS "set push put add insert send enqueue post submit write append"

struct place {
    struct reader *reader;
    const struct declaration *declaration;
    unsigned position;
    const char *name;
    CXType type, target; /* the target is invalid unless the type is a pointer */
    struct topic *topic;
};

/* `type` is that of the parameter, or what it points to. */
static bool is_length(const struct reader *reader, const struct declaration *declaration,
                      unsigned position, CXType type)
{
    const char *name = declaration->names[position];
    struct topic *topic = reader_topic(reader, declaration, (int)position);
    g_autofree char *spelling = take_string(clang_getTypeSpelling(declaration->types[position]));
    if (!type_is_integer(type))
        return false;
    evidence_from_types(topic, CLAIM_LENGTH, LIKELY, !*name && strstr(spelling, "size"),
                        "it is a size");
    evidence_from_name(
        topic, CLAIM_LENGTH, LIKELY,
        either(
            words_end_with(name, "n count num cap capacity max bytes sz nmemb nitems nelems argc"),
            either(letters_have(name, "len size nbyte"), words_start_with(name, "n num max"))));
    evidence_from_name(topic, CLAIM_LENGTH, LIKELY,
                       provided(position && *name == 'n' && name[1] &&
                                    g_str_equal(name + 1, declaration->names[position - 1]),
                                "n"));
    return evidence_decide(topic, CLAIM(LENGTH) | CLAIM(NUMBER), CLAIM_NUMBER) == CLAIM_LENGTH;
}

static bool has_length_at(const struct place *place, unsigned position)
{
    return position < place->declaration->arity &&
           is_length(place->reader, place->declaration, position,
                     place->declaration->types[position]);
}

/* Whether the parameter points to where the function writes a length. */
static bool writes_length(const struct reader *reader, const struct declaration *declaration,
                          unsigned position)
{
    return position < declaration->arity &&
           is_length(reader, declaration, position, type_pointee(declaration->types[position]));
}

/* Returns the parameter that gives this one's length, which is the next or the previous one, or
 * NO_PARAM. */
static int find_length(const struct place *place)
{
    const struct declaration *declaration = place->declaration;
    if (has_length_at(place, place->position + 1))
        return (int)place->position + 1;
    if (!place->position)
        return NO_PARAM;
    unsigned before = place->position - 1;
    if (evidence_configured(reader_topic(place->reader, declaration, (int)before), CLAIM_LENGTH) ||
        words_have(place->name, "argv"))
        return has_length_at(place, before) ? (int)before : NO_PARAM;
    if (place->target.kind == CXType_Void || place->target.kind == CXType_Char_S)
        return NO_PARAM;
    bool claimed = before && type_pointee(declaration->types[before - 1]).kind != CXType_Invalid &&
                   type_pointee(declaration->types[before - 1]).kind != CXType_Record;
    bool plural = g_str_has_suffix(place->name, "s") || words_have(place->name, "buf buffer array");
    return plural && !claimed && has_length_at(place, before) ? (int)before : NO_PARAM;
}

static bool decide_output(const struct place *place, enum claim fallback)
{
    bool constant = type_points_to_const(place->type);
    return evidence_decide(place->topic, CLAIM(IN) | CLAIM_IF(!constant, OUT),
                           constant ? CLAIM_IN : fallback) == CLAIM_OUT;
}

/* `reads` says whether the function's name may count: a lone pointer that it takes is often a key.
 */
static bool is_output_buffer(const struct place *place, bool reads)
{
    evidence_from_name(place->topic, CLAIM_IN, LIKELY, words_have(place->name, IN_WORDS));
    evidence_from_name(place->topic, CLAIM_OUT, LIKELY, words_have(place->name, OUT_WORDS));
    evidence_from_name(
        place->topic, CLAIM_OUT, POSSIBLE,
        provided(reads, words_have(place->declaration->name, READING_WORDS " remove to")));
    return decide_output(place, CLAIM_IN);
}

static void describe_buffer(const struct place *place, struct param *param, int length, bool output)
{
    long long size = place->target.kind == CXType_Void ? 1 : clang_Type_getSizeOf(place->target);
    param->type = (struct type){.kind = TYPE_BUFFER,
                                .size = (uint32_t)size,
                                .writable = !type_points_to_const(place->type)};
    param->passing = output ? PASS_OUT : PASS_VALUE;
    param->length = length;
}

/* Describes a `void *` or a `char *`. A `void *` that is not written and has no length stays an
 * item, which the subject stores and never reads. */
static void describe_bytes(const struct place *place, struct param *param)
{
    int length = find_length(place);
    bool text = param->type.kind == TYPE_STRING;
    bool may_be_key = text || type_is_void_pointer(place->declaration->result) ||
                      words_have(place->declaration->name, "remove find lookup to");
    bool output = is_output_buffer(place, length != NO_PARAM || !may_be_key ||
                                              words_have(place->name, "buf buffer"));
    evidence_from_name(place->topic, CLAIM_ITEM, STRONG,
                       provided(!text, words_have(place->name, CONTEXT_WORDS)));
    evidence_from_types(place->topic, CLAIM_BUFFER, LIKELY, length != NO_PARAM || output,
                        output ? "the function writes to it" : "it has a length");
    enum claim shape =
        evidence_decide(place->topic, CLAIM(ITEM) | CLAIM(STRING) | CLAIM(BUFFER), CLAIM_NONE);
    if (shape == CLAIM_BUFFER)
        describe_buffer(place, param, length, output);
    else if (shape != CLAIM_NONE)
        param->type.kind = shape == CLAIM_ITEM ? TYPE_TOKEN : TYPE_STRING;
}

/* Whether the pointer leads to several structs or pointers. A test passes a few, or has room for
 * one result. Zeros follow elements that are not structs, for a list that ends in NULL. */
static bool describe_array(const struct place *place, struct param *param, bool counted)
{
    int length = find_length(place);
    evidence_from_types(place->topic, CLAIM_ARRAY, STRONG,
                        clang_getCanonicalType(place->type).kind != CXType_Pointer,
                        "it is declared as one");
    evidence_from_types(place->topic, CLAIM_ARRAY, LIKELY, counted && length != NO_PARAM,
                        "it has a length");
    evidence_from_name(place->topic, CLAIM_ARRAY, LIKELY, words_have(place->name, "argv"));
    if (evidence_decide(place->topic, CLAIM(ARRAY) | CLAIM(SINGLE), CLAIM_SINGLE) != CLAIM_ARRAY)
        return false;
    param->passing = is_output_buffer(place, true) ? PASS_OUT : PASS_POINTER;
    param->length = length;
    param->is_array = true;
    return true;
}

static bool describe_pointer_to_pointer(const struct place *place, struct param *param, int class)
{
    int length = find_length(place);
    if (type_is_void_pointer(place->target) && length != NO_PARAM && class < 0) {
        describe_buffer(place, param, length, is_output_buffer(place, true));
        return true;
    }
    if (!types_describe(place->reader, place->target, place->name, &param->type))
        return false;
    if (describe_array(place, param,
                       g_str_has_suffix(place->name, "s") || type_points_to_const(place->type)))
        return param->length != NO_PARAM || param->passing == PASS_POINTER;
    evidence_from_name(
        place->topic, CLAIM_IN, LIKELY,
        provided(class >= 0, either(words_end_with(place->declaration->name, ENDING_WORDS),
                                    words_have(place->declaration->name, "destroy"))));
    param->passing = decide_output(place, CLAIM_OUT) ? PASS_OUT : PASS_POINTER;
    /* Bytes that come with a length need not end in a NUL. */
    if (param->type.kind == TYPE_STRING && param->passing == PASS_OUT &&
        writes_length(place->reader, place->declaration, place->position + 1))
        param->type.kind = TYPE_TOKEN;
    return true;
}

static bool has_callback(const struct reader *reader, const struct type *type)
{
    for (uint32_t i = 0; i < type->members.count; i++)
        if (api_params(reader->api, type->members)[i].type.kind == TYPE_CALLBACK)
            return true;
    return false;
}

/* A buffer, its size and a position: the caller sets all three, even for an output. */
static bool is_cursor(const struct reader *reader, const struct type *type)
{
    const struct param *fields = api_params(reader->api, type->members);
    return type->members.count == 3 && fields[0].type.kind >= TYPE_STRING &&
           fields[1].type.kind == TYPE_INT && types_is_position(&fields[2]);
}

static void weigh_struct_direction(const struct place *place, const struct type *type)
{
    const char *function = place->declaration->name;
    g_autofree char *spelling = take_string(clang_getTypeSpelling(place->target));
    g_autofree char *names = g_strconcat(place->name, " ", spelling, NULL);
    evidence_from_name(place->topic, CLAIM_IN, STRONG, words_have(names, "ctx context"));
    evidence_from_types(place->topic, CLAIM_IN, STRONG, is_cursor(place->reader, type),
                        "it is a position in a buffer");
    evidence_from_name(place->topic, CLAIM_OUT, LIKELY, words_have(place->name, OUT_WORDS));
    evidence_from_name(place->topic, CLAIM_IN, LIKELY, words_have(place->name, "key"));
    evidence_from_name(place->topic, CLAIM_OUT, LIKELY, words_have(function, READING_WORDS));
    evidence_from_name(place->topic, CLAIM_IN, POSSIBLE,
                       either(words_have(names, SETTING_WORDS),
                              words_have(function, MAKING_WORDS " " WRITING_WORDS)));
    evidence_from_types(place->topic, CLAIM_IN, POSSIBLE, has_callback(place->reader, type),
                        "it holds a callback");
}

/* In (struct sockaddr *, socklen_t length) the length is that of one struct. */
static bool has_length_in_bytes(const struct place *place)
{
    int length = find_length(place);
    return length != NO_PARAM && letters_have(place->declaration->names[length], "len size");
}

static bool describe_pointer_to_value(const struct place *place, struct param *param)
{
    if (!types_describe(place->reader, place->target, place->name, &param->type))
        return false;
    if (place->target.kind == CXType_Record) {
        bool one = param->type.kind == TYPE_OBJECT || has_length_in_bytes(place);
        if (describe_array(place, param, !one || g_str_has_suffix(place->name, "s")))
            return param->length != NO_PARAM;
        if (param->type.kind == TYPE_STRUCT)
            weigh_struct_direction(place, &param->type);
    } else {
        int length = find_length(place);
        bool array = clang_getCanonicalType(place->type).kind != CXType_Pointer;
        evidence_from_types(place->topic, CLAIM_BUFFER, LIKELY,
                            length != NO_PARAM || array ||
                                (param->type.kind == TYPE_INT && param->type.size == 1),
                            length != NO_PARAM ? "it has a length" : "it is an array, or bytes");
        enum claim shape =
            evidence_decide(place->topic, CLAIM(BUFFER) | CLAIM(SINGLE), CLAIM_SINGLE);
        if (shape == CLAIM_BUFFER) {
            describe_buffer(place, param, length,
                            length == NO_PARAM ? decide_output(place, CLAIM_OUT)
                                               : is_output_buffer(place, true));
            return true;
        }
    }
    param->passing = decide_output(place, CLAIM_OUT) ? PASS_OUT : PASS_POINTER;
    return true;
}

/* Roles are not assigned yet. A constructor may be named after its type alone. */
static bool may_make(const struct place *place)
{
    const struct declaration *declaration = place->declaration;
    return reader_names_maker(place->reader, declaration->name) ||
           (type_pointee(declaration->result).kind == CXType_Record &&
            type_pointee(declaration->types[0]).kind != CXType_Record);
}

static bool describe(const struct place *place, struct param *param)
{
    if (place->target.kind != CXType_Invalid &&
        evidence_decide(place->topic, CLAIM(NULL), CLAIM_NONE) == CLAIM_NULL) {
        param->type = (struct type){.kind = TYPE_VOID, .size = POINTER_SIZE};
        return true;
    }
    int class = objects_class_at(place->reader, place->declaration, (int)place->position);
    if (!types_describe(place->reader, place->type, place->name, &param->type))
        return false;
    bool described = true, plain_pointer = param->type.kind == TYPE_TOKEN;
    if (plain_pointer && type_pointee(place->target).kind != CXType_Invalid)
        described = describe_pointer_to_pointer(place, param, class);
    else if (plain_pointer && place->target.kind != CXType_Void)
        described = describe_pointer_to_value(place, param);
    else if ((plain_pointer || param->type.kind == TYPE_STRING) && class < 0)
        describe_bytes(place, param);
    if (class >= 0 && param->type.kind != TYPE_BUFFER) {
        param->type.kind = TYPE_OBJECT;
        param->type.index = (uint32_t) class;
    }
    param->confined =
        param->type.kind == TYPE_OBJECT && place->position &&
        words_have(place->reader->api->classes[param->type.index].name, "pool arena allocator");
    param->nonnull = place->target.kind != CXType_Invalid &&
                     evidence_decide(place->topic, CLAIM(REQUIRED), CLAIM_NONE) == CLAIM_REQUIRED;
    if (param->type.kind == TYPE_STRUCT && param->passing == PASS_POINTER)
        param->optional = evidence_decide(place->topic, CLAIM(OPTIONAL) | CLAIM(REQUIRED),
                                          CLAIM_REQUIRED) == CLAIM_OPTIONAL;
    if (param->type.kind == TYPE_STRUCT && param_is_input(param))
        types_link_fields(place->reader, &param->type);
    if (param->passing == PASS_OUT && param->type.kind != TYPE_OBJECT &&
        descriptors_at(place->reader, place->declaration, (int)place->position))
        param->meaning = MEANS_DESCRIPTORS;
    callbacks_assign(place->reader, place->topic, place->type, place->name, &param->type);
    if (param_is_input(param)) {
        flags_describe(place->reader, place->topic, place->declaration->name, may_make(place),
                       param);
        samples_describe(place->reader, place->topic, place->declaration, param);
    }
    return described;
}

/* An expression of duet.json is passed as it is, whatever duet would have made of the type. */
static void take_expressions(const struct place *place, const GPtrArray *expressions,
                             struct param *param)
{
    if (place->target.kind != CXType_Invalid) {
        param->type = (struct type){.kind = TYPE_TOKEN, .size = POINTER_SIZE};
        param->passing = PASS_VALUE;
    }
    FOR_EACH (const char, expression, expressions)
        reader_add_constant(place->reader, expression, 0, &param->expressions);
}

static uint32_t spare_slots(const struct place *place, uint32_t slots)
{
    return MAX_SLOTS - slots - (place->declaration->arity - place->position - 1);
}

/* Returns the slots that the later elements of an array take. */
static uint32_t fit_elements(const struct place *place, struct param *param, uint32_t slots)
{
    uint32_t width = param_element_slot(param, 1) - param->slot;
    param->more_elements = (uint8_t)MIN(MAX_ELEMENTS - 1, spare_slots(place, slots) / width);
    return param->more_elements * width;
}

/* Leaves out the last fields if the call has no slots for them. Returns how many are left. */
static uint32_t fit_fields(const struct place *place, struct param *param, uint32_t slots)
{
    uint32_t room = spare_slots(place, slots);
    if (param->type.members.count > room)
        reader_note_limit(place->reader, "only the first %u fields of parameter %u are set", room,
                          place->position);
    return param->type.members.count = MIN(param->type.members.count, room);
}

static void link_lengths(const struct reader *reader, const struct declaration *declaration,
                         struct param *params)
{
    for (unsigned i = 0; i < declaration->arity; i++) {
        struct param *next = i + 1 < declaration->arity ? &params[i + 1] : NULL;
        if (params[i].type.kind == TYPE_BUFFER && params[i].passing == PASS_OUT &&
            params[i].length == NO_PARAM && next && next->passing == PASS_OUT &&
            writes_length(reader, declaration, i + 1))
            params[i].length = (int)i + 1;
        if (params[i].length == NO_PARAM || params[i].expressions.count)
            continue;
        struct param *length = &params[params[i].length];
        length->meaning = MEANS_LENGTH;
        if (params[i].is_array && !params[i].more_elements) {
            length->fixed = true;
            length->required = 1;
            params[i].length = NO_PARAM;
        }
    }
}

static void describe_result(struct reader *reader, const struct declaration *declaration,
                            struct function *function)
{
    struct type *result = &function->result;
    int class = objects_class_at(reader, declaration, AT_RESULT);
    if (!types_describe(reader, declaration->result, "", result))
        *result = (struct type){.kind = TYPE_VOID};
    if (class >= 0) {
        result->kind = TYPE_OBJECT;
        result->index = (uint32_t) class;
    } else if (descriptors_at(reader, declaration, AT_RESULT)) {
        *result = (struct type){.kind = TYPE_VOID};
    }
    if (result->kind != TYPE_STRING &&
        (result->kind != TYPE_TOKEN || !type_is_void_pointer(declaration->result)))
        return;
    /* Bytes that come with a length, and memory to be filled, need not end in a NUL. */
    struct topic *topic = reader_topic(reader, declaration, AT_RESULT);
    for (unsigned i = 0; result->kind == TYPE_STRING && i < declaration->arity; i++)
        evidence_from_types(topic, CLAIM_ITEM, LIKELY, writes_length(reader, declaration, i),
                            "the function also gives a length");
    evidence_from_name(topic, CLAIM_ITEM, LIKELY,
                       provided(result->kind == TYPE_STRING && result->writable,
                                words_have(declaration->name, "alloc malloc reserve acquire")));
    enum claim shape = evidence_decide(topic, CLAIM(ITEM) | CLAIM(STRING), CLAIM_NONE);
    if (shape != CLAIM_NONE)
        result->kind = shape == CLAIM_ITEM ? TYPE_TOKEN : TYPE_STRING;
}

void params_describe(struct reader *reader, const struct declaration *declaration,
                     struct function *function)
{
    struct param params[MAX_ARITY];
    if (declaration->arity > MAX_ARITY) {
        function_exclude(function,
                         "takes more than %d parameters; wrap a call in a static inline function",
                         MAX_ARITY);
        return;
    }
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration->cursor));
    function->variadic = type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type);
    describe_result(reader, declaration, function);
    for (unsigned i = 0; i < declaration->arity; i++) {
        struct place place = {reader,
                              declaration,
                              i,
                              declaration->names[i],
                              declaration->types[i],
                              type_pointee(declaration->types[i]),
                              reader_topic(reader, declaration, (int)i)};
        struct param *param = &params[i];
        const struct rule *rule = contract_arguments(reader, declaration, i);
        const struct passed *passed = callers_of(reader, place.topic);
        const GPtrArray *expressions = rule                            ? rule->values
                                       : passed && passed->checks->len ? passed->checks
                                                                       : NULL;
        g_autofree char *spelling = take_string(clang_getTypeSpelling(place.type));
        *param = (struct param){.length = NO_PARAM, .slot = function->slots++};
        reader_copy_name(reader, param->name, sizeof param->name, place.name);
        bool described = (place.target.kind == CXType_Record || !strstr(spelling, "va_list")) &&
                         describe(&place, param);
        if (expressions && (described || place.target.kind != CXType_Invalid) &&
            clang_getCanonicalType(place.type).kind != CXType_Record)
            take_expressions(&place, expressions, param);
        else if (!described || rule)
            function_exclude(function, "cannot make parameter %u, of type %s; %s", i, spelling,
                             place.target.kind == CXType_Invalid
                                 ? "wrap a call in a static inline function"
                                 : "give it under \"arguments\" in duet.json");
        if (param->type.kind == TYPE_STRUCT && param_is_input(param))
            function->slots += fit_fields(&place, param, function->slots);
        if (param->is_array && param->passing == PASS_POINTER && param->type.kind != TYPE_VOID)
            function->slots += fit_elements(&place, param, function->slots);
    }
    link_lengths(reader, declaration, params);
    memcpy(reader_add_params(reader, declaration->arity, &function->params), params,
           declaration->arity * sizeof *params);
}
