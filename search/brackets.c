#include "search/brackets.h"

#include "search/check.h"
#include "search/corpus.h"
#include "search/guards.h"
#include "search/prefix.h"
#include "search/probe.h"
#include "search/supply.h"

enum { RELEASE_ATTEMPTS = 3, INNER_ATTEMPTS = 16, MAX_INNER = 12, EXTENSION_ODDS = 2 };

/* Its calls are numbered as if they followed the prefix. */
struct bracket {
    uint32_t length;
    struct call calls[MAX_THREAD_CALLS];
};

/* Draws a call to follow the bracket's. If the first made an object, it has to use that. */
static bool draw_next(struct search *search, struct bracket *bracket, uint32_t function)
{
    struct scope *scope = &search->scope;
    uint32_t first = search->test.prefix;
    bool makes = search->api->functions[bracket->calls->function].product.kind != TYPE_VOID;
    struct call *call = &bracket->calls[bracket->length];
    scope->thread = 1;
    for (uint32_t i = 0; i < bracket->length; i++) {
        search->test.calls[first + i] = bracket->calls[i];
        search->test.calls[first + i].thread = 1;
        scope->usable[scope->length++] = makes && !i;
    }
    bool drawn =
        search_may_call(search, function) &&
        gen_call(&search->gen, scope, function, rng_below(search_rng(search), DRAW_ANY + 1), call);
    scope->thread = 0;
    scope->length = first;
    gen_place(search->api, call, 0);
    return drawn && (!makes || call_uses(search->api, call, first));
}

/* Runs the bracket and the call that was drawn for it. Returns whether that call ended well, and
 * released the lock or left it alone as `releases` asks. */
static bool next_runs(struct search *search, const struct bracket *bracket, bool releases)
{
    struct test *test = &search->test;
    runner_rewind();
    memcpy(&test->calls[test->prefix], bracket->calls, (bracket->length + 1) * sizeof(struct call));
    const struct call_run *run = runner_call(test, test->prefix, NULL, SEQUENTIAL_BUDGET);
    if (run->end != CALL_END_HOLDS_LOCK)
        return false;
    for (uint32_t i = 1; i <= bracket->length; i++) {
        run = runner_call(test, test->prefix + i, NULL, SEQUENTIAL_BUDGET);
        if (run->end != CALL_END_CLEAN)
            return false;
    }
    return (run->locks_held < 0) == releases;
}

static bool close_bracket(struct search *search, struct bracket *bracket)
{
    uint32_t count = search->api->function_count, start = rng_below(search_rng(search), count);
    for (uint32_t i = 0; i < count * RELEASE_ATTEMPTS; i++) {
        if (draw_next(search, bracket, (start + i) % count) && next_runs(search, bracket, true)) {
            facts_learn(&search->facts[(start + i) % count].releases_lock, true);
            bracket->length++;
            return true;
        }
    }
    return false;
}

bool brackets_can_close(struct search *search, const struct call *call)
{
    return close_bracket(search, &(struct bracket){1, {*call}});
}

static bool draw_bracket(struct search *search, const struct call *call, struct bracket *bracket)
{
    *bracket = (struct bracket){1, {*call}};
    unsigned attempts =
        search->request->calls > 2 && !rng_one_in(search_rng(search), 4) ? INNER_ATTEMPTS : 0;
    while (attempts-- && bracket->length == 1) {
        int function = supply_random_function(search);
        bracket->length +=
            function != NO_FUNCTION && gen_may_race(&search->gen, (uint32_t)function) &&
            draw_next(search, bracket, (uint32_t)function) && next_runs(search, bracket, false);
    }
    return close_bracket(search, bracket);
}

static bool draw_single(struct search *search, struct bracket *single)
{
    int function = supply_random_function(search);
    single->length = 1;
    return function != NO_FUNCTION && gen_may_race(&search->gen, (uint32_t)function) &&
           gen_call(&search->gen, &search->scope, (uint32_t)function, DRAW_SHARED, single->calls);
}

