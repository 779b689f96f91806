#include "runner/calls/results.h"

#include "base/bits.h"
#include "base/hash.h"
#include "model/test_print.h"
#include "runner/calls/tokens.h"
#include "runner/fiber/engine.h"

#include <inttypes.h>

#define KNOWN_VARIABLE ((uint64_t)1 << 56)
#define KNOWN_ARGUMENT ((uint64_t)2 << 56)

enum {
    SMALL_NUMBER = 1 << 16,
    MAX_STRING = 1 << 16,
    SHOWN_BYTES = 40,
    CELL_BYTES = 200,
    BYTEWISE_WORDS = 8,
    MAX_FRESH = (MAX_CONCURRENT + MAX_OBSERVERS) * MAX_VALUES, /* all that follow a prefix */
    OWNER_SHIFT = 32,
    REUSE_SHIFT = 48,
};

static uintptr_t fresh_pointers[MAX_FRESH];
static uint64_t fresh_numbers[MAX_FRESH];

struct capture {
    struct call_result *result;
    struct returned_pointers *returned;
    FILE *out; /* the output stream for the text, or NULL */
    bool needs_comma, overflows;
};

enum value_mode { EXACT, UNWRITTEN, UNREADABLE, BYTEWISE, FRESH };

static inline void push(struct capture *capture, uint64_t value, enum value_mode mode)
{
    struct call_result *result = capture->result;
    capture->overflows = result->count == MAX_VALUES;
    if (capture->overflows)
        return;
    result->unwritten |= (uint32_t)(mode == UNWRITTEN) << result->count;
    result->unreadable |= (uint32_t)(mode == UNREADABLE) << result->count;
    result->bytewise |= (uint32_t)(mode == BYTEWISE) << result->count;
    result->fresh |= (uint32_t)(mode == FRESH) << result->count;
    result->values[result->count++] = value;
}

/* Starts the next item of the text. Returns the output stream, or NULL when no text is wanted. */
static inline FILE *begin_item(struct capture *capture)
{
    if (UNLIKELY(capture->out)) {
        fputs(capture->needs_comma ? ", " : "", capture->out);
        capture->needs_comma = true;
    }
    return capture->out;
}

/* Starts the part of a cell that is for a parameter or, with NO_PARAM, for the callbacks. */
static inline void begin_part(struct capture *capture, int param)
{
    if (UNLIKELY(capture->out) && runtime.subject.cells) {
        fprintf(capture->out, param == NO_PARAM ? "\tc:" : "\t%d:", param);
        capture->needs_comma = false;
    }
}

/* If a concurrent call consumes the variable, the schedule decides whether it still stands for its
 * object. */
static bool is_consumed_concurrently(uint32_t index)
{
    const struct call *calls = test_concurrent(runtime.subject.test);
    for (const struct call *call = calls; call < calls + runtime.subject.test->concurrent; call++) {
        struct range range = runtime.subject.api->functions[call->function].params;
        for (const struct param *param = api_params(runtime.subject.api, range); range.count--;
             param++)
            if (param->consumes && call->arguments[param->slot].form == FORM_VARIABLE &&
                call->arguments[param->slot].value == index)
                return true;
    }
    return false;
}

static bool is_known_variable(uint32_t index, const struct type *type, uint64_t value)
{
    const struct type *product =
        &runtime.subject.api->functions[runtime.subject.test->calls[index].function].product;
    return runtime.subject.variables[index].live &&
           runtime.subject.variables[index].value == value && !is_consumed_concurrently(index) &&
           runtime.subject.api->classes[product->index].is_integer ==
               (type->kind == TYPE_OBJECT && runtime.subject.api->classes[type->index].is_integer);
}

/* Returns EXACT for a pointer or handle that the test knows, and otherwise FRESH. If the subject
 * has freed one of the test's objects and got its memory again, a pointer into it may mean either,
 * so it is UNREADABLE. */
static enum value_mode identify(const struct type *type, uint64_t value, uint64_t *identity)
{
    bool handle = type->kind == TYPE_OBJECT && runtime.subject.api->classes[type->index].is_integer;
    *identity = value;
    if (handle ? (int64_t)value < 0
               : value + SMALL_NUMBER < 2 * (uint64_t)SMALL_NUMBER || tokens_hold(value))
        return EXACT;
    const struct block *block = handle ? NULL : heap_find(value);
    uint64_t reuses = block ? block->reuses : 0;
    for (uint32_t i = 0; i < runtime.subject.test->prefix; i++) {
        bool reused = UNLIKELY(reuses) && heap_find(runtime.subject.variables[i].value) == block;
        if (reused || is_known_variable(i, type, value)) {
            *identity = KNOWN_VARIABLE | i;
            return reused ? UNREADABLE : EXACT;
        }
    }
    *identity |= reuses << REUSE_SHIFT;
    if (reuses || !block || !block->owner || block->owner == OWNER_CALLBACK)
        return FRESH;
    *identity = KNOWN_ARGUMENT | (uint64_t)block->owner << OWNER_SHIFT | (value - block->start);
    return EXACT;
}

