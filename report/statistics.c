#include "report/statistics.h"

#include <math.h>

#define TAIL 0.025

/* Returns the chance of exactly `heads` in `tosses` of a fair coin. */
static double binomial(size_t tosses, size_t heads)
{
    double n = (double)tosses, k = (double)heads;
    return exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
}

struct median statistics_median(struct sample sample)
{
    size_t n = sample.count, rank = 0;
    double tail = binomial(n, 0);
    while (tail <= TAIL)
        tail += binomial(n, ++rank);
    return (struct median){(sample.values[(n - 1) / 2] + sample.values[n / 2]) / 2,
                           rank ? sample.values[rank - 1] : 0,
                           rank ? sample.values[n - rank] : INFINITY};
}

static double skip_equal(struct sample sample, size_t *at, double value)
{
    size_t start = *at;
    while (*at < sample.count && sample.values[*at] == value)
        ++*at;
    return (double)(*at - start);
}

struct contrast statistics_contrast(struct sample first, struct sample second)
{
    double wins = 0, ties = 0, pairs = (double)first.count * (double)second.count;
    double n = (double)(first.count + second.count);
    for (size_t i = 0, j = 0; i < first.count || j < second.count;) {
        double value = fmin(i < first.count ? first.values[i] : INFINITY,
                            j < second.count ? second.values[j] : INFINITY);
        double own = skip_equal(first, &i, value), other = skip_equal(second, &j, value);
        wins += own * ((double)(second.count - j) + other / 2);
        ties += pow(own + other, 3) - (own + other);
    }
    double variance = pairs / 12 * (n + 1 - ties / (n * (n - 1)));
    double distance = fmax(fabs(wins - pairs / 2) - 0.5, 0);
    return (struct contrast){wins / pairs, variance > 0 ? erfc(distance / sqrt(2 * variance)) : 1};
}

static double chance_of_at_most(unsigned events, unsigned trials, double share)
{
    double chance = 0;
    for (unsigned k = 0; k <= events; k++)
        chance += exp(lgamma(trials + 1.0) - lgamma(k + 1.0) - lgamma(trials - k + 1.0) +
                      k * log(share) + (trials - k) * log1p(-share));
    return chance;
}

double statistics_most_share(unsigned events, unsigned trials, double confidence)
{
    double low = 0, high = 1;
    while (high - low > 1e-6) {
        double share = (low + high) / 2;
        *(chance_of_at_most(events, trials, share) > 1 - confidence ? &low : &high) = share;
    }
    return high;
}
