#include "search/seeds.h"

#include "model/test_parse.h"
#include "search/budget.h"
#include "search/prefix.h"
#include "search/probe.h"

static bool frees(const struct trace *trace)
{
    for (uint32_t i = 0; i < trace->event_count; i++)
        if (trace->events[i].kind == EVENT_FREE)
            return true;
    return false;
}

/* Adds the point before the prefix's last call, which is `next`. */
static void add_point(struct search *search, const struct call *next, enum novelty novelty)
{
    struct call varied = *next;
    gen_vary(search->api, &varied, false);
    search->test.prefix--;
    corpus_add_focus(search, next, 0, novelty);
    if (novelty == NOVELTY_CODE)
        corpus_add_focus(search, &varied, 0, NOVELTY_PATH);
    search->test.prefix++;
}

/* A call that goes wrong is dropped, with the calls that depend on it. */
static void load_seed(struct search *search, struct test *seed)
{
    prefix_clear(search);
    while (search->test.prefix < seed->prefix && !budget_spent(search)) {
        struct coverage coverage = {0};
        const struct call *call = &seed->calls[search->test.prefix];
        const struct call_run *run =
            search_may_call(search, call->function) ? prefix_append(search, call, &coverage) : NULL;
        if (!run) {
            test_remove(search->api, seed, search->test.prefix);
            continue;
        }
        bool novel = probe_learn(search, call, &coverage) == NOVELTY_CODE;
        add_point(search, call, novel || frees(&run->trace) ? NOVELTY_CODE : NOVELTY_PATH);
    }
    corpus_add(search, NULL, NOVELTY_PATH);
}

void seeds_load(struct search *search)
{
    struct test seed;
    char error[MESSAGE_SIZE];
    FOR_EACH_LINE (text, search->input)
        if (test_parse_sequence(search->api, text, &seed, error))
            load_seed(search, &seed);
}
