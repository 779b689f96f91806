#include "worker/transcribe.h"

#include "model/test_parse.h"
#include "worker/items.h"

static void write_results(struct search *search, char (*texts)[RESULT_TEXT_SIZE], FILE *out)
{
    const struct test *test = &search->test;
    for (uint32_t i = 0; i < test->prefix && search_may_call(search, test->calls[i].function);
         i++) {
        search->status->function = (int)test->calls[i].function;
        const struct call_run *run = runner_call(test, i, NULL, SEQUENTIAL_BUDGET);
        search->status->function = NO_FUNCTION;
        bool weak = search->api->functions[test->calls[i].function].weakness == WEAK_ANY;
        fputs(i ? "\t" : "", out);
        if (run->end != CALL_END_CLEAN) {
            fprintf(out, "%c%s", run->ending->result.state == RESULT_UNKNOWN ? '?' : '!',
                    prefix_describe_end(run->end, run->ending));
            return;
        }
        fputs(weak || !texts[i][0] ? "-" : texts[i], out);
    }
}

static void transcribe(struct search *search, const char *line, FILE *out)
{
    char texts[MAX_CALLS][RESULT_TEXT_SIZE], error[MESSAGE_SIZE];
    if (!test_parse_sequence(search->api, line, &search->test, error))
        return;
    runner_reset();
    runner_describe_results(texts);
    write_results(search, texts, out);
    runner_describe_results(NULL);
}

void transcribe_job(struct search *search)
{
    items_answer_lines(search, transcribe);
}
