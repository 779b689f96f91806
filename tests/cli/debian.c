/* Debian's libraries, as installed, from the configurations in targets/debian. */
#include "tests/fixture.h"

#include <string.h>

#define PAIRS "--seed 1 -j 1 --threads 2 --calls 1 --tests 400 --executions 20000"

static void run_on(const char *config, const char *options)
{
    fixture_begin();
    int status =
        shell("duet run --config \"$SOURCE/targets/debian/%s.json\" " PAIRS " %s", config, options);
    EXPECT(status <= 1 && !strstr(output(), "not tested"), "%s %s: %s", config, options, output());
}

/* A lone data race does not count. NULL for `function` asks for no failure at all. */
static void expect_failure(const char *function, const char *config, const char *options)
{
    const cJSON *finding, *cluster, *name;
    bool any = false, named = false;
    run_on(config, options);
    const cJSON *findings = fixture_findings();
    cJSON_ArrayForEach (finding, findings) {
        cJSON_ArrayForEach (cluster, cJSON_GetObjectItem(finding, "clusters")) {
            if (g_str_equal(json_text(cluster, "kind"), "data-race"))
                continue;
            any = true;
            cJSON_ArrayForEach (name, cJSON_GetObjectItem(cluster, "functions"))
                named |= g_strcmp0(name->valuestring, function) == 0;
        }
    }
    EXPECT(function ? named : !any, "%s %s: %s", config, options, output());
}

static void expect_clean(const char *config, const char *options)
{
    expect_failure(NULL, config, options);
}

TEST(concurrency_kit)
{
    expect_failure("ring_enqueue_spsc", "ck", "--only 'ring_*_spsc'");
    expect_failure("ring_enqueue_spsc", "ck-assembly", "--only 'ring_*_spsc'");
    expect_failure("ck_stack_push_spnc", "ck", "--skip 'ring_*' --skip '*_upmc'");
    expect_clean("ck-spsc", "");
    expect_clean("ck", "--only 'ring_*_mpmc'");
    expect_clean("ck-assembly", "--only 'ring_*_mpmc'");
    expect_clean("ck", "--skip 'ring_*' --skip '*_spnc'");
}

TEST(apr_queue)
{
    expect_clean("apr", "");
    expect_failure("apr_queue_term", "apr", "--calls 2 --tests 5000 --executions 200000 --first");
}

TEST(userspace_rcu)
{
    expect_clean("urcu", "");
}

TEST(glib)
{
    expect_failure("g_queue_push_tail", "glib",
                   "--only g_queue_push_tail --only g_queue_get_length");
    expect_failure("g_hash_table_insert", "glib",
                   "--only g_hash_table_new --only g_hash_table_insert --only g_hash_table_lookup");
    expect_clean("glib", "");
    expect_clean("glib",
                 "--test 'h = g_hash_table_new(g_direct_hash, NULL); g_hash_table_insert(h, "
                 "item1, item2); { g_hash_table_lookup(h, item1) } || { "
                 "g_hash_table_lookup(h, item1) }' --only g_hash_table_new --only "
                 "g_hash_table_insert --only g_hash_table_lookup");
}

TEST(jansson)
{
    expect_failure("json_array_append_new", "jansson",
                   "--only json_array --only json_array_append_new --only json_array_size --only "
                   "json_integer --tests 5000 --first");
    expect_clean("jansson", "");
}

TEST(libevent)
{
    expect_failure("evbuffer_add", "evbuffer", "");
    expect_clean("evbuffer-locked", "");
}

TEST(sqlite)
{
    expect_clean("sqlite", "--tests 20");
    expect_failure("sqlite3_backup_init", "sqlite",
                   "--only database_open --only sqlite3_backup_init --first");
}

TEST(cjson_has_one_unguarded_type_and_a_global_error)
{
    static const char options[] =
        "--only 'cJSON_Add*ToObject' --only cJSON_CreateObject --only cJSON_GetArraySize "
        "--only cJSON_Parse --only cJSON_GetErrorPtr";
    fixture_begin();
    EXPECT_EXIT(1, "duet run cjson/cJSON.h --pkg libcjson " PAIRS " %s", options);
    EXPECT_PART(output(), "\"unshared\": [\"cJSON\"]");
    EXPECT_PART(output(), "wrong-result in cJSON_");
    expect_clean("cjson", options);
}
