#include "runner/calls/calls.h"

#include "base/memory.h"
#include "model/strings.h"
#include "runner/calls/results.h"
#include "runner/calls/tokens.h"
#include "runner/fiber/engine.h"
#include "runner/memory/allocation.h"
#include "runner/memory/journal.h"

#include <sys/mman.h>

enum { OUT_SLOT_SIZE = 64, STORAGE_ALIGNMENT = 128 };

static struct layout layouts[API_MAX_FUNCTIONS];

static struct layout lay_out(uint32_t index)
{
    const struct function *function = &runtime.subject.api->functions[index];
    struct layout layout = {.function = function,
                            .params = api_params(runtime.subject.api, function->params),
                            .stub = runtime.subject.stubs->functions[index].call,
                            .count = function->params.count};
    for (uint32_t i = 0; i < layout.count; i++) {
        const struct param *param = &layout.params[i];
        bool word = param->passing == PASS_VALUE && param->slot == i && !param->expressions.count &&
                    (param->type.kind < TYPE_STRING || param->type.kind == TYPE_OBJECT);
        layout.words |= (uint16_t)(word << i);
        layout.outs |=
            (uint16_t)((param->passing == PASS_OUT && param->meaning != MEANS_DESCRIPTORS) << i);
        layout.consumed |= (uint16_t)(param->consumes << i);
    }
    return layout;
}

void calls_start(void)
{
    for (uint32_t i = 0; i < runtime.subject.api->function_count; i++)
        layouts[i] = lay_out(i);
    size_t size = (size_t)MAX_TOKENS * TOKEN_SIZE;
    madvise(memory_reserve_at(TOKENS_BASE, size), size, MADV_POPULATE_WRITE);
    for (unsigned number = 1; number < MAX_TOKENS; number++)
        strings_word(number, (char *)token_address(number));
    mprotect((void *)TOKENS_BASE, size, PROT_READ);
    memory_reserve_at(OUT_SLOTS_BASE, (size_t)MAX_CONCURRENT * MAX_ARITY * OUT_SLOT_SIZE);
}

void *calls_storage(size_t size, uint16_t owner)
{
    struct block *block =
        heap_allocate(runtime.log.thread, size, size % 64 ? HEAP_ALIGNMENT : STORAGE_ALIGNMENT);
    if (!block)
        engine_stop(REASON_BUDGET);
    block->owner = owner;
    allocation_announce(block);
    return memset((void *)block->start, 0, size);
}

bool calls_is_out_slot(uintptr_t address)
{
    return address - OUT_SLOTS_BASE < (size_t)MAX_CONCURRENT * MAX_ARITY * OUT_SLOT_SIZE;
}

static void store(const struct type *type, void *address, uint64_t word)
{
    if (type->kind == TYPE_FLOAT && type->size == sizeof(float))
        memcpy(address, &(float){(float)real_from_word(word)}, sizeof(float));
    else
        memcpy(address, &word, MIN(type->size, sizeof word));
}

static uint64_t make_buffer(const struct type *type, uint64_t number, uint16_t owner)
{
    struct bytes_plan plan = bytes_plan_of(type, number);
    char *buffer = calls_storage(plan.size, owner);
    for (size_t i = 0; i < plan.string.length; i++)
        buffer[i * plan.stride] = plan.string.bytes[i];
    return (uintptr_t)buffer;
}

/* Returns false when the argument is a variable that holds nothing. */
static inline bool evaluate_word(struct argument argument, duet_word *word)
{
    *word = argument.value;
    if (argument.form != FORM_VARIABLE)
        return true;
    *word = runtime.subject.variables[argument.value].value;
    return runtime.subject.variables[argument.value].live;
}

static inline bool evaluate(const struct type *type, struct argument argument, uint16_t owner,
                            duet_word *word)
{
    switch (value_shape_of(type, argument)) {
    case VALUE_LITERAL:
    case VALUE_VARIABLE:
        return evaluate_word(argument, word);
    case VALUE_EXPRESSION:
        *word = runtime.subject.stubs->constants[argument.value]();
        break;
    case VALUE_TOKEN:
        *word = token_address(argument.value);
        break;
    case VALUE_CALLBACK:
        *word = (uintptr_t)
                    runtime.subject.stubs->callbacks[2 * (size_t)type->index + argument.value - 1];
        break;
    case VALUE_BYTES:
        *word = make_buffer(type, argument.value, owner);
        break;
    }
    return true;
}