static void place(struct search *search, const struct bracket *bracket, uint32_t thread)
{
    struct test *test = &search->test;
    uint32_t offset = test->concurrent;
    for (uint32_t i = 0; i < bracket->length; i++) {
        struct call *call = &test->calls[test->prefix + test->concurrent++];
        *call = bracket->calls[i];
        for (struct argument *argument = call->arguments; argument < call->arguments + MAX_SLOTS;
             argument++)
            if (argument->form == FORM_VARIABLE && argument->value >= test->prefix)
                argument->value += offset;
        gen_place(search->api, call, thread);
    }
}

void brackets_race(struct search *search, const struct call *call)
{
    struct bracket first, second;
    if (search->request->calls < 2 || !draw_bracket(search, call, &first) ||
        !((rng_one_in(search_rng(search), 3) && draw_single(search, &second)) ||
          draw_bracket(search, call, &second)))
        return;
    search->test.concurrent = search->test.observers = 0;
    place(search, &first, 1);
    place(search, &second, 2);
    if (gen_valid(&search->gen, &search->scope) && guards_allow_test(search))
        check_test(search, check_scale_budget(PAIR_BUDGET), false);
    search->test.concurrent = 0;
}

/* Returns a random function that has been seen to keep a lock for another to release, or
 * NO_FUNCTION. It draws no random number if there is none. */
static int choose_opener(struct search *search)
{
    int chosen = NO_FUNCTION;
    for (uint32_t i = 0, count = 0; i < search->api->function_count; i++)
        if (search->facts[i].lends_lock && search->api->functions[i].product.kind == TYPE_OBJECT &&
            search_may_call(search, i) && rng_one_in(search_rng(search), ++count))
            chosen = (int)i;
    return chosen;
}

/* Draws a call on what the prefix's call number `opener` has made, or on something newer. The
 * `last` one releases the lock. */
static bool draw_inner(struct search *search, uint32_t opener, bool last, struct call *call)
{
    for (uint32_t attempt = 0; attempt < search->api->function_count * RELEASE_ATTEMPTS;
         attempt++) {
        int index = supply_random_function(search);
        if (index == NO_FUNCTION || search->facts[index].lends_lock ||
            search->facts[index].releases_lock != last ||
            !gen_call(&search->gen, &search->scope, (uint32_t)index,
                      rng_below(search_rng(search), DRAW_ANY + 1), call))
            continue;
        for (uint32_t made = opener; made < (last ? opener + 1 : search->test.prefix); made++)
            if (call_uses(search->api, call, made))
                return true;
    }
    return false;
}

bool brackets_extend_prefix(struct search *search)
{
    struct call call;
    int function = choose_opener(search);
    if (function == NO_FUNCTION || !rng_one_in(search_rng(search), EXTENSION_ODDS) ||
        !supply_objects(search, (uint32_t)function, DRAW_ANY) ||
        search->test.prefix + MAX_INNER + 2 > MAX_PREFIX ||
        !gen_call(&search->gen, &search->scope, (uint32_t)function, DRAW_ANY, &call))
        return false;
    uint32_t opener = search->test.prefix, inner = 1 + rng_below(search_rng(search), MAX_INNER);
    enum novelty novelty = NOVELTY_NONE;
    int locks_held = 0;
    bool goes_on = call_run_goes_on(prefix_try(search, &call, NULL), &locks_held);
    for (uint32_t i = 0; goes_on && locks_held && i <= inner; i++) {
        struct coverage coverage = {0};
        prefix_accept(search);
        goes_on = draw_inner(search, opener, i == inner, &call) &&
                  call_run_goes_on(prefix_try(search, &call, &coverage), &locks_held);
        enum novelty seen = goes_on ? probe_learn(search, &call, &coverage) : NOVELTY_NONE;
        novelty = MAX(novelty, seen);
    }
    if (!goes_on || locks_held) {
        search->test.prefix = opener;
        prefix_rebuild(search);
        return false;
    }
    prefix_accept(search);
    if (novelty)
        corpus_add(search, NULL, novelty);
    return true;
}
