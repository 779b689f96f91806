#include "search/supply.h"

#include "base/bits.h"
#include "search/pace.h"
#include "search/prefix.h"
#include "search/recipes.h"

enum {
    ATTEMPTS = 6,
    MAX_DEPTH = 6,
    OBJECTS_PER_CLASS = 5,
    OBJECTS_PER_MAKER = 2,
    NODES_PER_MAKER = 3,
    CONSTRUCTOR_WEIGHT = 8,
    OPENER_WEIGHT = 64,
    SOUND_WEIGHT = 32, /* of a maker that is neither slow nor always failing */
    DRAWS_PER_FUNCTION = 64
};

/* Whether the function lacks the very class that it is asked to make. */
static bool needs_more(const struct search *search, uint32_t function, int class)
{
    return class != NO_CLASS && gen_missing_class(&search->gen, &search->scope, function) == class;
}

/* Returns a random function that makes objects of the class, or for NO_CLASS a startup function.
 * Returns NO_FUNCTION when there is none. */
static int choose_maker(struct search *search, int class)
{
    int chosen = NO_FUNCTION;
    unsigned total = 0;
    for (uint32_t i = 0; i < search->api->function_count; i++) {
        const struct function *function = &search->api->functions[i];
        bool fits = class == NO_CLASS ? function->role == ROLE_STARTUP
                                      : api_makes(search->api, function, (uint32_t) class);
        if (!fits || !search_may_call(search, i))
            continue;
        bool incidental = function->role == ROLE_OPERATION || function->role == ROLE_RETAIN;
        bool poor = gen_is_hopeless(&search->gen, i) || pace_is_slow(search, i);
        unsigned weight = (incidental ? 1U : CONSTRUCTOR_WEIGHT) * (poor ? 1U : SOUND_WEIGHT);
        if (needs_more(search, i, class) ||
            (class != NO_CLASS && gen_is_hopeless(&search->gen, i) && pace_is_slow(search, i)))
            continue;
        total += weight;
        if (rng_below(search_rng(search), total) < weight)
            chosen = (int)i;
    }
    return chosen;
}

void supply_operands(struct search *search, const struct call *call,
                     const struct coverage *coverage)
{
    for (uint32_t i = 0; i < coverage->comparison_count; i++) {
        const struct comparison *comparison = &coverage->comparisons[i];
        gen_learn(&search->gen, call, comparison->left, comparison->right, comparison->size);
    }
    for (uint32_t i = 0; i < MIN(coverage->text_count, MAX_TEXT_COMPARISONS); i++)
        gen_learn_text(&search->gen, call, coverage->texts[i].argument,
                       coverage->texts[i].constant);
}

static bool supply(struct search *search, uint32_t function, enum draw draw, unsigned depth);

/* Returns a random operation that may bring an object of the class into another state, or
 * NO_FUNCTION. */
static int choose_preparer(struct search *search, uint32_t class, bool opening)
{
    const struct api *api = search->api;
    int chosen = NO_FUNCTION;
    unsigned total = 0;
    for (uint32_t i = 0; i < api->function_count; i++) {
        const struct function *function = &api->functions[i];
        const struct facts *facts = &search->facts[i];
        const struct param *first = api_params(api, function->params);
        if ((!function->opens && (opening || (facts->returns && !facts->mutates))) ||
            function->role != ROLE_OPERATION || !function->params.count ||
            first->type.kind != TYPE_OBJECT || !param_is_input(first) || first->expressions.count ||
            !api_class_fits(api, class, first->type.index) || !search_may_call(search, i) ||
            facts->lends_lock || pace_holds_back(search, i))
            continue;
        unsigned weight = function->opens ? OPENER_WEIGHT : 1;
        total += weight;
        if (rng_below(search_rng(search), total) < weight)
            chosen = (int)i;
    }
    return chosen;
}

/* Appends such an operation on the variable. */
static void prepare(struct search *search, uint32_t variable, bool opening, unsigned depth)
{
    const struct function *maker = &search->api->functions[search->test.calls[variable].function];
    int function = choose_preparer(search, maker->product.index, opening);
    struct call call;
    if (function == NO_FUNCTION || !supply(search, (uint32_t)function, DRAW_ANY, depth + 1) ||
        variable >= search->scope.length ||
        !gen_call(&search->gen, &search->scope, (uint32_t)function, DRAW_ANY, &call))
        return;
    call.arguments[0] = (struct argument){FORM_VARIABLE, variable};
    if (gen_may_follow(&search->gen, &search->scope, &call))
        prefix_append(search, &call, NULL);
}

/* A function that mostly fails follows its recipe, or else has its first object prepared. */
static bool supply_and_draw(struct search *search, uint32_t function, enum draw draw,
                            unsigned depth, struct call *call)
{
    struct rng *rng = search_rng(search);
    bool hard = recipes_is_hard(search, function) && !rng_one_in(rng, 4);
    bool followed = hard && recipes_follow(search, function, call);
    if (followed && !rng_one_in(rng, 3))
        return true;
    if (!supply(search, function, draw, depth) ||
        !gen_call(&search->gen, &search->scope, function, draw, call))
        return false;
    if (!hard || followed || call->arguments->form != FORM_VARIABLE || depth >= MAX_DEPTH)
        return true;
    uint32_t length = search->scope.length;
    prepare(search, (uint32_t)call->arguments->value, false, depth);
    return search->scope.length >= length && gen_may_follow(&search->gen, &search->scope, call);
}

