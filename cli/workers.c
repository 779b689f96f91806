#include "cli/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_RESTARTS = 200, OPEN_DIRECTORIES = 16, LOG_EXCERPT = 1500 };

#define TICK_SECONDS 0.2
#define GRACE_SECONDS 5.0    /* to notice that the search is over */
#define WITNESS_SECONDS 60.0 /* for one witness */

static bool interrupted;

struct crew {
    struct session *session;
    const struct shift *shift;
    pid_t pids[MAX_WORKERS];
    int witnesses[MAX_WORKERS];
    double witness_times[MAX_WORKERS];
    unsigned running, restarts;
    double start, stop_time;
};

bool workers_interrupted(void)
{
    return interrupted;
}

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static char *worker_path(const struct crew *crew, const char *stem, uint32_t index)
{
    return g_strdup_printf("%s/%s-%u", crew->session->directory, stem, index);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static void remove_scratch(const struct crew *crew, uint32_t index)
{
    g_autofree char *scratch = worker_path(crew, "scratch", index);
    nftw(scratch, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void add_debugger(GPtrArray *command)
{
    static const char *const words[] = {
        "gdb",   "-q",
        "-ex",   "handle SIGSEGV SIGALRM SIGSYS SIGBUS SIGFPE SIGILL nostop noprint pass",
        "-ex",   "set print thread-events off",
        "-ex",   "set follow-fork-mode child",
        "-ex",   "break duet_failing_step",
        "-ex",   "run",
        "-ex",   "backtrace",
        "--args"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        list_add(command, words[i]);
}

/* GLib would fork, and copying the tables of libclang's pages takes longer than most bugs do. */
static int spawn(pid_t *pid, char *const *command, const char *scratch, int board, const char *log)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "G_SLICE", "always-malloc", true);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t blocked;
    environment = g_environ_setenv(environment, "TMPDIR", scratch, true);
    sigemptyset(&blocked);
    if (log)
        sigaddset(&blocked, SIGINT); /* Ctrl-C reaches the workers too */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, board, BOARD_DESCRIPTOR);
    posix_spawn_file_actions_addclosefrom_np(&actions, BOARD_DESCRIPTOR + 1);
    posix_spawn_file_actions_addchdir_np(&actions, scratch);
    if (log) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                         0666);
    }
    int failure = posix_spawnp(pid, *command, &actions, &attributes, command, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static bool start_worker(struct crew *crew, uint32_t index, GError **error)
{
    struct tally *tally = &crew->session->board->tallies[index];
    g_autofree char *scratch = worker_path(crew, "scratch", index),
                    *log_path = worker_path(crew, "log", index);
    g_autoptr(GPtrArray) command = list_new();
    bool gdb = crew->shift->gdb;
    if (gdb)
        add_debugger(command);
    g_ptr_array_add(command, session_helper("duet-worker"));
    g_ptr_array_add(command, g_strdup_printf("%u", index));
    remove_scratch(crew, index);
    g_mkdir_with_parents(scratch, 0700);
    tally->starts += crew->shift->job == JOB_SEARCH;
    tally->loaded = false;
    tally->function = NO_FUNCTION;
    tally->witness = crew->witnesses[index] = -1;
    int failure = spawn(&crew->pids[index], (char **)command->pdata, scratch,
                        crew->session->board_descriptor, gdb ? NULL : log_path);
    crew->running += !failure;
    return !failure || refuse(error, "cannot start %s in %s: %s", list_at(command, 0), scratch,
                              g_strerror(failure));
}

static bool fail_to_load(const struct crew *crew, uint32_t index, int status, GError **error)
{
    g_autofree char *log_path = worker_path(crew, "log", index), *log = NULL;
    const char *said = crew->session->board->tallies[index].error;
    g_file_get_contents(log_path, &log, NULL, NULL);
    if (*said)
        return refuse(error, "%s%s%s%.*s", said,
                      strstr(said, "undefined symbol")
                          ? ". Add the source that defines it, or its library with -l."
                          : "",
                      log && *log ? "\n" : "", LOG_EXCERPT, log ? g_strchomp(log) : "");
    g_set_error(error, DUET_ERROR, STATUS_FAULT, "a worker ended as it started (status %#x)\n%.*s",
                (unsigned)status, LOG_EXCERPT, log ? log : "");
    return false;
}

/* The death may have had nothing to do with the witness, so it gets one more try. Either way it
 * must not pass for one that no longer fails. */
static void recover_witness(struct board *board, uint32_t index)
{
    struct witness *witness = &board->witnesses[index];
    if (witness->state != WITNESS_GONE)
        return;
    if (witness->retried) {
        g_strlcpy(witness->error, "two workers died in it", sizeof witness->error);
        return;
    }
    witness->retried = true;
    witness->state = WITNESS_FOUND;
    board->cursor = 0;
}

/* A worker that dies costs the test that it had. */
static bool handle_exit(struct crew *crew, uint32_t index, int status, GError **error)
{
    struct board *board = crew->session->board;
    struct tally *tally = &board->tallies[index];
    bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    crew->pids[index] = 0;
    crew->running--;
    remove_scratch(crew, index);
    if (*error || (crew->shift->gdb && tally->loaded))
        return !*error;
    if (tally->fault[0]) {
        g_set_error(error, DUET_ERROR, STATUS_FAULT, "a worker cannot go on: %.*s", FATAL_SIZE,
                    tally->fault);
        return false;
    }
    if (tally->error[0] || (!tally->loaded && !killed))
        return fail_to_load(crew, index, status, error);
    if (!status || (crew->shift->job == JOB_SEARCH && board->stop))
        return true;
    tally->deaths++;
    if (crew->shift->job == JOB_REPLAY && (uint32_t)tally->witness < board_witness_count(board))
        recover_witness(board, (uint32_t)tally->witness);
    if (tally->function != NO_FUNCTION)
        board->functions[(uint32_t)tally->function % API_MAX_FUNCTIONS].wrecks++;
    if (++crew->restarts > MAX_RESTARTS) {
        g_set_error(error, DUET_ERROR, STATUS_FAULT, "workers have died %d times (last status %#x)",
                    MAX_RESTARTS, (unsigned)status);
        return false;
    }
    return (crew->shift->job == JOB_SEARCH && board->request.test[0]) ||
           start_worker(crew, index, error);
}

static void show_progress(const struct crew *crew)
{
    const struct board *board = crew->session->board;
    uint64_t tests = 0, executions = 0;
    for (uint32_t i = 0; i < crew->shift->workers; i++) {
        tests += board->tallies[i].tests;
        executions += board->tallies[i].executions;
    }
    fprintf(stderr,
            "\r\033[K%.0f s: %" PRIu64 " tests, %" PRIu64 " executions, %u failures to confirm",
            now() - crew->start, tests, executions, board_witness_count(board));
}

static bool is_overdue(struct crew *crew, uint32_t index)
{
    int witness = crew->session->board->tallies[index].witness;
    if (crew->shift->job == JOB_SEARCH)
        return crew->stop_time > 0 && now() > crew->stop_time + GRACE_SECONDS;
    if (witness != crew->witnesses[index] || crew->witness_times[index] == 0) {
        crew->witnesses[index] = witness;
        crew->witness_times[index] = now();
    }
    return !crew->shift->gdb && now() > crew->witness_times[index] + WITNESS_SECONDS;
}

static void await_signal(struct crew *crew, const sigset_t *signals)
{
    struct board *board = crew->session->board;
    double left = crew->shift->seconds > 0 && !board->stop
                      ? crew->start + crew->shift->seconds - now()
                      : TICK_SECONDS;
    int signal = sigtimedwait(signals, NULL,
                              &(struct timespec){0, (long)(CLAMP(left, 0, TICK_SECONDS) * 1e9)});
    if ((signal == SIGINT || signal == SIGTERM) && !crew->shift->gdb) {
        if (interrupted)
            _exit(128 + signal);
        interrupted = true;
    }
    if (interrupted || (crew->shift->seconds > 0 && now() >= crew->start + crew->shift->seconds))
        board->stop = true;
    if (board->stop && crew->stop_time == 0)
        crew->stop_time = now();
}

/* The idle threads of GLib's pool do not block the signals, and the kernel may pick any thread. */
static void pass_to_main_thread(int signal)
{
    tgkill(getpid(), getpid(), signal);
}

/* The signals stay blocked afterwards, so that Ctrl-C never cuts a report short. */
static void take_signals(sigset_t *signals)
{
    static const int taken[] = {SIGCHLD, SIGINT, SIGTERM};
    sigemptyset(signals);
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        sigaddset(signals, taken[i]);
    pthread_sigmask(SIG_BLOCK, signals, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        sigaction(taken[i],
                  &(struct sigaction){.sa_handler = pass_to_main_thread, .sa_flags = SA_RESTART},
                  NULL);
}

bool workers_run(struct session *session, const struct shift *shift, GError **error)
{
    struct crew crew = {.session = session, .shift = shift, .start = now()};
    bool progress = shift->progress && isatty(STDERR_FILENO);
    sigset_t signals;
    take_signals(&signals);
    session->board->request.driver = shift->gdb ? 0 : getpid();
    session->board->request.job = shift->job;
    session->board->stop = false;
    session->board->cursor = 0;
    for (uint32_t i = 0; i < shift->workers && start_worker(&crew, i, error); i++)
        continue;
    while (crew.running) {
        await_signal(&crew, &signals);
        for (uint32_t i = 0; i < shift->workers; i++) {
            int status;
            if (crew.pids[i] && (*error || is_overdue(&crew, i)))
                kill(crew.pids[i], SIGKILL);
            if (crew.pids[i] && waitpid(crew.pids[i], &status, WNOHANG) > 0)
                handle_exit(&crew, i, status, error);
        }
        if (progress)
            show_progress(&crew);
    }
    fputs(progress ? "\r\033[K" : "", stderr);
    return !*error;
}

GPtrArray *workers_ask(struct session *session, enum job job, const GPtrArray *lines,
                       GError **error)
{
    struct board *board = session->board;
    board->given.length = board->answers.length = 0;
    for (unsigned i = 0; lines && i < lines->len && sheet_add(&board->given, list_at(lines, i));
         i++)
        continue;
    if (!workers_run(session, &(struct shift){.job = job, .workers = 1}, error))
        return NULL;
    GPtrArray *answers = list_new();
    FOR_EACH_LINE (line, &board->answers)
        list_add(answers, line);
    return answers;
}
