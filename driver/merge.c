#include "driver/merge.h"

#include "driver/directory.h"
#include "report/report.h"

#include <unistd.h>

struct merging {
    struct run *whole;
    GPtrArray *losses;       /* why each directory with no report has none */
    GHashTable *shards;      /* the numbers of the shards that were read */
    GHashTable *reproducers; /* by the test that each was made from */
};

static void take_reproducers(struct merging *merging, const struct run *part, const char *directory)
{
    FOR_EACH (const struct finding, finding, part->findings) {
        struct reproducer *reproducer = directory_read_reproducer(directory, finding);
        if (reproducer)
            g_hash_table_insert(merging->reproducers, (void *)finding->test, reproducer);
    }
}

static bool take_part(struct merging *merging, const char *directory, GError **error)
{
    g_autoptr(GError) loss = NULL;
    g_autofree char *path = directory_report_path(directory);
    struct run *part = report_load(path, &loss), *whole = merging->whole;
    if (!part) {
        list_add(merging->losses, loss->message);
        return true;
    }
    if (whole && (!join_fits(whole, part) || whole->shards != part->shards))
        refuse(error, "%s is from another search: its functions or its number of shards differ",
               directory);
    else if (!g_hash_table_add(merging->shards, GUINT_TO_POINTER(part->shard)) && part->shards > 1)
        refuse(error, "%s is shard %u again", directory, part->shard);
    for (unsigned i = 0; i < part->notes->len; i++) {
        g_autofree char *note = part->notes->pdata[i];
        part->notes->pdata[i] = g_strdup_printf("%s: %s", directory, note);
    }
    take_reproducers(merging, part, directory);
    if (!whole) {
        merging->whole = part;
        return true;
    }
    if (!*error)
        join_run(whole, part);
    run_free(part);
    return !*error;
}

/* Returns false when the run could not be completed. An error in writing it does not count. */
static bool finish(struct merging *merging, struct run *whole, const char *out, GError **error)
{
    g_autoptr(cJSON) verdicts = verdicts_load(VERDICTS_FILE, error);
    if (!verdicts)
        return false;
    for (unsigned shard = 1; shard <= MIN(whole->shards, UINT16_MAX); shard++)
        if (!g_hash_table_contains(merging->shards, GUINT_TO_POINTER(shard)))
            gaps_add(whole, GAP_MISSING_SHARD,
                     intern_printf("shard %u of %u", shard, whole->shards),
                     (struct obstacle){"is missing, and so is its part of the search",
                                       "Run the shard again, and give merge its directory too."});
    FOR_EACH (const char, loss, merging->losses) {
        if (whole->shards > 1)
            list_add(whole->notes, intern_printf("left out: %s", loss));
        else
            gaps_add(whole, GAP_MISSING_SHARD, "a run",
                     (struct obstacle){intern_printf("is left out: %s", loss), "Run it again."});
    }
    whole->shard = whole->shards = 1;
    verdicts_apply(verdicts, whole);
    gaps_settle(whole);
    run_rank(whole);
    directory_write_reports(out, whole, error);
    FOR_EACH (const struct finding, finding, whole->findings) {
        const struct reproducer *reproducer =
            g_hash_table_lookup(merging->reproducers, finding->test);
        if (reproducer && !*error)
            directory_write_reproducer(out, finding, reproducer, error);
    }
    return true;
}

struct run *merge_directories(const GPtrArray *directories, const char *out, GError **error)
{
    g_autoptr(GPtrArray) losses = list_new();
    g_autoptr(GHashTable) shards = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) reproducers = g_hash_table_new_full(NULL, NULL, NULL, reproducer_free);
    struct merging merging = {NULL, losses, shards, reproducers};
    struct run *last = NULL;
    int lock = directory_lock(out, error);
    if (lock >= 0)
        directory_claim(out, &last, error);
    run_free(last);
    FOR_EACH (const char, directory, directories)
        if (!*error)
            take_part(&merging, directory, error);
    if (!*error && !merging.whole)
        refuse(error, "there is no run to merge; %s", list_at(losses, 0));
    if (merging.whole && (*error || !finish(&merging, merging.whole, out, error)))
        g_clear_pointer(&merging.whole, run_free);
    close(lock);
    return merging.whole;
}
