#include "search/code_log.h"

#include "base/memory.h"
#include "base/table.h"

struct code_log {
    struct table reported; /* the places that this worker has logged as unjudged */
    uint32_t count;
    uintptr_t places[MAX_NEW_CODE];
};

struct code_log *code_log_new(void)
{
    struct code_log *log = memory_reserve(sizeof *log);
    log->reported.limit = 4 * MAX_UNJUDGED;
    return log;
}

bool code_log_take(struct search *search, const struct trace *trace, bool repeat)
{
    struct code_log *log = search->code_log;
    struct code_list list = runner_new_code(repeat && !log->reported.count ? NULL : trace);
    log->count = list.count;
    if (list.count)
        memcpy(log->places, list.places, list.count * sizeof *list.places);
    return list.count;
}

void code_log_judged(struct search *search)
{
    struct code_log *log = search->code_log;
    struct feedback *feedback = &search->shared->feedback;
    for (uint32_t i = 0; i < log->count; i++) {
        runner_code_is_judged(log->places[i]);
        if (!search->budget.limited)
            continue;
        uint32_t index = feedback->judged_count++;
        if (index < sizeof feedback->judged / sizeof *feedback->judged)
            feedback->judged[index] = runner_locate(log->places[i]);
    }
    log->count = 0;
}

void code_log_unjudged(struct search *search, uint32_t function, enum reason reason,
                       const char *message)
{
    struct code_log *log = search->code_log;
    struct feedback *feedback = &search->shared->feedback;
    for (uint32_t i = 0; i < log->count && search->budget.limited; i++) {
        if ((*table_at(&log->reported, log->places[i]))++)
            continue;
        uint32_t index = feedback->unjudged_count++;
        if (index >= MAX_UNJUDGED)
            break;
        struct unjudged_code *entry = &feedback->unjudged[index];
        entry->code = runner_locate(log->places[i]);
        entry->function = function;
        entry->reason = reason;
        snprintf(entry->message, sizeof entry->message, "%s", message);
    }
    log->count = 0;
}
