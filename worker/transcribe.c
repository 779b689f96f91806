/* Two builds lay out their memory differently. So each sequence runs in two layouts of the heap,
 * and a result that changes with them, or that has the address of a static, is marked. */
#include "worker/transcribe.h"

#include "base/bits.h"
#include "model/test_parse.h"
#include "worker/items.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>

enum { MAX_OVERRUNS = 4 }; /* of one function, after which sequences end before it */

struct transcript {
    uint32_t length;               /* the calls that ended cleanly */
    char ending[MESSAGE_SIZE + 1]; /* how the next one did not, or "" */
    char texts[MAX_CALLS][RESULT_TEXT_SIZE];
};

/* A call may know only the variables of those before it, so the prefix grows with the calls. */
static void run_sequence(struct search *search, uint32_t length, bool spread,
                         struct transcript *transcript)
{
    struct test *test = &search->test;
    transcript->ending[0] = '\0';
    runner_reset();
    runner_vary_inputs((struct variation){.inputs = spread ? bit(INPUT_ADDRESS) : 0, .number = 1});
    runner_describe_results(transcript->texts);
    for (test->prefix = 0; test->prefix < length; test->prefix++) {
        uint32_t function = test->calls[test->prefix].function;
        struct function_statistics *counts = &search->statistics->functions[function];
        if (!search_may_call(search, function) || counts->overruns >= MAX_OVERRUNS)
            break;
        search->status->function = (int)function;
        const struct call_run *run = runner_call(test, test->prefix, NULL, SEQUENTIAL_BUDGET);
        search->status->function = NO_FUNCTION;
        counts->overruns += result_has_reason(run->ending->result, REASON_BUDGET);
        if (run->end != CALL_END_CLEAN) {
            snprintf(transcript->ending, sizeof transcript->ending, "%c%s",
                     run->ending->result.state == RESULT_UNKNOWN ? '?' : '!',
                     prefix_describe_end(run->end, run->ending));
            break;
        }
    }
    runner_describe_results(NULL);
    runner_vary_inputs((struct variation){0});
    transcript->length = test->prefix;
}

static bool has_static_address(const char *text)
{
    for (char *end; *text; text = end) {
        Dl_info module;
        uintptr_t number = strtoull(text, &end, text[0] == '0' && text[1] == 'x' ? 16 : 10);
        if (!isdigit((unsigned char)*text))
            end = (char *)text + 1;
        else if (number > UINT32_MAX && dladdr((void *)number, &module))
            return true;
    }
    return false;
}

static void transcribe(void *context, const char *line, FILE *out)
{
    struct search *search = context;
    struct transcript plain, spread;
    char error[MESSAGE_SIZE];
    if (!test_parse_sequence(search->api, line, &search->test, error))
        return;
    run_sequence(search, search->test.prefix, false, &plain);
    run_sequence(search, plain.length, true, &spread);
    for (uint32_t i = 0; i < plain.length; i++) {
        const char *text = plain.texts[i];
        bool weak = search->api->functions[search->test.calls[i].function].weakness == WEAK_ANY;
        bool unsteady =
            (i < spread.length && strcmp(text, spread.texts[i]) != 0) || has_static_address(text);
        fprintf(out, "%s%s%s", i ? "\t" : "", unsteady && !weak ? "~" : "",
                weak || !*text ? "-" : text);
    }
    if (plain.ending[0])
        fprintf(out, "%s%s", plain.length ? "\t" : "", plain.ending);
}

void transcribe_job(struct search *search)
{
    items_answer_lines(search, transcribe, search);
}
