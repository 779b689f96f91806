#include "api/infer/params.h"

#include "api/infer/contract.h"
#include "api/infer/flags.h"
#include "api/infer/objects.h"
#include "api/infer/types.h"

#include <string.h>

#define OUT_WORDS "out output dst dest destination target result res ret into"
#define IN_WORDS                                                                                   \
    "key name tag src source in input match expected pattern path user userdata ctx context arg "  \
    "opaque cookie closure priv"
#define SETTING_WORDS "config cfg conf options opts params settings attr spec timeout deadline"
#define ENDING_WORDS "destroy free dispose delete release unref close fini"

struct place {
    struct reader *reader;
    const struct declaration *declaration;
    unsigned position;
    const char *name;
    CXType type, target; /* the target is invalid unless the type is a pointer */
};

static bool names_length(const struct declaration *declaration, unsigned position, CXType type)
{
    const char *name = declaration->names[position];
    g_autofree char *spelling = take_string(clang_getTypeSpelling(declaration->types[position]));
    if (!type_is_integer(type))
        return false;
    if (!*name)
        return strstr(spelling, "size");
    return words_end_with(name, "n count num cap capacity max bytes sz nmemb nitems nelems") ||
           letters_have(name, "len size nbyte") || words_start_with(name, "n num max");
}

/* Returns the parameter that gives this one's length, which is the next or the previous one, or
 * NO_PARAM. */
static int find_length(const struct place *place)
{
    const struct declaration *declaration = place->declaration;
    unsigned next = place->position + 1;
    if (next < declaration->arity && names_length(declaration, next, declaration->types[next]))
        return (int)next;
    if (!place->position || place->target.kind == CXType_Void ||
        place->target.kind == CXType_Char_S)
        return NO_PARAM;
    unsigned before = place->position - 1;
    bool claimed = before && type_pointee(declaration->types[before - 1]).kind != CXType_Invalid &&
                   type_pointee(declaration->types[before - 1]).kind != CXType_Record;
    bool plural = g_str_has_suffix(place->name, "s") || words_have(place->name, "buf buffer array");
    return plural && !claimed && names_length(declaration, before, declaration->types[before])
               ? (int)before
               : NO_PARAM;
}

static bool is_output(const struct place *place)
{
    if (type_points_to_const(place->type) || words_have(place->name, IN_WORDS))
        return false;
    return words_have(place->name, OUT_WORDS) ||
           words_have(place->declaration->name, READING_WORDS " remove to");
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
    bool text = param->type.kind == TYPE_STRING, output = is_output(place);
    if (words_have(place->name, "user userdata ctx context arg opaque cookie closure priv") &&
        !text)
        return;
    if (length == NO_PARAM && output && !words_have(place->name, OUT_WORDS " buf buffer") &&
        (text || type_pointee(place->declaration->result).kind == CXType_Void ||
         words_have(place->declaration->name, "remove find lookup to")))
        output = false;
    if (length != NO_PARAM || output)
        describe_buffer(place, param, length, output);
}

static bool describe_pointer_to_pointer(const struct place *place, struct param *param, int class)
{
    int length = find_length(place);
    bool array = clang_getCanonicalType(place->type).kind != CXType_Pointer ||
                 type_points_to_const(place->type);
    if (type_pointee(place->target).kind == CXType_Void && length != NO_PARAM && class < 0) {
        describe_buffer(place, param, length, is_output(place));
        return true;
    }
    bool many = length != NO_PARAM && g_str_has_suffix(place->name, "s");
    if (array || many || words_have(place->name, "argv") ||
        !types_describe(place->reader, place->target, place->name, &param->type))
        return false;
    param->passing =
        param->type.kind == TYPE_OBJECT && words_end_with(place->declaration->name, ENDING_WORDS)
            ? PASS_POINTER
            : PASS_OUT;
    /* Bytes that come with a length need not end in a NUL. */
    unsigned next = place->position + 1;
    if (param->type.kind == TYPE_STRING && next < place->declaration->arity &&
        names_length(place->declaration, next, type_pointee(place->declaration->types[next])))
        param->type.kind = TYPE_TOKEN;
    return true;
}

static bool describe_pointer_to_value(const struct place *place, struct param *param)
{
    bool constant = type_points_to_const(place->type), record = place->target.kind == CXType_Record;
    bool array = clang_getCanonicalType(place->type).kind != CXType_Pointer;
    int length = find_length(place);
    if (!types_describe(place->reader, place->target, place->name, &param->type))
        return false;
    if (record && (array || length != NO_PARAM))
        return false;
    if (!record &&
        (length != NO_PARAM || array || (param->type.kind == TYPE_INT && param->type.size == 1))) {
        describe_buffer(place, param, length,
                        !constant && (length == NO_PARAM || is_output(place)));
        return true;
    }
    g_autofree char *spelling = take_string(clang_getTypeSpelling(place->target));
    bool setting = words_have(place->name, SETTING_WORDS) || words_have(spelling, SETTING_WORDS);
    bool input =
        record && !words_have(place->name, OUT_WORDS) &&
        !words_have(place->declaration->name, READING_WORDS) &&
        (setting || words_have(place->declaration->name, MAKING_WORDS
                               " set push put add insert send enqueue post submit write append"));
    bool carried =
        record && (words_have(place->name, "ctx context") || words_have(spelling, "ctx context"));
    param->passing = constant || input || carried ? PASS_POINTER : PASS_OUT;
    return true;
}

