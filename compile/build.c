#include "compile/build.h"

#include "base/hash.h"
#include "compile/assembly.h"
#include "compile/cache.h"
#include "compile/compiler.h"
#include "compile/stubs.h"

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
    struct compiler *compiler;
    GPtrArray *jobs;
    GThreadPool *pool;
};

static void compile(void *data, void *unused)
{
    (void)unused;
    struct job *job = data;
    if (cache_is_fresh(job->stem))
        return;
    cache_invalidate(job->stem);
    g_autofree char *what = g_strdup_printf("%s does not compile", job->source);
    g_autofree char *assembly = g_strconcat(job->stem, ".s", NULL);
    bool compiled = argv_run(job->command, what, NULL, &job->error) &&
                    assembly_mark(assembly, &job->error) &&
                    argv_run(job->assembler, what, NULL, &job->error);
    g_unlink(assembly);
    if (compiled)
        cache_record(job->stem);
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
    list_add_all(job->command, build->compiler->words);
    list_add(job->command, "-O0");
    list_add_all(job->command, flags);
    argv_add_words(job->command, common_flags);
    argv_add_words(job->command,
                   strstr(build->compiler->version, "clang") ? clang_flags : gcc_flags);
    list_add(job->command, source);
    uint64_t key = hash_bytes(g_str_hash(PACKAGE_VERSION), build->compiler->version,
                              strlen(build->compiler->version));
    FOR_EACH (const char, word, job->command)
        key = hash_bytes(key, word, strlen(word));
    job->stem = g_strdup_printf("%s/%016" PRIx64, build->directory, key);
    argv_add_words(job->command, "-MT object -o");
    g_ptr_array_add(job->command, g_strconcat(job->stem, ".s", NULL));
    job->assembler = list_new();
    list_add_all(job->assembler, build->compiler->words);
    argv_add_words(job->assembler, "-c -o");
    g_ptr_array_add(job->assembler, g_strconcat(job->stem, ".o", NULL));
    g_ptr_array_add(job->assembler, g_strconcat(job->stem, ".s", NULL));
    g_ptr_array_add(build->jobs, job);
    return job;
}

struct build *build_start(struct recipe *recipe, const char *directory, GError **error)
{
    struct compiler *compiler = compiler_find(error);
    if (!compiler)
        return NULL;
    struct build *build = g_new(struct build, 1);
    *build = (struct build){
        recipe, g_strdup(directory), compiler, g_ptr_array_new_with_free_func(free_job),
        g_thread_pool_new(compile, NULL, (int)g_get_num_processors(), false, NULL)};
    FOR_EACH (const struct unit, unit, recipe->units)
        g_thread_pool_push(build->pool, add_job(build, unit->source, unit->source, unit->flags),
                           NULL);
    return build;
}

/* libclang skips the bodies of inline functions, so only the compiler can find that they need
 * libc's headers. */
static void compile_stubs(struct build *build, const char *path)
{
    static const char shown[] = "The file that calls the API, with the expressions of duet.json,";
    struct job *plain = add_job(build, path, shown, build->recipe->headers.flags);
    compile(plain, NULL);
    if (!plain->error || !header_set_assume_libc(&build->recipe->headers))
        return;
    struct job *again = add_job(build, path, shown, build->recipe->headers.flags);
    compile(again, NULL);
    g_ptr_array_remove(build->jobs, again->error ? again : plain);
}

/* The stubs refer to the API weakly, which by itself would bring in no library and no member of an
 * archive. */
char *build_finish(struct build *build, const struct api *api, const GPtrArray *details,
                   const char *first, GError **error)
{
    g_autofree char *stubs = stubs_source(api, details);
    g_autofree char *stubs_path = g_build_filename(build->directory, "stubs.c", NULL);
    g_autofree char *output = g_build_filename(build->directory, "subject.so", NULL);
    g_autoptr(GPtrArray) command = list_new();
    g_unlink(stubs_path);
    if (!g_file_set_contents_full(stubs_path, stubs, -1, G_FILE_SET_CONTENTS_NONE, 0666, error))
        return NULL;
    compile_stubs(build, stubs_path);
    g_thread_pool_free(g_steal_pointer(&build->pool), false, true);
    list_add_all(command, build->compiler->words);
    argv_add_words(command,
                   "-shared "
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
    argv_add_libraries(command, build->recipe->libs);
    argv_add_words(command, "-Wl,--no-whole-archive,--as-needed -lm");
    return argv_run(command, "the subject does not link", NULL, error) ? g_steal_pointer(&output)
                                                                       : NULL;
}

void build_free(struct build *build)
{
    if (build->pool)
        g_thread_pool_free(build->pool, true, true);
    g_ptr_array_unref(build->jobs);
    compiler_free(build->compiler);
    g_free(build->directory);
    g_free(build);
}
