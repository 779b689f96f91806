/* One table for each struct says how it is both written and read. */
#include "report/json.h"

#include "report/pairs.h"

#include <stddef.h>
#include <string.h>

/* cJSON prints no more than this, so duet reads every report that it can write. */
enum { MAX_REPORT_SIZE = INT_MAX };

enum shape {
    SHAPE_TEXT,
    SHAPE_OPTIONAL_TEXT, /* NULL is written as null */
    SHAPE_BOOL,
    SHAPE_UNSIGNED,
    SHAPE_COUNT,
    SHAPE_REAL,
    SHAPE_KIND,
    SHAPE_FINDING_KIND, /* of the whole finding, which has the offset 0 */
    SHAPE_VERDICT,
    SHAPE_GAP_KIND,
    SHAPE_TEXTS,
    SHAPE_OBJECT, /* a struct within the struct */
    SHAPE_ARRAY,
};

struct schema;

struct member {
    const char *name; /* NULL ends a table */
    enum shape shape;
    size_t offset;
    const struct schema *schema;
};

struct schema {
    size_t size;
    void *(*make)(void); /* for a struct that needs more than zeroing */
    const struct member *members;
};

#define AS(name, type, field, shape, schema)                                                       \
    {                                                                                              \
        name, shape, offsetof(struct type, field), schema                                          \
    }
#define MEMBER(type, field, shape) AS(#field, type, field, shape, NULL)
#define SCHEMA(name, type, make, ...)                                                              \
    static const struct member name##_members[] = {__VA_ARGS__, {0}};                              \
    static const struct schema name##_schema = {sizeof(struct type), make, name##_members}

static void *make_cluster(void)
{
    struct cluster *cluster = g_new0(struct cluster, 1);
    cluster->functions = list_new();
    return cluster;
}

static void *make_finding(void)
{
    return finding_new();
}

/* clang-format off */
SCHEMA(location, location, NULL,
    MEMBER(location, file, SHAPE_TEXT),
    MEMBER(location, line, SHAPE_UNSIGNED),
    MEMBER(location, function, SHAPE_TEXT));
SCHEMA(call, shown_call, NULL,
    MEMBER(shown_call, text, SHAPE_TEXT),
    MEMBER(shown_call, result, SHAPE_TEXT),
    MEMBER(shown_call, thread, SHAPE_UNSIGNED),
    MEMBER(shown_call, observer, SHAPE_BOOL));
SCHEMA(step, shown_step, NULL,
    MEMBER(shown_step, thread, SHAPE_TEXT),
    AS("location", shown_step, location, SHAPE_OBJECT, &location_schema),
    MEMBER(shown_step, action, SHAPE_TEXT),
    MEMBER(shown_step, source, SHAPE_TEXT));
SCHEMA(cluster, cluster, make_cluster,
    MEMBER(cluster, functions, SHAPE_TEXTS),
    MEMBER(cluster, kind, SHAPE_KIND),
    MEMBER(cluster, failures, SHAPE_COUNT),
    MEMBER(cluster, tests, SHAPE_COUNT));
SCHEMA(first, first_failure, NULL,
    MEMBER(first_failure, executions, SHAPE_COUNT),
    MEMBER(first_failure, search_cpu_seconds, SHAPE_REAL));
SCHEMA(finding, finding, make_finding,
    MEMBER(finding, id, SHAPE_TEXT),
    {"kind", SHAPE_FINDING_KIND, 0, NULL},
    AS("example_kind", finding, kind, SHAPE_KIND, NULL),
    MEMBER(finding, unguarded, SHAPE_OPTIONAL_TEXT),
    AS("status", finding, verdict, SHAPE_VERDICT, NULL),
    MEMBER(finding, why, SHAPE_TEXT),
    MEMBER(finding, aliases, SHAPE_TEXTS),
    MEMBER(finding, seen_before, SHAPE_BOOL),
    AS("location", finding, location, SHAPE_OBJECT, &location_schema),
    AS("declaration", finding, declaration, SHAPE_OBJECT, &location_schema),
    MEMBER(finding, field, SHAPE_TEXT),
    MEMBER(finding, test, SHAPE_TEXT),
    MEMBER(finding, schedule, SHAPE_TEXT),
    MEMBER(finding, sequential, SHAPE_BOOL),
    MEMBER(finding, preemptions, SHAPE_UNSIGNED),
    MEMBER(finding, faults, SHAPE_UNSIGNED),
    MEMBER(finding, memory, SHAPE_OPTIONAL_TEXT),
    AS("first", finding, first, SHAPE_OBJECT, &first_schema),
    MEMBER(finding, explanation, SHAPE_TEXTS),
    AS("calls", finding, calls, SHAPE_ARRAY, &call_schema),
    AS("steps", finding, steps, SHAPE_ARRAY, &step_schema),
    AS("stack", finding, stack, SHAPE_ARRAY, &location_schema),
    AS("clusters", finding, clusters, SHAPE_ARRAY, &cluster_schema));
