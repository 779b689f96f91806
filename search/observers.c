#include "search/observers.h"

#include "base/bits.h"
#include "search/effort.h"
#include "search/pace.h"

enum { CALLS_PER_READER = 12, MAX_SEQUENCES = 64, SLOW_OBSERVER = OBSERVER_BUDGET / 16 };

static uint32_t first_observer(const struct test *test)
{
    return test->prefix + test->concurrent;
}

static struct result result_of(const struct call_run *run)
{
    if (run->end == CALL_END_BLOCKED || result_has_reason(run->ending->result, REASON_BUDGET))
        return result_fail(KIND_HANG);
    return run->end == CALL_END_HOLDS_LOCK ? result_not_runnable(REASON_MISUSE)
                                           : run->ending->result;
}

void observers_run(struct search *search, const struct replayable *replayable,
                   struct observation *observation)
{
    const struct test *test = &search->test;
    uint64_t budget = (uint64_t)OBSERVER_BUDGET * runner_budget_factor();
    observation->inputs = replayable_run(replayable, test)->history.inputs;
    observation->last = result_pass();
    observation->blocked = observation->slow = false;
    for (observation->count = 0;
         observation->count < test->observers && result_passed(observation->last);
         observation->count++) {
        uint32_t index = first_observer(test) + observation->count;
        double start = pace_start_call(search, test->calls[index].function);
        const struct call_run *run = runner_call(test, index, NULL, budget);
        pace_charge_call(search, test->calls[index].function, start);
        observation->results[observation->count] = run->result;
        observation->last = result_of(run);
        observation->blocked = run->end == CALL_END_BLOCKED;
        observation->slow |= run->work > SLOW_OBSERVER;
        observation->inputs = run->inputs;
    }
}

static bool may_observe(const struct search *search, uint32_t function)
{
    enum role role = search->api->functions[function].role;
    return search_may_call(search, function) && !pace_holds_back(search, function) &&
           !search->facts[function].lends_lock && !search->api->functions[function].statistic &&
           !api_runs_beside_nothing(search->api, &search->api->functions[function]) &&
           (role == ROLE_OPERATION || role == ROLE_DESTRUCTOR || role == ROLE_CONSTRUCTOR);
}

static bool is_reader(const struct search *search, uint32_t function)
{
    const struct facts *facts = &search->facts[function];
    return facts->returns && !facts->mutates && !facts->blocks &&
           search->api->functions[function].role == ROLE_OPERATION;
}

/* Returns the first of the test's observers that ends badly or changes the state, or their count.
 */
static uint32_t first_false_reader(struct search *search, struct replayable *serial)
{
    const struct test *test = &search->test;
    struct observation observation;
    uint64_t state = replayable_state(serial, test).hash;
    observers_run(search, serial, &observation);
    if (!result_passed(observation.last))
        return observation.count - 1;
    if (runner_state_hash(first_observer(test)) == state)
        return test->observers;
    replayable_run(serial, test);
    uint32_t at = 0;
    for (; at + 1 < test->observers; at++) {
        runner_call(test, first_observer(test) + at, NULL, OBSERVER_BUDGET);
        if (runner_state_hash(first_observer(test)) != state)
            break;
    }
    search->facts[test->calls[first_observer(test) + at].function].mutates = true;
    return at;
}

/* Lists the calls that change nothing and end well after a serial order. Returns how many. */
static uint32_t gather_readers(struct search *search, struct replayable *serial,
                               struct call readers[MAX_READERS])
{
    struct test *test = &search->test;
    uint32_t count = 0, functions = 0;
    for (uint32_t function = 0; function < search->api->function_count; function++)
        functions += may_observe(search, function) && is_reader(search, function);
    uint32_t share = MIN(MAX(2 * MAX_READERS / (functions + 2), 1), CALLS_PER_READER);
    for (uint32_t function = 0; function < search->api->function_count; function++)
        if (may_observe(search, function) && is_reader(search, function))
            count += gen_observers(&search->gen, test, function, readers + count,
                                   MIN(share, MAX_READERS - count));
    while (count && !pace_is_overdue(search)) {
        test->observers = count;
        memcpy(&test->calls[first_observer(test)], readers, count * sizeof *readers);
        uint32_t at = first_false_reader(search, serial);
        if (at == count)
            break;
        memmove(readers + at, readers + at + 1, (--count - at) * sizeof *readers);
    }
    return pace_is_overdue(search) ? 0 : count;
}

static bool choose_mutator(struct search *search, struct observer_choice *choice)
{
    struct test *test = &search->test;
    uint32_t count = search->api->function_count;
    while (choice->next_function < count && choice->sequences < MAX_SEQUENCES) {
        uint32_t function = (choice->first_function + choice->next_function++) % count;
        if (!may_observe(search, function) || is_reader(search, function))
            continue;
        /* The next test that needs observers goes on from here. */
        if (choice->sequences && !choice->wants_all && effort_is_spent(search)) {
            choice->first_function = function;
            return false;
        }
        test->observers = gen_observers(&search->gen, test, function,
                                        &test->calls[first_observer(test)], MAX_MUTATORS);
        if (!test->observers)
            continue;
        if (search->api->functions[function].role != ROLE_DESTRUCTOR) {
            memcpy(&test->calls[test_length(test)], choice->readers,
                   choice->reader_count * sizeof *choice->readers);
            test->observers += choice->reader_count;
        }
        choice->sequences++;
        return true;
    }
    return false;
}

bool observers_choose(struct search *search, struct observer_choice *choice,
                      struct replayable *serial, bool first)
{
    if (choice->given)
        return first;
    if (choice->wants_all)
        pace_hurry(search, false);
    if (pace_is_overdue(search)) {
        effort_cut(search);
        return false;
    }
    if (first) {
        choice->next_function = choice->sequences = 0;
        choice->reader_count = gather_readers(search, serial, choice->readers);
        search->test.observers = choice->reader_count;
    }
    return (first && choice->reader_count) || choose_mutator(search, choice);
}
