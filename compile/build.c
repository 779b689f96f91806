#include "compile/build.h"

#include "compile/entry.h"
#include "compile/flags.h"
#include "compile/job.h"
#include "compile/libraries.h"
#include "compile/link.h"
#include "compile/mention.h"
#include "compile/paths.h"
#include "compile/resolve.h"
#include "compile/stubs.h"

#include <string.h>

struct build {
    struct recipe *recipe;
    char *directory;
    struct toolchain toolchain;
    GPtrArray *inputs; /* the stubs, the sources in their order, and then the prebuilt files */
    struct unit *stubs;
    bool exports_all; /* objects without hooks are in another library, and must reach the sources */
    GThreadPool *pool; /* NULL when no job is running */
};

static void run_job(void *job, void *unused)
{
    (void)unused;
    job_run(job);
}

static struct job *plan(const struct build *build, struct input *input)
{
    return job_new(input, toolchain_for(&build->toolchain, input->unit->language), build->directory,
                   (build->exports_all ? JOB_EXPORTS_ALL : 0) |
                       (build->recipe->command ? JOB_HOOKS_FRAMES : 0));
}

static void start_job(struct build *build, struct input *input)
{
    if (!build->pool)
        build->pool = g_thread_pool_new_full(run_job, NULL, job_free, (int)g_get_num_processors(),
                                             false, NULL);
    g_thread_pool_push(build->pool, plan(build, input), NULL);
}

static void wait_for_jobs(struct build *build)
{
    if (build->pool)
        g_thread_pool_free(g_steal_pointer(&build->pool), false, true);
}

static struct input *source_input(const struct unit *unit, const char *name)
{
    struct input *input = input_new(name, NULL);
    input->unit = unit;
    input->forced = unit->origin == ORIGIN_PROGRAM;
    return input;
}

struct build *build_start(struct recipe *recipe, const char *directory, GError **error)
{
    struct build *build = g_new(struct build, 1);
    *build =
        (struct build){.recipe = recipe,
                       .directory = g_strdup(directory),
                       .inputs = g_ptr_array_new_with_free_func(input_free),
                       .stubs = unit_new(intern_printf("%s/stubs.c", directory), ORIGIN_NAMED)};
    FOR_EACH (const struct unit, unit, recipe->units)
        g_ptr_array_add(build->inputs, source_input(unit, unit->source));
    if (!toolchain_find(&build->toolchain, recipe->units, error) ||
        !libraries_read(recipe->libs, &build->toolchain.c, directory, build->inputs, error)) {
        build_free(build);
        return NULL;
    }
    FOR_EACH (const struct input, input, build->inputs)
        build->exports_all |= input_is_plain_object(input);
    FOR_EACH (struct input, input, build->inputs)
        if (input->unit && input->unit->origin != ORIGIN_SPARE)
            start_job(build, input);
    return build;
}

static struct input *try_stubs(const struct build *build)
{
    struct input *input = source_input(
        build->stubs, "The file that calls the API, with the expressions of duet.json,");
    g_ptr_array_set_size(build->stubs->flags, 0);
    /* The stubs of a program include none of its headers, which may be C++. */
    FOR_EACH (const char, flag, build->recipe->headers.flags)
        if (!build->recipe->command || g_str_has_prefix(flag, "-DDUET_"))
            list_add(build->stubs->flags, flag);
    input->forced = true;
    job_run(plan(build, input));
    return input;
}

/* libclang skips the bodies of inline functions, so only the compiler can find that they need
 * libc's headers. */
static bool compile_stubs(const struct build *build, const char *text, GError **error)
{
    if (!paths_write(build->stubs->source, text, strlen(text), error))
        return false;
    struct input *input = try_stubs(build);
    if (input->error && header_set_assume_libc(&build->recipe->headers)) {
        struct input *again = try_stubs(build);
        bool better = !again->error;
        input_free(better ? input : again);
        input = better ? again : input;
    }
    g_ptr_array_insert(build->inputs, 0, input);
    return true;
}

static bool report_failure(const struct input *input, GError **error)
{
    g_propagate_error(error, g_error_copy(input->error));
    return false;
}

