#include "api/build.h"

#include "api/assembly.h"
#include "base/file.h"
#include "base/hash.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>

/* A fixed address makes the subject's code and statics the same in every worker. */
#define LOAD_ADDRESS "0x200000000000"

/* Without the check of bounds, an index out of range would seem to race with the next variable. */
static const char common_flags[] =
    "-S -fPIC -fno-plt -g -gdwarf-4 -w -Wno-error -fno-lto -fsanitize=thread -fno-builtin "
    "-fsanitize-coverage=trace-pc,trace-cmp -U_FORTIFY_SOURCE -mcx16 -fasynchronous-unwind-tables "
    "-fno-optimize-sibling-calls -MD";

static const char gcc_flags[] =
    "--param tsan-distinguish-volatile=1 --param tsan-instrument-func-entry-exit=0 "
    "-D__builtin_memcpy=memcpy -D__builtin_memmove=memmove -D__builtin_memset=memset "
    "-D__builtin_memcmp=memcmp -fsanitize=bounds -fsanitize-undefined-trap-on-error";

static const char clang_flags[] =
    "-mllvm -tsan-distinguish-volatile -mllvm -tsan-instrument-func-entry-exit=0 "
    "-mllvm -tsan-instrument-read-before-write -gdwarf-aranges "
    "-fsanitize=array-bounds -fsanitize-trap=array-bounds";

struct job {
    GPtrArray *command, *assembler;
    char *source, *stem; /* the object, and the files about it, are the stem with a suffix */
    GError *error;
};

struct build {
    struct recipe *recipe;
    char *directory;
    GPtrArray *compiler, *jobs;
    char *version;
    GThreadPool *pool;
};

static void add_words(GPtrArray *command, const char *words)
{
    g_auto(GStrv) split = g_strsplit(words, " ", 0);
    for (char **word = split; *word; word++)
        list_add(command, *word);
}

/* `what` starts the error, which ends with the program's own words. */
static bool run_command(const GPtrArray *command, const char *what, char **output, GError **error)
{
    g_autofree char *complaint = NULL, *ignored = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)command->pdata, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                      output ? output : &ignored, &complaint, &status, error))
        return false;
    return !status || refuse(error, "%s:\n%s", what, g_strchomp(complaint));
}

/* A hash of the files that the compiler says it read. NULL when that is not known. */
static char *fingerprint(const char *stem)
{
    g_autofree char *path = g_strconcat(stem, ".d", NULL), *rule = NULL;
    g_auto(GStrv) files = NULL;
    if (!g_file_get_contents(path, &rule, NULL, NULL) ||
        !g_shell_parse_argv(rule, NULL, &files, NULL))
        return NULL;
    uint64_t hash = 0;
    for (char **file = files + 1; *file; file++) {
        g_autoptr(GMappedFile) mapped = g_mapped_file_new(*file, false, NULL);
        if (!mapped)
            return NULL;
        hash =
            hash_bytes(hash, g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped));
    }
    return g_strdup_printf("%016" PRIx64, hash);
}

static void compile(void *data, void *unused)
{
    (void)unused;
    struct job *job = data;
    g_autofree char *stamp_path = g_strconcat(job->stem, ".stamp", NULL),
                    *object = g_strconcat(job->stem, ".o", NULL);
    g_autofree char *stamp = NULL, *before = fingerprint(job->stem);
    if (before && g_file_get_contents(stamp_path, &stamp, NULL, NULL) &&
        strcmp(stamp, before) == 0 && g_file_test(object, G_FILE_TEST_EXISTS))
        return;
    g_unlink(stamp_path);
    g_autofree char *what = g_strdup_printf("%s does not compile", job->source);
    g_autofree char *assembly = g_strconcat(job->stem, ".s", NULL);
    bool compiled = run_command(job->command, what, NULL, &job->error) &&
                    assembly_mark(assembly, &job->error) &&
                    run_command(job->assembler, what, NULL, &job->error);
    g_unlink(assembly);
    if (!compiled)
        return;
    g_autofree char *after = fingerprint(job->stem);
    if (after)
        file_write(stamp_path, after, NULL);
}

