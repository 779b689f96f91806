#include "search/context.h"

#include "base/memory.h"
#include "model/test_print.h"
#include "search/code_log.h"
#include "search/corpus.h"
#include "search/exchange.h"
#include "search/exploration.h"
#include "search/failure_sink.h"
#include "search/judge.h"
#include "search/pace.h"
#include "search/pairs.h"
#include "search/prospects.h"
#include "search/recipes.h"
#include "search/runaways.h"

#include <stdlib.h>

struct search *search_new(const struct worker_channel *channel, uint64_t seed)
{
    static const struct search_request no_request = {.shards = 1};
    const struct request *request = &channel->input->request;
    struct search *search = memory_reserve(sizeof *search);
    bool searching = request->job == JOB_SEARCH;
    search->api = &channel->input->api;
    search->request = searching ? &request->search : &no_request;
    search->memory = request->memory;
    search->input = &channel->input->lines;
    search->shared = channel->output;
    search->facts = channel->output->feedback.facts;
    search->statistics =
        searching ? &channel->slot->statistics : memory_reserve(sizeof *search->statistics);
    search->status = &channel->slot->status;
    search->budget = (struct budget){.limited = searching,
                                     .earlier_cpu_seconds = search->statistics->cpu_seconds};
    search->scope.test = &search->test;
    gen_start(&search->gen, search->api, search->facts, seed);
    search->gen.guards = &channel->output->feedback.guards;
    search->judge = judge_new(search, request->job == JOB_REPLAY);
    search->explorer = explorer_new();
    search->failure_sink = failure_sink_new(search);
    search->code_log = code_log_new();
    search->passed_tests.limit = 1 << 16;
    search->pace = pace_new();
    search->prober = prober_new();
    search->recipes = recipes_new();
    search->runaways = runaways_new();
    search->footprints = footprints_new();
    search->prospects = prospects_new();
    search->corpus = corpus_new();
    search->exchange = exchange_new();
    search->pair_selector = pair_selector_new();
    return search;
}

bool search_may_call(const struct search *search, uint32_t function)
{
    const struct function *described = &search->api->functions[function];
    return function_callable(described) && described->role != ROLE_SETUP &&
           !search->shared->subject.missing[function] &&
           search->shared->control.crashes[function] < MAX_CRASHES;
}

bool search_defines(const struct search *search, const struct test *test,
                    char message[MESSAGE_SIZE])
{
    for (uint32_t i = 0; i < test_length(test); i++) {
        uint32_t function = test->calls[i].function;
        if (search->shared->subject.missing[function]) {
            snprintf(message, MESSAGE_SIZE, "no source or library defines %s",
                     search->api->functions[function].name);
            return false;
        }
    }
    return true;
}

void search_note_ending(struct search *search, uint32_t function, const struct ending *ending)
{
    char *note = search->statistics->functions[function].note;
    if (result_has_reason(ending->result, REASON_UNMODELLED) && !note[0])
        memcpy(note, ending->message, MESSAGE_SIZE);
}

const char *search_describe_ending(const struct ending *ending)
{
    return result_has_reason(ending->result, REASON_BUDGET) ? "does not return within its budget"
                                                            : ending->message;
}

void search_list_test(struct search *search)
{
    char *text = test_text(search->api, &search->test);
    line_buffer_add(&search->shared->lines, text);
    free(text);
}
