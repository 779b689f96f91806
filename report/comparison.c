/* Writes a comparison of strategies as a table, as JSON and as CSV. */
#include "report/comparison.h"

#include "report/statistics.h"
#include "report/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The results of one strategy on one finding. */
struct row {
    const struct detection *finding;
    const char *strategy;
    unsigned found;
    struct median seconds, executions;
    struct contrast contrast;
};

static struct first_failure find_first(const struct comparison *comparison, const char *id,
                                       unsigned strategy, unsigned run)
{
    FOR_EACH (const struct detection, detection, comparison->detections)
        if (detection->id == id && detection->strategy == strategy && detection->run == run)
            return detection->first;
    return (struct first_failure){0, INFINITY};
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double *sorted_values(const struct comparison *comparison, const char *id, unsigned strategy,
                             bool executions)
{
    double *values = g_new(double, comparison->runs);
    for (unsigned run = 0; run < comparison->runs; run++) {
        struct first_failure first = find_first(comparison, id, strategy, run);
        values[run] =
            executions && first.executions ? (double)first.executions : first.search_cpu_seconds;
    }
    qsort(values, comparison->runs, sizeof *values, compare_reals);
    return values;
}

static void add_rows(GPtrArray *rows, const struct comparison *comparison,
                     const struct detection *finding)
{
    unsigned runs = comparison->runs;
    g_autofree double *reference = sorted_values(comparison, finding->id, 0, false);
    for (unsigned i = 0; i < comparison->strategies->len; i++) {
        g_autofree double *seconds = sorted_values(comparison, finding->id, i, false);
        g_autofree double *executions = sorted_values(comparison, finding->id, i, true);
        unsigned found = 0;
        while (found < runs && isfinite(seconds[found]))
            found++;
        *APPEND(rows, struct row) = (struct row){
            finding,
            list_at(comparison->strategies, i),
            found,
            statistics_median((struct sample){seconds, runs}),
            statistics_median((struct sample){executions, runs}),
            statistics_contrast((struct sample){reference, runs}, (struct sample){seconds, runs})};
    }
}

static GPtrArray *list_rows(const struct comparison *comparison)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct detection, detection, comparison->detections)
        if (g_hash_table_add(ids, (void *)detection->id))
            add_rows(rows, comparison, detection);
    return rows;
}

static const char *milliseconds(double seconds)
{
    return isfinite(seconds) ? intern_printf("%.2f", seconds * 1e3) : "miss";
}

/* When the strategy missed the finding, the budget gives a lower bound on the ratio. */
static const char *ratio_text(const struct comparison *comparison, double own, double reference)
{
    if (!isfinite(reference) || (!isfinite(own) && comparison->seconds == 0))
        return "-";
    return intern_printf("%s%.1fx", isfinite(own) ? "" : ">",
                         (isfinite(own) ? own : comparison->seconds) / reference);
}

/* Returns the geometric mean of the strategy's medians. A miss counts as the budget, and makes the
 * mean infinite if that is no time. */
static double mean_seconds(const struct comparison *comparison, const GPtrArray *rows,
                           unsigned strategy)
{
    unsigned step = comparison->strategies->len;
    double logs = 0;
    for (unsigned i = strategy; i < rows->len; i += step) {
        double median = ((const struct row *)rows->pdata[i])->seconds.value;
        logs += log(isfinite(median) || comparison->seconds == 0 ? median : comparison->seconds);
    }
    return exp(logs * step / rows->len);
}

static void put_summary(GString *out, const struct comparison *comparison, const GPtrArray *rows)
{
    static const char layout[] = "  %-16s %7s %10s %9s\n";
    unsigned step = comparison->strategies->len;
    g_string_append_printf(out, "\nAll %u, by the geometric mean of the medians\n",
                           rows->len / MAX(step, 1));
    g_string_append_printf(out, layout, "strategy", "found", "CPU ms", "slower");
    for (unsigned strategy = 0; strategy < step; strategy++) {
        double mean = mean_seconds(comparison, rows, strategy);
        unsigned found = 0;
        for (unsigned i = strategy; i < rows->len; i += step)
            found += isfinite(((const struct row *)rows->pdata[i])->seconds.value) != 0;
        g_string_append_printf(
            out, layout, list_at(comparison->strategies, strategy),
            intern_printf("%u/%u", found, rows->len / step), milliseconds(mean),
            strategy ? ratio_text(comparison, mean, mean_seconds(comparison, rows, 0)) : "");
    }
}

