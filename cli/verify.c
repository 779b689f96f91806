/* duet verify: searches the code before a patch and after it, and compares the two. */
#include "cli/collect.h"
#include "cli/commands.h"
#include "cli/differ.h"
#include "cli/output.h"
#include "cli/search.h"
#include "cli/workers.h"
#include "cluster/verdicts.h"
#include "report/text.h"

/* Returns the counterpart of the working directory. */
static char *unpack_revision(const char *revision, const char *directory, GError **error)
{
    static const char script[] =
        "set -e; tree=$(git rev-parse --verify --end-of-options \"$1^{tree}\")\n"
        "rm -rf \"$2\"; mkdir \"$2\"; prefix=$(git rev-parse --show-prefix)\n"
        "git -C \"$(git rev-parse --show-toplevel)\" archive \"$tree\" | tar -x -C \"$2\"\n"
        "printf %s \"$2/$prefix\"";
    g_autofree char *target = g_build_filename(directory, "revision", NULL), *errors = NULL,
                    *root = NULL;
    const char *words[] = {"sh", "-c", script, "sh", revision, target, NULL};
    int status;
    if (!g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &root, &errors,
                      &status, error))
        return NULL;
    if (!status)
        return g_steal_pointer(&root);
    refuse(error, "--before: %s is no directory, and git cannot unpack it: %s", revision,
           g_strchomp(errors));
    return NULL;
}

/* What the old tree lacks, like a generated config.h, is taken from the new one. */
static unsigned move_paths(GPtrArray *words, const char *root)
{
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GPtrArray) fallbacks = list_new();
    unsigned moved = 0;
    for (unsigned i = 0; i < words->len; i++) {
        const char *word = list_at(words, i), *path = strchr(word, '/');
        if (!path || !g_str_has_prefix(path, here) ||
            (path[strlen(here)] && path[strlen(here)] != '/'))
            continue;
        g_autofree char *old = g_build_filename(root, path + strlen(here), NULL);
        if (!g_file_test(old, G_FILE_TEST_EXISTS))
            continue;
        if (g_str_has_prefix(word, "-I"))
            list_add(fallbacks, intern_printf("-idirafter%s", path));
        char *changed = g_strdup_printf("%.*s%s", (int)(path - word), word, old);
        g_free(words->pdata[i]);
        words->pdata[i] = changed;
        moved++;
    }
    list_add_all(words, fallbacks);
    return moved;
}

static struct config *old_config(const struct options *options, const char *directory,
                                 GError **error)
{
    g_autofree char *root = g_file_test(options->before, G_FILE_TEST_IS_DIR)
                                ? g_canonicalize_filename(options->before, NULL)
                                : unpack_revision(options->before, directory, error);
    struct config *config = root ? options_config(options, error) : NULL;
    if (!config)
        return NULL;
    move_paths(config->cflags, root);
    if (config->compile_commands)
        refuse(error, "compile commands name the new files. Give verify the sources and flags.");
    else if (!(move_paths(config->headers, root) + move_paths(config->sources, root) +
               move_paths(config->libs, root)))
        refuse(error, "--before: %s has none of the subject's files, at the same relative paths",
               options->before);
    if (!*error)
        return config;
    config_free(config);
    return NULL;
}

static struct run *search(struct session *session, const struct options *options, GError **error)
{
    struct run *run = run_new();
    if (search_subject(session, options, error)) {
        collect_findings(run, session, NULL);
        collect_coverage(run, session);
    }
    return run;
}

/* Every failing test of the old code is explored again, and is a seed for the tests near it. */
static void post_old_failures(struct session *after, const struct board *before)
{
    g_autofree struct test *test = g_new(struct test, 1);
    char reason[REASON_SIZE];
    for (const struct witness *witness = before->witnesses;
         witness < before->witnesses + board_witness_count(before); witness++) {
        if (witness->state != WITNESS_CONFIRMED ||
            !test_parse(&before->api, witness->test, test, reason))
            continue;
        session_post(after, witness->test, witness->schedule, witness->kind);
        test->prefix = MIN(test->prefix + test->concurrent, MAX_PREFIX);
        test->concurrent = test->observers = 0;
        for (uint32_t i = 0; i < test->prefix; i++)
            test->calls[i].thread = 0;
        g_autofree char *seed = test_text(&before->api, test);
        sheet_add(&after->board->given, seed);
    }
}

