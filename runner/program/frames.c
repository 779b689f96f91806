/* Variable-length arrays and the frames of prebuilt code lie below the frames that the hooks tell
 * of. So an address counts as dead only if its owner used it in a frame that has since ended, and
 * has not used it again. */
#include "runner/program/frames.h"

#include "runner/fiber/engine.h"

enum { MAX_MARKS = 1 << 20, MAX_INQUIRIES = 64 };

/* A frame begins or ends. */
static struct mark {
    uintptr_t bottom, top;
    uint32_t event; /* the next one */
    uint16_t thread;
    bool ends;
} marks[MAX_MARKS];
static uint32_t mark_count = MAX_MARKS; /* when it is full, nothing is noted or checked */

void frames_begin(void)
{
    mark_count = 0;
}

/* The rounds of a spin loop are taken out of the trace again, and their marks go with them. */
static void note(uintptr_t bottom, uintptr_t top, bool ends)
{
    if (mark_count == MAX_MARKS)
        return;
    while (mark_count && marks[mark_count - 1].event > trace_length())
        mark_count--;
    marks[mark_count++] = (struct mark){bottom, top, trace_length(), runtime.log.thread, ends};
}

/* A program is compiled with frame pointers, and a hook's own frame starts with its caller's. */
EXPORTED void __tsan_func_entry(void)
{
    const uintptr_t *frame = __builtin_frame_address(0);
    note((uintptr_t)frame, *frame, false);
}

EXPORTED void __tsan_func_exit(void)
{
    const uintptr_t *frame = __builtin_frame_address(0);
    note((uintptr_t)frame, *frame, true);
}

void frames_end_thread(void)
{
    note(0, (uintptr_t)runtime.engine.current->stack_top, true);
}

uint32_t frames_start(uintptr_t address, uint32_t index)
{
    for (const struct mark *mark = marks + mark_count; mark_count < MAX_MARKS && mark-- > marks;)
        if (mark->event <= index && address >= mark->bottom && address < mark->top && mark->bottom)
            return mark->ends ? NO_FRAME : mark->event;
    return NO_FRAME;
}

static bool has_touched(const struct trace *trace, unsigned thread, const struct event *access,
                        uint32_t from, uint32_t to)
{
    for (const struct event *event = trace->events + to; event-- > trace->events + from;)
        if (event->thread == thread && events_overlap(event, access))
            return true;
    return false;
}

/* `count` is the number of marks before the event. */
static bool is_dead(const struct trace *trace, uint32_t index, unsigned owner, uint32_t count)
{
    const struct event *access = &trace->events[index];
    for (const struct mark *mark = marks + count; mark-- > marks;)
        if (mark->thread == owner && access->address >= mark->bottom && access->address < mark->top)
            return mark->ends && !has_touched(trace, owner, access, mark->event, index) &&
                   (!mark->bottom || has_touched(trace, owner, access, 0, mark->event));
    return false;
}

bool frames_find_flaw(const struct trace *trace, struct flaw *flaw)
{
    uintptr_t floors[MAX_THREADS] = {0}; /* all from here up is alive */
    uint32_t count = 0, inquiries = 0;
    for (uint32_t i = 0; i < trace->event_count && mark_count < MAX_MARKS; i++) {
        const struct event *event = &trace->events[i];
        uintptr_t owner = (event->address - STACKS_BASE) / (STACK_SIZE + STACK_GUARD);
        if (owner >= MAX_THREADS || owner == event->thread)
            continue;
        for (const struct mark *mark; count < mark_count && (mark = &marks[count])->event <= i;
             count++)
            floors[mark->thread] = mark->ends ? mark->top : mark->bottom;
        if (event->address >= floors[owner] || inquiries++ >= MAX_INQUIRIES ||
            !is_dead(trace, i, (unsigned)owner, count))
            continue;
        *flaw = (struct flaw){KIND_USE_AFTER_FREE, i,
                              "uses a variable in a stack frame that another thread has left"};
        return true;
    }
    return false;
}
