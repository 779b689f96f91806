/* duet merge */
#include "cli/commands.h"
#include "cli/output.h"
#include "cluster/join.h"
#include "cluster/verdicts.h"

#include <unistd.h>

struct merging {
    struct run *whole;
    GPtrArray *notes;
    GHashTable *shards;      /* those that are there */
    GHashTable *reproducers; /* by the test that each was made from */
};

static void take_reproducers(struct merging *merging, const struct run *part, const char *directory)
{
    FOR_EACH (const struct finding, finding, part->findings) {
        char *source;
        if (g_file_get_contents(output_reproducer_path(directory, finding), &source, NULL, NULL))
            g_hash_table_insert(merging->reproducers, (void *)finding->test, source);
    }
}

static bool take_part(struct merging *merging, const char *directory, GError **error)
{
    g_autoptr(GError) loss = NULL;
    g_autofree char *path = output_report_path(directory);
    struct run *part = report_load(path, &loss), *whole = merging->whole;
    if (!part) {
        list_add(merging->notes, intern_printf("left out: %s", loss->message));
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

static void finish(struct merging *merging, struct run *whole, const struct options *options,
                   GError **error)
{
    g_autoptr(cJSON) verdicts = verdicts_load(VERDICTS_FILE, error);
    if (!verdicts)
        return;
    for (unsigned shard = 1; shard <= MIN(whole->shards, UINT16_MAX); shard++)
        if (!g_hash_table_contains(merging->shards, GUINT_TO_POINTER(shard)))
            list_add(merging->notes,
                     intern_printf("shard %u of %u is missing, and so is its part of the search",
                                   shard, whole->shards));
    list_add_all(whole->notes, merging->notes);
    whole->shard = whole->shards = 1;
    verdicts_apply(verdicts, whole);
    run_rank(whole);
    output_write(whole, options->out, error);
    FOR_EACH (const struct finding, finding, whole->findings) {
        const char *source = g_hash_table_lookup(merging->reproducers, finding->test);
        if (source && !*error)
            output_reproducer(options->out, finding, source, error);
    }
    output_run(whole, options);
}

enum status command_merge(const struct options *options, GError **error)
{
    g_autoptr(GPtrArray) notes = list_new();
    g_autoptr(GHashTable) shards = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) reproducers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct merging merging = {NULL, notes, shards, reproducers};
    struct run *last = NULL;
    int lock = output_lock(options->out, error);
    if (lock >= 0)
        output_claim(options->out, &last, error);
    run_free(last);
    FOR_EACH (const char, directory, options->operands)
        if (!*error)
            take_part(&merging, directory, error);
    if (!*error && !merging.whole)
        refuse(error, "there is no run to merge; %s", list_at(notes, 0));
    if (!*error && merging.whole)
        finish(&merging, merging.whole, options, error);
    enum status status = merging.whole ? run_status(merging.whole) : STATUS_BAD_INPUT;
    run_free(merging.whole);
    close(lock);
    return status;
}
