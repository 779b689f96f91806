#include "runner/calls/callbacks.h"

#include "runner/calls/conduct.h"
#include "runner/calls/results.h"
#include "runner/calls/tokens.h"
#include "runner/calls/turns.h"
#include "runner/fiber/engine.h"
#include "runner/memory/allocation.h"
#include "runner/state.h"

enum {
    MAX_KEY = 64,
    RESOURCE_SIZE = 64,
    RELEASE_BITS = 4,
    RELEASE_BUCKETS = 16,
    MAX_RELEASES = 15
};

void callbacks_begin_execution(void)
{
    runtime.callbacks.background = runtime.callbacks.releases = runtime.callbacks.unlocked = 0;
    runtime.callbacks.all_made = runtime.callbacks.settled = 0;
    runtime.callbacks.looping = 0;
}

static uint64_t filter_of(uint32_t callback)
{
    return (uint64_t)1 << callback % 64;
}

static bool is_destructor(const struct call *call)
{
    return runtime.subject.api->functions[call->function].role == ROLE_DESTRUCTOR;
}

/* Returns a filter of the callbacks that a call passes from the parameter `first` on: itself, or in
 * objects that were made with them. */
static uint64_t passed_by(const struct call *call, uint32_t first)
{
    struct range range = runtime.subject.api->functions[call->function].params;
    const struct param *params = api_params(runtime.subject.api, range);
    uint64_t passed = 0;
    for (const struct param *param = params + first; param < params + range.count; param++) {
        struct argument argument = call->arguments[param->slot];
        if (argument.form == FORM_VARIABLE)
            passed |= passed_by(&runtime.subject.test->calls[argument.value], 1);
        else if (param->type.kind == TYPE_CALLBACK && argument.value)
            passed |= filter_of(param->type.index);
    }
    return passed;
}

enum handover callbacks_handover(void)
{
    const struct test *test = runtime.subject.test;
    const struct call *calls = test_concurrent(test);
    if (test->concurrent != 2 || calls[1].thread != 1 || !is_destructor(&calls[1]) ||
        runtime.execution.history.outcome.results[1].state != CALL_RETURNED)
        return HANDOVER_NONE;
    uint64_t handed = passed_by(calls, 1);
    return handed & runtime.callbacks.settled                 ? HANDOVER_SETTLED
           : handed && !(handed & runtime.callbacks.all_made) ? HANDOVER_ABANDONED
                                                              : HANDOVER_NONE;
}

/* Keys that a test made are strings. Any other pointer is known only by its first word. */
static uint64_t key_of(const struct param *param, duet_word word)
{
    if (param->type.kind < TYPE_STRING || !word)
        return word;
    const struct block *block = heap_find(word);
    const char *bytes = (const char *)word;
    size_t limit = block ? MIN(MAX_KEY, block->start + block->size - word) : MAX_KEY;
    if (param->type.kind != TYPE_STRING && !tokens_hold(word) && !(block && block->owner))
        limit = MIN(limit, sizeof(uint64_t));
    size_t length = strnlen(bytes, limit);
    uint64_t key = 0;
    for (size_t i = 0; i < length; i++)
        key = key * 31 + (unsigned char)bytes[i];
    return key;
}

static duet_word compare(const struct callback *callback, const duet_word *words)
{
    const struct param *params = api_params(runtime.subject.api, callback->params);
    uint64_t a = key_of(&params[0], words[0]), b = key_of(&params[1], words[1]);
    return callback->role == CALLBACK_EQUAL ? a == b : (duet_word)((a > b) - (a < b));
}

static duet_word allocate(const struct callback *callback, const duet_word *words)
{
    const struct param *params = api_params(runtime.subject.api, callback->params);
    size_t size = 1, kept = 0;
    const struct block *old = NULL;
    for (uint32_t i = 0; i < callback->params.count; i++) {
        if (params[i].type.kind == TYPE_INT)
            size *= words[i];
        else if (heap_find(words[i]) && heap_find(words[i])->owner == OWNER_CALLBACK)
            old = heap_find(words[i]);
    }
    void *memory = calls_storage(size, OWNER_CALLBACK);
    kept = old ? MIN(old->size, size) : 0;
    return (uintptr_t)(kept ? memcpy(memory, (const void *)old->start, kept) : memory);
}

/* Memory from an allocating callback is really freed. Any thread may be the one to release an
 * item, so releases are counted for the outcome as a whole. */
static void release(const struct callback *callback, const duet_word *words, uintptr_t pc)
{
    const struct param *params = api_params(runtime.subject.api, callback->params);
    for (uint32_t i = 0; i < callback->params.count; i++) {
        const struct block *block = params[i].type.kind == TYPE_TOKEN ? heap_find(words[i]) : NULL;
        if (block && block->owner == OWNER_CALLBACK && block->start == words[i]) {
            allocation_free((void *)words[i], pc);
            return;
        }
    }
    if (!tokens_hold(words[0]))
        return;
    uint64_t shift = (words[0] - TOKENS_BASE) / TOKEN_SIZE % RELEASE_BUCKETS * RELEASE_BITS;
    if ((runtime.callbacks.releases >> shift & MAX_RELEASES) < MAX_RELEASES)
        runtime.callbacks.releases += (uint64_t)1 << shift;
}

