/* Each worker numbers its strings in its own way, so prefixes travel as text. */
#include "search/exchange.h"

#include "base/bits.h"
#include "base/memory.h"
#include "model/test_parse.h"
#include "model/test_print.h"
#include "search/budget.h"
#include "search/prefix.h"
#include "search/probe.h"

#include <stdlib.h>

struct exchange {
    uint32_t taken; /* how many of the offers it has looked at */
    bool is_own[MAX_OFFERED_PREFIXES];
    struct test test;
};

struct exchange *exchange_new(void)
{
    return memory_reserve(sizeof(struct exchange));
}

void exchange_offer(struct search *search, const struct call *call)
{
    struct feedback *feedback = &search->shared->feedback;
    struct test *test = &search->exchange->test;
    if (!search->request->exchanges || search->test.prefix == MAX_PREFIX)
        return;
    test_copy(test, &search->test);
    if (call)
        test->calls[test->prefix++] = *call;
    test->concurrent = test->observers = 0;
    char *text = test_text(search->api, test);
    size_t size = strlen(text) + 1;
    uint32_t index = size <= OFFERED_TEXT_SIZE ? feedback->offer_count++ : MAX_OFFERED_PREFIXES;
    if (index < MAX_OFFERED_PREFIXES) {
        search->exchange->is_own[index] = true;
        memcpy(feedback->offers[index].text, text, size);
        feedback->offers[index].written = true;
    }
    free(text);
}

/* The worker that made the offer expands it, so here it is only something to grow from. */
static void take(struct search *search, const struct test *offered)
{
    struct coverage coverage = {0};
    const struct call *last = &offered->calls[offered->prefix - 1];
    for (const struct call *call = offered->calls; call <= last; call++)
        if (!search_may_call(search, call->function))
            return;
    test_copy(&search->test, offered);
    search->test.prefix--;
    prefix_rebuild(search);
    if (search->test.prefix + 1 == offered->prefix && prefix_append(search, last, &coverage) &&
        probe_learn(search, last, &coverage) == NOVELTY_CODE)
        corpus_add(search, NULL, NOVELTY_NONE);
}

/* An offer that is not yet written is skipped, since its worker may have died. */
void exchange_take(struct search *search)
{
    struct exchange *exchange = search->exchange;
    const struct feedback *feedback = &search->shared->feedback;
    char error[MESSAGE_SIZE];
    for (uint32_t count = feedback->offer_count;
         exchange->taken < MIN(count, MAX_OFFERED_PREFIXES) && !budget_spent(search);
         exchange->taken++) {
        const struct offered_prefix *offer = &feedback->offers[exchange->taken];
        if (!exchange->is_own[exchange->taken] && offer->written &&
            test_parse_sequence(search->api, offer->text, &exchange->test, error))
            take(search, &exchange->test);
    }
}