/* The stubs come last, because an error in a header shows more plainly in a source. */
static bool check_named_sources(const struct build *build, GError **error)
{
    const struct input *stubs = build->inputs->pdata[0];
    FOR_EACH (const struct input, input, build->inputs)
        if (input != stubs && input->error &&
            (input->unit->origin == ORIGIN_NAMED || input->unit->origin == ORIGIN_PROGRAM))
            return report_failure(input, error);
    return !stubs->error || report_failure(stubs, error);
}

/* Returns whether any spare source may define a missing symbol, and so has been compiled. */
static bool compile_spares(struct build *build, const GPtrArray *missing)
{
    FOR_EACH (struct input, input, build->inputs)
        if (!input->path && mention_find(input->unit, missing))
            start_job(build, input);
    bool any = build->pool;
    wait_for_jobs(build);
    return any;
}

/* A source that does not compile is an error if it seems to define a missing symbol, or if the
 * build system puts it in one target with a linked source. */
static bool check_failed_sources(const struct build *build, const GPtrArray *missing,
                                 GError **error)
{
    FOR_EACH (const struct input, input, build->inputs) {
        if (!input->error)
            continue;
        bool needed = mention_find(input->unit, missing) == MENTION_DEFINITION;
        FOR_EACH (const struct input, other, build->inputs)
            needed |= other->linked && other->unit && input->unit->target &&
                      other->unit->target == input->unit->target;
        if (needed)
            return report_failure(input, error);
    }
    return true;
}

static bool choose_inputs(struct build *build, GError **error)
{
    for (;;) {
        g_autoptr(GPtrArray) missing = resolve_inputs(build->inputs, error);
        if (!missing)
            return false;
        if (!compile_spares(build, missing))
            return check_failed_sources(build, missing, error);
    }
}

static void drop_unit(const struct recipe *recipe, const struct unit *unit)
{
    unsigned index;
    g_ptr_array_find(recipe->units, unit, &index);
    if (unit->origin == ORIGIN_NAMED)
        g_ptr_array_add(recipe->unused, g_ptr_array_steal_index(recipe->units, index));
    else
        g_ptr_array_remove_index(recipe->units, index);
}

/* Makes the recipe say what is linked, for those who build the subject again from it. Returns the
 * language whose compiler must link. */
static enum language settle_recipe(const struct build *build)
{
    enum language language = LANGUAGE_C;
    FOR_EACH (struct input, input, build->inputs) {
        const struct unit *unit = input->unit;
        if (unit && input->linked) {
            flags_add_runtimes(build->recipe->libs, unit->flags, unit->language);
            language = unit->language == LANGUAGE_CXX ? LANGUAGE_CXX : language;
        } else if (unit) {
            drop_unit(build->recipe, g_steal_pointer(&input->unit));
        }
    }
    return language;
}

char *build_finish(struct build *build, const struct api *api, const GPtrArray *details,
                   const char *first, GError **error)
{
    if (!api->function_count) {
        refuse(error, "the headers declare no function to test. If a macro guards the "
                      "declarations, define it with -D; and check \"only\" and \"skip\".");
        return NULL;
    }
    g_autofree char *stubs =
        api->is_program ? entry_source(build->recipe->command) : stubs_source(api, details);
    if (!compile_stubs(build, stubs, error))
        return NULL;
    wait_for_jobs(build);
    if (!check_named_sources(build, error) || !choose_inputs(build, error) ||
        (api->is_program && !entry_resolve(build->inputs, build->recipe->libs, error)))
        return NULL;
    const struct compiler *linker = toolchain_for(&build->toolchain, settle_recipe(build));
    return link_subject(
        &(struct link){linker, build->directory, build->inputs, build->recipe->libs, first}, error);
}

void build_free(struct build *build)
{
    if (build->pool)
        g_thread_pool_free(build->pool, true, true);
    g_ptr_array_unref(build->inputs);
    unit_free(build->stubs);
    toolchain_clear(&build->toolchain);
    g_free(build->directory);
    g_free(build);
}
