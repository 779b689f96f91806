/* The subjects under targets/, against the answers in their case.json. */
#include "tests/fixture.h"

#include <string.h>

static const char *family_of(const char *kind)
{
    if (strstr("use-after-free double-free heap-overflow", kind))
        return "crash";
    return g_str_equal(kind, "hang") ? "deadlock" : kind;
}

static bool may_show_as(const cJSON *bug, const char *kind)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(bug, "kinds"))
        if (g_str_equal(family_of(item->valuestring), family_of(kind)))
            return true;
    return false;
}

static bool shows(const cJSON *finding, const cJSON *bug)
{
    const cJSON *cluster, *function;
    cJSON_ArrayForEach (cluster, cJSON_GetObjectItem(finding, "clusters"))
        cJSON_ArrayForEach (function, cJSON_GetObjectItem(cluster, "functions"))
            if (fixture_lists(bug, "culprits", function->valuestring) &&
                may_show_as(bug, json_text(cluster, "kind")))
                return true;
    return false;
}

/* A finding for an unguarded type stands for all the functions of its clusters. */
static bool is_about(const cJSON *finding, const char *function)
{
    const cJSON *cluster;
    bool found =
        g_str_equal(json_text(cJSON_GetObjectItem(finding, "location"), "function"), function);
    cJSON_ArrayForEach (cluster, cJSON_GetObjectItem(finding, "clusters"))
        found |= g_str_equal(json_text(finding, "kind"), "unguarded") &&
                 fixture_lists(cluster, "functions", function);
    return found;
}

/* A finding that is there by design stays when the subject is built with -DFIXED. */
static void check_reproducer(const cJSON *finding, const cJSON *answer, const char *compiler)
{
    const char *id = json_text(finding, "id");
    const cJSON *design;
    bool stays = false;
    cJSON_ArrayForEach (design, cJSON_GetObjectItem(answer, "by_design"))
        stays |= is_about(finding, json_text(design, "function"));
    EXPECT(fixture_reproduce(id, compiler) == 1, "%s: %s", fixture_titles(), output());
    EXPECT(stays || fixture_reproduce(id, intern_printf("%s -DFIXED", compiler)) == 0, "%s: %s",
           fixture_titles(), output());
}

static void check_bugs(const char *name, const cJSON *answer, const char *compiler)
{
    const cJSON *bugs = cJSON_GetObjectItem(answer, "bugs"), *bug, *finding;
    EXPECT_EXIT(1, "CC=%s duet run $(ls *.[hc]) %s", compiler, fixture_budget(answer));
    g_autoptr(cJSON) findings = cJSON_Duplicate(fixture_findings(), true);
    int allowed =
        cJSON_GetArraySize(bugs) + cJSON_GetArraySize(cJSON_GetObjectItem(answer, "by_design"));
    EXPECT(cJSON_GetArraySize(findings) <= allowed, "%s has too many findings: %s", name,
           fixture_titles());
    cJSON_ArrayForEach (bug, bugs) {
        bool found = false;
        cJSON_ArrayForEach (finding, findings)
            found |= shows(finding, bug);
        EXPECT(found, "%s under %s: missed that %s", name, compiler, json_text(bug, "what"));
    }
    cJSON_ArrayForEach (finding, findings) {
        EXPECT_EXIT(1, "duet replay %s", json_text(finding, "id"));
        EXPECT(!strstr(output(), "afresh"), "%s: %s", name, output());
        EXPECT(g_str_equal(json_text(finding, "memory"), json_text(answer, "memory")),
               "%s needs the model '%s'", name, json_text(finding, "memory"));
        check_reproducer(finding, answer, compiler);
    }
}

static void check_patch(const char *name, const cJSON *answer)
{
    EXPECT_EXIT(0,
                "mkdir old && cp *.[hc] old && sed -i '1i #define FIXED' *.[hc] && "
                "duet verify $(ls *.[hc]) --before old " QUICK " %s",
                fixture_brevity(answer));
    EXPECT(strstr(output(), "is accepted"), "%s: %s", name, output());
}

static void check_fixed(const char *name, const cJSON *answer, const char *compiler)
{
    const cJSON *contract = cJSON_GetObjectItem(answer, "contract");
    CU_ASSERT(!contract || json_write("duet.json", contract, NULL));
    EXPECT_EXIT(0, "CC=%s duet run $(ls *.[hc]) -DFIXED %s", compiler, fixture_budget(answer));
    EXPECT(!strstr(output(), "not tested") && !strstr(output(), "died"), "%s: %s", name, output());
}

static void check_cases(const char *compiler, const char *tier)
{
    g_autoptr(cJSON) cases = fixture_cases();
    const cJSON *answer;
    unsigned count = 0;
    cJSON_ArrayForEach (answer, cases) {
        const char *name = answer->string;
        if (!g_str_equal(json_text(answer, "tier"), tier))
            continue;
        fixture_begin();
        fixture_copy_target(name);
        if (cJSON_GetArraySize(cJSON_GetObjectItem(answer, "bugs")))
            check_bugs(name, answer, compiler);
        check_fixed(name, answer, compiler);
        if (cJSON_GetArraySize(cJSON_GetObjectItem(answer, "bugs")) && g_str_equal(compiler, "gcc"))
            check_patch(name, answer);
        count++;
    }
    EXPECT(count >= 2, "only %u cases of the tier %s", count, tier);
}

TEST(core_cases_under_gcc)
{
    check_cases("gcc", "core");
}

TEST(core_cases_under_clang)
{
    check_cases("clang", "core");
}

TEST(blocking_cases)
{
    check_cases("gcc", "blocking");
}

TEST(deep_cases)
{
    check_cases("gcc", "deep");
}

TEST(cases_at_the_limits)
{
    check_cases("gcc", "limits");
}

TEST(triage_cases)
{
    check_cases("gcc", "triage");
}

TEST(weak_cases)
{
    check_cases("gcc", "weak");
}

TEST(correct_cases_stay_clean)
{
    check_cases("gcc", "correct");
}

TEST(silent_cases)
{
    check_cases("gcc", "silent");
}

TEST(api_cases)
{
    check_cases("gcc", "api");
}
