#include "search/effort.h"

#include "base/bits.h"

enum {
    COST_OF_ALL_PAIRS = 20000000, /* at first; a part of the cost so far adds to it */
    GROWTH_SHARE = 4,
    DEEP_SHARE = 4,
    MOST_BUDGETS = 16 /* a test has one for each memory model and scheduler, and for its faults */
};

/* The look is longer in a small API, and as the search goes on. */
static uint64_t first_look(const struct search *search)
{
    uint64_t functions = search->api->function_count;
    return MAX(GLANCE_BUDGET, (COST_OF_ALL_PAIRS + runner_cost() / GROWTH_SHARE) /
                                  (functions * (functions + 1) / 2));
}

void effort_begin(struct search *search, uint64_t budget)
{
    struct effort *effort = &search->effort;
    if (!search->budget.limited ||
        (search->request->source != TESTS_GENERATED && !search->request->is_thrifty))
        return;
    bool is_glance = budget <= GLANCE_BUDGET;
    uint64_t look = is_glance ? GLANCE_BUDGET : first_look(search);
    bool is_deep =
        !is_glance && (look >= budget || DEEP_SHARE * effort->deep_cost <= runner_cost());
    effort->end_of_look = runner_cost() + look;
    effort->end = runner_cost() + MAX(look, is_deep ? MOST_BUDGETS * budget : 0);
}

bool effort_end(struct search *search)
{
    struct effort *effort = &search->effort;
    bool is_whole = !effort->is_cut;
    uint64_t beyond = effort->end ? runner_cost() - MIN(runner_cost(), effort->end_of_look) : 0;
    *effort = (struct effort){.deep_cost = effort->deep_cost + beyond};
    return is_whole;
}