static struct {
    uint32_t count;
    uint64_t identities[MAX_FRESH];
} described;

void results_forget_described(void)
{
    described.count = 0;
}

static uint32_t described_number(uint64_t identity)
{
    uint32_t at = 0;
    while (at < described.count && described.identities[at] != identity)
        at++;
    if (at == described.count && at < MAX_FRESH)
        described.identities[described.count++] = identity;
    return at + 1;
}

static void print_pointer(FILE *out, uint64_t value, uint64_t identity, bool known)
{
    if (!known && runtime.subject.cells)
        fprintf(out, FRESH_POINTER "%" PRIx64, identity);
    else if (!known && runtime.subject.text_start)
        fprintf(out, "new object %u", described_number(identity));
    else if (!known)
        fputs("a new object", out);
    else if (identity >> 56 == KNOWN_VARIABLE >> 56)
        test_print_variable(out, runtime.subject.api, runtime.subject.test, (uint32_t)identity);
    else if (identity >> 56 == KNOWN_ARGUMENT >> 56)
        fprintf(out, "an argument of call %d", (heap_find(value)->owner - 1) / (MAX_ARITY + 1) + 1);
    else if (tokens_hold(value))
        fprintf(out, "item%" PRIu64, (value - TOKENS_BASE) / TOKEN_SIZE);
    else if (value)
        fprintf(out, "%" PRId64, value);
    else
        fputs("NULL", out);
}

/* Returns false when the string has been freed, as one that the caller only borrows may be. */
static bool measure_string(const char *text, size_t *length)
{
    const struct block *block = heap_find((uintptr_t)text);
    if (heap_holds((uintptr_t)text) && (!block || block->freed))
        return false;
    *length = strnlen(text, block ? block->start + block->size - (uintptr_t)text : MAX_STRING);
    return true;
}

static void print_bytes(FILE *out, const char *bytes, size_t length)
{
    size_t shown = runtime.subject.cells ? CELL_BYTES : SHOWN_BYTES;
    size_t skipped = length > shown ? MIN(MAX(runtime.subject.text_start, 1) - 1, length) : 0;
    fputs(skipped ? "..." : "", out);
    test_print_string(out, bytes + skipped, MIN(length - skipped, shown));
    fputs(length - skipped > shown ? "..." : "", out);
}

static void capture_string(struct capture *capture, const char *text, FILE *out)
{
    size_t length = 0;
    bool readable = measure_string(text, &length);
    push(capture, readable ? hash_bytes(1, text, length) : 0, readable ? EXACT : UNREADABLE);
    if (out && readable)
        print_bytes(out, text, length);
    else if (out)
        fputs("a freed string", out);
}

static void capture_pointer(struct capture *capture, const struct type *type, uint64_t value,
                            FILE *out)
{
    uint64_t identity;
    if (capture->returned->count < MAX_ARITY)
        capture->returned->pointers[capture->returned->count++] = value;
    if (type->kind == TYPE_STRING && value + SMALL_NUMBER >= 2 * (uint64_t)SMALL_NUMBER) {
        capture_string(capture, (const char *)value, out);
        return;
    }
    enum value_mode mode = identify(type, value, &identity);
    push(capture, identity, mode);
    if (out)
        print_pointer(out, value, identity, mode != FRESH);
}

static inline void capture_scalar(struct capture *capture, const struct type *type, uint64_t value)
{
    if (type->kind == TYPE_VOID)
        return;
    FILE *out = begin_item(capture);
    if (type->kind >= TYPE_STRING) {
        capture_pointer(capture, type, value, out);
        return;
    }
    push(capture, value, EXACT);
    if (UNLIKELY(out))
        test_print_literal(out, runtime.subject.api, type, value);
}

static size_t written_length(const char *bytes, size_t size)
{
    while (size && (unsigned char)bytes[size - 1] == UNWRITTEN_BYTE)
        size--;
    return size;
}

/* A field that is an array has the kind of a buffer, and its whole size. */
static void capture_struct(struct capture *capture, const struct type *type, const char *memory)
{
    const struct param *fields = api_params(runtime.subject.api, type->members);
    FILE *out = begin_item(capture);
    capture->needs_comma = false;
    if (out)
        fputc('{', out);
    for (const struct param *field = fields; field < fields + type->members.count; field++) {
        const char *at = memory + field->offset;
        size_t size = field->type.size;
        if (field->type.kind == TYPE_VOID)
            continue;
        if (!written_length(at, size)) {
            push(capture, 0, UNWRITTEN);
            continue;
        }
        if (out) {
            fprintf(begin_item(capture), ".%s = ", field->name);
            capture->needs_comma = false;
        }
        if (field->passing == PASS_VALUE) {
            capture_scalar(capture, &field->type, calls_load(&field->type, at));
            continue;
        }
        size = field->type.is_signed ? strnlen(at, size) : size;
        push(capture, hash_bytes(1, at, size), EXACT);
        if (out)
            print_bytes(begin_item(capture), at, size);
    }
    capture->needs_comma = true;
    if (out)
        fputc('}', out);
}

