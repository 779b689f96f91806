#include "report/sarif.h"

#include <string.h>

/* In a message, single braces would be placeholders, and [text](target) a link. */
static void add_message(cJSON *parent, const char *key, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text_printable(text));
    g_string_replace(escaped, "{", "{{", 0);
    g_string_replace(escaped, "}", "}}", 0);
    g_string_replace(escaped, "](", "] (", 0);
    cJSON_AddStringToObject(cJSON_AddObjectToObject(parent, key), "text", escaped->str);
}

/* Returns the root of the repository that has the working directory, or else that directory. */
static const char *find_root(void)
{
    g_autofree char *start = g_get_current_dir(), *directory = g_strdup(start);
    for (char *slash; (slash = strrchr(directory, '/')); *slash = '\0')
        if (g_file_test(intern_printf("%s/.git", directory), G_FILE_TEST_EXISTS))
            return intern_printf("%s/", directory);
    return intern_printf("%s/", strcmp(start, "/") == 0 ? "" : start);
}

/* Makes the location's path relative to the root. Returns false if it is no line below that. */
static bool bring_to_root(struct location *location, const char *root)
{
    g_autofree char *path = g_canonicalize_filename(location->file, NULL);
    if (!location->line || !g_str_has_prefix(path, root))
        return false;
    location->file = g_intern_string(path + strlen(root));
    return true;
}

/* Code scanning takes only a line of a file of the repository. For a cause in prebuilt code or in a
 * system header, this returns the nearest such line. */
static struct location anchor_of(const struct finding *finding, const char *root, const char *out)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct location));
    g_array_append_val(places, finding->location);
    FOR_EACH (const struct location, frame, finding->stack)
        g_array_append_vals(places, frame, 1);
    g_array_append_val(places, finding->declaration);
    FOR_EACH (const struct shown_step, step, finding->steps)
        g_array_append_val(places, step->location);
    g_array_append_vals(
        places,
        (struct location[]){{"duet.json", "", g_file_test("duet.json", G_FILE_TEST_EXISTS) != 0},
                            {intern_printf("%s/report.json", out), "", 1}},
        2);
    for (unsigned i = 0; i < places->len; i++) {
        struct location *place = &g_array_index(places, struct location, i);
        if (bring_to_root(place, root))
            return (struct location){place->file, finding->location.function, place->line};
    }
    return (struct location){"duet.json", finding->location.function, 1};
}

/* `location` is relative to the root. */
static void fill_location(cJSON *json, struct location location)
{
    cJSON *physical = cJSON_AddObjectToObject(json, "physicalLocation");
    g_autofree char *uri = g_uri_escape_string(location.file, "/", false);
    cJSON *artifact = cJSON_AddObjectToObject(physical, "artifactLocation");
    cJSON_AddStringToObject(artifact, "uri", uri);
    cJSON_AddStringToObject(artifact, "uriBaseId", "%SRCROOT%");
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(physical, "region"), "startLine",
                            location.line);
    cJSON *logical = json_append_object(cJSON_AddArrayToObject(json, "logicalLocations"));
    cJSON_AddStringToObject(logical, "name", text_printable(location.function));
    cJSON_AddStringToObject(logical, "kind", "function");
}

static cJSON *flow_of(cJSON *flows, const char *thread)
{
    const char *id = intern_printf("thread %s", text_printable(thread));
    cJSON *flow;
    cJSON_ArrayForEach (flow, flows)
        if (g_str_equal(json_text(flow, "id"), id))
            return cJSON_GetObjectItem(flow, "locations");
    flow = json_append_object(flows);
    cJSON_AddStringToObject(flow, "id", id);
    return cJSON_AddArrayToObject(flow, "locations");
}

static void add_flows(cJSON *result, const struct finding *finding, const char *root,
                      struct location anchor)
{
    cJSON *code_flow = json_append_object(cJSON_AddArrayToObject(result, "codeFlows"));
    cJSON *flows = cJSON_AddArrayToObject(code_flow, "threadFlows");
    unsigned order = 0;
    FOR_EACH (const struct shown_step, step, finding->steps) {
        cJSON *entry = json_append_object(flow_of(flows, step->thread));
        cJSON *location = cJSON_AddObjectToObject(entry, "location");
        struct location place = step->location;
        bool own = bring_to_root(&place, root);
        fill_location(location,
                      own ? place : (struct location){anchor.file, place.function, anchor.line});
        add_message(location, "message",
                    own ? step->action
                        : intern_printf("%s (%s)", step->action, location_text(place)));
        cJSON_AddNumberToObject(entry, "executionOrder", ++order);
    }
}