static void free_job(void *data)
{
    struct job *job = data;
    g_ptr_array_unref(job->command);
    g_ptr_array_unref(job->assembler);
    g_free(job->source);
    g_free(job->stem);
    g_clear_error(&job->error);
    g_free(job);
}

/* -O0 comes first, for the user's flags to override: optimisation can hide a bug. */
static struct job *add_job(struct build *build, const char *source, const char *shown,
                           const GPtrArray *flags)
{
    struct job *job = g_new0(struct job, 1);
    job->command = list_new();
    job->source = g_strdup(shown);
    list_add_all(job->command, build->compiler);
    list_add(job->command, "-O0");
    list_add_all(job->command, flags);
    add_words(job->command, common_flags);
    add_words(job->command, strstr(build->version, "clang") ? clang_flags : gcc_flags);
    list_add(job->command, source);
    uint64_t key = hash_bytes(g_str_hash(PACKAGE_VERSION), build->version, strlen(build->version));
    FOR_EACH (const char, word, job->command)
        key = hash_bytes(key, word, strlen(word));
    job->stem = g_strdup_printf("%s/%016" PRIx64, build->directory, key);
    add_words(job->command, "-MT object -o");
    g_ptr_array_add(job->command, g_strconcat(job->stem, ".s", NULL));
    job->assembler = list_new();
    list_add_all(job->assembler, build->compiler);
    add_words(job->assembler, "-c -o");
    g_ptr_array_add(job->assembler, g_strconcat(job->stem, ".o", NULL));
    g_ptr_array_add(job->assembler, g_strconcat(job->stem, ".s", NULL));
    g_ptr_array_add(build->jobs, job);
    return job;
}

static bool identify_compiler(struct build *build, GError **error)
{
    const char *named = g_getenv("CC");
    g_auto(GStrv) words = NULL;
    g_autoptr(GPtrArray) command = list_new();
    if (!g_shell_parse_argv(named && *named ? named : "cc", NULL, &words, error))
        return false;
    for (char **word = words; *word; word++)
        list_add(build->compiler, *word);
    list_add_all(command, build->compiler);
    list_add(command, "--version");
    if (run_command(command, "it does not run", &build->version, error))
        return true;
    g_prefix_error(error, "the C compiler, which $CC names: ");
    return false;
}

struct build *build_start(struct recipe *recipe, const char *directory, GError **error)
{
    struct build *build = g_new0(struct build, 1);
    *build = (struct build){
        recipe,     g_strdup(directory),
        list_new(), g_ptr_array_new_with_free_func(free_job),
        NULL,       g_thread_pool_new(compile, NULL, (int)g_get_num_processors(), false, NULL)};
    if (!identify_compiler(build, error)) {
        build_free(build);
        return NULL;
    }
    FOR_EACH (const struct unit, unit, recipe->units)
        g_thread_pool_push(build->pool, add_job(build, unit->source, unit->source, unit->flags),
                           NULL);
    return build;
}

static void add_libraries(GPtrArray *command, const GPtrArray *libs)
{
    FOR_EACH (const char, flag, libs) {
        list_add(command, flag);
        if (!g_str_has_prefix(flag, "-L") && !g_path_is_absolute(flag))
            continue;
        add_words(command, "-Xlinker -rpath -Xlinker");
        g_ptr_array_add(command, *flag == '-' ? g_strdup(flag + 2) : g_path_get_dirname(flag));
    }
}

/* libclang skips the bodies of inline functions, so only this shows that they count on libc. */
static void compile_stubs(struct build *build, const char *path)
{
    static const char shown[] = "The file that calls the API, with the expressions of duet.json,";
    struct job *plain = add_job(build, path, shown, build->recipe->header_flags);
    compile(plain, NULL);
    if (!plain->error || !recipe_assume_standard_headers(build->recipe))
        return;
    struct job *again = add_job(build, path, shown, build->recipe->header_flags);
    compile(again, NULL);
    g_ptr_array_remove(build->jobs, again->error ? again : plain);
}

