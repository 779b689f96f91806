#include "search/budget.h"

enum { BARREN_ROUNDS = 2000, IDLE_STREAK = 64 };
enum { CHECKS_BETWEEN_CLOCKS = 64, COST_BETWEEN_CLOCKS = 1 << 17 };

double budget_cpu_seconds(struct search *search)
{
    search->statistics->cpu_seconds = search->budget.earlier_cpu_seconds + runner_cpu_seconds();
    return search->statistics->cpu_seconds;
}

struct first_failure budget_so_far(struct search *search)
{
    return (struct first_failure){search->statistics->executions,
                                  budget_cpu_seconds(search) -
                                      search->statistics->cpu_seconds_before_tests};
}

bool budget_finished(struct search *search)
{
    const struct search_request *request = search->request;
    if (++search->budget.checks % CHECKS_BETWEEN_CLOCKS == 0 ||
        runner_cost() > search->budget.cost_at_clock + COST_BETWEEN_CLOCKS) {
        search->budget.cost_at_clock = runner_cost();
        if (budget_cpu_seconds(search) >= request->cpu_seconds)
            search->budget.out_of_time = request->cpu_seconds > 0;
    }
    return budget_spent(search) || search->statistics->tests > request->tests - 1;
}

bool budget_allows_round(struct search *search, uint64_t round)
{
    struct budget *budget = &search->budget;
    const struct statistics *statistics = search->statistics;
    if (budget->tests_seen != statistics->tests)
        budget->last_fruitful_round = round;
    budget->tests_seen = statistics->tests;
    budget->idle_rounds += statistics->tests && round > budget->last_fruitful_round + IDLE_STREAK;
    return !budget_finished(search) && (round < BARREN_ROUNDS || statistics->tests) &&
           statistics->tests + budget->idle_rounds <= search->request->tests - 1 &&
           statistics->executions + budget->idle_rounds <= search->request->executions - 1;
}