static void capture_buffer(struct capture *capture, const char *bytes)
{
    const struct block *block = heap_find((uintptr_t)bytes);
    size_t length = block->freed ? 0 : written_length(bytes, block->size),
           head = BYTEWISE_WORDS * sizeof(uint64_t);
    for (size_t i = 0; i < BYTEWISE_WORDS; i++)
        push(capture, ((const uint64_t *)bytes)[i], block->freed ? UNREADABLE : BYTEWISE);
    push(capture, length > head ? hash_bytes(1, bytes + head, length - head) : 0,
         length > head ? EXACT : UNWRITTEN);
    if (capture->out && length)
        print_bytes(begin_item(capture), bytes, length);
}

static inline void capture_out(struct capture *capture, const struct param *param,
                               const void *memory)
{
    if (param->type.kind == TYPE_BUFFER)
        capture_buffer(capture, memory);
    else if (param->type.kind == TYPE_STRUCT)
        capture_struct(capture, &param->type, memory);
    else if (*(const uint64_t *)memory != results_unwritten(param))
        capture_scalar(capture, &param->type, calls_load(&param->type, memory));
    else if (param->type.kind != TYPE_VOID)
        push(capture, 0, UNWRITTEN);
}

static void capture_callbacks(struct capture *capture)
{
    const struct callback_log *log = &runtime.callbacks.made[runtime.log.thread];
    begin_part(capture, NO_PARAM);
    push(capture, log->hash, EXACT);
    capture->result->questions = log->questions;
    if (capture->out && log->count)
        fprintf(begin_item(capture), "%u callback%s", log->count, log->count > 1 ? "s" : "");
    if (capture->out && log->count && runtime.subject.text_start)
        fprintf(capture->out, " with arguments #%03" PRIx64, (log->hash + log->questions) % 0x1000);
}

void results_capture(uint32_t index, const struct layout *layout, const duet_word *words,
                     duet_word returned, struct call_result *result)
{
    const struct call *call = &runtime.subject.test->calls[index];
    const struct function *function = layout->function;
    const struct param *params = layout->params;
    struct capture capture = {result, &runtime.subject.returned[index], NULL, false, false};
    result->count = result->unwritten = result->unreadable = result->bytewise = result->fresh = 0;
    result->questions = 0;
    if (UNLIKELY(runtime.subject.texts)) {
        memset(runtime.subject.texts[index], 0, RESULT_TEXT_SIZE);
        capture.out = fmemopen(runtime.subject.texts[index], RESULT_TEXT_SIZE - 1, "w");
    } else if (UNLIKELY(runtime.subject.cells)) {
        memset(runtime.subject.cells[index], 0, CELL_TEXT_SIZE);
        capture.out = fmemopen(runtime.subject.cells[index], CELL_TEXT_SIZE - 1, "w");
    }
    if (function->result.kind == TYPE_STRUCT)
        capture_struct(&capture, &function->result, (const char *)words[layout->count]);
    else
        capture_scalar(&capture, &function->result, returned);
    FOR_EACH_BIT (i, layout->outs) {
        begin_part(&capture, (int)i);
        if (call->arguments[params[i].slot].form != FORM_EXPRESSION)
            capture_out(&capture, &params[i], (const void *)words[i]);
    }
    if (runtime.subject.api->callback_count)
        capture_callbacks(&capture);
    if (UNLIKELY(capture.out))
        fclose(capture.out);
    if (UNLIKELY(capture.overflows) && call->thread)
        engine_limit("gives back more values than duet can compare");
}

uint64_t results_hash_value(const struct type *type, duet_word word)
{
    struct call_result result;
    struct returned_pointers returned;
    memset(&result, 0, offsetof(struct call_result, values));
    returned.count = 0;
    capture_scalar(&(struct capture){&result, &returned, NULL, false, false}, type, word);
    return result.fresh || result.unreadable || !result.count ? 1 : result.values[0];
}

/* An object that a concurrent call releases may come back to any other call, as memory does from
 * malloc. So its pointer gets a number of its own. */
void results_number(uint32_t index, struct call_result *result)
{
    bool released = is_consumed_concurrently(index);
    FOR_EACH_BIT (at, result->fresh) {
        uint32_t seen = released ? MAX_FRESH : 0;
        while (seen < runtime.subject.fresh_count && fresh_pointers[seen] != result->values[at])
            seen++;
        uint64_t number = seen < runtime.subject.fresh_count ? fresh_numbers[seen]
                                                             : (uint64_t)index * MAX_VALUES + at;
        if (seen == runtime.subject.fresh_count && seen < MAX_FRESH) {
            fresh_pointers[runtime.subject.fresh_count] = result->values[at];
            fresh_numbers[runtime.subject.fresh_count++] = number;
        }
        result->values[at] = number;
    }
}
