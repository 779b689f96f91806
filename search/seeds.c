/* Puts each point of the given sequences in line for a visit, with the call that came next as its
 * focus. Points before a call that frees, resizes or runs new code come first. */
#include "search/prefix.h"
#include "search/probe.h"
#include "search/strategies.h"

static bool has_freed(void)
{
    for (const struct event *event = trace.events; event < trace.next; event++)
        if (event->kind == EVENT_FREE)
            return true;
    return false;
}

static void mark_point(const struct call *next, enum novelty novelty)
{
    struct call varied = *next;
    gen_vary(worker.api, &varied, false);
    worker.test.prefix--;
    corpus_add(NULL, next, novelty);
    if (novelty == NOVELTY_CODE)
        corpus_add(NULL, &varied, NOVELTY_PATH);
    worker.test.prefix++;
}

static void sow(struct test *seed)
{
    prefix_clear();
    while (worker.test.prefix < seed->prefix && !worker_spent()) {
        struct coverage coverage = {0};
        const struct call *call = &seed->calls[worker.test.prefix];
        uint64_t path;
        if (!worker_may_call(call->function) || !prefix_append(call, &coverage)) {
            test_remove(worker.api, seed, worker.test.prefix);
            continue;
        }
        bool novel = probe_learn(call, &coverage, &path) == NOVELTY_CODE;
        mark_point(call, novel || has_freed() ? NOVELTY_CODE : NOVELTY_PATH);
    }
    corpus_add(NULL, NULL, NOVELTY_PATH);
}

void seeds_sow(void)
{
    static struct test seed;
    char reason[REASON_SIZE];
    FOR_EACH_LINE (text, &worker.board->given)
        if (test_parse_sequence(worker.api, text, &seed, reason))
            sow(&seed);
}