/* The stubs refer to the API weakly, which by itself would bring in no library and no member of an
 * archive. */
char *build_finish(struct build *build, const char *stubs, const char *first, GError **error)
{
    g_autofree char *stubs_path = g_build_filename(build->directory, "stubs.c", NULL);
    g_autofree char *output = g_build_filename(build->directory, "subject.so", NULL);
    g_autoptr(GPtrArray) command = list_new();
    g_unlink(stubs_path);
    if (!g_file_set_contents_full(stubs_path, stubs, -1, G_FILE_SET_CONTENTS_NONE, 0666, error))
        return NULL;
    compile_stubs(build, stubs_path);
    g_thread_pool_free(g_steal_pointer(&build->pool), false, true);
    list_add_all(command, build->compiler);
    add_words(command, "-shared "
                       "-Wl,-Bsymbolic,-z,now,-z,relro,--no-as-needed,--disable-new-dtags,-Ttext-"
                       "segment=" LOAD_ADDRESS " -o");
    list_add(command, output);
    FOR_EACH (struct job, job, build->jobs) {
        if (job->error) {
            g_propagate_error(error, g_steal_pointer(&job->error));
            return NULL;
        }
        g_ptr_array_add(command, g_strconcat(job->stem, ".o", NULL));
    }
    list_add(command, first);
    list_add(command, "-Wl,--whole-archive");
    add_libraries(command, build->recipe->libs);
    add_words(command, "-Wl,--no-whole-archive,--as-needed -lm");
    return run_command(command, "the subject does not link", NULL, error) ? g_steal_pointer(&output)
                                                                          : NULL;
}

void build_free(struct build *build)
{
    if (build->pool)
        g_thread_pool_free(build->pool, true, true);
    g_ptr_array_unref(build->jobs);
    g_ptr_array_unref(build->compiler);
    g_free(build->directory);
    g_free(build->version);
    g_free(build);
}

static bool compile_plainly(const struct build *build, const char *source, const GPtrArray *flags,
                            GPtrArray *link, GError **error)
{
    g_autoptr(GPtrArray) command = list_new();
    g_autofree char *object = g_strdup_printf("%s/program-%u.o", build->directory, link->len);
    g_autofree char *what = g_strdup_printf("%s does not compile", source);
    list_add_all(command, build->compiler);
    list_add_all(command, flags);
    add_words(command, "-w -Wno-error -c -o");
    list_add(command, object);
    list_add(command, source);
    list_add(link, object);
    return run_command(command, what, NULL, error);
}

char *build_program(const struct recipe *recipe, const char *directory, const GPtrArray *sources,
                    const char *header, GError **error)
{
    g_autoptr(GPtrArray) compiler = list_new(), link = list_new(), flags = list_new();
    g_autofree char *path = g_build_filename(directory, "wrappers.h", NULL);
    g_autofree char *program = g_build_filename(directory, "program", NULL);
    struct build build = {.directory = (char *)directory, .compiler = compiler};
    bool built = identify_compiler(&build, error) && file_write(path, header, error);
    g_free(build.version);
    list_add_all(link, compiler);
    list_add_all(flags, recipe->header_flags);
    list_add(flags, "-include");
    list_add(flags, path);
    FOR_EACH (const char, source, sources)
        built = built && compile_plainly(&build, source, flags, link, error);
    FOR_EACH (const struct unit, unit, recipe->units)
        built = built && compile_plainly(&build, unit->source, unit->flags, link, error);
    add_libraries(link, recipe->libs);
    add_words(link, "-lm -pthread -o");
    list_add(link, program);
    return built && run_command(
                        link, "the test program does not link; add its libraries, as with -lcunit",
                        NULL, error)
               ? g_steal_pointer(&program)
               : NULL;
}
