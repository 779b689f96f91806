#include "protocol/failure_log.h"

#include "base/bits.h"
#include "model/test_print.h"

#include <stdarg.h>

struct failure_record *failure_log_append(struct failure_log *log)
{
    uint32_t index = log->appended > MAX_FAILURES ? MAX_FAILURES : log->appended++;
    if (index >= MAX_FAILURES)
        return NULL;
    log->records[index].result = result_unknown(REASON_WORKER_DIED);
    return &log->records[index];
}

/* A stream on memory ends its text only if there is room, so the last byte is kept for that. */
static FILE *open_text(char *text, size_t size)
{
    text[size - 1] = '\0';
    return fmemopen(text, size - 1, "w");
}

/* Returns whether all of the text fitted. */
static bool close_text(FILE *out)
{
    bool fits = !ferror(out);
    return fclose(out) == 0 && fits;
}

bool record_write(struct failure_record *record, const struct api *api, const struct test *test,
                  const struct schedule *schedule)
{
    FILE *out = open_text(record->schedule, sizeof record->schedule);
    schedule_print(out, schedule);
    bool schedule_fits = close_text(out) && !schedule->lacks_sites;
    out = open_text(record->test, sizeof record->test);
    test_print(out, api, test);
    bool test_fits = close_text(out);
    if (!test_fits || !schedule_fits)
        record_conclude(record, result_unknown(REASON_LIMIT),
                        "its %s is longer than the limit of %d KiB",
                        test_fits ? "schedule" : "test",
                        (test_fits ? SCHEDULE_TEXT_SIZE : TEST_TEXT_SIZE) >> 10);
    return test_fits && schedule_fits;
}

bool record_take(struct failure_record *record)
{
    return atomic_compare_exchange_strong(&record->state, &(enum record_state){RECORD_PENDING},
                                          RECORD_TAKEN);
}

void record_conclude(struct failure_record *record, struct result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(record->message, sizeof record->message, format, arguments);
    va_end(arguments);
    record->result = result;
    record->state = RECORD_TAKEN;
}

/* In the pool a trace is followed by its events, and those by its stacks. */
static struct failure_trace *point_at_arrays(struct failure_trace *trace, char *stored)
{
    trace->events = (struct traced_event *)(stored + sizeof *trace);
    trace->stacks = (struct stack_snapshot *)(trace->events + trace->event_count);
    return trace;
}

bool failure_log_store_trace(struct failure_log *log, struct failure_record *record,
                             const struct failure_trace *trace)
{
    size_t events = trace->event_count * sizeof *trace->events,
           stacks = trace->stack_count * sizeof *trace->stacks,
           size = sizeof *trace + events + stacks;
    record->trace = atomic_fetch_add(&log->pool_used, size);
    if (record->trace + size > TRACE_POOL_SIZE)
        return false;
    char *stored = log->pool + record->trace;
    struct failure_trace *copy = point_at_arrays(memcpy(stored, trace, sizeof *trace), stored);
    memcpy(copy->events, trace->events, events);
    memcpy(copy->stacks, trace->stacks, stacks);
    return true;
}

void failure_log_read(struct failure_log *log, const struct failure_record *record,
                      struct failure *failure)
{
    char *stored = log->pool + record->trace;
    failure->test = record->test;
    failure->schedule = record->schedule;
    failure->signature = record->signature;
    failure->count = record->count;
    failure->tests = record->tests;
    failure->first = record->first;
    failure->stored = record->stored;
    failure->expected = record->expected;
    point_at_arrays(memcpy(&failure->trace, stored, sizeof failure->trace), stored);
}