static bool describe(const struct place *place, struct param *param)
{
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
    if (param_is_input(param))
        flags_describe(place->reader, place->declaration->name, param);
    return described;
}

/* An expression of duet.json is passed as it is, whatever duet would have made of the type. */
static void take_expressions(const struct place *place, const struct rule *rule,
                             struct param *param)
{
    if (place->target.kind != CXType_Invalid) {
        param->type = (struct type){.kind = TYPE_TOKEN, .size = POINTER_SIZE};
        param->passing = PASS_VALUE;
    }
    FOR_EACH (const char, expression, rule->values)
        reader_add_constant(place->reader, expression, 0, &param->expressions);
}

static void link_lengths(const struct declaration *declaration, struct param *params)
{
    for (unsigned i = 0; i < declaration->arity; i++) {
        struct param *next = i + 1 < declaration->arity ? &params[i + 1] : NULL;
        if (params[i].type.kind == TYPE_BUFFER && params[i].passing == PASS_OUT &&
            params[i].length == NO_PARAM && next && next->passing == PASS_OUT &&
            names_length(declaration, i + 1, type_pointee(declaration->types[i + 1])))
            params[i].length = (int)i + 1;
        if (params[i].length != NO_PARAM && !params[i].expressions.count)
            params[params[i].length].meaning = MEANS_LENGTH;
    }
}

static void describe_result(struct reader *reader, const struct declaration *declaration,
                            struct function *function)
{
    struct type *result = &function->result;
    int class = objects_class_at(reader, declaration, NO_PARAM);
    if (!types_describe(reader, declaration->result, "", result))
        *result = (struct type){.kind = TYPE_VOID};
    if (class >= 0) {
        result->kind = TYPE_OBJECT;
        result->index = (uint32_t) class;
    }
    /* Bytes that come with a length, and memory to be filled, need not end in a NUL. */
    for (unsigned i = 0; result->kind == TYPE_STRING && i < declaration->arity; i++)
        if (names_length(declaration, i, type_pointee(declaration->types[i])))
            result->kind = TYPE_TOKEN;
    if (result->kind == TYPE_STRING && result->writable &&
        words_have(declaration->name, "alloc malloc reserve acquire"))
        result->kind = TYPE_TOKEN;
}

static void check_variadic(const struct declaration *declaration, struct function *function)
{
    CXType type = clang_getCursorType(declaration->cursor);
    bool formats = declaration->arity &&
                   (words_have(declaration->names[declaration->arity - 1], "fmt format") ||
                    letters_have(declaration->name, "printf"));
    if (clang_getCanonicalType(type).kind == CXType_FunctionProto &&
        clang_isFunctionTypeVariadic(type) && !formats)
        function_exclude(
            function,
            "takes a variable number of arguments; wrap a call in a static inline function");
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
    check_variadic(declaration, function);
    describe_result(reader, declaration, function);
    for (unsigned i = 0; i < declaration->arity; i++) {
        struct place place = {reader,
                              declaration,
                              i,
                              declaration->names[i],
                              declaration->types[i],
                              type_pointee(declaration->types[i])};
        struct param *param = &params[i];
        const struct rule *rule = contract_arguments(reader, declaration, i);
        g_autofree char *spelling = take_string(clang_getTypeSpelling(place.type));
        *param = (struct param){.length = NO_PARAM, .slot = function->slots++};
        reader_copy_name(reader, param->name, sizeof param->name, place.name);
        bool described = !strstr(spelling, "va_list") && describe(&place, param);
        if (rule && (described || place.target.kind != CXType_Invalid) &&
            clang_getCanonicalType(place.type).kind != CXType_Record)
            take_expressions(&place, rule, param);
        else if (!described || rule)
            function_exclude(function, "cannot make parameter %u, of type %s; %s", i, spelling,
                             place.target.kind == CXType_Invalid
                                 ? "wrap a call in a static inline function"
                                 : "give it under \"arguments\" in duet.json");
        if (param->type.kind == TYPE_STRUCT && param_is_input(param))
            function->slots += param->type.members.count;
    }
    if (function->slots > MAX_SLOTS) {
        function_exclude(function, "takes more than %d values, counting the fields of structs",
                         MAX_SLOTS);
        function->slots = MAX_SLOTS;
    }
    link_lengths(declaration, params);
    memcpy(reader_add_params(reader, declaration->arity, &function->params), params,
           declaration->arity * sizeof *params);
}