SCHEMA(function, function_result, NULL,
    MEMBER(function_result, name, SHAPE_TEXT),
    MEMBER(function_result, tested, SHAPE_BOOL),
    MEMBER(function_result, why_not, SHAPE_OPTIONAL_TEXT),
    MEMBER(function_result, note, SHAPE_OPTIONAL_TEXT),
    MEMBER(function_result, raced, SHAPE_BOOL),
    MEMBER(function_result, calls, SHAPE_COUNT),
    MEMBER(function_result, points, SHAPE_COUNT),
    MEMBER(function_result, lines, SHAPE_UNSIGNED),
    MEMBER(function_result, lines_covered, SHAPE_UNSIGNED));
SCHEMA(missed_lines, missed_lines, NULL,
    MEMBER(missed_lines, file, SHAPE_TEXT),
    MEMBER(missed_lines, unrun, SHAPE_TEXT),
    MEMBER(missed_lines, unraced, SHAPE_TEXT));
#define GAP_MEMBERS \
    MEMBER(gap, kind, SHAPE_GAP_KIND), \
    MEMBER(gap, subject, SHAPE_TEXT), \
    MEMBER(gap, reason, SHAPE_TEXT), \
    MEMBER(gap, remedy, SHAPE_TEXT)
SCHEMA(gap, gap, NULL, GAP_MEMBERS);
SCHEMA(deferred_gap, gap, NULL, GAP_MEMBERS,
    MEMBER(gap, code, SHAPE_OPTIONAL_TEXT));
SCHEMA(excuse, excuse, NULL,
    MEMBER(excuse, rule, SHAPE_TEXT),
    MEMBER(excuse, count, SHAPE_COUNT));
SCHEMA(stats, stats, NULL,
    MEMBER(stats, tests, SHAPE_COUNT),
    MEMBER(stats, distinct_tests, SHAPE_COUNT),
    MEMBER(stats, executions, SHAPE_COUNT),
    MEMBER(stats, failures, SHAPE_COUNT),
    MEMBER(stats, failing_tests, SHAPE_COUNT),
    MEMBER(stats, complete_tests, SHAPE_COUNT),
    MEMBER(stats, misuse_tests, SHAPE_COUNT),
    MEMBER(stats, undecided, SHAPE_COUNT),
    MEMBER(stats, unconfirmed, SHAPE_COUNT),
    MEMBER(stats, lines, SHAPE_COUNT),
    MEMBER(stats, lines_raced, SHAPE_COUNT),
    MEMBER(stats, search_cpu_seconds, SHAPE_REAL));
SCHEMA(run, run, NULL,
    MEMBER(run, seed, SHAPE_COUNT),
    MEMBER(run, strategy, SHAPE_TEXT),
    MEMBER(run, shard, SHAPE_UNSIGNED),
    MEMBER(run, shards, SHAPE_UNSIGNED),
    MEMBER(run, interrupted, SHAPE_BOOL),
    MEMBER(run, compiler, SHAPE_TEXT),
    AS("stats", run, stats, SHAPE_OBJECT, &stats_schema),
    MEMBER(run, notes, SHAPE_TEXTS),
    AS("gaps", run, gaps, SHAPE_ARRAY, &gap_schema),
    AS("accepted_gaps", run, accepted_gaps, SHAPE_ARRAY, &gap_schema),
    AS("deferred_gaps", run, deferred_gaps, SHAPE_ARRAY, &deferred_gap_schema),
    AS("excused", run, excuses, SHAPE_ARRAY, &excuse_schema),
    AS("functions", run, functions, SHAPE_ARRAY, &function_schema),
    AS("missed_lines", run, missed_lines, SHAPE_ARRAY, &missed_lines_schema),
    AS("findings", run, findings, SHAPE_ARRAY, &finding_schema),
    AS("fixed", run, fixed, SHAPE_ARRAY, &finding_schema),
    AS("unchecked", run, unchecked, SHAPE_ARRAY, &finding_schema),
    MEMBER(run, judged_code, SHAPE_TEXTS));
/* clang-format on */

static cJSON *write_members(cJSON *json, const struct schema *schema, const void *object);

static cJSON *write_array(const struct schema *schema, const GPtrArray *elements)
{
    cJSON *array = cJSON_CreateArray();
    FOR_EACH (const void, element, elements)
        write_members(json_append_object(array), schema, element);
    return array;
}

