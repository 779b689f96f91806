#include "cli/options.h"

#include "base/bits.h"
#include "report/report.h"

#include <argp.h>
#include <inttypes.h>

enum key {
    KEY_PKG = 256,
    KEY_COMPILE_COMMANDS,
    KEY_CONFIG,
    KEY_ONLY,
    KEY_SKIP,
    KEY_TIME,
    KEY_TESTS,
    KEY_EXECUTIONS,
    KEY_FIRST,
    KEY_SEED,
    KEY_SHARD,
    KEY_STRATEGY,
    KEY_SHAPE,
    KEY_SCHEDULER,
    KEY_MEMORY,
    KEY_THREADS,
    KEY_CALLS,
    KEY_TEST,
    KEY_OUT,
    KEY_RUNS,
    KEY_MUTANTS,
    KEY_OPERATOR,
    KEY_SEEDS,
    KEY_SUITE,
    KEY_REFERENCE,
    KEY_BEFORE,
    KEY_LOSS,
    KEY_CONFIDENCE,
    KEY_DEPTH,
    KEY_GDB,
    KEY_TAP,
    KEY_WHY,
    KEY_EVIDENCE,
    KEY_ARGUMENT,
    KEY_WAIT,
};

#define MAX_SEED ((UINT64_C(1) << 53) - 1) /* a JSON number holds no larger integer exactly */
#define MAX_SECONDS 1e7
#define MAX_RUNS 1000

/* clang-format off */
static const struct argp_option table[] = {
    {NULL, 0, NULL, 0, "The subject:", GROUP_SUBJECT},
    {NULL, 'I', "DIR", 0, "Look for headers in DIR", GROUP_SUBJECT},
    {NULL, 'D', "NAME[=VALUE]", 0, "Define a macro", GROUP_SUBJECT},
    {NULL, 'L', "DIR", 0, "Look for libraries in DIR", GROUP_SUBJECT},
    {NULL, 'l', "NAME", 0, "Link a prebuilt library", GROUP_SUBJECT},
    {"pkg", KEY_PKG, "NAME", 0, "Take flags and libraries from pkg-config", GROUP_SUBJECT},
    {"compile-commands", KEY_COMPILE_COMMANDS, "FILE", 0, "Take each source's flags from compile_commands.json", GROUP_SUBJECT},
    {"config", KEY_CONFIG, "FILE", 0, "Read FILE in place of ./duet.json", GROUP_SUBJECT},
    {"only", KEY_ONLY, "GLOB", 0, "Test only these functions; repeatable", GROUP_SUBJECT},
    {"skip", KEY_SKIP, "GLOB", 0, "Never call these functions; repeatable", GROUP_SUBJECT},
    {"arg", KEY_ARGUMENT, "WORD", 0, "Pass WORD to the program; repeatable", GROUP_TEST},
    {"wait-for-threads", KEY_WAIT, NULL, 0, "When main returns, fail unless every other thread ends too", GROUP_TEST},
    {"why", KEY_EVIDENCE, NULL, 0, "Show the evidence for each guess", GROUP_API},
    {NULL, 0, NULL, 0, "The search:", GROUP_SEARCH},
    {"time", KEY_TIME, "SECONDS", 0, "Work this long after the build (default: 30, or less if the search runs dry; for bench and mutate, 2 CPU-seconds for each search)", GROUP_SEARCH},
    {"tests", KEY_TESTS, "N", 0, "Stop after N tests", GROUP_SEARCH},
    {"executions", KEY_EXECUTIONS, "N", 0, "Stop after N executions", GROUP_SEARCH},
    {"first", KEY_FIRST, NULL, 0, "Stop at the first failure that is more than a data race", GROUP_SEARCH},
    {"seed", KEY_SEED, "N", 0, "Seed the search (default: at random)", GROUP_SEARCH},
    {"jobs", 'j', "N", 0, "Run N workers (default: one for each core)", GROUP_JOBS},
    {"shard", KEY_SHARD, "I/N", 0, "Do part I, from 1, of a search in N parts", GROUP_RUN | GROUP_BENCH},
    {"strategy", KEY_STRATEGY, "NAME", 0, "guided (default), ballerina or random", GROUP_GENERATION},
    {"shape", KEY_SHAPE, "P,T,C", 0, "For the random strategy: the most prefix calls, threads, and calls on each (default: 8,2,2)", GROUP_GENERATION},
    {"scheduler", KEY_SCHEDULER, "NAME", 0, "auto (default), or random to sample schedules", GROUP_SEARCH},
    {"memory", KEY_MEMORY, "MODEL", 0, "The memory model: c11 (default), tso or sc", GROUP_SEARCH},
    {"threads", KEY_THREADS, "N", 0, "The most threads in a test: 2 or 3 (default)", GROUP_GENERATION},
    {"calls", KEY_CALLS, "N", 0, "The most calls on a thread: 1, 2 or 3 (default)", GROUP_GENERATION},
    {"test", KEY_TEST, "TEXT", 0, "Explore this one test", GROUP_RUN},
    {"runs", KEY_RUNS, "N", 0, "Give each strategy N seeds (default: 10)", GROUP_BENCH},
    {"mutants", KEY_MUTANTS, NULL, 0, "Time the subject's mutants in place of its findings", GROUP_BENCH},
    {"operator", KEY_OPERATOR, "NAME", 0, "Make only the mutants of this operator, such as skip-lock. It may be repeated", GROUP_MUTANTS},
    {"reference", KEY_REFERENCE, "FILE.c", 0, "Also compare with this simple implementation of the same header", GROUP_REFERENCE},
    {"seeds", KEY_SEEDS, "DIR", 0, "The recorded sequences (for record, default: duet-seeds)", GROUP_SEEDS},
    {"suite", KEY_SUITE, "FILE", 0, "The regression suite (for reduce, default: duet-suite.txt)", GROUP_SUITE},
    {"before", KEY_BEFORE, "DIR_OR_GIT_REV", 0, "The code before the patch", GROUP_VERIFY},
    {"loss", KEY_LOSS, "PERCENT", 0, "The share of bugs that the suite may miss (default: 5)", GROUP_REDUCE},
    {"confidence", KEY_CONFIDENCE, "PERCENT", 0, "How often that must hold: 90, 95 (default) or 99", GROUP_REDUCE},
    {"depth", KEY_DEPTH, "N", 0, "Keep N tests for each block, conflict and mutant, whatever the loss", GROUP_REDUCE},
    {NULL, 0, NULL, 0, "Results:", GROUP_OUT},
    {"out", KEY_OUT, "DIR", 0, "The run's directory (default: " DEFAULT_OUT ")", GROUP_OUT},
    {"tap", KEY_TAP, NULL, 0, "Print the results as TAP", GROUP_REPORT},
    {"gdb", KEY_GDB, NULL, 0, "Stop in gdb at the failing step", GROUP_REPLAY},
    {"why", KEY_WHY, "TEXT", 0, "The reason for the verdict", GROUP_MARK},
};
/* clang-format on */

