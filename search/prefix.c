#include "search/prefix.h"

enum {
    CALL_BUDGET = 1 << 20,
    ATTEMPTS = 6,
    MAX_DEPTH = 6,
    OBJECTS_PER_CLASS = 5,
    OBJECTS_PER_MAKER = 2,
    NODES_PER_MAKER = 3
};

struct scope prefix_scope = {.test = &worker.test};

void prefix_clear(void)
{
    worker.test.prefix = worker.test.concurrent = worker.test.observers = 0;
    prefix_scope.length = 0;
    runner_reset(&worker.test);
}

static void keep_tally(struct function_tally *tally, enum call_end end)
{
    bool broken = end == CALL_END_BROKEN;
    tally->calls += end != CALL_END_SKIPPED;
    if (!broken && trace.step_count > tally->points + 1)
        tally->points = trace.step_count - 1;
    if (!broken || engine.ending.end == END_UNMODELLED)
        return;
    if (!tally->misuses++)
        snprintf(tally->misuse, sizeof tally->misuse, "%s",
                 engine.ending.end == END_BUDGET ? "does not return within its budget"
                                                 : engine.ending.message);
}

enum call_end prefix_try(const struct call *call, struct coverage *coverage)
{
    struct result result;
    struct test *test = &worker.test;
    test->concurrent = test->observers = 0;
    test->calls[test->prefix] = *call;
    worker.tally->function = (int)call->function;
    enum call_end end = runner_call(test->prefix, &result, coverage, CALL_BUDGET);
    worker.tally->function = NO_FUNCTION;
    keep_tally(&worker.board->functions[call->function], end);
    worker_note_ending(call->function);
    return end;
}

const char *prefix_describe_end(enum call_end end)
{
    if (engine.ending.end == END_FAILED || engine.ending.end == END_UNMODELLED)
        return engine.ending.message;
    return end == CALL_END_HOLDS_LOCK ? "returns with a lock held"
           : end == CALL_END_SKIPPED  ? "needs an object that is not there"
                                      : "does not return";
}

void prefix_accept(void)
{
    struct scope *scope = &prefix_scope;
    uint32_t added = worker.test.prefix++;
    scope->length = worker.test.prefix;
    scope->usable[added] = true;
    scope->values[added] = subject.variables[added].value;
    for (uint32_t i = 0; i < scope->length; i++)
        if (scope->usable[i])
            scope->usable[i] = runner_usable(i);
}

void prefix_rebuild(void)
{
    struct result result;
    uint32_t length = worker.test.prefix;
    prefix_clear();
    while (worker.test.prefix < length &&
           runner_call(worker.test.prefix, &result, NULL, CALL_BUDGET) == CALL_END_CLEAN)
        prefix_accept();
}

/* A constructor that fails leaves nothing to test, and a failed startup leaves it unusable. */
static bool achieves(uint32_t index)
{
    const struct function *function = &worker.api->functions[worker.test.calls[index].function];
    if (function->role == ROLE_STARTUP)
        return !subject.variables[index].value;
    return function->role == ROLE_OPERATION || function->product.kind == TYPE_VOID ||
           subject.variables[index].live;
}

bool prefix_append(const struct call *call, struct coverage *coverage)
{
    if (worker.test.prefix == MAX_PREFIX)
        return false;
    if (prefix_try(call, coverage) == CALL_END_CLEAN && achieves(worker.test.prefix)) {
        prefix_accept();
        return true;
    }
    prefix_rebuild();
    return false;
}

/* One of the functions that `fits` accepts, at random; NO_FUNCTION when there is none. */
static int choose_function(bool (*fits)(const struct function *function, uint32_t class),
                           uint32_t class)
{
    int chosen = NO_FUNCTION;
    unsigned weight = 0;
    for (uint32_t i = 0; i < worker.api->function_count; i++) {
        const struct function *function = &worker.api->functions[i];
        if (!fits(function, class) || !worker_may_call(i))
            continue;
        unsigned share = function->role == ROLE_OPERATION || function->role == ROLE_RETAIN ? 1 : 8;
        weight += share;
        if (rng_below(&worker.gen.rng, weight) < share)
            chosen = (int)i;
    }
    return chosen;
}

static bool makes(const struct function *function, uint32_t class)
{
    return function->product.kind == TYPE_OBJECT && function->product.index == class;
}

static bool starts_up(const struct function *function, uint32_t unused)
{
    (void)unused;
    return function->role == ROLE_STARTUP;
}

static bool supply(uint32_t function, enum draw draw, unsigned depth);

static bool append_drawn(int function, enum draw draw, unsigned depth)
{
    struct call call;
    struct coverage coverage = {0};
    if (function == NO_FUNCTION || !supply((uint32_t)function, draw, depth + 1) ||
        !gen_call(&worker.gen, &prefix_scope, (uint32_t)function, draw, &call))
        return false;
    bool appended = prefix_append(&call, &coverage);
    for (uint32_t i = 0; !appended && i < coverage.comparison_count; i++)
        gen_learn(&worker.gen, &call, coverage.comparisons[i].left, coverage.comparisons[i].right,
                  coverage.comparisons[i].size);
    return appended;
}

static bool supply(uint32_t function, enum draw draw, unsigned depth)
{
    unsigned failures = 0;
    for (int class; (class = gen_missing_class(&worker.gen, &prefix_scope, function)) >= 0;) {
        if (depth == MAX_DEPTH || failures >= (depth ? 2U : ATTEMPTS))
            return false;
        append_drawn(choose_function(makes, (uint32_t) class), failures ? DRAW_ANY : draw, depth);
        failures += gen_missing_class(&worker.gen, &prefix_scope, function) == class;
    }
    return true;
}

bool prefix_supply(uint32_t function, enum draw draw)
{
    return supply(function, draw, 0);
}

bool prefix_start_up(void)
{
    if (choose_function(starts_up, 0) == NO_FUNCTION)
        return true;
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++)
        if (append_drawn(choose_function(starts_up, 0), attempt ? DRAW_ANY : DRAW_FRESH, 0))
            return true;
    return false;
}

bool prefix_is_pointless(uint32_t index)
{
    const struct function *function = &worker.api->functions[index];
    if (function->role == ROLE_STARTUP || function->role == ROLE_SHUTDOWN ||
        subject.facts[index].lends_lock)
        return true;
    if (function->role == ROLE_OPERATION || function->product.kind != TYPE_OBJECT)
        return false;
    unsigned live = 0, own = 0;
    for (uint32_t i = 0; i < prefix_scope.length; i++) {
        live +=
            prefix_scope.usable[i] &&
            makes(&worker.api->functions[worker.test.calls[i].function], function->product.index);
        own += prefix_scope.usable[i] && worker.test.calls[i].function == index;
    }
    bool plentiful =
        function->role == ROLE_RETAIN || worker.api->classes[function->product.index].confined;
    return live >= OBJECTS_PER_CLASS || own >= (plentiful ? NODES_PER_MAKER : OBJECTS_PER_MAKER);
}

int prefix_random_function(void)
{
    uint32_t count = worker.api->function_count;
    for (uint32_t attempt = 0; attempt < 64 * count; attempt++) {
        uint32_t function = rng_below(&worker.gen.rng, count);
        if (worker_may_call(function))
            return (int)function;
    }
    return NO_FUNCTION;
}