char *comparison_table(const struct comparison *comparison)
{
    static const char layout[] = "  %-16s %7s %10s %20s %11s %9s %5s %7s\n";
    g_autoptr(GPtrArray) rows = list_rows(comparison);
    GString *out = g_string_new(rows->len ? "" : "No run found a failure.\n");
    const struct row *reference = NULL;
    FOR_EACH (const struct row, row, rows) {
        if (!reference || reference->finding != row->finding) {
            reference = row;
            g_string_append_printf(out, "%s%s  %s\n", out->len ? "\n" : "", row->finding->id,
                                   text_printable(row->finding->title));
            g_string_append_printf(out, layout, "strategy", "found", "CPU ms", "95% interval",
                                   "executions", "slower", "A12", "p");
        }
        bool other = row != reference;
        g_string_append_printf(
            out, layout, row->strategy, intern_printf("%u/%u", row->found, comparison->runs),
            milliseconds(row->seconds.value),
            row->seconds.low > 0 ? intern_printf("%s to %s", milliseconds(row->seconds.low),
                                                 milliseconds(row->seconds.high))
                                 : "too few runs",
            isfinite(row->executions.value) ? intern_printf("%.0f", row->executions.value) : "miss",
            other ? ratio_text(comparison, row->seconds.value, reference->seconds.value) : "",
            other ? intern_printf("%.2f", row->contrast.a12) : "",
            other ? intern_printf("%.2g", row->contrast.p) : "");
    }
    if (rows->len > comparison->strategies->len)
        put_summary(out, comparison, rows);
    return g_string_free(out, false);
}

/* cJSON writes a miss as null. */
static void add_median(cJSON *parent, const char *key, struct median median)
{
    cJSON *json = cJSON_AddObjectToObject(parent, key);
    cJSON_AddNumberToObject(json, "median", median.value);
    cJSON_AddNumberToObject(json, "low", median.low);
    cJSON_AddNumberToObject(json, "high", median.high);
}

char *comparison_json(const struct comparison *comparison)
{
    g_autoptr(GPtrArray) rows = list_rows(comparison);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", COMPARISON_FORMAT);
    cJSON_AddNumberToObject(json, "runs", comparison->runs);
    cJSON_AddNumberToObject(json, "first_seed", (double)comparison->first_seed);
    cJSON_AddNumberToObject(json, "budget_cpu_seconds", comparison->seconds);
    cJSON *results = cJSON_AddArrayToObject(json, "results");
    FOR_EACH (const struct row, row, rows) {
        cJSON *result = json_append_object(results);
        cJSON_AddStringToObject(result, "finding", row->finding->id);
        cJSON_AddStringToObject(result, "title", text_printable(row->finding->title));
        cJSON_AddStringToObject(result, "strategy", row->strategy);
        cJSON_AddNumberToObject(result, "found", row->found);
        add_median(result, "search_cpu_seconds", row->seconds);
        add_median(result, "executions", row->executions);
        cJSON_AddNumberToObject(result, "a12", row->contrast.a12);
        cJSON_AddNumberToObject(result, "p", row->contrast.p);
    }
    return cJSON_Print(json);
}

char *comparison_csv(const struct comparison *comparison)
{
    g_autoptr(GPtrArray) rows = list_rows(comparison);
    GString *out = g_string_new("finding,strategy,seed,found,search_cpu_seconds,executions\n");
    for (unsigned i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        for (unsigned run = 0; run < comparison->runs; run++) {
            struct first_failure first =
                find_first(comparison, row->finding->id, i % comparison->strategies->len, run);
            g_string_append_printf(out, "%s,\"%s\",%" PRIu64, row->finding->id, row->strategy,
                                   comparison->first_seed + run);
            if (first.executions)
                g_string_append_printf(out, ",1,%.6f,%" PRIu64 "\n", first.search_cpu_seconds,
                                       first.executions);
            else
                g_string_append(out, ",0,,\n");
        }
    }
    return g_string_free(out, false);
}
