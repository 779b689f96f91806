/* The same input gives the same result, whatever the process or the machine is like. */
#include "driver/driver.h"
#include "report/report.h"
#include "tests/fixture.h"

#include <stdlib.h>

/* Containers may refuse to turn address randomisation off. Then the runs only differ by it. */
static void expect_the_same_report(const char *arguments)
{
    EXPECT_EXIT(0,
                "run() { out=$1; shift; \"$@\" duet run %s --out $out >$out.log\n"
                "  grep -v _seconds $out/report.json >$out.txt; }\n"
                "setarch -R true && fixed='setarch -R'\n"
                "run alone; run fixed $fixed\n"
                "run busy-1 & run busy-2 nice & run busy-3 env PADDING=$(seq -s . 999) & wait\n"
                "grep -q '\"clusters\"' alone.txt && for run in fixed busy-1 busy-2 busy-3; do "
                "diff alone.txt $run.txt || exit; done",
                arguments);
}

TEST(a_seed_and_a_counted_budget_give_the_same_report)
{
    fixture_begin();
    fixture_copy_target("kv-store");
    expect_the_same_report("*.[hc] " QUICK);
    fixture_begin();
    fixture_copy_target("work-pool");
    expect_the_same_report("*.[hc] --seed 1 -j 1 --tests 200");
    fixture_begin();
    fixture_copy("targets/debian");
    expect_the_same_report("--config jansson.json --seed 1 -j 1 --tests 100");
}

/* Hashes every event with its value, the message and the results. */
static char *digest(const struct failure_trace *trace)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)trace->message, -1);
    g_checksum_update(sum, (const guchar *)trace->results, sizeof trace->results);
    for (uint32_t i = 0; i < trace->event_count; i++) {
        struct event event = trace->events[i].event;
        event.value = trace->events[i].on_stack ? 0 : trace->events[i].after; /* that has garbage */
        g_checksum_update(sum, (const guchar *)&event, sizeof event);
    }
    return g_strdup(g_checksum_get_string(sum));
}

static void replay_often(struct subject *subject, const struct finding *finding, long count)
{
    const struct posting posting = failures_posting(finding);
    const struct pool_job replay = {.request = {.job = JOB_REPLAY}, .workers = 1};
    g_autofree char *first = NULL;
    g_autoptr(GError) error = NULL;
    const char *problem;
    long same = 0;
    for (long i = 0; i < count && !error; i++) {
        channel_reset(&subject->channel);
        const struct failure_record *record = failures_post(subject, &posting, &problem);
        pool_run(subject, &replay, &error);
        g_autoptr(GPtrArray) failures = failures_confirmed(subject);
        if (!failures->len || record->refound)
            break;
        g_autofree char *seen = digest(&((const struct failure *)failures->pdata[0])->trace);
        first = first ? first : g_strdup(seen);
        same += g_str_equal(seen, first);
    }
    EXPECT(same == count, "%ld of %ld replays agree: %s", same, count, finding->test);
}

static unsigned replay_case(const cJSON *answer, long count)
{
    const char *name = answer->string;
    g_autoptr(GError) error = NULL;
    fixture_begin();
    fixture_copy_target(name);
    bool one_bug = cJSON_GetArraySize(cJSON_GetObjectItem(answer, "bugs")) == 1 &&
                   !cJSON_GetArraySize(cJSON_GetObjectItem(answer, "by_design"));
    EXPECT_EXIT(1, "duet run *.[hc] %s %s", fixture_budget(answer), one_bug ? "--first" : "");
    struct run *run = report_load("duet-out/report.json", &error);
    if (!run)
        return 0;
    unsigned findings = 0;
    struct subject *subject =
        subject_open(config_from_json(run->config, name, &error), "duet-out", &error);
    for (; subject && findings < run->findings->len; findings++)
        replay_often(subject, run->findings->pdata[findings], count);
    subject_close(subject);
    run_free(run);
    return findings;
}

/* Each replay has a fresh worker. DUET_REPLAYS says how many there are. */
TEST(every_replay_fails_the_same_way)
{
    long count = g_getenv("DUET_REPLAYS") ? strtol(g_getenv("DUET_REPLAYS"), NULL, 10) : 20;
    g_autoptr(cJSON) cases = fixture_cases();
    const cJSON *answer;
    unsigned findings = 0;
    cJSON_ArrayForEach (answer, cases)
        if (cJSON_GetArraySize(cJSON_GetObjectItem(answer, "bugs")))
            findings += replay_case(answer, count);
    fixture_restore_signals();
    EXPECT(findings >= 26, "only %u findings", findings);
}
