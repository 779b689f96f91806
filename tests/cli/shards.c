/* duet merge and duet bench. */
#include "tests/fixture.h"

static double count_tests(const char *report)
{
    return json_number(cJSON_GetObjectItem(fixture_json(report), "stats"), "tests");
}

TEST(shards_under_parallel_merge_into_one_run)
{
    fixture_begin();
    fixture_copy_target("kv-store");
    shell("parallel --will-cite duet run *.[hc] --seed 1 -j 1 --tests 3000 --shard {}/3 --out "
          "shard-{} ::: 1 2 3");
    EXPECT_EXIT(1, "duet merge shard-* --out duet-out");
    CU_ASSERT_EQUAL(cJSON_GetArraySize(fixture_findings()), 5);
    CU_ASSERT_EQUAL(count_tests("duet-out/report.json"), 9000);
    EXPECT_EXIT(1, "test -f duet-out/reproducers/test_%1$s.c && duet replay %1$s", fixture_id(0));
    EXPECT_PART(output(), "use-after-free in kv_get");

    EXPECT_EXIT(1, "truncate -s 100 shard-2/report.json; duet merge shard-* --out lossy");
    EXPECT_PART(output(), "shard 2 of 3 is missing");
    CU_ASSERT_EQUAL(count_tests("lossy/report.json"), 6000);
    EXPECT_EXIT(2, "duet merge shard-1 shard-1 --out twice");
    EXPECT_EXIT(2, "duet merge nowhere --out none");
    EXPECT_EXIT(2, "duet run *.[hc] --only kv_get --shard 2/3 --out other " QUICK
                   "; duet merge shard-1 other --out mixed");
    EXPECT_PART(output(), "another search");
}

TEST(bench_counts_misses_as_censored)
{
    fixture_begin();
    fixture_copy_target("grow-map");
    EXPECT_EXIT(0, "duet bench *.[hc] --first --seed 1 --runs 3 --executions 6000");
    EXPECT_PART(output(), "guided               3/3");
    EXPECT_PART(output(), "random 3,2,1         0/3       miss");
    EXPECT_EXIT(
        0, "cd duet-out && xmllint --noout duet-bench.svg && test $(wc -l <duet-bench.csv) = 19");
    const cJSON *results = cJSON_GetObjectItem(fixture_json("duet-out/duet-bench.json"), "results");
    CU_ASSERT_EQUAL(json_number(cJSON_GetArrayItem(results, 2), "a12"), 1);
}

TEST(bench_times_each_finding)
{
    fixture_begin();
    fixture_copy_target("kv-store");
    EXPECT_EXIT(
        0, "duet bench *.[hc] --strategy guided --seed 1 --runs 2 --tests 6000 | grep -c ' 2/2 '");
    EXPECT_TEXT(output(), "5\n");
}