/* A finding cannot be called gone when its test no longer runs at all. */
static bool runs_again(const struct board *board, const struct finding *old)
{
    for (const struct witness *witness = board->witnesses;
         witness < board->witnesses + board_witness_count(board); witness++)
        if (witness->stored && witness->error[0] && g_str_equal(witness->test, old->test))
            return false;
    return true;
}

static enum status judge(const struct run *old, struct run *new, const struct board *board,
                         unsigned sequences, const struct options *options)
{
    bool accepted = run_status(new) == STATUS_CLEAN;
    g_autoptr(GString) summary = g_string_new(NULL);
    run_rank(new);
    FOR_EACH (struct finding, finding, new->findings) {
        finding->seen_before = run_finding(old, finding->id);
        struct style style = output_style(options, false);
        style.unstored = true;
        if (finding->verdict != VERDICT_EXPECTED)
            report_finding(summary, finding, &style);
    }
    report_summary(summary, new);
    printf("%scompared %s with the old code\n\n", summary->str,
           text_counted(sequences, "sequential test"));
    FOR_EACH (const struct finding, finding, old->findings) {
        bool runs = runs_again(board, finding);
        accepted &= runs;
        printf("%-12s %s  %s\n",
               run_finding(new, finding->id) ? "still there"
               : runs                        ? "gone"
                                             : "cannot run",
               finding->id, text_printable(text_title(finding)));
    }
    FOR_EACH (const struct finding, finding, new->findings)
        if (!finding->seen_before && finding->verdict != VERDICT_EXPECTED)
            printf("%-12s %s  %s\n", finding->sequential ? "changed" : "new", finding->id,
                   text_printable(text_title(finding)));
    if (run_status(new) == STATUS_NOTHING_TESTED)
        return STATUS_NOTHING_TESTED;
    printf("The patch is %s.%s\n", accepted ? "accepted" : "rejected",
           old->findings->len ? "" : " The search found nothing in the old code.");
    return accepted ? STATUS_CLEAN : STATUS_FINDINGS;
}

static enum status compare(struct session *before, struct session *after,
                           const struct options *options, GError **error)
{
    enum status status = STATUS_BAD_INPUT;
    g_autoptr(cJSON) verdicts = verdicts_load(VERDICTS_FILE, error);
    struct run *old = verdicts ? search(before, options, error) : NULL, *new = NULL;
    if (!*error) {
        post_old_failures(after, before->board);
        new = search(after, options, error);
    }
    unsigned sequences = *error || !new
                             ? 0
                             : differ_find(&(struct rivals){after, before, "the old code"}, NULL,
                                           options->seed, new->findings, error);
    if (!*error && workers_interrupted())
        refuse(error, "interrupted, so the patch is not judged");
    if (!*error && old && new) {
        new->seed = options->seed;
        verdicts_apply(verdicts, new);
        status = judge(old, new, after->board, sequences, options);
    }
    run_free(old);
    run_free(new);
    return status;
}

enum status command_verify(const struct options *options, GError **error)
{
    enum status status = STATUS_BAD_INPUT;
    if (!options->before)
        refuse(error, "name the code before the patch: --before DIR_OR_GIT_REV");
    struct config *config = *error ? NULL : options_config(options, error);
    struct session before, after;
    if (session_open(&after, config, options->out, error)) {
        if (session_open(&before, old_config(options, after.directory, error), after.directory,
                         error))
            status = compare(&before, &after, options, error);
        session_close(&before);
    }
    session_close(&after);
    return status;
}
