#include "search/shares.h"

#include "base/bits.h"
#include "runner/runner.h"

/* One hang costs as much as thousands of tests, and must not earn as much. */
enum { USUAL_EARNING = 100000, EARNING_SHARE = 16 };
enum { UNPROMISING_SHARE = 8 };

/* While new code waits to be expanded, the rate of earning grows from the first to the second. */
#define FIRST_RATE 0.06
#define BUSY_RATE 0.3
#define COST_OF_YOUTH 5e7

/* The credit for each unit of cost: while the search finds new things, and long after the last. */
static const struct {
    double fresh, stale;
} weights[SHARE_COUNT] = {
    [SHARE_ROUTINE] = {2, 8}, [SHARE_WIDE] = {1, 4}, [SHARE_TWINS] = {0.5, 0.5}};

static uint64_t take_cost(struct shares *shares)
{
    uint64_t cost = runner_cost() - shares->counted;
    shares->counted += cost;
    return cost;
}

void shares_earn(struct shares *shares, struct outlook outlook)
{
    uint64_t most = USUAL_EARNING + shares->counted / EARNING_SHARE, cost = take_cost(shares);
    double rate = outlook.has_new_code
                      ? MIN(FIRST_RATE + (double)runner_cost() / COST_OF_YOUTH, BUSY_RATE)
                      : 1;
    shares->expansions++;
    shares->last_novel =
        outlook.is_novel || outlook.has_new_code ? shares->expansions : shares->last_novel;
    double freshness = (double)shares->last_novel / (double)shares->expansions;
    for (enum share share = 0; share < SHARE_COUNT; share++) {
        double weight = freshness * weights[share].fresh + (1 - freshness) * weights[share].stale;
        weight /= share == SHARE_WIDE && !outlook.wants_wide ? UNPROMISING_SHARE : 1;
        shares->credits[share] += (int64_t)((double)MIN(cost, most) * rate * weight);
    }
}

void shares_charge(struct shares *shares, enum share share)
{
    shares->credits[share] -= (int64_t)take_cost(shares);
}