/* A leading out-parameter asks for a resource, which a race may well make once more
 * than needed; that callback is not recorded. */
static bool provide(const struct callback *callback, const duet_word *words)
{
    const struct param *params = api_params(runtime.subject.api, callback->params);
    if (!callback->params.count || params[0].passing != PASS_OUT ||
        params[0].type.kind != TYPE_TOKEN || !words[0])
        return false;
    *(void **)words[0] = calls_storage(RESOURCE_SIZE, OWNER_CALLBACK);
    return true;
}

static void record(unsigned index, const duet_word *words)
{
    const struct callback *callback = &runtime.subject.api->callbacks[index];
    const struct param *params = api_params(runtime.subject.api, callback->params);
    uint64_t hash = index;
    for (uint32_t i = 0; i < callback->params.count; i++)
        if (params[i].passing == PASS_VALUE)
            hash = hash_mix(hash, results_hash_value(&params[i].type, words[i]));
    struct callback_log *log = &runtime.callbacks.made[runtime.log.thread];
    runtime.callbacks.all_made |= filter_of(index);
    if (callback->hears_cancellation)
        runtime.callbacks.settled |= filter_of(index);
    if (runtime.log.thread >= FIRST_BACKGROUND) {
        runtime.callbacks.background += hash_mix(hash, 1);
        return;
    }
    int current = execution_current_call(&runtime.execution, runtime.log.thread);
    if (current != NO_CALL && is_destructor(&test_concurrent(runtime.subject.test)[current]))
        runtime.callbacks.settled |= filter_of(index);
    uint64_t *kept = callback->result.kind == TYPE_VOID ? &log->hash : &log->questions;
    *kept = hash_mix(*kept, hash);
    log->count++;
}

/* Returns the set of the current call, or the empty one if it has not let go of a lock. */
static unsigned note_break(uintptr_t pc)
{
    int current = execution_current_call(&runtime.execution, runtime.log.thread);
    if (current == NO_CALL || !conduct_has_let_go())
        return 0;
    unsigned call = (unsigned)current;
    if (!has_bit(runtime.callbacks.unlocked, call))
        runtime.callbacks.unlocked_at[call] = runtime.execution.trace.visible_count;
    runtime.callbacks.unlocked |= bit(call);
    if (runtime.order && has_bit(runtime.order->split, call))
        turns_suspend(pc);
    return bit(call);
}

void callbacks_note_poll(uintptr_t pc)
{
    unsigned call = note_break(pc);
    runtime.callbacks.looping |= call;
}

void callbacks_note_relock(uintptr_t pc)
{
    int current = execution_current_call(&runtime.execution, runtime.log.thread);
    if (current != NO_CALL && has_bit(runtime.callbacks.looping, (unsigned)current) &&
        !runtime.engine.current->locks_held)
        note_break(pc);
}

unsigned callbacks_split_calls(void)
{
    const struct trace *trace = &runtime.execution.trace;
    unsigned split = 0;
    FOR_EACH_BIT (call, runtime.callbacks.unlocked) {
        for (uint32_t i = runtime.callbacks.unlocked_at[call];
             i < trace->visible_count && !has_bit(split, call); i++)
            if ((trace->events[trace->visible[i]].flags & EVENT_ACQUIRES) &&
                !runner_is_systems(trace->events[trace->visible[i]].address) &&
                execution_call_at(&runtime.execution, trace->visible[i]) == (int)call)
                split |= bit(call);
    }
    return split;
}

EXPORTED duet_word duet_callback(unsigned index, unsigned answer, const duet_word *words)
{
    const struct callback *callback = &runtime.subject.api->callbacks[index];
    const struct param *params = api_params(runtime.subject.api, callback->params);
    switch (callback->role) {
    case CALLBACK_HASH:
        return key_of(params, words[0]);
    case CALLBACK_COMPARE:
    case CALLBACK_EQUAL:
        return compare(callback, words);
    case CALLBACK_ALLOCATE:
        return allocate(callback, words);
    case CALLBACK_RELEASE:
        release(callback, words, CALLER_PC);
        return 0;
    case CALLBACK_PREDICATE:
        note_break(CALLER_PC);
        return answer;
    case CALLBACK_NOTIFY:
        break;
    }
    if (provide(callback, words))
        return answer;
    record(index, words);
    note_break(CALLER_PC);
    if (callback->result.kind < TYPE_STRING)
        return callback->result.kind == TYPE_FLOAT ? 0 : answer;
    return callback->params.count && params[0].type.kind == callback->result.kind ? words[0] : 0;
}
