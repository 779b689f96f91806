#include "search/lines.h"

#include "runner/modules.h"
#include "search/prefix.h"
#include "search/strategies.h"

#include <inttypes.h>

enum { SEQUENCES = 4000, MAX_ROUNDS = 4, COMPOSE_EFFORT = 100000000, LINE_SIZE = 1 << 18 };

static char line[LINE_SIZE];
static FILE *out;

static void begin_line(void)
{
    line[0] = '\0';
    out = fmemopen(line, sizeof line - 1, "w");
}

static void end_line(void)
{
    fclose(out);
    sheet_add(&worker.board->answers, line);
}

void lines_list_test(void)
{
    begin_line();
    test_print(out, worker.api, &worker.test);
    end_line();
}

void lines_compose(void)
{
    for (unsigned i = 0; i < SEQUENCES && engine.effort < COMPOSE_EFFORT; i++) {
        prefix_clear();
        if (!prefix_start_up())
            continue;
        for (unsigned rounds = 1 + rng_below(&worker.gen.rng, MAX_ROUNDS); rounds--;)
            guided_grow(i % MAX_ROUNDS != 0);
        lines_list_test();
    }
}

/* A worker that dies leaves the line that it had with the empty answer, and the next goes on. */
static void answer_each(void (*answer)(const char *text))
{
    uint32_t number = 0, answered = 0;
    FOR_EACH_LINE (text, &worker.board->answers)
        answered++;
    if (answered < worker.board->cursor) {
        sheet_add(&worker.board->answers, "");
        answered++;
    }
    FOR_EACH_LINE (text, &worker.board->given) {
        if (number++ < answered)
            continue;
        worker.board->cursor = number;
        worker.tally->witness = (int)number;
        begin_line();
        answer(text);
        end_line();
    }
}

static void transcribe(const char *text)
{
    static char texts[MAX_CALLS][RESULT_TEXT_SIZE];
    char reason[REASON_SIZE];
    if (!test_parse_sequence(worker.api, text, &worker.test, reason))
        return;
    runner_reset(&worker.test);
    subject.texts = texts;
    for (uint32_t i = 0; i < worker.test.prefix && worker_may_call(worker.test.calls[i].function);
         i++) {
        struct result result;
        enum call_end end = runner_call(i, &result, NULL, SEQUENTIAL_BUDGET);
        bool any = worker.api->functions[worker.test.calls[i].function].weakness == WEAK_ANY;
        fputs(i ? "\t" : "", out);
        if (end != CALL_END_CLEAN) {
            fprintf(out, "!%s", prefix_describe_end(end));
            return;
        }
        fputs(any || !texts[i][0] ? "-" : texts[i], out);
    }
}

void lines_transcribe(void)
{
    answer_each(transcribe);
}

static void write_block(uintptr_t pc)
{
    fprintf(out, "%" PRIx64 " ", modules_encode(pc));
}

static void cover(const char *text)
{
    char reason[REASON_SIZE];
    if (!test_parse(worker.api, text, &worker.test, reason) || !runner_prepare(&worker.test))
        return;
    for (uint32_t i = worker.test.prefix; i < worker.test.prefix + worker.test.concurrent; i++) {
        struct result result;
        struct coverage coverage;
        if (i == worker.test.prefix ||
            worker.test.calls[i].thread != worker.test.calls[i - 1].thread)
            runner_rewind();
        fprintf(out, "%s ", worker.api->functions[worker.test.calls[i].function].name);
        runner_call(i, &result, &coverage, SEQUENTIAL_BUDGET);
    }
}

void lines_cover(void)
{
    coverage_watch(write_block);
    answer_each(cover);
}