struct parsing {
    struct options *options;
    const struct command *command;
};

static uint64_t parse_number(struct argp_state *state, const char *option, const char *text,
                             uint64_t least, uint64_t most)
{
    guint64 number = least;
    if (!g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL))
        argp_error(state, "%s needs a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                   option, least, most, text);
    return number;
}

static uint32_t parse_small(struct argp_state *state, const char *option, const char *text,
                            uint32_t least, uint32_t most)
{
    return (uint32_t)parse_number(state, option, text, least, most);
}

static double parse_seconds(struct argp_state *state, const char *text)
{
    char *end;
    double seconds = g_ascii_strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= MAX_SECONDS))
        argp_error(state, "--time needs a number of seconds above 0, not '%s'", text);
    return seconds;
}

static GStrv split_exactly(struct argp_state *state, const char *text, const char *separator,
                           unsigned count, const char *form)
{
    GStrv parts = g_strsplit(text, separator, 0);
    if (g_strv_length(parts) != count)
        argp_error(state, "expected %s, not '%s'", form, text);
    return parts;
}

static void parse_shard(struct argp_state *state, const char *text, struct options *options)
{
    g_auto(GStrv) parts = split_exactly(state, text, "/", 2, "--shard I/N");
    options->search.shards = parse_small(state, "the N of --shard", parts[1], 1, UINT16_MAX);
    options->search.shard =
        parse_small(state, "the I of --shard", parts[0], 1, options->search.shards);
}

static struct shape parse_shape(struct argp_state *state, const char *text)
{
    g_auto(GStrv) parts = split_exactly(state, text, ",", 3, "--shape P,T,C");
    return (struct shape){parse_small(state, "the P of --shape", parts[0], 1, MAX_PREFIX),
                          parse_small(state, "the T of --shape", parts[1], 2, MAX_TEST_THREADS),
                          parse_small(state, "the C of --shape", parts[2], 1, MAX_THREAD_CALLS)};
}

