#include "report/reproducer/preempt.h"

#include "base/bits.h"
#include "report/reproducer/heading.h"

#include <inttypes.h>

EMBED(preempt_text, "report/reproducer/preempt.in.c");
EMBED(parallel_text, "report/reproducer/parallel.in.c");

enum { MAX_TURNS = 64 };
enum { FORCED_FAULTS = 1 << FAULT_ALLOCATION | 1 << FAULT_TIMEOUT | 1 << FAULT_SPURIOUS_WAKEUP };

const char *preempt_parallel_need(const struct finding *finding)
{
    FOR_EACH (const struct turn, turn, finding->turns)
        if (turn->splits_instruction)
            return "two cores in one instruction at once";
    return finding->memory ? "weak memory" : NULL;
}

const char *preempt_unforceable_need(const struct finding *finding)
{
    if (has_bit(finding->faults, FAULT_WEAK_CAS))
        return fault_name(FAULT_WEAK_CAS);
    if (preempt_parallel_need(finding))
        return finding->faults & FORCED_FAULTS ? "a fault beside weak memory or a split instruction"
                                               : NULL;
    return finding->turns->len > MAX_TURNS ? intern_printf("%u turns", finding->turns->len) : NULL;
}

/* ThreadSanitizer sees a race without a preemption. */
bool preempt_is_offered(const struct finding *finding)
{
    return (finding->turns->len || finding->memory) && finding->kind != KIND_DATA_RACE &&
           !preempt_unforceable_need(finding);
}

static void put_turn(GString *out, const struct turn *turn)
{
    if (turn->thread > MAX_TEST_THREADS)
        g_string_append_printf(out, "    {.thread = BACKGROUND + %u",
                               turn->thread - MAX_TEST_THREADS - 1);
    else
        g_string_append_printf(out, "    {.thread = %u", turn->thread);
    if (turn->file) {
        g_autofree char *file = g_strescape(turn->file, NULL);
        g_string_append_printf(out, ", .file = \"%s\", %s, .count = %u", file,
                               turn->line ? intern_printf(".line = %u", turn->line)
                                          : intern_printf(".offset = %#" PRIx64, turn->offset),
                               turn->count);
    }
    g_string_append(out, "},\n");
}

static char *parallel_source(const struct draft *draft)
{
    const struct test *test = draft->test;
    GString *out = g_string_new(NULL);
    g_string_append_printf(
        out,
        "/* Starts the threads of duet's finding %s on separate cores at once, on Linux:\n *\n",
        draft->finding->id);
    heading_put_build_line(out, draft, true);
    g_string_append_printf(
        out,
        " * The bug takes %s, so it shows only in some rounds.\n */\nenum { THREADS = %u };\n\n%s",
        preempt_parallel_need(draft->finding), test_concurrent(test)[test->concurrent - 1].thread,
        parallel_text);
    return g_string_free(out, false);
}

char *preempt_source(const struct draft *draft, const struct expectation *expectation)
{
    const struct finding *finding = draft->finding;
    if (!preempt_is_offered(finding))
        return NULL;
    if (preempt_parallel_need(finding))
        return parallel_source(draft);
    GString *out = g_string_new(NULL);
    g_string_append_printf(
        out, "/* Forces the schedule of duet's finding %s on real threads, on x86-64 Linux:\n *\n",
        finding->id);
    heading_put_build_line(out, draft, true);
    g_string_append_printf(
        out,
        " * The library's sources must be the ones in which it was found, and be built with -g.\n "
        "*/\n"
        "enum { BACKGROUND = %d, PROCESSORS = %d }; /* the library's first thread; what it is told "
        "*/\n"
        "enum { FAILED_ALLOCATION = %d, TIMEOUT = %d, SPURIOUS_WAKEUP = %d }; /* what the bug "
        "takes */\n"
        "enum { KEPT_LOCK = %d, STRAY_UNLOCK = %d }; /* what it does */\n\n"
        "/* Each thread runs until it comes to the place for the count'th time, or else to its "
        "end. */\n"
        "static const struct {\n    int thread;\n    const char *file;\n    unsigned line, offset, "
        "count;\n} turns[] = {\n",
        MAX_TEST_THREADS + 1, PROCESSORS, has_bit(finding->faults, FAULT_ALLOCATION),
        has_bit(finding->faults, FAULT_TIMEOUT), has_bit(finding->faults, FAULT_SPURIOUS_WAKEUP),
        expectation->checks_locks, finding->kind == KIND_LOCK_MISUSE && !expectation->checks_locks);
    FOR_EACH (const struct turn, turn, finding->turns)
        put_turn(out, turn);
    g_string_append_printf(out, "};\n\n%s", preempt_text);
    return g_string_free(out, false);
}
