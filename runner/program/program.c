#include "runner/program/program.h"

#include "runner/calls/calls.h"
#include "runner/loader/binary.h"
#include "runner/memory/journal.h"
#include "runner/program/frames.h"
#include "runner/program/uninitialised.h"
#include "runner/state.h"
#include "runner/threads/thread.h"
#include "runner/threads/thread_local.h"

enum { MAX_HANDLERS = 1024, STATUS_MASK = 0xff };

static struct handler {
    void (*function)(void *);
    void *argument;
} handlers[MAX_HANDLERS];
static unsigned handler_count;

static int (*start_main)(void);
static uintptr_t main_pc;
enum { ENDED = 1, PAUSED = 2, RESUMED = 4 };
static uint32_t phase;
static bool may_pause;
static unsigned allowed; /* the visible faults that this execution has asked for */

static char output[OUTPUT_TAIL_SIZE + 1];

void program_note_output(const char *text, size_t size)
{
    size_t length = strlen(output), kept = MIN(length, OUTPUT_TAIL_SIZE - size);
    memmove(output, output + length - kept, kept);
    memcpy(output + kept, text, size);
    output[kept + size] = '\0';
}

const char *program_output(void)
{
    return output;
}

static void enter_phase(uint32_t next, uintptr_t pc)
{
    engine_point(&phase, pc);
    trace_access(EVENT_POST, EVENT_RELEASES, &phase, sizeof phase, pc);
    JOURNAL(phase);
    phase = next;
}

static void await_phase(uint32_t phases, uintptr_t pc)
{
    wait_acquire((struct wait_condition){&phase, phases, true}, FOREVER, EVENT_TAKE, 0, pc);
}

bool runner_program_is_paused(void)
{
    return phase == PAUSED;
}

_Noreturn void program_exit(int status, bool runs_handlers, uintptr_t pc)
{
    if (status & STATUS_MASK)
        engine_fail(KIND_WRONG_RESULT, "exits with the status %d", status & STATUS_MASK);
    if (runs_handlers)
        thread_local_run_destructors();
    while (runs_handlers && handler_count) {
        JOURNAL(handler_count);
        struct handler handler = handlers[--handler_count];
        SUBJECTS(handler.function)(handler.argument);
    }
    enter_phase(ENDED, pc);
    engine_exit_thread();
}

int program_at_exit(void (*handler)(void *), void *argument)
{
    if (!program_is_running())
        return 0;
    if (handler_count == MAX_HANDLERS)
        engine_limit("has too many exit handlers");
    JOURNAL(handler_count);
    JOURNAL(handlers[handler_count]);
    handlers[handler_count++] = (struct handler){handler, argument};
    return 0;
}

/* A test may well assert that a generous timeout does not pass, or that malloc succeeds. */
void program_begin_thread(void)
{
    runtime.engine.current->faults &= ~(unsigned)FAULTS_VISIBLE;
}

/* After pthread_exit in `main`, the process ends with its last thread. */
void program_end_thread(uintptr_t pc)
{
    frames_end_thread();
    if (phase != ENDED &&
        !several_bits(runtime.engine.sets.live & ~(__typeof__(runtime.engine.sets.live))FOREGROUND))
        enter_phase(ENDED, pc);
}

static void *run_main(void *unused)
{
    (void)unused;
    program_exit(start_main(), true, main_pc);
}

EXPORTED void duet_run_program(int (*start)(void), duet_code place)
{
    pthread_t thread;
    start_main = start;
    main_pc = (uintptr_t)place + 1;
    allowed = 0;
    output[0] = '\0';
    may_pause = !runtime.log.thread;
    frames_begin();
    if (phase == PAUSED)
        enter_phase(RESUMED, main_pc);
    else
        thread_create(&thread, false, run_main, NULL, main_pc);
    await_phase(ENDED | PAUSED, main_pc);
}

EXPORTED void duet_fail_assertion(const char *condition)
{
    engine_fail(KIND_WRONG_RESULT, "fails the assertion %s", condition);
}

static void allow(enum fault fault)
{
    allowed |= 1U << fault;
    runtime.engine.current->faults |= runtime.engine.options.faults & 1U << fault;
}

/* The manual offers the rest of the exported functions to programs. */

EXPORTED void duet_start_exploring(void)
{
    if (!may_pause || phase)
        return;
    enter_phase(PAUSED, CALLER_PC);
    await_phase(RESUMED | ENDED, CALLER_PC);
    program_begin_thread();
}

/* A string that has been freed reads as empty. */
EXPORTED char *duet_copy_string(const char *text)
{
    const struct block *block = heap_find((uintptr_t)text);
    size_t length = strnlen(text, block ? block->start + block->size - (uintptr_t)text : SIZE_MAX);
    return memcpy(calls_storage(length + 1, OWNER_CALLBACK), text, length);
}

EXPORTED void duet_allow_timeouts(void)
{
    allow(FAULT_TIMEOUT);
}

EXPORTED void duet_allow_failed_allocations(void)
{
    allow(FAULT_ALLOCATION);
}

EXPORTED int duet_locks_held(void)
{
    return runtime.engine.current->locks_held;
}

EXPORTED int duet_leaked_blocks(void)
{
    return (int)runner_state(0).leaked;
}

void program_conclude(struct execution *execution)
{
    static bool (*const checks[])(const struct trace *, struct flaw *) = {frames_find_flaw,
                                                                          uninitialised_find_flaw};
    struct ending *ending = &runtime.engine.ending;
    struct flaw flaw;
    execution->faults_offered &= ~(unsigned)FAULTS_VISIBLE | allowed;
    if (execution->trace.truncated || ending->result.state == RESULT_UNKNOWN)
        return;
    /* A flaw comes before any crash, and is likely to be its cause. */
    for (size_t i = 0; i < LENGTH(checks); i++) {
        if (!checks[i](&execution->trace, &flaw))
            continue;
        execution->history.ending = ending->result = result_fail(flaw.kind);
        execution->flawed_event = flaw.event;
        ending->thread = execution->trace.events[flaw.event].thread;
        snprintf(ending->message, sizeof ending->message, "%s", flaw.message);
        return;
    }
}