static void add_result(cJSON *results, const struct finding *finding, const char *root,
                       const char *out)
{
    struct location anchor = anchor_of(finding, root, out);
    cJSON *result = json_append_object(results);
    g_autofree char *explanation = list_join(finding->explanation, " ");
    cJSON_AddStringToObject(result, "ruleId", finding_kind_name(finding));
    cJSON_AddStringToObject(result, "level", finding->kind == KIND_DATA_RACE ? "warning" : "error");
    add_message(result, "message",
                intern_printf("%s. %s Test: %s. Id: %s", text_title(finding), explanation,
                              finding->test, finding->id));
    fill_location(json_append_object(cJSON_AddArrayToObject(result, "locations")), anchor);
    cJSON_AddStringToObject(cJSON_AddObjectToObject(result, "partialFingerprints"), "duetId/v1",
                            text_printable(finding->id));
    if (finding->steps->len)
        add_flows(result, finding, root, anchor);
    cJSON *suppressions = cJSON_AddArrayToObject(result, "suppressions");
    if (finding->verdict == VERDICT_EXPECTED) {
        cJSON *suppression = json_append_object(suppressions);
        cJSON_AddStringToObject(suppression, "kind", "external");
        cJSON_AddStringToObject(suppression, "justification", text_printable(finding->why));
    }
}

static void add_gaps(cJSON *notifications, const GPtrArray *gaps, const char *level)
{
    FOR_EACH (const struct gap, gap, gaps) {
        cJSON *notification = json_append_object(notifications);
        cJSON_AddStringToObject(notification, "level", level);
        cJSON_AddStringToObject(cJSON_AddObjectToObject(notification, "descriptor"), "id",
                                gap_kind_name(gap->kind));
        add_message(notification, "message", intern_printf("%s. %s", text_gap(gap), gap->remedy));
    }
}

/* A viewer takes an empty list of results for a pass, unless it is told what was left out. */
static void add_invocation(cJSON *json, const struct run *run)
{
    cJSON *invocation = json_append_object(cJSON_AddArrayToObject(json, "invocations"));
    cJSON_AddBoolToObject(invocation, "executionSuccessful", !run->gaps->len);
    cJSON *notifications = cJSON_AddArrayToObject(invocation, "toolExecutionNotifications");
    add_gaps(notifications, run->gaps, "error");
    add_gaps(notifications, run->accepted_gaps, "note");
    FOR_EACH (const struct function_result, function, run->functions)
        if ((function->why_not || function->note) &&
            !gaps_find(run->gaps, GAP_NOT_RACED, function->name) &&
            !gaps_find(run->accepted_gaps, GAP_NOT_RACED, function->name))
            add_message(json_append_object(notifications), "message",
                        intern_printf("%s %s", function->name,
                                      function->why_not ? function->why_not : function->note));
    FOR_EACH (const char, note, run->notes)
        add_message(json_append_object(notifications), "message", note);
}

static void add_rule(cJSON *rules, const char *id, const char *description)
{
    cJSON *rule = json_append_object(rules);
    cJSON_AddStringToObject(rule, "id", id);
    add_message(rule, "shortDescription", description);
    add_message(
        rule, "fullDescription",
        intern_printf("duet has run calls on several threads, and found: %s.", description));
    add_message(
        rule, "help",
        "`duet replay ID` runs the failure again, and `duet mark ID` records a verdict on it.");
}

char *report_sarif(const struct run *run, const struct invocation *invocation)
{
    const char *root = find_root();
    g_autoptr(cJSON) log = cJSON_CreateObject();
    cJSON_AddStringToObject(log, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    cJSON_AddStringToObject(log, "version", "2.1.0");
    cJSON *json = json_append_object(cJSON_AddArrayToObject(log, "runs"));
    cJSON *driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(json, "tool"), "driver");
    cJSON_AddStringToObject(driver, "name", "duet");
    cJSON_AddStringToObject(driver, "version", PACKAGE_VERSION);
    cJSON *rules = cJSON_AddArrayToObject(driver, "rules");
    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        add_rule(rules, kind_name(kind),
                 intern_printf("%s that no serial order of the calls has", kind_name(kind)));
    add_rule(rules, UNGUARDED_KIND, "threads share a type that no lock or atomic guards");
    add_invocation(json, run);
    cJSON *results = cJSON_AddArrayToObject(json, "results");
    FOR_EACH (const struct finding, finding, run->findings)
        add_result(results, finding, root, invocation->out);
    return cJSON_Print(log);
}
