#include "search/strategy.h"

#include "search/baselines.h"
#include "search/budget.h"
#include "search/given.h"
#include "search/guided.h"

void search_run(struct search *search)
{
    static void (*const strategies[STRATEGY_COUNT])(struct search *) = {
        [STRATEGY_GUIDED] = guided_search,
        [STRATEGY_BALLERINA] = baseline_ballerina,
        [STRATEGY_RANDOM] = baseline_random,
    };
    switch (search->request->source) {
    case TESTS_GENERATED:
        strategies[search->request->strategy](search);
        break;
    case TESTS_GIVEN:
        given_check_test(search);
        break;
    case TESTS_SUITE:
        given_check_suite(search);
        break;
    }
    budget_cpu_seconds(search);
}
