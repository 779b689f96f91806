#include "cluster/pairs.h"

#include "base/bits.h"

static const char *const state_names[PAIR_STATE_COUNT] = {"skipped", "explored", "sampled",
                                                          "failed"};

static unsigned place_of(unsigned a, unsigned b)
{
    return MAX(a, b) * (MAX(a, b) + 1) / 2 + MIN(a, b);
}

enum pair_state pairs_state(const struct run *run, unsigned a, unsigned b)
{
    unsigned place = place_of(a, b);
    return place < run->pairs->len ? g_array_index(run->pairs, uint8_t, place) : PAIR_STATE_SKIPPED;
}

void pairs_raise(struct run *run, unsigned a, unsigned b, enum pair_state state)
{
    unsigned place = place_of(a, b);
    if (state <= pairs_state(run, a, b))
        return;
    if (place >= run->pairs->len)
        g_array_set_size(run->pairs, place + 1);
    g_array_index(run->pairs, uint8_t, place) = (uint8_t)state;
}

static void mark_cluster(struct run *run, const GPtrArray *functions)
{
    if (functions->len < 2)
        return;
    const char *first = list_at(functions, 0), *last = list_at(functions, functions->len - 1);
    FOR_EACH (const char, name, functions)
        if (!g_str_equal(name, first) && !g_str_equal(name, last))
            return;
    int a = run_function_index(run, first), b = run_function_index(run, last);
    if (a != NO_FUNCTION && b != NO_FUNCTION)
        pairs_raise(run, (unsigned)a, (unsigned)b, PAIR_STATE_FAILED);
}

void pairs_mark_clusters(struct run *run)
{
    FOR_EACH (const struct finding, finding, run->findings)
        FOR_EACH (const struct cluster, cluster, finding->clusters)
            mark_cluster(run, cluster->functions);
}

unsigned pairs_count(const struct run *run, enum pair_state state)
{
    unsigned count = 0;
    for (unsigned i = 0; i < run->pairs->len; i++)
        count += g_array_index(run->pairs, uint8_t, i) == state;
    return count;
}

const char *pair_state_name(enum pair_state state)
{
    return state_names[state];
}

bool pair_state_parse(const char *name, enum pair_state *state)
{
    unsigned index = index_of(name, state_names, PAIR_STATE_COUNT);
    if (index < PAIR_STATE_COUNT)
        *state = index;
    return index < PAIR_STATE_COUNT;
}
