#include "search/worker.h"

#include "runner/effects.h"

enum { BARREN_ROUNDS = 2000, TESTS_BETWEEN_CLOCKS = 64 };

struct worker worker;

double worker_cpu_seconds(void)
{
    double seconds = worker.earlier_cpu_seconds + effects_cpu_seconds();
    if (worker.request->job == JOB_SEARCH)
        worker.tally->cpu_seconds = seconds;
    return seconds;
}

bool worker_finished(void)
{
    static unsigned asked;
    if (++asked % TESTS_BETWEEN_CLOCKS == 0 && worker_cpu_seconds() >= worker.request->cpu_seconds)
        worker.out_of_time = worker.request->cpu_seconds > 0;
    return worker_spent() || worker.tally->tests > worker.request->tests - 1;
}

bool worker_goes_on(uint64_t round)
{
    return !worker_finished() && (round < BARREN_ROUNDS || worker.tally->tests);
}

bool worker_may_call(uint32_t function)
{
    const struct function_tally *tally = &worker.board->functions[function];
    enum role role = worker.api->functions[function].role;
    return function_callable(&worker.api->functions[function]) && role != ROLE_SETUP &&
           !tally->missing && tally->wrecks < MAX_WRECKS;
}

bool worker_defines(const struct test *test, char reason[REASON_SIZE])
{
    for (uint32_t i = 0; i < test_length(test); i++) {
        uint32_t function = test->calls[i].function;
        if (worker.board->functions[function].missing) {
            snprintf(reason, REASON_SIZE, "no source or library defines %s",
                     worker.api->functions[function].name);
            return false;
        }
    }
    return true;
}

void worker_note_ending(uint32_t function)
{
    struct function_tally *tally = &worker.board->functions[function];
    if (engine.ending.end == END_UNMODELLED && !tally->note[0])
        memcpy(tally->note, engine.ending.message, sizeof tally->note);
    if (subject.denied && !tally->note[0])
        strcpy(tally->note,
               "tries to change a file outside the scratch directory, which the sandbox refuses");
    subject.denied = false;
}

/* A stream on memory ends its text only if there is room, so the last byte is kept for that. */
static FILE *open_text(char *text, size_t size)
{
    text[size - 1] = '\0';
    return fmemopen(text, size - 1, "w");
}

bool worker_write_witness(struct witness *witness, const struct test *test,
                          const struct schedule *schedule)
{
    FILE *out = open_text(witness->schedule, sizeof witness->schedule);
    schedule_print(out, schedule);
    fclose(out);
    out = open_text(witness->test, sizeof witness->test);
    test_print(out, worker.api, test);
    bool fits = !ferror(out);
    return fclose(out) == 0 && fits;
}