static bool fill_value(const struct type *type, struct argument argument, uint16_t owner,
                       char *memory)
{
    duet_word value;
    if (!evaluate(type, argument, owner, &value))
        return false;
    if (value)
        store(type, memory, value);
    return true;
}

/* Writes a value or a struct into zeroed memory. */
static bool fill_element(const struct type *type, const struct argument *slots, uint16_t owner,
                         char *memory)
{
    if (type->kind != TYPE_STRUCT)
        return fill_value(type, *slots, owner, memory);
    const struct param *fields = api_params(runtime.subject.api, type->members);
    for (uint32_t i = 0; i < type->members.count; i++)
        if (!fill_value(&fields[i].type, slots[1 + i], owner, memory + fields[i].offset))
            return false;
    return true;
}

/* The subject may keep a pointer from the prefix, so that memory has to be in the snapshot. */
static void *make_out_scalar(uint32_t index, uint32_t at, const struct param *param)
{
    uint32_t place = index - runtime.subject.test->prefix;
    uint64_t *slot =
        runtime.subject.test->calls[index].thread
            ? (uint64_t *)(OUT_SLOTS_BASE + (place * (size_t)MAX_ARITY + at) * OUT_SLOT_SIZE)
            : calls_storage(sizeof *slot, owner_of(index, at));
    *slot = results_unwritten(param);
    return slot;
}

__attribute__((noinline)) static bool build_argument(uint32_t index, uint32_t at,
                                                     const struct param *params, duet_word *word)
{
    const struct param *param = &params[at];
    const struct call *call = &runtime.subject.test->calls[index];
    const struct argument *slots = &call->arguments[param->slot];
    struct argument_plan plan = argument_plan_of(runtime.subject.api, call, params, at);
    uint16_t owner = owner_of(index, at);
    switch (plan.shape) {
    case ARGUMENT_VALUE:
        return evaluate(&param->type, *slots, owner, word);
    case ARGUMENT_STRUCT:
    case ARGUMENT_BOXED:
        *word = (uintptr_t)calls_storage(plan.size, owner);
        for (uint32_t i = 0; i < plan.elements; i++)
            if (!fill_element(&param->type, &call->arguments[param_element_slot(param, i)], owner,
                              (char *)*word + (size_t)i * param->type.size))
                return false;
        break;
    case ARGUMENT_STORAGE:
        *word = (uintptr_t)calls_storage(plan.size, owner);
        break;
    case ARGUMENT_OUT_SCALAR:
        *word = (uintptr_t)make_out_scalar(index, at, param);
        break;
    case ARGUMENT_OUT_BYTES:
        *word = (uintptr_t)memset(calls_storage(plan.size, owner), UNWRITTEN_BYTE, plan.size);
        break;
    }
    return true;
}