static cJSON *write_value(const struct member *member, const void *at)
{
    switch (member->shape) {
    case SHAPE_TEXT:
    case SHAPE_OPTIONAL_TEXT:
        return *(char *const *)at ? cJSON_CreateString(*(char *const *)at) : cJSON_CreateNull();
    case SHAPE_BOOL:
        return cJSON_CreateBool(*(const bool *)at);
    case SHAPE_UNSIGNED:
        return cJSON_CreateNumber(*(const unsigned *)at);
    case SHAPE_COUNT:
        return cJSON_CreateNumber((double)*(const uint64_t *)at);
    case SHAPE_REAL:
        return cJSON_CreateNumber(*(const double *)at);
    case SHAPE_KIND:
        return cJSON_CreateString(kind_name(*(const enum kind *)at));
    case SHAPE_FINDING_KIND:
        return cJSON_CreateString(finding_kind_name(at));
    case SHAPE_VERDICT:
        return cJSON_CreateString(verdict_name(*(const enum verdict *)at));
    case SHAPE_GAP_KIND:
        return cJSON_CreateString(gap_kind_name(*(const enum gap_kind *)at));
    case SHAPE_TEXTS:
        return json_from_list(*(GPtrArray *const *)at);
    case SHAPE_OBJECT:
        return write_members(cJSON_CreateObject(), member->schema, at);
    default:
        return write_array(member->schema, *(GPtrArray *const *)at);
    }
}

static cJSON *write_members(cJSON *json, const struct schema *schema, const void *object)
{
    for (const struct member *member = schema->members; member->name; member++)
        cJSON_AddItemToObjectCS(json, member->name,
                                write_value(member, (const char *)object + member->offset));
    return json;
}

cJSON *report_to_json(const struct run *run)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", REPORT_FORMAT);
    write_members(json, &run_schema, run);
    pairs_to_json(json, run);
    cJSON_AddItemToObject(json, "config", cJSON_Duplicate(run->config, true));
    return json;
}

static bool read_members(const cJSON *json, const struct schema *schema, void *object);

static bool read_array(const cJSON *array, const struct schema *schema, GPtrArray *elements)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, array) {
        if (!schema) {
            list_add(elements, cJSON_IsString(item) ? item->valuestring : "");
            continue;
        }
        void *element = schema->make ? schema->make() : g_malloc0(schema->size);
        g_ptr_array_add(elements, element);
        if (!read_members(item, schema, element))
            return false;
    }
    return true;
}

/* A member that is absent is zero or empty. Returns false for the name of a kind or a verdict
 * that this version does not know. */
static bool read_value(const cJSON *json, const struct member *member, void *at)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(json, member->name);
    const char *text = json_text(json, member->name);
    double number = CLAMP(json_number(json, member->name), 0, 0x1p63);
    switch (member->shape) {
    case SHAPE_TEXT:
    case SHAPE_OPTIONAL_TEXT:
        *(const char **)at =
            cJSON_IsString(item) || member->shape == SHAPE_TEXT ? g_intern_string(text) : NULL;
        return true;
    case SHAPE_BOOL:
        *(bool *)at = cJSON_IsTrue(item);
        return true;
    case SHAPE_UNSIGNED:
        *(unsigned *)at = (unsigned)MIN(number, INT_MAX);
        return true;
    case SHAPE_COUNT:
        *(uint64_t *)at = (uint64_t)number;
        return true;
    case SHAPE_REAL:
        *(double *)at = number;
        return true;
    case SHAPE_KIND:
        return kind_parse(item ? text : json_text(json, "kind"), at);
    case SHAPE_FINDING_KIND:
        return g_str_equal(text, UNGUARDED_KIND) || kind_parse(text, &((struct finding *)at)->kind);
    case SHAPE_VERDICT:
        return verdict_parse(text, at);
    case SHAPE_GAP_KIND:
        return gap_kind_parse(text, at);
    case SHAPE_OBJECT:
        return read_members(item, member->schema, at);
    default:
        return read_array(item, member->schema, *(GPtrArray **)at);
    }
}

static bool read_members(const cJSON *json, const struct schema *schema, void *object)
{
    for (const struct member *member = schema->members; member->name; member++)
        if (!read_value(json, member, (char *)object + member->offset))
            return false;
    return true;
}

/* An id becomes part of a file's name, so it must have only hexadecimal digits. */
static bool has_sound_ids(const struct run *run)
{
    FOR_EACH (const struct finding, finding, run->findings)
        if (!*finding->id || finding->id[strspn(finding->id, "0123456789abcdef")])
            return false;
    return true;
}

struct run *report_load(const char *path, GError **error)
{
    g_autoptr(cJSON) json = json_read_up_to(path, REPORT_FORMAT, MAX_REPORT_SIZE, error);
    if (!json)
        return NULL;
    struct run *run = run_new();
    run->config = cJSON_DetachItemFromObjectCaseSensitive(json, "config");
    if (cJSON_IsObject(run->config) && cJSON_HasObjectItem(json, "findings") &&
        read_members(json, &run_schema, run) && pairs_from_json(run, json) && has_sound_ids(run))
        return run;
    run_free(run);
    refuse(error, "%s is not a report of duet's, or is damaged", path);
    return NULL;
}
