#include "report/statistics.h"
#include "base/bits.h"
#include "base/hash.h"
#include "base/hyperloglog.h"
#include "base/rng.h"
#include "tests/suite.h"

#include <math.h>

#define SAMPLE(values) ((struct sample){values, LENGTH(values)})

/* The sign test's table gives the 6th and 15th of 20 values, and no interval for 5. */
TEST(the_interval_is_that_of_the_sign_test)
{
    double values[20];
    for (size_t i = 0; i < LENGTH(values); i++)
        values[i] = (double)i + 1;
    struct median median = statistics_median(SAMPLE(values));
    EXPECT(median.value == 10.5 && median.low == 6 && median.high == 15, "%g in %g to %g",
           median.value, median.low, median.high);
    CU_ASSERT(isinf(statistics_median((struct sample){values, 5}).high));
}

TEST(half_missing_censors_the_median)
{
    const double values[] = {1, 2, INFINITY, INFINITY};
    CU_ASSERT(isinf(statistics_median(SAMPLE(values)).value));
    CU_ASSERT_EQUAL(statistics_median((struct sample){values, 3}).value, 2);
}

/* U is 3, and z is (10 - 3 - 0.5) / sqrt(5 * 4 * 10 / 12). */
TEST(mann_whitney_on_a_worked_example)
{
    const double first[] = {11, 12, 17, 20}, second[] = {16, 19, 22, 24, 29};
    struct contrast contrast = statistics_contrast(SAMPLE(first), SAMPLE(second));
    CU_ASSERT_DOUBLE_EQUAL(contrast.a12, 17.0 / 20, 1e-12);
    CU_ASSERT_DOUBLE_EQUAL(contrast.p, 0.11135, 1e-5);
}

TEST(a12_counts_pairs_with_ties_and_misses)
{
    struct rng rng = {1};
    for (unsigned round = 0; round < 200; round++) {
        double first[7], second[5], wins = 0;
        for (size_t i = 0; i < LENGTH(first); i++)
            first[i] = rng_one_in(&rng, 9) ? INFINITY : (i ? first[i - 1] : 0) + rng_below(&rng, 2);
        for (size_t j = 0; j < LENGTH(second); j++) {
            second[j] =
                rng_one_in(&rng, 9) ? INFINITY : (j ? second[j - 1] : 0) + rng_below(&rng, 3);
            for (size_t i = 0; i < LENGTH(first); i++)
                wins += first[i] < second[j] ? 1 : first[i] == second[j] ? 0.5 : 0;
        }
        CU_ASSERT_DOUBLE_EQUAL(statistics_contrast(SAMPLE(first), SAMPLE(second)).a12, wins / 35,
                               1e-12);
    }
}

TEST(a_hyperloglog_counts_repeats_once)
{
    for (uint64_t count = 1; count <= 1000000; count *= 10) {
        struct hyperloglog counter = {{0}};
        for (uint64_t i = 0; i < 3 * count; i++)
            hyperloglog_add(&counter, hash_mix(hash_mix(0, i % count), 0));
        double error = (double)hyperloglog_count(&counter) / (double)count - 1;
        EXPECT(fabs(error) < 0.05, "%lu is off by %g", count, error);
    }
}

/* With no event the bound is 1 - 0.05^(1/n); with all but one it is 0.95^(1/n). */
TEST(the_bound_on_a_share_has_its_closed_forms)
{
    CU_ASSERT_DOUBLE_EQUAL(statistics_most_share(0, 59, 0.95), 1 - pow(0.05, 1.0 / 59), 1e-5);
    CU_ASSERT_DOUBLE_EQUAL(statistics_most_share(9, 10, 0.95), pow(0.95, 0.1), 1e-5);
    CU_ASSERT_DOUBLE_EQUAL(statistics_most_share(0, 0, 0.95), 1, 1e-5);
}
