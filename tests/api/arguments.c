/* Bugs that need arrays, or the fields of a struct that the caller owns. */
#include "tests/fixture.h"

#define SEARCH "duet run --seed 1 -j 1 --tests 400 "

static void begin(void)
{
    fixture_begin();
    fixture_copy("tests/subjects/shapes");
}

static void expect_reproducers_to_fail(void)
{
    for (int i = 0; i < cJSON_GetArraySize(fixture_findings()); i++)
        EXPECT(fixture_reproduce(fixture_id(i), "gcc") == 1, "%s", output());
}

TEST(an_array_has_several_objects_strings_or_structs)
{
    begin();
    EXPECT_EXIT(1, SEARCH "batch.h");
    EXPECT_TEXT(fixture_titles(),
                "data-race in batch_names; data-race in batch_tags; data-race in batch_write");
    expect_reproducers_to_fail();
}

TEST(an_array_in_a_test_has_at_most_three_elements)
{
    begin();
    EXPECT_EXIT(0, "duet run batch.h --test '{ batch_names(&\"a\") } || "
                   "{ batch_names({\"a\", \"b\", \"c\"}) }'");
    EXPECT_EXIT(2, "duet run batch.h --test '{ batch_names({\"a\", \"b\", \"c\", \"d\"}) }'");
    EXPECT_PART(output(), "more than the limit of 3 in this array");
}

TEST(a_caller_sets_the_buffers_of_its_stream)
{
    begin();
    fixture_write("duet.json", "{\"format\": 1, \"unshared\": [\"squeezer\"]}");
    EXPECT_EXIT(1, SEARCH "squeeze.h");
    EXPECT_PART(output(), "buffers_of_squeezer(s, ");
    EXPECT_PART(fixture_titles(), "in squeezer_run");
    EXPECT_PART(fixture_titles(), "in pack");
    expect_reproducers_to_fail();
}
