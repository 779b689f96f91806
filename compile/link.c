#include "compile/link.h"

#include "compile/argv.h"
#include "compile/libraries.h"
#include "compile/paths.h"

#include <glib/gstdio.h>
#include <string.h>

/* A fixed address makes the subject's code and statics the same in every worker. */
#define LOAD_ADDRESS "0x200000000000"

#define SHARED_FLAGS                                                                               \
    "-shared -fno-lto -fuse-ld=bfd -fno-sanitize=all "                                             \
    "-Wl,-Bsymbolic,-z,now,-z,relro,-z,noexecstack,--no-as-needed,--disable-new-dtags"

EMBED(link_streams, "compile/streams.in.c");

static bool add_file(GPtrArray *files, char *path, const void *bytes, size_t size, GError **error)
{
    g_ptr_array_add(files, path);
    return paths_write(path, bytes, size, error);
}

/* A static link reaches hidden symbols too, so here they are all exported. */
static bool write_objects(const struct link *link, const GPtrArray *objects, GPtrArray *files,
                          GError **error)
{
    FOR_EACH (const struct input, input, objects) {
        g_autoptr(GBytes) image = symbols_export_all(input->image);
        g_autofree char *name = g_path_get_basename(input->name);
        char *path = g_strdup_printf("%s/%u-%.200s.o", link->directory, files->len, name);
        if (!add_file(files, path, g_bytes_get_data(image, NULL), g_bytes_get_size(image), error))
            return false;
    }
    return add_file(files, g_build_filename(link->directory, "streams.c", NULL), link_streams,
                    strlen(link_streams), error);
}

static bool link_plain(const struct link *link, const GPtrArray *objects, const char *output,
                       GError **error)
{
    const struct input *named = objects->pdata[0];
    g_autoptr(GPtrArray) command = compiler_command(link->compiler), files = list_new(),
                         shared = list_new();
    FOR_EACH (const struct input, input, link->inputs)
        if (input->linked && input->symbols->is_shared)
            list_add(shared, input->path);
    bool linked = write_objects(link, objects, files, error);
    argv_add_words(
        command, SHARED_FLAGS
        " -w -fPIC -Wl,--wrap=stdin,--wrap=stdout,--wrap=stderr,--wrap=__libc_single_threaded -o");
    list_add(command, output);
    list_add_all(command, files);
    argv_add_libraries(command, shared);
    argv_add_words(command, "-Wl,--as-needed -lm");
    linked = linked &&
             argv_run(command,
                      intern_printf(
                          "%s cannot be made into a shared library, which duet needs in order to "
                          "load it. Build it with -fPIC, or give duet the sources or the .so",
                          named->unit ? named->name : named->path),
                      NULL, NULL, error);
    FOR_EACH (const char, file, files)
        g_unlink(file);
    return linked;
}

/* The library takes the name of its first file, which findings show. */
static bool add_plain_library(const struct link *link, GPtrArray *command, GError **error)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    FOR_EACH (struct input, input, link->inputs)
        if (input->linked && input_is_plain_object(input))
            g_ptr_array_add(objects, input);
    if (!objects->len)
        return true;
    const struct input *named = objects->pdata[0];
    g_autofree char *name = g_path_get_basename(named->unit ? named->name : named->path);
    const char *output = intern_printf("%s/%s.so", link->directory, name);
    list_add(command, output);
    return link_plain(link, objects, output, error);
}

char *link_subject(const struct link *link, GError **error)
{
    g_autofree char *output = g_build_filename(link->directory, "subject.so", NULL);
    g_autoptr(GPtrArray) command = compiler_command(link->compiler);
    argv_add_words(command, SHARED_FLAGS ",-Ttext-segment=" LOAD_ADDRESS " -o");
    list_add(command, output);
    FOR_EACH (const struct input, input, link->inputs)
        if (input->linked && input->unit && !input_is_plain_object(input))
            list_add(command, input->path);
    list_add(command, link->first);
    if (!add_plain_library(link, command, error))
        return NULL;
    libraries_add_shared(command, link->libs);
    argv_add_words(command, "-Wl,--as-needed -lm");
    return argv_run(command, "the subject does not link", NULL, NULL, error)
               ? g_steal_pointer(&output)
               : NULL;
}