static bool all_zero(const char *bytes, size_t size)
{
    return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static bool reports_failure(const struct type *result, duet_word returned)
{
    if (result->kind == TYPE_INT || result->kind == TYPE_ENUM)
        return (int64_t)returned < 0;
    return result->kind != TYPE_VOID && !returned;
}

/* Either 0 or 1 may mean success, but a larger number is an error code. */
static bool fails_to_open(const struct type *result, duet_word returned)
{
    return reports_failure(result, returned) ||
           ((result->kind == TYPE_INT || result->kind == TYPE_ENUM) && returned > 1);
}

/* Some initialisers report success as 0 and some as 1. So a positive result counts as a failure
 * only if the storage is still zero. */
static bool initialised(const struct function *function, duet_word returned, duet_word storage)
{
    size_t size = class_storage(&runtime.subject.api->classes[function->product.index]);
    bool ambiguous =
        returned && (function->result.kind == TYPE_INT || function->result.kind == TYPE_ENUM);
    return !reports_failure(&function->result, returned) &&
           !(ambiguous && all_zero((const char *)storage, size));
}

static bool is_written(const struct function *function)
{
    return function->product_param != NO_PARAM &&
           api_params(runtime.subject.api, function->params)[function->product_param].passing ==
               PASS_OUT;
}

static bool is_unwritten(const struct function *function, duet_word value)
{
    const struct param *params = api_params(runtime.subject.api, function->params);
    return is_written(function) &&
           value ==
               type_fit(&function->product, results_unwritten(&params[function->product_param]));
}

/* A handle in a struct has no invalid value by its type. So one that a call was to write is valid
 * if the call wrote it, and did not leave it zero while returning something else. */
static bool is_valid_wrapped(const struct function *function, duet_word value, duet_word returned)
{
    if (!is_written(function))
        return value != type_fit(&function->product, UINT64_MAX);
    return !is_unwritten(function, value) &&
           (value || !returned || function->result.kind == TYPE_BOOL);
}

static struct variable product_of(const struct function *function, const duet_word *words,
                                  duet_word returned)
{
    duet_word value = returned;
    if (function->product_param != NO_PARAM) {
        const struct param *param =
            &api_params(runtime.subject.api, function->params)[function->product_param];
        value = words[function->product_param];
        if (param->passing == PASS_STORAGE)
            return (struct variable){value, initialised(function, returned, value)};
        if (param->passing == PASS_OUT)
            value = calls_load(&param->type, (const void *)value);
    }
    const struct object_class *class = &runtime.subject.api->classes[function->product.index];
    if (class->is_wrapped)
        return (struct variable){value, is_valid_wrapped(function, value, returned)};
    if (class->is_integer)
        return (struct variable){value, (int64_t)value >= 0 && !is_unwritten(function, value)};
    return (struct variable){value, value && value != UINTPTR_MAX};
}

static void consume(const struct call *call, const struct layout *layout)
{
    FOR_EACH_BIT (i, layout->consumed) {
        struct argument argument = call->arguments[layout->params[i].slot];
        if (argument.form == FORM_VARIABLE) {
            JOURNAL(runtime.subject.variables[argument.value]);
            runtime.subject.variables[argument.value].live = false;
        }
    }
}

/* Does what C code would do with no call: gives a zeroed struct, or sets the fields of one. */
static duet_word act_for_caller(uint32_t index, const struct layout *layout, const duet_word *words)
{
    if (layout->function->role == ROLE_STORAGE)
        return (uintptr_t)calls_storage(
            class_storage(&runtime.subject.api->classes[layout->function->product.index]),
            owner_of(index, MAX_ARITY));
    for (uint32_t i = 1; i < layout->count && words[0]; i++) {
        const struct param *field = &layout->params[i];
        memcpy((char *)words[0] + field->offset, &words[i],
               field->type.kind == TYPE_INT ? field->type.size : sizeof(void *));
    }
    return 0;
}

void calls_make(uint32_t index, struct call_result *result)
{
    const struct call *call = &runtime.subject.test->calls[index];
    const struct layout *layout = &layouts[call->function];
    const struct function *function = layout->function;
    duet_word words[MAX_ARITY + 1], returned;
    runtime.subject.variables[index] = (struct variable){0};
    runtime.subject.returned[index].count = 0;
    result->state = CALL_SKIPPED;
    for (uint32_t i = 0; i < layout->count; i++)
        if (!(has_bit(layout->words, i) ? evaluate_word(call->arguments[i], &words[i])
                                        : build_argument(index, i, layout->params, &words[i])))
            return;
    if (UNLIKELY(function->result.kind == TYPE_STRUCT))
        words[layout->count] =
            (uintptr_t)calls_storage(function->result.size, owner_of(index, MAX_ARITY));
    if (UNLIKELY(layout->consumed))
        consume(call, layout);

    result->state = CALL_UNFINISHED;
    runtime.engine.current->call_frame = (uintptr_t)words;
    runtime.callbacks.made[runtime.log.thread] = (struct callback_log){0};
    returned = UNLIKELY(!function_is_declared(function)) ? act_for_caller(index, layout, words)
                                                         : layout->stub(words);
    results_capture(index, layout, words, returned, result);
    if (function->product.kind != TYPE_VOID)
        runtime.subject.variables[index] = product_of(function, words, returned);
    else if (UNLIKELY(function->role == ROLE_STARTUP))
        runtime.subject.variables[index].value = reports_failure(&function->result, returned);
    else if (UNLIKELY(function->opens))
        runtime.subject.variables[index].value = fails_to_open(&function->result, returned);
    result->state = CALL_RETURNED;
}
