#include "driver/subject.h"

#include "driver/directory.h"

#include <errno.h>
#include <unistd.h>

char *subject_helper_path(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *directory = g_path_get_dirname(self ? self : "");
    g_autofree char *beside = g_build_filename(directory, name, NULL);
    return g_file_test(beside, G_FILE_TEST_EXISTS) ? g_steal_pointer(&beside)
                                                   : g_build_filename(HELPER_DIR, name, NULL);
}

static bool open_channel(struct subject *subject, GError **error)
{
    if (!channel_open(&subject->channel)) {
        g_set_error(error, DUET_ERROR, STATUS_FAULT, "cannot make shared memory: %s",
                    g_strerror(errno));
        return false;
    }
    subject->api = &subject->channel.input->api;
    return true;
}

static bool build_library(struct subject *subject, GError **error)
{
    struct build *build = build_start(subject->recipe, subject->directory, error);
    if (!build)
        return false;
    g_autofree char *first = subject_helper_path("duet-first.so");
    subject->details =
        api_read(subject->config, &subject->recipe->headers, &subject->channel.input->api, error);
    if (subject->details)
        subject->library = build_finish(build, subject->api, subject->details, first, error);
    build_free(build);
    return subject->library;
}

/* Takes over `config` and `recipe`, which is NULL after an error. */
static struct subject *open_recipe(struct config *config, struct recipe *recipe, const char *out,
                                   GError **error)
{
    struct subject *subject = g_new(struct subject, 1);
    *subject = (struct subject){.config = config,
                                .recipe = recipe,
                                .losses = g_ptr_array_new_with_free_func(g_free),
                                .directory = directory_build_path(out),
                                .memory = MEMORY_C11,
                                .channel = {.descriptor = -1},
                                .unguarded = list_new(),
                                .lock = -1};
    if (recipe)
        subject->lock = directory_lock(out, error);
    if (subject->lock >= 0 && open_channel(subject, error) && build_library(subject, error))
        return subject;
    subject_close(subject);
    return NULL;
}

struct subject *subject_open(struct config *config, const char *out, GError **error)
{
    return config ? open_recipe(config, recipe_make(config, error), out, error) : NULL;
}

static struct config *copy_config(const struct subject *subject, GError **error)
{
    g_autoptr(cJSON) json = config_to_json(subject->config);
    return config_from_json(json, "the configuration", error);
}

struct subject *subject_open_copy(const struct subject *subject, const char *root, GError **error)
{
    struct config *config = copy_config(subject, error);
    struct recipe *recipe = config ? recipe_make_at(config, root, error) : NULL;
    if (recipe && !recipe->moved_files) {
        refuse(error, "%s has none of the subject's files, at the same relative paths", root);
        g_clear_pointer(&recipe, recipe_free);
    }
    return config ? open_recipe(config, recipe, subject->directory, error) : NULL;
}

struct subject *subject_open_changed(const struct subject *subject, const char *source,
                                     const char *replacement, GError **error)
{
    struct config *config = copy_config(subject, error);
    struct recipe *recipe = config ? recipe_make(config, error) : NULL;
    if (recipe)
        recipe_replace_source(recipe, subject->recipe, source, replacement);
    return config ? open_recipe(config, recipe, subject->directory, error) : NULL;
}

struct subject *subject_open_reference(const struct subject *subject, GError **error)
{
    g_autoptr(cJSON) json = config_to_json(subject->config);
    cJSON_DeleteItemFromObject(json, "compile_commands");
    cJSON_DeleteItemFromObject(json, "sources");
    cJSON_AddItemToObject(json, "sources", json_from_list(subject->config->reference));
    return subject_open(config_from_json(json, "the reference", error), subject->directory, error);
}

void subject_close(struct subject *subject)
{
    if (!subject)
        return;
    g_clear_pointer(&subject->debuginfo, debuginfo_close);
    g_clear_pointer(&subject->recipe, recipe_free);
    g_clear_pointer(&subject->details, g_ptr_array_unref);
    g_ptr_array_unref(subject->losses);
    g_ptr_array_unref(subject->unguarded);
    config_free(subject->config);
    channel_close(&subject->channel);
    close(subject->lock);
    g_free(subject->directory);
    g_free(subject->library);
    g_free(subject);
}

struct debuginfo *subject_debuginfo(struct subject *subject)
{
    if (subject->debuginfo)
        return subject->debuginfo;
    const struct loaded_subject *loaded = &subject->channel.output->subject;
    g_autoptr(GPtrArray) modules = list_new();
    for (uint32_t i = 0; i < MIN(loaded->module_count, MAX_MODULES); i++)
        list_add(modules, loaded->modules[i]);
    subject->debuginfo = debuginfo_open(modules);
    return subject->debuginfo;
}

struct api *subject_read_api(const struct config *config, GPtrArray **details, GError **error)
{
    struct recipe *recipe = recipe_make(config, error);
    if (!recipe)
        return NULL;
    g_autofree struct api *api = g_new0(struct api, 1);
    *details = api_read(config, &recipe->headers, api, error);
    recipe_free(recipe);
    return *details ? g_steal_pointer(&api) : NULL;
}
