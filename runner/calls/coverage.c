/* The hooks of -fsanitize-coverage=trace-pc,trace-cmp. */
#include "runner/calls/coverage.h"

#include "runner/calls/tokens.h"
#include "runner/fiber/engine.h"
#include "runner/loader/libc.h"

enum { BLOCKS_PER_EVENT = 4, MAX_CASES = 16 };

static block_watcher watcher;
static void *watcher_context;
static uint16_t stamps[COVERAGE_SIZE], stamp; /* the last recording to have each feature */
static uint32_t first_event;                  /* of the recording */

void coverage_watch(block_watcher reached, void *context)
{
    watcher = reached;
    watcher_context = context;
}

enum sighting { SEEN_IN_CALL, SEEN_BEFORE, NEVER_SEEN };

static enum sighting note(uintptr_t feature)
{
    uint16_t *last = &stamps[feature % COVERAGE_SIZE];
    if (*last == stamp)
        return SEEN_IN_CALL;
    enum sighting sighting = *last ? SEEN_BEFORE : NEVER_SEEN;
    runtime.coverage.recording->novel |= sighting == NEVER_SEEN;
    runtime.coverage.recording->path += hash_mix(0, feature);
    *last = stamp;
    return sighting;
}

void coverage_charge_blocks(void)
{
    runtime.coverage.blocks_left = BLOCKS_PER_CHARGE;
    engine_spend(BLOCKS_PER_CHARGE / BLOCKS_PER_EVENT);
}

__attribute__((noinline)) static void note_block(uintptr_t pc)
{
    new_code_note(pc);
    if (runtime.coverage.recording) {
        runtime.coverage.recording->blocks++;
        if (note(pc) != SEEN_IN_CALL && watcher)
            watcher(watcher_context, pc);
    }
    if (!runtime.coverage.blocks_left)
        coverage_charge_blocks();
}

/* Machine code has no hooks for blocks, so its accesses stand in for them. */
static void note_machine_code(void)
{
    const struct area compiled = runtime.modules->code;
    const struct event *event =
        trace_current()->events + (trace_current()->truncated ? 0 : first_event);
    for (; event < runtime.log.next; event++) {
        bool is_compiled = event->pc - compiled.start < compiled.end - compiled.start;
        if (event->pc && !libc_has_code_at(event->pc) &&
            (!is_compiled || (event->flags & EVENT_MACHINE))) {
            runtime.coverage.recording->blocks++;
            note(event->pc);
        }
    }
}

void coverage_record(struct coverage *coverage)
{
    if (runtime.coverage.recording && runtime.cpu.has_machine_code)
        note_machine_code();
    runtime.coverage.recording = coverage;
    runtime.coverage.quiet = coverage ? CODE_STATE_COUNT : CODE_LISTED;
    if (!coverage)
        return;
    coverage->path = coverage->blocks = coverage->comparison_count = coverage->text_count = 0;
    coverage->novel = false;
    stamp = (uint16_t)(stamp % UINT16_MAX + 1);
    first_event = trace_length();
}

EXPORTED void __sanitizer_cov_trace_pc(void)
{
    if (UNLIKELY(!--runtime.coverage.blocks_left ||
                 runtime.code_states[HOOK_PC % CODE_STATES] < runtime.coverage.quiet))
        note_block(HOOK_PC);
}

__attribute__((noinline)) static void note_comparison(struct comparison comparison, uintptr_t pc)
{
    unsigned outcome = comparison.left == comparison.right  ? 1
                       : comparison.left < comparison.right ? 2
                                                            : 3;
    if (note(pc - outcome) != SEEN_IN_CALL &&
        runtime.coverage.recording->comparison_count < MAX_COMPARISONS)
        runtime.coverage.recording->comparisons[runtime.coverage.recording->comparison_count++] =
            comparison;
}

static bool is_constant(const char *text)
{
    return !heap_holds((uintptr_t)text) && !engine_stacks_hold((uintptr_t)text) &&
           !tokens_hold((uintptr_t)text);
}

/* A loop over a long table of names leaves a different sample each time. */
void coverage_note_texts(const char *a, const char *b, size_t limit)
{
    if (is_constant(a) == is_constant(b))
        return;
    struct coverage *coverage = runtime.coverage.recording;
    const char *constant = is_constant(a) ? a : b, *argument = is_constant(a) ? b : a;
    uint32_t number = coverage->text_count++;
    uint64_t at = number < MAX_TEXT_COMPARISONS ? number : hash_mix(stamp, number) % (number + 1);
    if (at >= MAX_TEXT_COMPARISONS)
        return;
    struct text_comparison *text = memset(&coverage->texts[at], 0, sizeof *text);
    limit = MIN(limit, COMPARED_TEXT_SIZE - 1);
    memcpy(text->argument, argument, strnlen(argument, limit));
    memcpy(text->constant, constant, strnlen(constant, limit));
}

#define COMPARISON_HOOK(name, type, constant)                                                      \
    EXPORTED void __sanitizer_cov_trace_##name(type left, type right)                              \
    {                                                                                              \
        if (UNLIKELY(runtime.coverage.recording))                                                  \
            note_comparison((struct comparison){left, right, sizeof(type), constant}, HOOK_PC);    \
    }
#define COMPARISON_HOOKS(size, type)                                                               \
    COMPARISON_HOOK(cmp##size, type, false)                                                        \
    COMPARISON_HOOK(const_cmp##size, type, true)

COMPARISON_HOOKS(1, uint8_t)
COMPARISON_HOOKS(2, uint16_t)
COMPARISON_HOOKS(4, uint32_t)
COMPARISON_HOOKS(8, uint64_t)

/* gcc calls these for floats, whose branches the blocks already show. */
EXPORTED void __sanitizer_cov_trace_cmpf(void)
{
}

EXPORTED void __sanitizer_cov_trace_cmpd(void)
{
}

/* `cases` holds their number, their width in bits, and then each value. */
EXPORTED void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t *cases)
{
    if (!runtime.coverage.recording || note(HOOK_PC - 1) == SEEN_IN_CALL)
        return;
    for (uint64_t i = 0; i < MIN(cases[0], MAX_CASES); i++)
        if (runtime.coverage.recording->comparison_count < MAX_COMPARISONS)
            runtime.coverage.recording
                ->comparisons[runtime.coverage.recording->comparison_count++] =
                (struct comparison){cases[2 + i], value, (uint8_t)(cases[1] / 8), true};
}
