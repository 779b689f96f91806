#include "runner/os/cycles.h"

#include "runner/fiber/queue.h"

#include <sys/auxv.h>

enum { FREE_READS = 8, MAX_LOG_STEP = 40, READ_WORK = 32, VDSO_SIZE = 2 * PAGE_BYTES };

static uintptr_t vdso;

void cycles_start(void)
{
    vdso = getauxval(AT_SYSINFO_EHDR);
    counter_trap();
}

/* A loop that waits for the counter may have no scheduling point, and a signal handler cannot make
 * one. So when a thread keeps reading with none in between, each read moves the time on twice as
 * far as the last. */
static uint64_t read_virtually(void)
{
    static uint64_t last_stretch;
    static unsigned reads;
    uint64_t stretch = hash_mix(runtime.engine.calls, trace_current()->visible_count);
    reads = stretch == last_stretch ? reads + 1 : 0;
    last_stretch = stretch;
    if (reads >= FREE_READS)
        time_pass(INT64_C(1) << MIN(reads - FREE_READS, (unsigned)MAX_LOG_STEP));
    engine_spend(READ_WORK);
    return (uint64_t)time_now();
}

/* The real clocks, which the worker and libc read, need the real counter. */
bool cycles_handle_read(void *context)
{
    if (!counter_is_read(context))
        return false;
    bool real = !runtime.engine.current || *signal_pc(context) - vdso < VDSO_SIZE;
    counter_answer(context, real ? counter_read() : read_virtually());
    return true;
}