static error_t parse_proof(int key, char *text, struct argp_state *state, struct options *options)
{
    char *end;
    switch (key) {
    case KEY_SEEDS:
        options->seeds = text;
        break;
    case KEY_SUITE:
        options->suite = text;
        break;
    case KEY_REFERENCE:
        options->reference = text;
        break;
    case KEY_BEFORE:
        options->before = text;
        break;
    case KEY_DEPTH:
        options->depth = parse_small(state, "--depth", text, 1, INT32_MAX);
        break;
    case KEY_LOSS:
        options->loss = g_ascii_strtod(text, &end);
        if (*end || !*text || !(options->loss >= 0 && options->loss <= 100))
            argp_error(state, "--loss needs a number from 0 to 100, not '%s'", text);
        break;
    case KEY_CONFIDENCE:
        options->confidence = parse_small(state, "--confidence", text, 90, 99);
        if (options->confidence % 5 && options->confidence != 99)
            argp_error(state, "--confidence is 90, 95 or 99, not '%s'", text);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static error_t parse_search(int key, char *text, struct argp_state *state, struct options *options)
{
    enum mutation mutation = MUTATION_SKIP_LOCK;
    switch (key) {
    case KEY_TIME:
        options->search.seconds = parse_seconds(state, text);
        break;
    case KEY_TESTS:
        options->search.tests = parse_number(state, "--tests", text, 1, INT64_MAX);
        break;
    case KEY_EXECUTIONS:
        options->search.executions = parse_number(state, "--executions", text, 1, INT64_MAX);
        break;
    case KEY_FIRST:
        options->search.first = true;
        break;
    case KEY_SEED:
        options->search.seed = parse_number(state, "--seed", text, 0, MAX_SEED);
        break;
    case 'j':
        options->search.workers = parse_small(state, "-j", text, 1, MAX_WORKERS);
        break;
    case KEY_SHARD:
        parse_shard(state, text, options);
        break;
    case KEY_SHAPE:
        options->search.shape = parse_shape(state, text);
        break;
    case KEY_THREADS:
        options->search.threads = parse_small(state, "--threads", text, 2, MAX_TEST_THREADS);
        break;
    case KEY_CALLS:
        options->search.calls = parse_small(state, "--calls", text, 1, MAX_THREAD_CALLS);
        break;
    case KEY_RUNS:
        options->runs = parse_small(state, "--runs", text, 1, MAX_RUNS);
        break;
    case KEY_MUTANTS:
        options->mutants = true;
        break;
    case KEY_OPERATOR:
        if (!mutation_parse(text, &mutation))
            argp_error(state,
                       "there is no operator '%s'. Their names are like skip-lock and drop-signal.",
                       text);
        options->search.operators |= 1U << mutation;
        break;
    case KEY_STRATEGY:
        options->strategy_given = true;
        if (!strategy_parse(text, &options->search.strategy))
            argp_error(state, "--strategy is guided, ballerina or random, not '%s'", text);
        break;
    case KEY_SCHEDULER:
        options->search.sample = strcmp(text, "random") == 0;
        if (!options->search.sample && strcmp(text, "auto") != 0)
            argp_error(state, "--scheduler is auto or random, not '%s'", text);
        break;
    case KEY_MEMORY:
        if (!memory_model_parse(text, &options->search.memory))
            argp_error(state, "--memory is c11, tso or sc, not '%s'", text);
        break;
    case KEY_TEST:
        if (!*text || strlen(text) >= TEST_TEXT_SIZE)
            argp_error(state, "--test needs a test of at most %d characters", TEST_TEXT_SIZE - 1);
        options->test = text;
        break;
    default:
        return parse_proof(key, text, state, options);
    }
    return 0;
}

/* What follows `--` is for the compiler, or for the linker. */
static void add_flag(struct options *options, const char *flag)
{
    bool links = g_str_has_prefix(flag, "-l") || g_str_has_prefix(flag, "-L") ||
                 g_str_has_prefix(flag, "-Wl,");
    list_add(links ? options->libs : options->cflags, flag);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    const struct parsing *parsing = state->input;
    struct options *options = parsing->options;
    switch (key) {
    case 'I':
    case 'D':
    case 'L':
    case 'l': {
        g_autofree char *flag = g_strdup_printf("-%c%s", key, text);
        add_flag(options, flag);
        break;
    }
    case KEY_PKG:
        list_add(options->packages, text);
        break;
    case KEY_COMPILE_COMMANDS:
        options->compile_commands = text;
        break;
    case KEY_CONFIG:
        options->config = text;
        break;
    case KEY_ONLY:
        list_add(options->only, text);
        break;
    case KEY_SKIP:
        list_add(options->skip, text);
        break;
    case KEY_WAIT: /* as a flag, it is stored in the report for a replay */
        list_add(options->cflags, "-DDUET_WAIT_FOR_THREADS");
        break;
    case KEY_ARGUMENT:
        list_add(options->arguments, text);
        break;
    case KEY_OUT:
        options->out = text;
        break;
    case KEY_GDB:
        options->gdb = true;
        break;
    case KEY_TAP:
        options->tap = true;
        break;
    case KEY_EVIDENCE:
        options->shows_evidence = true;
        break;
    case KEY_WHY:
        options->why = text;
        break;
    case ARGP_KEY_ARG:
        if (state->quoted && state->next > state->quoted &&
            (parsing->command->groups & GROUP_SUBJECT))
            add_flag(options, text);
        else
            list_add(options->operands, text);
        break;
    case ARGP_KEY_END:
        if (options->operands->len < parsing->command->least ||
            options->operands->len > parsing->command->most)
            argp_error(state, "expected %s",
                       *parsing->command->operands ? parsing->command->operands : "no operands");
        break;
    default:
        return parse_search(key, text, state, options);
    }
    return 0;
}

void options_parse(struct options *options, const struct command *command, int count, char **words)
{
    struct argp_option own[LENGTH(table) + 1] = {{0}};
    size_t own_count = 0;
    for (size_t i = 0; i < LENGTH(table); i++) {
        if (command->groups & (unsigned)table[i].group) {
            own[own_count] = table[i];
            own[own_count++].group = 0; /* argp then uses the group of the heading above */
        }
    }
    *options = (struct options){.operands = list_new(),
                                .cflags = list_new(),
                                .libs = list_new(),
                                .packages = list_new(),
                                .only = list_new(),
                                .skip = list_new(),
                                .arguments = list_new(),
                                .out = DEFAULT_OUT,
                                .search = {.seed = (uint64_t)g_random_int_range(1, 1000000),
                                           .workers = MIN(g_get_num_processors(), MAX_WORKERS),
                                           .memory = MEMORY_C11,
                                           .shard = 1,
                                           .shards = 1,
                                           .threads = MAX_TEST_THREADS,
                                           .calls = MAX_THREAD_CALLS,
                                           .shape = {8, 2, 2}},
                                .runs = 10,
                                .loss = 5,
                                .confidence = 95};
    g_autofree char *name = g_strconcat("duet ", command->name, NULL);
    words[0] = name;
    argp_err_exit_status = STATUS_BAD_INPUT;
    argp_parse(&(struct argp){.options = own,
                              .parser = parse,
                              .args_doc = command->operands,
                              .doc = command->summary},
               count, words, ARGP_IN_ORDER, NULL, &(struct parsing){options, command});
}

void options_clear(struct options *options)
{
    GPtrArray *lists[] = {options->operands, options->cflags, options->libs,     options->packages,
                          options->only,     options->skip,   options->arguments};
    for (size_t i = 0; i < LENGTH(lists); i++)
        g_ptr_array_unref(lists[i]);
}

/* --only narrows the run, so it replaces the file's list, as --reference and --compile-commands
 * replace their keys. The other options add to the file. */
static bool fill_config(struct config *config, const struct options *options, GError **error)
{
    const char *path = options->config ? options->config : DEFAULT_CONFIG;
    if ((options->config || g_file_test(path, G_FILE_TEST_EXISTS)) &&
        !config_load(config, path, error))
        return false;
    FOR_EACH (const char, file, options->operands)
        if (!config_add_file(config, file, error))
            return false;
    config_add_flags(config->cflags, options->cflags, NULL);
    config_add_flags(config->libs, options->libs, NULL);
    list_add_all(config->packages, options->packages);
    if (options->only->len)
        g_ptr_array_set_size(config->only, 0);
    list_add_all(config->only, options->only);
    list_add_all(config->skip, options->skip);
    if (options->reference) {
        g_ptr_array_set_size(config->reference, 0);
        g_ptr_array_add(config->reference, g_canonicalize_filename(options->reference, NULL));
    }
    if (options->compile_commands) {
        g_free(config->compile_commands);
        config->compile_commands = g_canonicalize_filename(options->compile_commands, NULL);
    }
    return true;
}

struct config *options_config(const struct options *options, GError **error)
{
    struct config *config = config_new();
    if (fill_config(config, options, error))
        return config;
    config_free(config);
    return NULL;
}

struct options options_split_program(const struct options *options, GPtrArray *program,
                                     GPtrArray *rest)
{
    struct options narrowed = *options;
    FOR_EACH (const char, file, options->operands)
        list_add(!rest->len && language_of(file) ? program : rest, file);
    narrowed.operands = rest;
    return narrowed;
}

struct subject *options_subject(const struct options *options, GError **error)
{
    return subject_open(options_config(options, error), options->out, error);
}
