#include "cluster/run.h"

#include "base/bits.h"
#include "model/test_print.h"

const char *location_text(struct location location)
{
    const char *slash = strrchr(location.file, '/'), *file = slash ? slash + 1 : location.file;
    return location.line ? intern_printf("%s:%u", file, location.line) : file;
}

static GPtrArray *array_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static void free_cluster(void *data)
{
    g_ptr_array_unref(((struct cluster *)data)->functions);
    g_free(data);
}

struct finding *finding_new(void)
{
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){.why = "",
                                .declaration = {"", "", 0},
                                .aliases = list_new(),
                                .suspected = list_new(),
                                .explanation = list_new(),
                                .calls = array_new(),
                                .steps = array_new(),
                                .turns = array_new(),
                                .stack = array_new(),
                                .clusters = g_ptr_array_new_with_free_func(free_cluster)};
    return finding;
}

void finding_free(void *data)
{
    struct finding *finding = data;
    g_ptr_array_unref(finding->suspected);
    g_ptr_array_unref(finding->aliases);
    g_ptr_array_unref(finding->explanation);
    g_ptr_array_unref(finding->calls);
    g_ptr_array_unref(finding->steps);
    g_ptr_array_unref(finding->turns);
    g_ptr_array_unref(finding->stack);
    g_ptr_array_unref(finding->clusters);
    g_free(finding);
}

struct run *run_new(void)
{
    struct run *run = g_new(struct run, 1);
    *run = (struct run){.strategy = "",
                        .compiler = "",
                        .shards = 1,
                        .functions = array_new(),
                        .pairs = g_array_new(false, true, sizeof(uint8_t)),
                        .missed_lines = array_new(),
                        .gaps = array_new(),
                        .accepted_gaps = array_new(),
                        .deferred_gaps = array_new(),
                        .judged_code = list_new(),
                        .excuses = array_new(),
                        .unchecked = g_ptr_array_new_with_free_func(finding_free),
                        .notes = list_new(),
                        .findings = g_ptr_array_new_with_free_func(finding_free),
                        .fixed = g_ptr_array_new_with_free_func(finding_free)};
    return run;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    GPtrArray *arrays[] = {run->functions, run->findings,      run->fixed,         run->unchecked,
                           run->gaps,      run->accepted_gaps, run->deferred_gaps, run->judged_code,
                           run->excuses,   run->notes,         run->missed_lines};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_array_unref(run->pairs);
    cJSON_Delete(run->config);
    g_free(run);
}

void finding_count(struct finding *finding, const GPtrArray *functions, enum kind kind,
                   uint64_t failures, uint64_t tests)
{
    struct cluster *found = NULL;
    FOR_EACH (struct cluster, cluster, finding->clusters)
        if (cluster->kind == kind && cluster->functions->len == functions->len &&
            (!functions->len || g_strv_equal((const char *const *)cluster->functions->pdata,
                                             (const char *const *)functions->pdata)))
            found = cluster;
    if (!found) {
        found = APPEND(finding->clusters, struct cluster);
        *found = (struct cluster){list_new(), kind, 0, 0};
        list_add_all(found->functions, functions);
    }
    found->failures += failures;
    found->tests += tests;
}

const char *finding_kind_name(const struct finding *finding)
{
    return finding->unguarded ? UNGUARDED_KIND : kind_name(finding->kind);
}

enum kind finding_worst_kind(const struct finding *finding)
{
    enum kind worst = finding->kind;
    FOR_EACH (const struct cluster, cluster, finding->clusters)
        worst = MIN(worst, cluster->kind);
    return worst;
}

uint64_t finding_failures(const struct finding *finding)
{
    uint64_t failures = 0;
    FOR_EACH (const struct cluster, cluster, finding->clusters)
        failures += cluster->failures;
    return failures;
}

const char *shown_call_text(const struct api *api, const struct test *test, uint32_t index)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    test_print_call(out, api, test, index);
    fclose(out);
    return g_intern_string(text);
}

int run_function_index(const struct run *run, const char *name)
{
    for (unsigned i = 0; i < run->functions->len; i++)
        if (strcmp(((const struct function_result *)run->functions->pdata[i])->name, name) == 0)
            return (int)i;
    return NO_FUNCTION;
}

void run_count_excuses(struct run *run, const char *rule, uint64_t count)
{
    FOR_EACH (struct excuse, excuse, run->excuses) {
        if (g_str_equal(excuse->rule, rule)) {
            excuse->count += count;
            return;
        }
    }
    if (count)
        *APPEND(run->excuses, struct excuse) = (struct excuse){g_intern_string(rule), count};
}

struct finding *findings_with_id(const GPtrArray *findings, const char *id)
{
    FOR_EACH (struct finding, finding, findings)
        if (strcmp(finding->id, id) == 0)
            return finding;
    return NULL;
}

struct finding *run_finding(const struct run *run, const char *id)
{
    return findings_with_id(run->findings, id);
}

struct finding *run_find(const struct run *run, const char *id, GError **error)
{
    struct finding *found = NULL;
    unsigned count = 0;
    const GPtrArray *lists[] = {run->findings, run->fixed, run->unchecked};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH (struct finding, finding, lists[i]) {
            if ((*id && g_str_has_prefix(finding->id, id)) || list_has(finding->aliases, id)) {
                found = finding;
                count++;
            }
        }
    }
    if (count == 1)
        return found;
    refuse(error, "the last run has %s finding whose id starts with '%s'. See: duet list",
           count ? "more than one" : "no", id);
    return NULL;
}

static int compare_findings(const void *a, const void *b)
{
    const struct finding *first = *(struct finding *const *)a,
                         *second = *(struct finding *const *)b;
    int expected = (first->verdict == VERDICT_EXPECTED) - (second->verdict == VERDICT_EXPECTED);
    return expected                      ? expected
           : first->kind != second->kind ? (int)first->kind - (int)second->kind
                                         : strcmp(first->id, second->id);
}

void run_rank(struct run *run)
{
    g_ptr_array_sort(run->findings, compare_findings);
}

enum status run_status(const struct run *run)
{
    FOR_EACH (const struct finding, finding, run->findings)
        if (finding->verdict != VERDICT_EXPECTED)
            return STATUS_FINDINGS;
    return run->gaps->len ? STATUS_GAPS : STATUS_CLEAN;
}

static const char *const verdict_names[VERDICT_COUNT] = {"new", "bug", "expected"};

const char *verdict_name(enum verdict verdict)
{
    return verdict_names[verdict];
}

bool verdict_parse(const char *name, enum verdict *verdict)
{
    unsigned index = index_of(name, verdict_names, VERDICT_COUNT);
    if (index < VERDICT_COUNT)
        *verdict = index;
    return index < VERDICT_COUNT;
}
