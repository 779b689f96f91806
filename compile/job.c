#include "compile/job.h"

#include "compile/argv.h"
#include "compile/assembly.h"
#include "compile/cache.h"
#include "compile/paths.h"
#include "compile/rewrite.h"

#include <glib/gstdio.h>

/* These follow the user's flags in every step. Fortified functions would bypass the hooks. */
static const char shared_flags[] =
    "-fPIC -w -Wno-error -fno-lto -fno-sanitize=all -U_FORTIFY_SOURCE";

/* clang's comments hold paths with their line breaks unescaped. */
static const char hook_flags[] =
    "-S -undef -fno-plt -g -gdwarf-4 -fno-verbose-asm -fsanitize=thread -fno-builtin "
    "-fsanitize-coverage=trace-pc,trace-cmp -mcx16 -fasynchronous-unwind-tables "
    "-fno-optimize-sibling-calls";

/* Without the check of bounds, an index out of range would seem to race with the next variable. */
static const char gcc_flags[] = "--param tsan-distinguish-volatile=1 "
                                "-fsanitize=bounds -fsanitize-undefined-trap-on-error";

static const char clang_flags[] =
    "-mllvm -tsan-distinguish-volatile -mllvm "
    "-tsan-instrument-read-before-write -gdwarf-aranges -fsanitize=array-bounds "
    "-fsanitize-trap=array-bounds";

struct job {
    struct input *input;
    const struct compiler *compiler;
    GPtrArray *start; /* the compiler and the flags that the steps share */
    char *stem, *failure;
    bool hooks_frames;
};

/* -O0 comes first, for the user's flags to override: optimisation can hide a bug. */
struct job *job_new(struct input *input, const struct compiler *compiler, const char *directory,
                    unsigned extra)
{
    const struct unit *unit = input->unit;
    g_autoptr(GPtrArray) adapted = compiler->is_clang ? clang_flags_adapt(unit->flags) : NULL;
    g_autoptr(GPtrArray) identity = compiler_command(compiler);
    list_add_all(identity, unit->flags);
    compiler_add_source(identity, unit);
    list_add(identity, extra & JOB_HOOKS_FRAMES ? "program" : "library");
    struct job *job = g_new(struct job, 1);
    *job = (struct job){input,
                        compiler,
                        compiler_command(compiler),
                        cache_stem(directory, identity),
                        g_strconcat(input->name, " does not compile", NULL),
                        extra & JOB_HOOKS_FRAMES};
    list_add(job->start, "-O0");
    list_add_all(job->start, adapted ? adapted : unit->flags);
    argv_add_words(job->start, shared_flags);
    if (extra & JOB_EXPORTS_ALL)
        list_add(job->start, "-fvisibility=default");
    input->path = intern_printf("%s.o", job->stem);
    return job;
}

void job_free(void *data)
{
    struct job *job = data;
    g_ptr_array_unref(job->start);
    g_free(job->stem);
    g_free(job->failure);
    g_free(job);
}

static GPtrArray *start_command(const struct job *job, const char *words)
{
    GPtrArray *command = list_new();
    list_add_all(command, job->start);
    argv_add_words(command, words);
    return command;
}

static bool run_to(const struct job *job, GPtrArray *command, const char *output, GError **error)
{
    list_add(command, "-o");
    list_add(command, output);
    return argv_run(command, job->failure, NULL, NULL, error);
}

/* The log is for the cache. It would bury an error, so a failure is repeated without it. */
static GString *preprocess(const struct job *job, char **log, GError **error)
{
    g_autoptr(GPtrArray) command = start_command(job, "-E");
    g_autofree char *text = NULL;
    compiler_add_source(command, job->input->unit);
    list_add(command, "-v");
    if (!argv_run(command, job->failure, &text, log, NULL)) {
        g_ptr_array_set_size(command, (int)command->len - 1);
        if (!argv_run(command, job->failure, &text, log, error))
            return NULL;
    }
    return rewrite_source(text, job->compiler, job->input->unit->language);
}

/* The other flags are not repeated, because -g would describe the assembler source. */
static bool assemble(const struct job *job, const char *path, GError **error)
{
    g_autoptr(GPtrArray) command = compiler_command(job->compiler);
    const char *before = "";
    FOR_EACH (const char, flag, job->input->unit->flags) {
        if (g_str_has_prefix(flag, "-Wa,") || g_str_has_prefix(flag, "-I") ||
            g_str_has_suffix(flag, "integrated-as") || g_str_equal(flag, "-Xassembler") ||
            g_str_equal(before, "-Xassembler"))
            list_add(command, flag);
        before = flag;
    }
    argv_add_words(command, "-w -c");
    list_add(command, path);
    return run_to(job, command, job->input->path, error);
}

static bool instrument(const struct job *job, GPtrArray *command, const GString *text,
                       GError **error)
{
    bool is_cxx = job->input->unit->language == LANGUAGE_CXX;
    g_autofree char *source = g_strconcat(job->stem, is_cxx ? ".ii" : ".i", NULL),
                    *assembly = g_strconcat(job->stem, ".s", NULL);
    argv_add_words(command, is_cxx ? "-x c++-cpp-output" : "-x cpp-output");
    list_add(command, source);
    bool made = paths_write(source, text->str, text->len, error) &&
                run_to(job, command, assembly, error) &&
                assembly_mark(assembly, job->hooks_frames, error) && assemble(job, assembly, error);
    g_unlink(source);
    g_unlink(assembly);
    return made;
}

static bool compile_with_hooks(const struct job *job, GError **error)
{
    g_autofree char *log = NULL;
    if (job->input->unit->is_built && g_file_test(job->input->path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GString) text = preprocess(job, &log, error);
    if (!text)
        return false;
    g_autoptr(GPtrArray) command = start_command(job, hook_flags);
    argv_add_words(command, job->compiler->is_clang ? clang_flags : gcc_flags);
    if (job->hooks_frames)
        list_add(command, "-fno-omit-frame-pointer");
    else
        argv_add_words(command, job->compiler->is_clang
                                    ? "-mllvm -tsan-instrument-func-entry-exit=0"
                                    : "--param tsan-instrument-func-entry-exit=0");
    g_autofree char *key = cache_key(command, text, log);
    return cache_has(job->stem, key) ||
           (cache_set(job->stem, NULL, error) && instrument(job, command, text, error) &&
            cache_set(job->stem, key, error));
}

static bool compile_assembly(const struct job *job, GError **error)
{
    g_autoptr(GPtrArray) command = start_command(job, "-g -c");
    compiler_add_source(command, job->input->unit);
    return run_to(job, command, job->input->path, error);
}

void job_run(struct job *job)
{
    struct input *input = job->input;
    bool made = input->unit->language == LANGUAGE_ASSEMBLY ? compile_assembly(job, &input->error)
                                                           : compile_with_hooks(job, &input->error);
    if (made)
        input_load(input, NULL, &input->error);
    job_free(job);
}
