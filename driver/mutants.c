#include "driver/mutants.h"

#include "base/bits.h"
#include "base/hash.h"
#include "driver/pool.h"

bool mutants_survey(struct subject *subject, const struct search_settings *settings,
                    struct deadline deadline, GError **error)
{
    struct search_settings survey = *settings;
    survey.surveys = true;
    survey.first = false;
    survey.shard = survey.shards = 1;
    if (!search_unconfirmed(subject, &survey, deadline, error))
        return false;
    uint64_t tests = 0;
    for (uint32_t i = 0; i < subject->channel.worker_count; i++)
        tests += subject->channel.workers[i]->statistics.tests;
    if (!tests || pool_interrupted())
        g_set_error(error, DUET_ERROR, STATUS_GAPS, "the search %s",
                    pool_interrupted() ? "was interrupted" : "made no test. See: duet api");
    return !*error;
}

static struct call_path inlined_at(struct debuginfo *debuginfo, code_address code)
{
    const GArray *frames = debuginfo_place(debuginfo, code)->frames;
    return (struct call_path){frames->len, (struct location *)frames->data};
}

/* A lock wrapper that was inlined has no frame, but it is still one: it does not have the unlock.
 */
static struct location locate(struct debuginfo *debuginfo, const struct mutation_place *place)
{
    struct call_path locking = inlined_at(debuginfo, place_code(place)),
                     unlocking = inlined_at(debuginfo, place->unlock);
    return locking
        .frames[MAX(place->unlock ? paths_common_depth(&locking, &unlocking) : locking.depth, 1) -
                1];
}

/* Returns the place of a branch, with its line of source if that can be read. */
static const char *describe_barrier(struct debuginfo *debuginfo, code_address code)
{
    struct location location = debuginfo_locate(debuginfo, code);
    const char *source = debuginfo_source(debuginfo, location);
    bool has_source = location.line;
    location.line = has_source ? location.line : (unsigned)code_offset(code);
    return intern_printf("%s%s%s", mutant_place_text(location, has_source), *source ? ": " : "",
                         source);
}

/* Shards may reach different places, so a mutant's shard depends on that mutant alone. */
static uint32_t shard_of(const struct mutant *mutant, uint32_t shards)
{
    g_autofree char *name = g_path_get_basename(mutant->location.file);
    uint64_t place = hash_mix(g_str_hash(name), mutant->location.line);
    return 1 + (uint32_t)(hash_mix(place, mutant->mutation) % shards);
}

static bool is_in_stubs(const struct subject *subject, struct location location)
{
    g_autofree char *path = g_canonicalize_filename(location.file, NULL);
    return g_str_has_prefix(path, subject->directory);
}

static GPtrArray *group_places(struct subject *subject, const struct search_settings *settings)
{
    const struct place_log *log = &subject->channel.output->places;
    GPtrArray *mutants = g_ptr_array_new_with_free_func(mutant_free);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (const struct mutation_place *place = log->places; place < log->places + log->count;
         place++) {
        struct mutant found = {place->mutation, locate(subject_debuginfo(subject), place),
                               .state = MUTANT_UNREACHED};
        found.has_source = found.location.line;
        if (!found.has_source)
            found.location.line = (unsigned)code_offset(place_code(place));
        if (is_in_stubs(subject, found.location) ||
            shard_of(&found, settings->shards) != settings->shard ||
            (settings->operators && !has_bit(settings->operators, place->mutation)))
            continue;
        const char *key = mutant_key(&found);
        struct mutant *mutant = g_hash_table_lookup(known, key);
        if (!mutant) {
            found.places = g_array_new(false, false, sizeof *place);
            mutant = APPEND(mutants, struct mutant);
            *mutant = found;
            g_hash_table_insert(known, (void *)key, mutant);
        }
        if (place->barrier && !mutant->barrier &&
            !is_in_stubs(subject, debuginfo_locate(subject_debuginfo(subject), place->barrier)))
            mutant->barrier = describe_barrier(subject_debuginfo(subject), place->barrier);
        if (place->reached) {
            mutant->state = MUTANT_SURVIVED;
            g_array_append_val(mutant->places, *place);
        }
    }
    mutants_sort(mutants);
    return mutants;
}

GPtrArray *mutants_list(struct subject *subject, const struct search_settings *settings,
                        GError **error)
{
    if (!pool_run(subject, &(struct pool_job){.request = {.job = JOB_UNREACHED}, .workers = 1},
                  error))
        return NULL;
    if (subject->channel.output->places.count <= MAX_PLACES)
        return group_places(subject, settings);
    refuse(error, "the subject has more than %d places to mutate. Give fewer sources.", MAX_PLACES);
    return NULL;
}

GPtrArray *mutants_reached(const GPtrArray *mutants)
{
    GPtrArray *reached = g_ptr_array_new();
    FOR_EACH (struct mutant, mutant, mutants)
        if (mutant->state != MUTANT_UNREACHED)
            g_ptr_array_add(reached, mutant);
    return reached;
}
