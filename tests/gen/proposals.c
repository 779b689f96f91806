/* What the generator proposes for a small API. Nothing runs. */
#include "gen/gen.h"
#include "model/strings.h"
#include "tests/gen/store.h"
#include "tests/suite.h"

#include <string.h>

enum { DRAWS = 300 };

static struct api api;
static struct facts facts[STORE_FUNCTIONS];
static struct generator gen;
static struct test test;
static struct scope scope;

/* Each object of the prefix is usable, and has an address of its own. */
static void begin(const char *text, uint64_t seed)
{
    if (!api.function_count)
        store_describe(&api);
    api.functions[STORE_PUT].exclusive_left = api.functions[STORE_TAKE].exclusive_right = 0;
    memset(facts, 0, sizeof facts);
    gen_start(&gen, &api, facts, seed);
    store_parse(&api, text, &test);
    scope = (struct scope){.test = &test, .length = test.prefix};
    for (uint32_t i = 0; i < test.prefix; i++) {
        scope.usable[i] = test.calls[i].function == STORE_NEW;
        scope.values[i] = (uint64_t)(i + 1) << 40;
    }
}

static bool is_valid(const char *text)
{
    begin(text, 1);
    return gen_valid(&gen, &scope);
}

TEST(a_call_gets_only_objects_that_are_usable)
{
    struct call call;
    begin("a = store_new(); b = store_new()", 1);
    scope.usable[0] = false;
    for (unsigned i = 0; i < DRAWS; i++) {
        CU_ASSERT(gen_call(&gen, &scope, STORE_GET, DRAW_ANY, &call));
        CU_ASSERT(call_uses(&api, &call, 1));
    }
    CU_ASSERT_EQUAL(gen_missing_class(&gen, &scope, STORE_GET), NO_CLASS);
    scope.usable[1] = false;
    CU_ASSERT_FALSE(gen_call(&gen, &scope, STORE_GET, DRAW_ANY, &call));
    CU_ASSERT_EQUAL(gen_missing_class(&gen, &scope, STORE_GET), 0);
}

TEST(a_length_always_agrees_with_its_buffer)
{
    struct call call;
    begin("s = store_new()", 2);
    for (unsigned i = 0; i < DRAWS; i++) {
        CU_ASSERT_FATAL(gen_call(&gen, &scope, STORE_WRITE, i % (DRAW_ANY + 1), &call));
        if (i % 2)
            gen_vary(&api, &call, false);
        CU_ASSERT_EQUAL(call.arguments[2].value, strings_get(call.arguments[1].value).length);
    }
}

static unsigned count_keys(enum draw draw, uint64_t key)
{
    struct call call;
    unsigned count = 0;
    for (unsigned i = 0; i < DRAWS; i++)
        count += gen_call(&gen, &scope, STORE_GET, draw, &call) && call.arguments[1].value == key;
    return count;
}

TEST(a_shared_draw_mostly_reuses_a_key_and_a_fresh_one_does_not)
{
    begin("s = store_new(); store_get(s, 77)", 3);
    CU_ASSERT(count_keys(DRAW_SHARED, 77) > DRAWS / 2);
    CU_ASSERT_EQUAL(count_keys(DRAW_FRESH, 77), 0);
}

TEST(an_argument_takes_the_value_that_it_was_compared_with)
{
    begin("s = store_new(); store_get(s, 3)", 4);
    CU_ASSERT_EQUAL(count_keys(DRAW_ANY, 4242), 0);
    gen_learn(&gen, &test.calls[1], 3, 4242, sizeof(int));
    CU_ASSERT(count_keys(DRAW_ANY, 4242) > 0);
    CU_ASSERT(count_keys(DRAW_ANY, 4243) > 0);
}

TEST(varying_and_mirroring_change_the_values_in_fixed_ways)
{
    begin("s = store_new(); store_put(s, 1, 5)", 1);
    gen_vary(&api, &test.calls[1], true);
    EXPECT_TEXT(store_text(&api, &test), "s = store_new(); store_put(s, 1, 6)");
    gen_vary(&api, &test.calls[1], false);
    CU_ASSERT(gen_mirror(&api, &test.calls[1]));
    EXPECT_TEXT(store_text(&api, &test), "s = store_new(); store_put(s, 7, 2)");
}

TEST(a_destructor_runs_beside_no_call_on_its_object)
{
    CU_ASSERT_FALSE(is_valid("a = store_new(); { store_free(a) } || { store_get(a, 1) }"));
    CU_ASSERT_FALSE(is_valid("a = store_new(); b = store_new(); "
                             "{ store_free(a); store_get(a, 1) } || { store_get(b, 1) }"));
    CU_ASSERT_TRUE(
        is_valid("a = store_new(); b = store_new(); { store_free(a) } || { store_get(b, 1) }"));
}

TEST(exclusive_functions_do_not_run_together)
{
    CU_ASSERT_TRUE(is_valid("s = store_new(); { store_take(s) } || { store_put(s, 1, 1) }"));
    api.functions[STORE_PUT].exclusive_left = api.functions[STORE_TAKE].exclusive_right = 1;
    CU_ASSERT_FALSE(gen_valid(&gen, &scope));
}

TEST(observers_ask_for_the_tests_keys_and_drain_the_object)
{
    begin("s = store_new(); { store_put(s, 7, 7) } || { store_put(s, 9, 9) }", 1);
    test.observers = gen_observers(&gen, &test, STORE_GET, &test.calls[3], 3);
    EXPECT_PART(store_text(&api, &test), "}; store_get(s, 9); store_get(s, 7); store_get(s, 0)");
    CU_ASSERT_EQUAL(gen_observers(&gen, &test, STORE_TAKE, &test.calls[3], MAX_MUTATORS), 1);
    facts[STORE_TAKE].mutates = true;
    CU_ASSERT_EQUAL(gen_observers(&gen, &test, STORE_TAKE, &test.calls[3], MAX_MUTATORS), 3);
}

TEST(smaller_variants_drop_calls_first_and_then_simplify_values)
{
    static const char *const variants[] = {
        "s = store_new(); store_put(s, 2, 1); { store_take(s) }",
        "s = store_new(); store_put(s, 2, 1); { store_get(s, 2) }",
        "s = store_new(); { store_get(s, 2) } || { store_take(s) }",
        "",
        "s = store_new(); store_put(s, 1, 1); { store_get(s, 1) } || { store_take(s) }",
        "s = store_new(); store_put(s, 1, 1); { store_get(s, 1) } || { store_take(s) }",
    };
    static struct test smaller;
    uint32_t index = 0;
    begin("s = store_new(); store_put(s, 2, 1); { store_get(s, 2) } || { store_take(s) }", 1);
    for (; index < sizeof variants / sizeof *variants; index++) {
        CU_ASSERT_FATAL(gen_smaller(&api, &test, index, &smaller));
        EXPECT_TEXT(store_text(&api, &smaller), variants[index]);
    }
    CU_ASSERT_FALSE(gen_smaller(&api, &test, index, &smaller));
}
