#include "search/recipes.h"

#include "base/memory.h"
#include "search/prefix.h"

enum { MAX_RECIPE = 16, MIN_MISSES = 2 };

struct recipe {
    uint64_t hits, misses;
    bool holds_lock; /* the last call does, so no prefix can have it */
    uint32_t length;
    struct call calls[MAX_RECIPE]; /* their variables count from the first */
};

struct recipes {
    struct recipe of[API_MAX_FUNCTIONS];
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

/* Marks the last call, and those that made or changed its objects. Returns how many there are. */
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
            const struct facts *facts = &search->facts[call->function];
            marks[i] |= (facts->mutates || search->api->functions[call->function].opens) &&
                        mark_variables(search->api, call, marks, false);
            mark_variables(search->api, call, marks, marks[i]);
            count += marks[i];
        }
    } while (count != before && count <= MAX_RECIPE);
    return count;
}

static void write_down(const struct search *search, struct recipe *recipe, const bool *marks)
{
    uint32_t places[MAX_CALLS];
    recipe->length = 0;
    for (uint32_t i = 0; i <= search->test.prefix; i++) {
        if (!marks[i])
            continue;
        places[i] = recipe->length++;
        struct call *call = &recipe->calls[places[i]];
        *call = search->test.calls[i];
        for (uint32_t j = 0; j < search->api->functions[call->function].slots; j++)
            if (call->arguments[j].form == FORM_VARIABLE)
                call->arguments[j].value = places[call->arguments[j].value];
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
    uint32_t length = slice(search, marks);
    if (length > MAX_RECIPE ||
        (recipe->length && length >= recipe->length && holds_lock == recipe->holds_lock))
        return;
    recipe->holds_lock = holds_lock;
    write_down(search, recipe, marks);
}

bool recipes_is_hard(const struct search *search, uint32_t function)
{
    const struct recipe *recipe = &search->recipes->of[function];
    return recipe->misses >= MIN_MISSES && 2 * recipe->misses >= recipe->hits;
}

static bool follow(struct search *search, const struct recipe *recipe, struct call *call)
{
    uint32_t start = search->test.prefix;
    for (uint32_t i = 0; i < recipe->length; i++) {
        *call = recipe->calls[i];
        for (uint32_t j = 0; j < search->api->functions[call->function].slots; j++)
            call->arguments[j].value += call->arguments[j].form == FORM_VARIABLE ? start : 0;
        if (!search_may_call(search, call->function) ||
            !gen_may_follow(&search->gen, &search->scope, call) ||
            (i + 1 < recipe->length && !prefix_append(search, call, NULL)))
            return false;
    }
    return recipe->length;
}

bool recipes_follow(struct search *search, uint32_t function, struct call *call)
{
    const struct recipe recipe = search->recipes->of[function]; /* its calls may teach a new one */
    return follow(search, &recipe, call);
}

bool recipes_append_twin(struct search *search, const struct call *call, struct call *twin)
{
    struct recipe recipe;
    bool marks[MAX_CALLS];
    search->test.calls[search->test.prefix] = *call;
    if (slice(search, marks) > MAX_RECIPE)
        return false;
    write_down(search, &recipe, marks);
    return follow(search, &recipe, twin);
}
