#include "search/pace.h"

#include "base/bits.h"
#include "base/memory.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_CALLS = 8, SAMPLE_PERIOD = 32, TEST_PERIOD = 8 };

#define NOT_TIMED (-1.0)

/* Most calls take microseconds, and most tests well under a millisecond. */
#define SLOW_CALL_SECONDS 0.0003
#define VERY_SLOW_CALL_SECONDS 0.03 /* more than translating the code of a first call takes */
#define SLOW_USE_SECONDS 0.005
#define HURRIED_TEST_SECONDS 0.01
#define SECONDS_PER_COST 1e-8
#define FAIR_SHARES 2.0

struct pace {
    double total;
    double hurried_until; /* or 0 */
    unsigned weight;      /* how many tests the one that is being timed stands for */
    struct {
        double seconds; /* of its calls alone, and its part of its tests */
        uint64_t starts;
        uint64_t uses, calls, slow_calls; /* of those that were timed */
    } functions[API_MAX_FUNCTIONS];
};

struct pace *pace_new(void)
{
    return memory_reserve(sizeof(struct pace));
}

static bool is_timed(const struct search *search)
{
    return search->budget.limited && search->request->source == TESTS_GENERATED;
}

/* A call may wait without using the processor, so this is real time. The vDSO would read the cycle
 * counter, which traps in a worker. A search with a budget of tests or executions has to repeat
 * itself, so there the cost stands for the time. */
static double now(const struct search *search)
{
    struct timespec time = {0};
    if (search->request->tests || search->request->executions)
        return (double)runner_cost() * SECONDS_PER_COST;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void pace_hurry(struct search *search, bool hurried)
{
    search->pace->hurried_until =
        hurried && is_timed(search) ? now(search) + HURRIED_TEST_SECONDS : 0;
}

bool pace_is_overdue(const struct search *search)
{
    return search->pace->hurried_until > 0 && now(search) > search->pace->hurried_until;
}

static bool is_known_to_be_quick(const struct pace *pace, uint32_t function)
{
    uint64_t uses = pace->functions[function].uses;
    return uses > SAMPLE_PERIOD &&
           pace->functions[function].seconds < SLOW_CALL_SECONDS * (double)uses;
}

double pace_start_test(const struct search *search)
{
    const struct test *test = &search->test;
    struct pace *pace = search->pace;
    bool is_quick = true;
    for (uint32_t i = 0; i < test->concurrent; i++)
        is_quick &= is_known_to_be_quick(pace, test_concurrent(test)[i].function);
    pace->weight = is_quick ? TEST_PERIOD : 1;
    return is_timed(search) && search->statistics->tests % pace->weight == 0 ? now(search)
                                                                             : NOT_TIMED;
}

/* Reading the clock costs as much as a fast call, so only some of those are timed. */
double pace_start_call(struct search *search, uint32_t function)
{
    uint64_t number = search->pace->functions[function].starts++;
    bool sampled =
        number < FIRST_CALLS || number % SAMPLE_PERIOD == 0 || pace_is_slow(search, function);
    return sampled && is_timed(search) ? now(search) : NOT_TIMED;
}

static void charge(struct pace *pace, uint32_t function, double seconds, unsigned weight)
{
    pace->total += weight * seconds;
    pace->functions[function].seconds += weight * seconds;
    pace->functions[function].uses += weight;
}

void pace_charge_call(struct search *search, uint32_t function, double start)
{
    if (start < 0)
        return;
    double seconds = now(search) - start;
    charge(search->pace, function, seconds, 1);
    /* The calls that were not timed are part of the whole, of which slow functions get a share. */
    if (search->pace->functions[function].starts > FIRST_CALLS && seconds <= SLOW_CALL_SECONDS)
        search->pace->total += (SAMPLE_PERIOD - 1) * seconds;
    search->pace->functions[function].calls++;
    search->pace->functions[function].slow_calls +=
        seconds > VERY_SLOW_CALL_SECONDS ? 2U : seconds > SLOW_CALL_SECONDS;
}

void pace_charge_test(struct search *search, double start)
{
    const struct test *test = &search->test;
    if (start < 0)
        return;
    double seconds = now(search) - start;
    for (uint32_t i = 0; i < test->concurrent; i++)
        charge(search->pace, test_concurrent(test)[i].function, seconds / test->concurrent,
               search->pace->weight);
}

/* One slow call may only have been the first to reach its code. */
bool pace_is_slow(const struct search *search, uint32_t function)
{
    uint64_t slow = search->pace->functions[function].slow_calls;
    return slow > 1 && 4 * slow > search->pace->functions[function].calls;
}

bool pace_holds_back(const struct search *search, uint32_t function)
{
    const struct pace *pace = search->pace;
    double seconds = pace->functions[function].seconds;
    return seconds * search->api->function_count > FAIR_SHARES * pace->total &&
           (pace_is_slow(search, function) ||
            seconds > SLOW_USE_SECONDS * (double)pace->functions[function].uses);
}
