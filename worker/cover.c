#include "worker/cover.h"

#include "model/test_parse.h"
#include "worker/items.h"

#include <inttypes.h>

static void write_block(void *out, uintptr_t pc)
{
    fprintf(out, "%" PRIx64 " ", runner_locate(pc));
}

static void cover(struct search *search, const char *line, FILE *out)
{
    struct test *test = &search->test;
    struct coverage coverage;
    char error[MESSAGE_SIZE];
    if (!test_parse(search->api, line, test, error) || !runner_prepare(test))
        return;
    runner_watch_blocks(write_block, out);
    for (uint32_t i = test->prefix; i < test->prefix + test->concurrent; i++) {
        if (i == test->prefix || test->calls[i].thread != test->calls[i - 1].thread)
            runner_rewind();
        fprintf(out, "%s ", search->api->functions[test->calls[i].function].name);
        runner_call(test, i, &coverage, SEQUENTIAL_BUDGET);
    }
    runner_watch_blocks(NULL, NULL);
}

void cover_job(struct search *search)
{
    items_answer_lines(search, cover);
}
