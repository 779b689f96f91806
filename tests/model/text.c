/* The text form of tests and schedules. */
#include "api/api.h"
#include "compile/compile.h"
#include "gen/gen.h"
#include "model/schedule.h"
#include "model/test_parse.h"
#include "model/test_print.h"
#include "tests/fixture.h"

#include <stdio.h>

enum { ROUNDS = 400 };

static const char header[] =
    "#include <stdbool.h>\n#include <stddef.h>\n"
    "typedef struct box box; enum mode { SLOW = -1, FAST = 4 };\n"
    "struct settings { const char *name; struct { float x; } at; enum mode mode; };\n"
    "box *box_new(const struct settings *settings, void (*notify)(int));\n"
    "box *box_child(box *parent, const long *seed);\n"
    "int box_put(box *b, const char *key, const void *data, size_t size, void *item);\n"
    "int box_get(box *b, signed char key, double weight, bool exact, enum mode mode, int *out);\n"
    "void box_add(box *b, const int *values, size_t count);\n";

static struct api *read_api(void)
{
    struct api *api = g_new0(struct api, 1);
    struct config *config = config_new();
    fixture_begin();
    fixture_write("box.h", header);
    config_add_file(config, "box.h", NULL);
    struct recipe *recipe = recipe_make(config, NULL);
    g_ptr_array_unref(api_read(config, &recipe->headers, api, NULL));
    recipe_free(recipe);
    config_free(config);
    return api;
}

static void draw_test(struct generator *gen, struct test *test)
{
    static struct scope scope;
    scope = (struct scope){.test = test};
    *test = (struct test){.prefix = 1 + rng_below(&gen->rng, 4),
                          .concurrent = 4,
                          .observers = rng_below(&gen->rng, 3)};
    while (scope.length < test_length(test)) {
        uint32_t place = scope.length - test->prefix;
        struct call *call = &test->calls[scope.length];
        scope.thread = place < test->concurrent ? 1 + place / 2 : 0;
        if (gen_call(gen, &scope, rng_below(&gen->rng, gen->api->function_count), DRAW_ANY, call))
            scope.usable[scope.length++] =
                gen->api->functions[call->function].product.kind != TYPE_VOID;
    }
}

TEST(a_printed_test_parses_to_the_same_test)
{
    static struct test drawn, parsed;
    static struct facts facts[API_MAX_FUNCTIONS];
    g_autofree struct api *api = read_api();
    struct generator gen;
    gen_start(&gen, api, facts, 1);
    for (unsigned round = 0; round < ROUNDS; round++) {
        char error[MESSAGE_SIZE];
        draw_test(&gen, &drawn);
        g_autofree char *text = test_text(api, &drawn);
        if (!EXPECT(test_parse(api, text, &parsed, error), "%s: %s", text, error))
            return;
        CU_ASSERT(parsed.prefix == drawn.prefix && test_length(&parsed) == test_length(&drawn));
        for (uint32_t i = 0; i < test_length(&drawn); i++)
            EXPECT(call_hash(api, &parsed.calls[i]) == call_hash(api, &drawn.calls[i]),
                   "call %u of %s", i, text);
        /* No part of a test crashes the parser, and none that it refuses goes unexplained. */
        text[rng_below(&gen.rng, (unsigned)strlen(text))] = (char)rng_below(&gen.rng, 128);
        CU_ASSERT(test_parse(api, text, &parsed, error) || g_str_has_prefix(error, "column "));
    }
}

TEST(removing_a_call_removes_what_needs_it)
{
    static struct test test;
    char error[MESSAGE_SIZE];
    g_autofree struct api *api = read_api();
    CU_ASSERT_FATAL(test_parse(
        api,
        "a = box_new(&{}, NULL); b = box_new(&{.at.x = 1.5}, callback0); c = box_child(a, &7);"
        "{ box_add(c, {1, 2}, 2) } || { box_put(b, \"\\\"\\n\", NULL, 0, item3) }",
        &test, error));
    test_remove(api, &test, 0);
    g_autofree char *text = test_text(api, &test);
    EXPECT_TEXT(
        text,
        "p = box_new(&{.at.x = 1.5}, callback0); { box_put(p, \"\\\"\\012\", NULL, 0, item3) }");
}

TEST(a_schedule_reads_back_and_nonsense_does_not)
{
    static struct schedule schedule;
    char text[64] = "";
    CU_ASSERT_FATAL(schedule_parse("9/20001a,1000000000bc0/12f0", &schedule));
    CU_ASSERT(schedule.faults == 9 && schedule.site_count == 2 && schedule.length == 4 &&
              schedule.decisions[2].option == 15);
    FILE *out = fmemopen(text, sizeof text, "w");
    schedule_print(out, &schedule);
    fclose(out);
    EXPECT_TEXT(text, "9/20001a,1000000000bc0/12f0");
    CU_ASSERT_FALSE(schedule_parse("", &schedule) || schedule_parse("0/", &schedule) ||
                    schedule_parse("0//1x", &schedule));
}

TEST(a_schedule_names_any_thread)
{
    static struct schedule schedule;
    CU_ASSERT_FATAL(schedule_parse("0//tt*at_wg", &schedule) && schedule.length == 12);
    CU_ASSERT(schedule.decisions[9].option == 29 &&
              schedule.decisions[10].option == MAX_THREADS - 1 &&
              schedule.decisions[11].option == 16);
}

TEST(a_schedule_names_its_memory_model)
{
    static struct schedule schedule;
    char text[32] = "";
    CU_ASSERT_FATAL(schedule_parse("1+tso//t1m2", &schedule));
    CU_ASSERT(schedule.memory == MEMORY_TSO && schedule.decisions[1].type == DECISION_STORE);
    FILE *out = fmemopen(text, sizeof text, "w");
    schedule_print(out, &schedule);
    fclose(out);
    EXPECT_TEXT(text, "1+tso//t1m2");
    CU_ASSERT(schedule_parse("1//t1", &schedule) && schedule.memory == MEMORY_SC);
    CU_ASSERT_FALSE(schedule_parse("1+arm//t1", &schedule) ||
                    schedule_parse("1+tsox//", &schedule));
}

TEST(a_schedule_has_types_and_run_lengths)
{
    static struct schedule schedule;
    static const char *const bad[] = {"0//t",    "0//t1*",       "0//t1*0",        "0//q1",
                                      "0//t112", "0//t1*100001", "0//t1*fffffffff"};
    char text[64] = "";
    CU_ASSERT_FATAL(schedule_parse("0//t1*186a0x1tfw2*2s0", &schedule));
    CU_ASSERT_EQUAL(schedule.length, 100005);
    CU_ASSERT(schedule.decisions[99999].type == DECISION_THREAD &&
              schedule.decisions[100000].type == DECISION_FAULT &&
              schedule.decisions[100001].option == 15 &&
              schedule.decisions[100003].type == DECISION_WAITER &&
              schedule.decisions[100004].type == DECISION_SPIN);
    FILE *out = fmemopen(text, sizeof text, "w");
    schedule_print(out, &schedule);
    fclose(out);
    EXPECT_TEXT(text, "0//t1*186a0x1tfw2*2s0");
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        EXPECT(!schedule_parse(bad[i], &schedule), "%s was read", bad[i]);
}
