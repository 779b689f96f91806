/* The plan of an argument: how a call of a test gets it. The runner carries the plan out, and a
 * generated test spells it in C. Both switch on the shape, so neither can miss a new one. */
#ifndef DUET_MODEL_ARGUMENT_H
#define DUET_MODEL_ARGUMENT_H

#include "model/outcome.h"
#include "model/strings.h"

enum { TOKEN_SIZE = 256 }; /* of the memory that a token points at, which starts with its word */

enum value_shape {
    VALUE_LITERAL, /* a number, or NULL */
    VALUE_VARIABLE,
    VALUE_EXPRESSION,
    VALUE_TOKEN,
    VALUE_CALLBACK,
    VALUE_BYTES, /* a block with a string or buffer in it */
};

static inline enum value_shape value_shape_of(const struct type *type, struct argument argument)
{
    if (argument.form != FORM_LITERAL)
        return argument.form == FORM_VARIABLE ? VALUE_VARIABLE : VALUE_EXPRESSION;
    if (type->kind < TYPE_STRING || !argument.value)
        return VALUE_LITERAL;
    return type->kind == TYPE_TOKEN      ? VALUE_TOKEN
           : type->kind == TYPE_CALLBACK ? VALUE_CALLBACK
                                         : VALUE_BYTES;
}

/* A block of `size` zeros, with a byte of the string at every `stride`. */
struct bytes_plan {
    struct string string;
    size_t size, stride;
    bool is_constant; /* it is a C string that the subject only reads */
};

static inline struct bytes_plan bytes_plan_of(const struct type *type, uint64_t number)
{
    struct string string = strings_get(number);
    bool is_constant = type->kind == TYPE_STRING && !type->writable;
    return (struct bytes_plan){
        string, is_constant ? string.length + 1 : buffer_capacity(type, string.length),
        type->kind == TYPE_BUFFER ? type->size : 1, is_constant};
}

enum argument_shape {
    ARGUMENT_VALUE,
    ARGUMENT_BOXED,      /* a pointer to a value, in a block of `size` bytes */
    ARGUMENT_STRUCT,     /* zeros, with a value in each field; passed whole or by address */
    ARGUMENT_STORAGE,    /* `size` zeros, which the call makes into an object */
    ARGUMENT_OUT_SCALAR, /* a pointer to a word that holds argument_unwritten */
    ARGUMENT_OUT_BYTES,  /* a buffer or struct of `size` bytes, each an UNWRITTEN_BYTE */
};

struct argument_plan {
    enum argument_shape shape;
    size_t size;
    uint32_t elements; /* how many values or structs a boxed or struct argument has in a row */
};

/* `at` is the number of one of `params`, which are those of the call's function. */
static inline struct argument_plan argument_plan_of(const struct api *api, const struct call *call,
                                                    const struct param *params, uint32_t at)
{
    const struct param *param = &params[at];
    const struct type *type = &param->type;
    uint32_t elements = call_elements(call, param);
    if ((param->passing == PASS_VALUE && type->kind != TYPE_STRUCT) ||
        call->arguments[param->slot].form == FORM_EXPRESSION)
        return (struct argument_plan){ARGUMENT_VALUE, 0, 1};
    if (param->passing == PASS_STORAGE)
        return (struct argument_plan){ARGUMENT_STORAGE, class_storage(&api->classes[type->index]),
                                      1};
    if (param->passing != PASS_OUT)
        return type->kind == TYPE_STRUCT
                   ? (struct argument_plan){ARGUMENT_STRUCT, (size_t)elements * type->size,
                                            elements}
                   : (struct argument_plan){ARGUMENT_BOXED, SPARE_BYTES, elements};
    if (type->kind == TYPE_BUFFER)
        return (struct argument_plan){ARGUMENT_OUT_BYTES,
                                      buffer_capacity(type, call_out_length(call, params, at)), 1};
    return type->kind == TYPE_STRUCT
               ? (struct argument_plan){ARGUMENT_OUT_BYTES, type->size, 1}
               : (struct argument_plan){ARGUMENT_OUT_SCALAR, sizeof(uint64_t), 1};
}

/* Returns what a scalar out-parameter holds before the call. */
static inline uint64_t argument_unwritten(const struct api *api, const struct param *param)
{
    if (param->meaning == MEANS_LENGTH)
        return OUT_BUFFER_LENGTH;
    bool pointer = param->type.kind == TYPE_OBJECT && !api->classes[param->type.index].is_integer;
    return pointer || param->type.kind == TYPE_VOID || param->type.kind == TYPE_STRING
               ? 0
               : UINT64_MAX / UINT8_MAX * UNWRITTEN_BYTE;
}

#endif
