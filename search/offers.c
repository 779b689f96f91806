#include "search/offers.h"

#include "base/memory.h"
#include "base/table.h"
#include "search/prefix.h"
#include "search/supply.h"

enum {
    LONGEST_BEFORE_SECOND = 2, /* a second object takes no new path, but calls interact anew */
    MAX_COMBINED = 5,
    LONGEST_TO_COMBINE = 8,
    ENABLED_WEIGHT = 4, /* of a function that can at last be called, against one affected */
    MAKER_SHARE = 4     /* any new object may matter to this share of the functions */
};

struct promising {
    const struct probe *probe;
    uint32_t promise;
};

struct offers_made {
    struct table effects;
    uint32_t count;
    struct promising best[MAX_COMBINED + 1]; /* after the last prefix, in falling order */
};

struct offers_made *offers_new(void)
{
    struct offers_made *offers = memory_reserve(sizeof *offers);
    offers->effects.limit = 1 << 20;
    return offers;
}

static void rank(struct offers_made *offers, struct promising added)
{
    uint32_t at = offers->count;
    for (; at && offers->best[at - 1].promise < added.promise; at--)
        offers->best[at] = offers->best[at - 1];
    offers->best[at] = added;
    offers->count = MIN(offers->count + 1, MAX_COMBINED);
}

/* Returns how many functions use data that the call writes. */
static uint32_t count_affected(const struct probe *writer, const struct probe *probes,
                               uint32_t count)
{
    uint32_t affected = 0, last = UINT32_MAX;
    for (const struct probe *probe = probes; probe < probes + count; probe++) {
        struct word_set read = word_set_common(writer->footprint.written, probe->footprint.data);
        if (probe->call.function != last && !word_set_is_empty(read)) {
            affected++;
            last = probe->call.function;
        }
    }
    return affected;
}

/* Returns how many functions take more objects of what the call makes than the prefix has. */
static uint32_t count_enabled(const struct search *search, const struct function *maker)
{
    const struct api *api = search->api;
    uint32_t enabled = 0, present = 0;
    for (uint32_t i = 0; i < search->scope.length; i++)
        present +=
            search->scope.usable[i] &&
            api_makes(api, &api->functions[search->test.calls[i].function], maker->product.index);
    for (uint32_t i = 0; i < api->function_count; i++) {
        const struct param *params = api_params(api, api->functions[i].params);
        uint32_t taken = 0;
        for (uint32_t at = 0; at < api->functions[i].params.count; at++)
            taken += params[at].type.kind == TYPE_OBJECT && param_is_input(&params[at]) &&
                     api_makes(api, maker, params[at].type.index);
        enabled += taken > present;
    }
    return enabled;
}

static void offer(struct search *search, struct offers_made *offers, const struct probe *probe,
                  const struct probe *probes, uint32_t count)
{
    const struct function *function = &search->api->functions[probe->call.function];
    uint32_t all = search->api->function_count;
    bool is_maker = probe->makes && function->role != ROLE_OPERATION;
    bool is_new =
        !(*table_at(&offers->effects, probe->makes ? probe->path : probe->footprint.effect))++;
    if (is_new && function->role == ROLE_CONSTRUCTOR && probe->novelty == NOVELTY_CODE)
        corpus_add_alone(search, &probe->call);
    bool is_second =
        is_maker && search->test.prefix <= LONGEST_BEFORE_SECOND && probe->draw == DRAW_FRESH;
    uint32_t enabled = probe->makes && (is_new || is_second) ? count_enabled(search, function) : 0;
    if (enabled || (is_new && (!probe->makes || probe->novelty == NOVELTY_CODE || is_maker))) {
        uint32_t promise = count_affected(probe, probes, count);
        if (probe->makes)
            promise += ENABLED_WEIGHT * enabled + (is_maker ? all / MAKER_SHARE : 0);
        corpus_add_promising(search, &probe->call, promise);
        if (function->role != ROLE_DESTRUCTOR)
            rank(offers, (struct promising){probe, promise});
    } else if (is_new || probe->novelty || is_second) {
        corpus_add(search, &probe->call, NOVELTY_PATH);
    }
}

void offer_probes(struct search *search, struct offers_made *offers, const struct probe *probes,
                  uint32_t count)
{
    offers->count = 0;
    for (const struct probe *probe = probes; probe < probes + count; probe++)
        if (probe->may_precede && (probe->mutates || probe->makes) &&
            !supply_is_pointless(search, probe->call.function))
            offer(search, offers, probe, probes, count);
}

void offer_combined(struct search *search, struct offers_made *offers)
{
    uint32_t length = search->test.prefix, promise = 0;
    if (offers->count < 2 || length > LONGEST_TO_COMBINE)
        return;
    prefix_rebuild(search);
    for (uint32_t i = 0; i < offers->count && search->test.prefix >= length; i++) {
        const struct call *call = &offers->best[i].probe->call;
        if (!supply_is_pointless(search, call->function) &&
            gen_may_follow(&search->gen, &search->scope, call) && prefix_append(search, call, NULL))
            promise += offers->best[i].promise;
    }
    if (search->test.prefix > length + 1)
        corpus_add_promising(search, NULL, promise);
}
