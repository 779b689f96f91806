#include "worker/items.h"

#include "base/memory.h"

struct failure_record *items_next_record(struct search *search)
{
    struct failure_log *log = &search->shared->failures;
    for (uint32_t index; (index = search->shared->control.cursor++) < failure_log_count(log);) {
        search->status->item = (int)index;
        if (log->records[index].state == RECORD_PENDING)
            return &log->records[index];
    }
    search->status->item = NO_ITEM;
    return NULL;
}

void items_answer_lines(struct search *search,
                        void (*answer)(void *context, const char *line, FILE *out), void *context)
{
    struct line_buffer *answers = &search->shared->lines;
    struct job_control *control = &search->shared->control;
    char *text = memory_reserve(LINE_BUFFER_SIZE + 1);
    uint32_t number = 0, answered = 0;
    FOR_EACH_LINE (line, answers)
        answered++;
    if (answered < control->cursor) {
        line_buffer_add(answers, "");
        answered++;
    }
    FOR_EACH_LINE (line, search->input) {
        if (number++ < answered)
            continue;
        control->cursor = number;
        search->status->item = (int)number;
        text[0] = '\0';
        FILE *out = fmemopen(text, LINE_BUFFER_SIZE, "w");
        answer(context, line, out);
        fclose(out);
        line_buffer_add(answers, text);
    }
}