/* Gives a new object what it needs before all else: its locking, and a stream its buffers. */
static void equip(struct search *search, uint32_t variable, enum draw draw)
{
    const struct api *api = search->api;
    const struct function *maker = &api->functions[search->test.calls[variable].function];
    uint32_t first = search->scope.first;
    struct call call;
    if (maker->product.kind != TYPE_OBJECT ||
        (!api->classes[maker->product.index].needs_locking && maker->role != ROLE_INITIALISER &&
         maker->role != ROLE_STORAGE))
        return;
    for (uint32_t i = 0; i < api->function_count && variable < search->scope.length; i++) {
        const struct function *function = &api->functions[i];
        if ((function->role != ROLE_ASSIGNMENT && !function->enables_locking) ||
            api_first_class(api, function) != (int)maker->product.index ||
            !search_may_call(search, i) || !search->scope.usable[variable])
            continue;
        search->scope.first = variable;
        bool drawn = gen_call(&search->gen, &search->scope, i, draw, &call);
        search->scope.first = first;
        if (drawn)
            prefix_append(search, &call, NULL);
    }
}

static bool append_maker(struct search *search, int class, enum draw draw, unsigned depth)
{
    struct call call;
    struct coverage coverage = {0};
    int function = choose_maker(search, class);
    if (function == NO_FUNCTION ||
        !supply_and_draw(search, (uint32_t)function, draw, depth + 1, &call))
        return false;
    if (!prefix_append(search, &call, &coverage)) {
        supply_operands(search, &call, &coverage);
        return false;
    }
    uint32_t variable = search->test.prefix - 1;
    equip(search, variable, draw);
    if (search->api->functions[function].role == ROLE_CONSTRUCTOR && depth + 1 < MAX_DEPTH &&
        variable < search->scope.length &&
        choose_preparer(search, (uint32_t) class, true) != NO_FUNCTION &&
        !rng_one_in(search_rng(search), 4))
        prepare(search, variable, true, depth + 1);
    return true;
}

static bool supply(struct search *search, uint32_t function, enum draw draw, unsigned depth)
{
    unsigned failures = 0;
    int class;
    while ((class = gen_missing_class(&search->gen, &search->scope, function)) != NO_CLASS) {
        if (depth >= MAX_DEPTH || failures >= (depth ? 2U : ATTEMPTS))
            return false;
        append_maker(search, class, failures ? DRAW_ANY : draw, depth);
        failures += gen_missing_class(&search->gen, &search->scope, function) == class;
    }
    return true;
}

bool supply_objects(struct search *search, uint32_t function, enum draw draw)
{
    return supply(search, function, draw, 0);
}

bool supply_call(struct search *search, uint32_t function, enum draw draw, struct call *call)
{
    return supply_and_draw(search, function, draw, 0, call);
}

/* What never succeeds may be no startup function at all, so the search goes on without it. One that
 * does not even end is too costly to try again. */
static bool all_given_up(const struct search *search)
{
    for (uint32_t i = 0; i < search->api->function_count; i++) {
        const struct function_statistics *counts = &search->statistics->functions[i];
        if (search->api->functions[i].role == ROLE_STARTUP && search_may_call(search, i) &&
            !gen_is_hopeless(&search->gen, i) && (counts->successes || !counts->overruns))
            return false;
    }
    return true;
}

bool supply_start(struct search *search)
{
    prefix_clear(search);
    int startup = choose_maker(search, NO_CLASS);
    if (startup == NO_FUNCTION)
        return true;
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (search->statistics->functions[startup].overruns && all_given_up(search))
            return true;
        if (append_maker(search, NO_CLASS, attempt ? DRAW_ANY : DRAW_FRESH, 0))
            return true;
    }
    return all_given_up(search);
}

bool supply_is_pointless(const struct search *search, uint32_t index)
{
    const struct api *api = search->api;
    const struct function *function = &api->functions[index];
    if (function->role == ROLE_STARTUP || function->role == ROLE_SHUTDOWN ||
        search->facts[index].lends_lock)
        return true;
    if (function->role == ROLE_OPERATION || function->product.kind != TYPE_OBJECT)
        return false;
    unsigned live = 0, own = 0;
    for (uint32_t i = 0; i < search->scope.length; i++) {
        uint32_t maker = search->test.calls[i].function;
        live += search->scope.usable[i] &&
                api_makes(api, &api->functions[maker], function->product.index);
        own += search->scope.usable[i] && maker == index;
    }
    bool plentiful =
        function->role == ROLE_RETAIN || api->classes[function->product.index].confined;
    return live >= OBJECTS_PER_CLASS || own >= (plentiful ? NODES_PER_MAKER : OBJECTS_PER_MAKER);
}

int supply_random_function(struct search *search)
{
    uint32_t count = search->api->function_count;
    for (uint32_t attempt = 0; attempt < DRAWS_PER_FUNCTION * count; attempt++) {
        uint32_t function = rng_below(search_rng(search), count);
        if (search_may_call(search, function) && !pace_holds_back(search, function))
            return (int)function;
    }
    return NO_FUNCTION;
}
