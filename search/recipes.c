#include "search/recipes.h"

#include "base/memory.h"
#include "search/prefix.h"

enum { MAX_RECIPE = 16, SHORT_PREFIX = 64, MIN_MISSES = 2 };

struct recipe {
    uint64_t hits, misses;
    bool holds_lock; /* the last call does, so no prefix can have it */
    uint32_t length;
    struct call *calls; /* their variables count from the first */
};

struct recipes {
    struct recipe of[API_MAX_FUNCTIONS];
    struct call calls[API_MAX_FUNCTIONS][MAX_RECIPE]; /* apart, since few functions need any */
};

struct recipes *recipes_new(void)
{
    return memory_reserve(sizeof(struct recipes));
}

/* Marks the variables of a call. Returns whether it had one that was marked already. */
static bool mark_variables(const struct api *api, const struct call *call, bool *marks, bool set)
{
    bool any = false;
    for (uint32_t i = 0; i < api->functions[call->function].slots; i++) {
        if (call->arguments[i].form != FORM_VARIABLE)
            continue;
        any |= marks[call->arguments[i].value];
        marks[call->arguments[i].value] |= set;
    }
    return any;
}

/* Marks the last call, and those that made or used its objects. Returns how many there are. */
static uint32_t slice(const struct search *search, bool *marks)
{
    const struct test *test = &search->test;
    uint32_t count = 0, before;
    memset(marks, 0, test->prefix);
    marks[test->prefix] = true;
    do {
        before = count;
        count = 0;
        for (uint32_t i = test->prefix + 1; i-- > 0;) {
            const struct call *call = &test->calls[i];
            marks[i] |= mark_variables(search->api, call, marks, false);
            mark_variables(search->api, call, marks, marks[i]);
            count += marks[i];
        }
    } while (count != before);
    return count;
}

/* Returns the call with each variable at its new place. */
static struct call moved(const struct api *api, struct call call, const uint32_t *places)
{
    for (uint32_t i = 0; i < api->functions[call.function].slots; i++)
        if (call.arguments[i].form == FORM_VARIABLE)
            call.arguments[i].value = places[call.arguments[i].value];
    return call;
}

static void write_down(const struct search *search, struct recipe *recipe, const bool *marks)
{
    uint32_t places[MAX_CALLS];
    recipe->length = 0;
    for (uint32_t i = 0; i <= search->test.prefix; i++) {
        if (!marks[i])
            continue;
        places[i] = recipe->length++;
        recipe->calls[places[i]] = moved(search->api, search->test.calls[i], places);
    }
}

void recipes_learn(struct search *search, const struct call_run *run)
{
    uint32_t index = search->test.prefix, function = search->test.calls[index].function;
    struct recipe *recipe = &search->recipes->of[function];
    bool holds_lock = run->end == CALL_END_HOLDS_LOCK, marks[MAX_CALLS];
    if (run->end == CALL_END_SKIPPED || run->end == CALL_END_BLOCKED)
        return;
    bool worked =
        run->end != CALL_END_BROKEN &&
        (search->api->functions[function].product.kind == TYPE_VOID || runner_variable(index).live);
    ++*(worked ? &recipe->hits : &recipe->misses);
    if (!worked || !recipes_is_hard(search, function) ||
        (recipe->length && holds_lock > recipe->holds_lock))
        return;
    uint32_t length = index < SHORT_PREFIX ? slice(search, marks) : UINT32_MAX;
    if (length > MAX_RECIPE ||
        (recipe->length && length >= recipe->length && holds_lock == recipe->holds_lock))
        return;
    recipe->holds_lock = holds_lock;
    recipe->calls = search->recipes->calls[function];
    write_down(search, recipe, marks);
}

bool recipes_is_hard(const struct search *search, uint32_t function)
{
    const struct recipe *recipe = &search->recipes->of[function];
    return recipe->misses >= MIN_MISSES && 2 * recipe->misses >= recipe->hits;
}

/* Appends the first `count` calls, or those of them that are marked, and moves `last` after them.
 */
static bool follow(struct search *search, const struct call *calls, uint32_t count,
                   const bool *marks, struct call *last)
{
    uint32_t places[MAX_CALLS];
    for (uint32_t i = 0; i < count; i++) {
        if (marks && !marks[i])
            continue;
        struct call call = moved(search->api, calls[i], places);
        places[i] = search->test.prefix;
        if (!search_may_call(search, call.function) ||
            !gen_may_follow(&search->gen, &search->scope, &call) ||
            !prefix_append(search, &call, NULL))
            return false;
    }
    *last = moved(search->api, *last, places);
    return gen_may_follow(&search->gen, &search->scope, last);
}

bool recipes_follow(struct search *search, uint32_t function, struct call *call)
{
    uint32_t length = search->recipes->of[function].length;
    struct call calls[MAX_RECIPE]; /* a copy, since they may teach a new recipe */
    if (!length)
        return false;
    memcpy(calls, search->recipes->of[function].calls, length * sizeof *calls);
    *call = calls[length - 1];
    return follow(search, calls, length - 1, NULL, call);
}

bool recipes_append_twin(struct search *search, const struct call *call, struct call *twin)
{
    bool marks[MAX_CALLS];
    *twin = search->test.calls[search->test.prefix] = *call;
    slice(search, marks);
    return follow(search, search->test.calls, search->test.prefix, marks, twin);
}
