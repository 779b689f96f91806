#include "worker/cover.h"

#include "base/bits.h"
#include "base/table.h"
#include "model/test_parse.h"
#include "worker/items.h"

#include <inttypes.h>

enum { WORD = 4, WRITERS_SHIFT = 16 };

struct covering {
    struct search *search;
    FILE *out;
    struct table users;   /* by word of memory: the calls that touch it, and those that write it */
    struct table written; /* the conflicts that are in the output */
};

typedef void (*access_visitor)(struct covering *covering, const struct event *event, unsigned call);

static void write_block(void *out, uintptr_t pc)
{
    fprintf(out, "%" PRIx64 " ", runner_locate(pc));
}

static void note_user(struct covering *covering, const struct event *event, unsigned call)
{
    *table_at(&covering->users, event->address / WORD) |=
        bit(call) | (event_writes(event->kind) ? bit(call) << WRITERS_SHIFT : 0);
}

/* A conflict is a place in one call, and the function on another thread that it can race with. */
static void write_conflicts(struct covering *covering, const struct event *event, unsigned call)
{
    const struct call *calls = test_concurrent(&covering->search->test);
    uint32_t users = table_get(&covering->users, event->address / WORD);
    FOR_EACH_BIT (other,
                  event_writes(event->kind) ? users % bit(WRITERS_SHIFT) : users >> WRITERS_SHIFT) {
        uint64_t conflict = hash_mix(runner_locate(event->pc), calls[other].function);
        if (calls[other].thread != calls[call].thread &&
            !(*table_at(&covering->written, conflict))++)
            fprintf(covering->out, "%" PRIx64 " ", conflict);
    }
}

/* Runs each thread's calls alone. Locks are left out: they conflict whether or not data does. */
static void visit_accesses(struct covering *covering, access_visitor visit)
{
    const struct test *test = &covering->search->test;
    const struct call *calls = test_concurrent(test);
    struct coverage coverage;
    for (unsigned call = 0; call < test->concurrent; call++) {
        if (!call || calls[call].thread != calls[call - 1].thread)
            runner_rewind();
        const struct trace *trace =
            &runner_call(test, test->prefix + call, &coverage, SEQUENTIAL_BUDGET)->trace;
        for (const struct event *event = trace->events; event < trace->events + trace->event_count;
             event++)
            if (event->size && (event->kind < EVENT_LOCK || event->kind >= EVENT_WAIT) &&
                !runner_is_private(event->address))
                visit(covering, event, call);
    }
}

/* Returns a hash of the path that the second call takes, with or without the first before it.
 */
static uint64_t path_after(const struct test *test, uint32_t first, uint32_t second,
                           bool with_first)
{
    struct coverage coverage = {0};
    runner_rewind();
    if (with_first && runner_call(test, first, NULL, SEQUENTIAL_BUDGET)->end != CALL_END_CLEAN)
        runner_rewind();
    runner_call(test, second, &coverage, SEQUENTIAL_BUDGET);
    return coverage.path;
}

/* A check that is made too early shows only in a state where one call changes the path of another.
 */
static void write_interference(const struct test *test, FILE *out)
{
    for (uint32_t i = 0; test->concurrent == 2 && test_concurrent(test)[1].thread == 2 && i < 2;
         i++) {
        uint32_t first = test->prefix + i, second = test->prefix + 1 - i;
        if (path_after(test, first, second, true) != path_after(test, first, second, false))
            fprintf(out, "%u>%u ", test->calls[first].function, test->calls[second].function);
    }
}

static void cover(void *context, const char *line, FILE *out)
{
    struct covering *covering = context;
    struct search *search = covering->search;
    struct test *test = &search->test;
    char error[MESSAGE_SIZE];
    if (!test_parse(search->api, line, test, error) || !runner_prepare(test))
        return;
    covering->out = out;
    table_clear(&covering->users);
    table_clear(&covering->written);
    for (uint32_t i = 0; i < test->concurrent; i++)
        fprintf(out, "%s ", search->api->functions[test_concurrent(test)[i].function].name);
    runner_watch_blocks(write_block, out);
    visit_accesses(covering, note_user);
    runner_watch_blocks(NULL, NULL);
    visit_accesses(covering, write_conflicts);
    write_interference(test, out);
}

void cover_job(struct search *search)
{
    struct covering covering = {search, .users = {.limit = 1 << 20}, .written = {.limit = 1 << 20}};
    items_answer_lines(search, cover, &covering);
}
