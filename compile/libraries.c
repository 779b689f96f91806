#include "compile/libraries.h"

#include "compile/argv.h"

#include <ar.h>
#include <glib/gstdio.h>
#include <libelf.h>
#include <string.h>

#define THIN_MAGIC "!<thin>\n"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static bool starts_with(GBytes *image, const char *magic)
{
    return g_bytes_get_size(image) >= strlen(magic) &&
           memcmp(g_bytes_get_data(image, NULL), magic, strlen(magic)) == 0;
}

static bool add_input(GPtrArray *inputs, const char *name, const char *path, GBytes *image,
                      bool forced, GError **error)
{
    struct input *input = input_new(name, path);
    g_ptr_array_add(inputs, input);
    if (!input_load(input, image, error))
        return false;
    input->forced = forced || input->symbols->is_shared;
    return true;
}

/* Members whose names start with a slash are the archive's own tables. */
static bool add_members(GPtrArray *inputs, const char *path, GBytes *image, bool whole,
                        GError **error)
{
    elf_version(EV_CURRENT);
    g_autoptr(Elf) archive =
        elf_memory((char *)g_bytes_get_data(image, NULL), g_bytes_get_size(image));
    for (Elf_Cmd next = ELF_C_READ_MMAP; next != ELF_C_NULL;) {
        g_autoptr(Elf) member = elf_begin(-1, next, archive);
        const Elf_Arhdr *header = member ? elf_getarhdr(member) : NULL;
        size_t size = 0;
        const char *bytes = header && *header->ar_name != '/' ? elf_rawfile(member, &size) : NULL;
        g_autoptr(GBytes) copy = g_bytes_new(bytes, size);
        bool is_code = starts_with(copy, ELFMAG) || starts_with(copy, "BC");
        if (header && is_code &&
            !add_input(inputs, intern_printf("%s(%s)", path, header->ar_name), path, copy, whole,
                       error))
            return false;
        next = elf_next(member);
    }
    return true;
}

/* Returns the files that a tool has listed, one after each line break. A path may have line breaks
 * of its own, so lines are joined until they name a file. */
static GPtrArray *listed_files(const char *listing)
{
    GPtrArray *files = list_new();
    for (const char *start = listing, *end = start; (end = strchr(end, '\n')); end++) {
        g_autofree char *path = g_strndup(start, (size_t)(end - start));
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        g_ptr_array_add(files, g_canonicalize_filename(path, NULL));
        start = end + 1;
    }
    return files;
}

/* A thin archive holds only the paths of its members. */
static bool add_thin_members(GPtrArray *inputs, const char *path, bool whole, GError **error)
{
    g_autoptr(GPtrArray) command = list_new();
    g_autofree char *listing = NULL;
    argv_add_words(command, "ar t");
    list_add(command, path);
    if (!argv_run(command, intern_printf("%s cannot be read", path), &listing, NULL, error))
        return false;
    g_autoptr(GPtrArray) members = listed_files(listing);
    FOR_EACH (const char, member, members) {
        if (!add_input(inputs, member, member, NULL, whole, error))
            return false;
        ((struct input *)inputs->pdata[inputs->len - 1])->path = g_intern_string(path);
    }
    return true;
}

/* Any other file is a linker script, and the linker has listed the files that it names. */
static bool add_file(GPtrArray *inputs, const char *path, bool whole, GError **error)
{
    FOR_EACH (const struct input, input, inputs)
        if (input->path == g_intern_string(path))
            return true;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    g_autoptr(GBytes) image = file ? g_mapped_file_get_bytes(file) : NULL;
    if (!image)
        return false;
    if (starts_with(image, ARMAG))
        return add_members(inputs, path, image, whole, error);
    if (starts_with(image, THIN_MAGIC))
        return add_thin_members(inputs, path, whole, error);
    return !starts_with(image, ELFMAG) || add_input(inputs, path, path, image, true, error);
}

static bool is_whole_archive(const char *flag)
{
    return *flag == '-' && strstr(flag, "-whole-archive");
}

static bool is_object(const char *flag)
{
    return *flag != '-' && g_str_has_suffix(flag, ".o");
}

void libraries_add_shared(GPtrArray *command, const GPtrArray *libs)
{
    g_autoptr(GPtrArray) kept = list_new();
    FOR_EACH (const char, flag, libs) {
        g_autoptr(GString) changed = g_string_new(flag);
        if (is_whole_archive(flag) && !strstr(flag, "-no-whole-archive"))
            g_string_replace(changed, "-whole-archive", "-no-whole-archive", 0);
        if (!is_object(flag))
            list_add(kept, changed->str);
    }
    argv_add_libraries(command, kept);
}

/* With nothing to resolve, the linker takes no member from an archive, and only lists it. */
static GPtrArray *ask_linker(const GPtrArray *libs, const struct compiler *compiler,
                             const char *directory, GError **error)
{
    g_autoptr(GPtrArray) command = compiler_command(compiler);
    g_autofree char *output = g_build_filename(directory, "probe.so", NULL), *listing = NULL;
    argv_add_words(command, "-shared -nostdlib -fuse-ld=bfd -Wl,--trace -o");
    list_add(command, output);
    libraries_add_shared(command, libs);
    list_add(command, "/dev/null");
    bool linked = argv_run(command, "the subject does not link", &listing, NULL, error);
    g_unlink(output);
    return linked ? listed_files(listing) : NULL;
}

bool libraries_read(const GPtrArray *libs, const struct compiler *compiler, const char *directory,
                    GPtrArray *inputs, GError **error)
{
    if (!libs->len)
        return true;
    g_autoptr(GPtrArray) files = ask_linker(libs, compiler, directory, error);
    bool whole = false;
    if (!files)
        return false;
    FOR_EACH (const char, flag, libs) {
        whole |= is_whole_archive(flag);
        if (is_object(flag))
            list_add(files, flag);
    }
    FOR_EACH (const char, path, files)
        if (!add_file(inputs, path, whole, error))
            return false;
    return true;
}
