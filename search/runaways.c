#include "search/runaways.h"

#include "base/bits.h"
#include "base/memory.h"
#include "oracle/oracle.h"

enum { LEAST_BUDGET = 1 << 13, SLACK = 8, MAX_ORDERS = 6, CALL_DOUBLINGS = 3, TEST_DOUBLINGS = 6 };

/* Early in a search, one long call would cost more than all the rest. */
enum { YOUNG_BUDGET = 1 << 15, YOUNG_SHARE = 16 };

struct runaways {
    struct {
        uint64_t longest; /* the most work of a call that has ended, or 0 if none has */
        uint64_t call_overruns, test_overruns;
    } of[API_MAX_FUNCTIONS];
};

struct runaways *runaways_new(void)
{
    return memory_reserve(sizeof(struct runaways));
}

/* The long budget is due at first, and again each time that the overruns have doubled so often. */
static bool is_due(uint64_t overruns, unsigned doublings)
{
    return !overruns ||
           (overruns > 1 && !several_bits(overruns) && lowest_bit(overruns) % doublings == 0);
}

static uint64_t short_budget(const struct search *search, uint32_t function)
{
    uint64_t longest = search->runaways->of[function].longest;
    return longest ? MIN(CALL_BUDGET, LEAST_BUDGET + SLACK * longest) : CALL_BUDGET;
}

uint64_t runaways_call_budget(const struct search *search, uint32_t function)
{
    uint64_t budget = short_budget(search, function);
    return is_due(search->runaways->of[function].call_overruns, CALL_DOUBLINGS)
               ? MIN(CALL_BUDGET, budget + YOUNG_BUDGET + runner_cost() / YOUNG_SHARE)
               : budget;
}

void runaways_note_call(struct search *search, uint32_t function, const struct call_run *run)
{
    uint64_t *longest = &search->runaways->of[function].longest;
    if (run->end == CALL_END_CLEAN)
        *longest = MAX(*longest, run->work + 1);
    search->runaways->of[function].call_overruns +=
        result_has_reason(run->ending->result, REASON_BUDGET);
}

void runaways_note_test(struct search *search, uint32_t function)
{
    search->runaways->of[function].test_overruns++;
}

bool runaways_skip_test(struct search *search)
{
    const struct test *test = &search->test;
    uint64_t budget = 0, *overruns = NULL;
    for (uint32_t i = 0; i < test->concurrent; i++) {
        uint32_t function = test_concurrent(test)[i].function;
        uint64_t *own = &search->runaways->of[function].test_overruns;
        budget += short_budget(search, function);
        overruns = is_due(*own, TEST_DOUBLINGS) ? overruns : own;
    }
    if (!overruns || search->request->source != TESTS_GENERATED)
        return false;
    struct orders orders = orders_of(test, bit(test->concurrent) - 1, NULL);
    for (unsigned count = 0; count < MAX_ORDERS && orders_next(&orders); count++) {
        const struct plan plan = {.work_budget = budget, .order = &orders.order};
        if (result_has_reason(runner_execute(test, &plan)->ending->result, REASON_BUDGET)) {
            ++*overruns;
            return true;
        }
    }
    return false;
}
