#include "driver/pool.h"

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
#define GRACE_SECONDS 5.0 /* for a worker to notice that the search is over */
#define ITEM_SECONDS 60.0 /* for one failure or input line */

static bool interrupted;

struct pool {
    struct subject *subject;
    const struct pool_job *job;
    pid_t pids[MAX_WORKERS];
    int items[MAX_WORKERS];         /* the one that each worker was last seen on */
    double item_times[MAX_WORKERS]; /* when it was first seen on that item */
    unsigned running, restarts;
    double start, stop_time;
};

bool pool_interrupted(void)
{
    return interrupted;
}

static struct worker_status *status_of(const struct pool *pool, uint32_t index)
{
    return &pool->subject->channel.workers[index]->status;
}

static bool is_search(const struct pool *pool)
{
    return pool->job->request.job == JOB_SEARCH;
}

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static char *worker_path(const struct pool *pool, const char *stem, uint32_t index)
{
    return g_strdup_printf("%s/%s-%u", pool->subject->directory, stem, index);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static void remove_scratch(const struct pool *pool, uint32_t index)
{
    g_autofree char *scratch = worker_path(pool, "scratch", index);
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

/* GLib's spawn functions fork, and copying the page tables of libclang takes longer than finding
 * most bugs. */
static int spawn(pid_t *pid, char *const *command, const char *scratch, int channel,
                 const char *log)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "G_SLICE", "always-malloc", true);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t blocked;
    environment = g_environ_setenv(environment, "TMPDIR", scratch, true);
    /* OpenMP would size its teams and its spins by the machine. */
    environment = g_environ_setenv(environment, "OMP_NUM_THREADS", "2", true);
    environment = g_environ_setenv(environment, "GOMP_SPINCOUNT", "0", true);
    sigemptyset(&blocked);
    if (log)
        sigaddset(&blocked, SIGINT); /* Ctrl-C reaches the workers too */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, CHANNEL_DESCRIPTOR);
    posix_spawn_file_actions_addclosefrom_np(&actions, CHANNEL_DESCRIPTOR + 1);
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

static bool start_worker(struct pool *pool, uint32_t index, GError **error)
{
    struct worker_status *worker = status_of(pool, index);
    g_autofree char *scratch = worker_path(pool, "scratch", index),
                    *log_path = worker_path(pool, "log", index);
    g_autoptr(GPtrArray) command = list_new();
    bool gdb = pool->job->gdb;
    if (gdb)
        add_debugger(command);
    g_ptr_array_add(command, subject_helper_path("duet-worker"));
    g_ptr_array_add(command, g_strdup_printf("%u", index));
    remove_scratch(pool, index);
    g_mkdir_with_parents(scratch, 0700);
    worker->starts += is_search(pool);
    worker->loaded = false;
    worker->function = NO_FUNCTION;
    worker->item = pool->items[index] = NO_ITEM;
    int failure = spawn(&pool->pids[index], (char **)command->pdata, scratch,
                        pool->subject->channel.descriptor, gdb ? NULL : log_path);
    pool->running += !failure;
    return !failure || refuse(error, "cannot start %s in %s: %s", list_at(command, 0), scratch,
                              g_strerror(failure));
}

static bool fail_to_load(const struct pool *pool, uint32_t index, int status, GError **error)
{
    g_autofree char *log_path = worker_path(pool, "log", index), *log = NULL;
    const char *said = status_of(pool, index)->error;
    g_file_get_contents(log_path, &log, NULL, NULL);
    const char *rest =
        log && strlen(log) > LOG_EXCERPT ? intern_printf("\nThe rest is in %s", log_path) : "";
    if (*said)
        return refuse(error, "%s%s%s%.*s%s", said,
                      strstr(said, "undefined symbol")
                          ? ". Add the source that defines it, or its library with -l."
                          : "",
                      log && *log ? "\n" : "", LOG_EXCERPT, log ? g_strchomp(log) : "", rest);
    g_set_error(error, DUET_ERROR, STATUS_FAULT,
                "a worker ended as it started (status %#x)\n%.*s%s", (unsigned)status, LOG_EXCERPT,
                log ? log : "", rest);
    return false;
}

/* The worker may have died for a reason other than the failure that it was replaying, so the
 * failure gets one more try. After that its result stays unknown. */
static void retry_record(struct job_output *output, uint32_t index)
{
    if (index >= failure_log_count(&output->failures))
        return;
    struct failure_record *record = &output->failures.records[index];
    if (record->state != RECORD_TAKEN || !result_has_reason(record->result, REASON_WORKER_DIED))
        return;
    if (record->retried) {
        record_conclude(record, result_unknown(REASON_WORKER_DIED), "two workers died in it");
        return;
    }
    record->retried = true;
    record->state = RECORD_PENDING;
    output->control.cursor = 0;
}

/* A worker that crashes is replaced, and the search loses only the test that it was running. A
 * given test is the whole search, so its worker is not replaced. */
static bool handle_crash(struct pool *pool, uint32_t index, int status, GError **error)
{
    struct job_output *output = pool->subject->channel.output;
    struct worker_status *worker = status_of(pool, index);
    worker->deaths++;
    if (pool->job->request.job == JOB_REPLAY)
        retry_record(output, (uint32_t)worker->item);
    if (worker->function != NO_FUNCTION)
        output->control.crashes[(uint32_t)worker->function % API_MAX_FUNCTIONS]++;
    if (++pool->restarts > MAX_RESTARTS) {
        g_set_error(error, DUET_ERROR, STATUS_FAULT, "workers have died %d times (last status %#x)",
                    MAX_RESTARTS, (unsigned)status);
        return false;
    }
    return (is_search(pool) && pool->job->request.search.source == TESTS_GIVEN) ||
           start_worker(pool, index, error);
}

static bool handle_exit(struct pool *pool, uint32_t index, int status, GError **error)
{
    const struct worker_status *worker = status_of(pool, index);
    bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    pool->pids[index] = 0;
    pool->running--;
    remove_scratch(pool, index);
    if (*error || (pool->job->gdb && worker->loaded))
        return !*error;
    if (worker->fault[0]) {
        g_set_error(error, DUET_ERROR, STATUS_FAULT, "a worker cannot go on: %.*s", FATAL_SIZE,
                    worker->fault);
        return false;
    }
    if (worker->error[0] || (!worker->loaded && !killed))
        return fail_to_load(pool, index, status, error);
    if (!status || (is_search(pool) && pool->subject->channel.output->control.stop))
        return true;
    return handle_crash(pool, index, status, error);
}

static void show_progress(const struct pool *pool)
{
    const struct channel *channel = &pool->subject->channel;
    uint64_t tests = 0, executions = 0;
    for (uint32_t i = 0; i < pool->job->workers; i++) {
        tests += channel->workers[i]->statistics.tests;
        executions += channel->workers[i]->statistics.executions;
    }
    fprintf(stderr,
            "\r\033[K%.0f s: %" PRIu64 " tests, %" PRIu64 " executions, %u failures to confirm",
            now() - pool->start, tests, executions, failure_log_count(&channel->output->failures));
}

static bool is_overdue(struct pool *pool, uint32_t index)
{
    int item = status_of(pool, index)->item;
    if (is_search(pool))
        return pool->stop_time > 0 && now() > pool->stop_time + GRACE_SECONDS;
    if (item != pool->items[index] || pool->item_times[index] == 0) {
        pool->items[index] = item;
        pool->item_times[index] = now();
    }
    return !pool->job->gdb && now() > pool->item_times[index] + ITEM_SECONDS;
}

static void await_signal(struct pool *pool, const sigset_t *signals)
{
    struct job_control *control = &pool->subject->channel.output->control;
    double left = pool->job->seconds > 0 && !control->stop
                      ? pool->start + pool->job->seconds - now()
                      : TICK_SECONDS;
    int signal = sigtimedwait(signals, NULL,
                              &(struct timespec){0, (long)(CLAMP(left, 0, TICK_SECONDS) * 1e9)});
    if ((signal == SIGINT || signal == SIGTERM) && !pool->job->gdb) {
        if (interrupted)
            _exit(128 + signal);
        interrupted = true;
    }
    if (interrupted || (pool->job->seconds > 0 && now() >= pool->start + pool->job->seconds))
        control->stop = true;
    if (control->stop && pool->stop_time == 0)
        pool->stop_time = now();
}

/* The kernel may deliver a signal to any thread, and the idle threads of GLib's thread pool do not
 * block these. */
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

static bool write_input(struct subject *subject, const struct pool_job *job, GError **error)
{
    struct job_input *input = subject->channel.input;
    input->request = job->request;
    input->request.driver = job->gdb ? 0 : getpid();
    if (g_strlcpy(input->request.subject, subject->library, sizeof input->request.subject) >=
        sizeof input->request.subject)
        return refuse(error, "%s: %s", subject->library, g_strerror(ENAMETOOLONG));
    line_buffer_clear(&input->lines);
    for (unsigned i = 0; job->lines && i < job->lines->len; i++)
        if (!line_buffer_add(&input->lines, list_at(job->lines, i)))
            return refuse(error, "the tests are larger than the limit of %d MiB",
                          LINE_BUFFER_SIZE >> 20);
    return true;
}

static bool prepare_channel(struct subject *subject, const struct pool_job *job, GError **error)
{
    if (!channel_reserve_workers(&subject->channel, job->workers)) {
        g_set_error(error, DUET_ERROR, STATUS_FAULT, "cannot make shared memory: %s",
                    g_strerror(errno));
        return false;
    }
    subject->channel.output->control.stop = false;
    subject->channel.output->control.cursor = 0;
    return write_input(subject, job, error);
}

bool pool_run(struct subject *subject, const struct pool_job *job, GError **error)
{
    if (!prepare_channel(subject, job, error))
        return false;
    struct pool pool = {.subject = subject, .job = job, .start = now()};
    bool progress = job->progress && isatty(STDERR_FILENO);
    sigset_t signals;
    take_signals(&signals);
    for (uint32_t i = 0; i < job->workers && start_worker(&pool, i, error); i++)
        continue;
    while (pool.running) {
        await_signal(&pool, &signals);
        for (uint32_t i = 0; i < job->workers; i++) {
            int status;
            if (pool.pids[i] && (*error || is_overdue(&pool, i)))
                kill(pool.pids[i], SIGKILL);
            if (pool.pids[i] && waitpid(pool.pids[i], &status, WNOHANG) > 0)
                handle_exit(&pool, i, status, error);
        }
        if (progress)
            show_progress(&pool);
    }
    fputs(progress ? "\r\033[K" : "", stderr);
    return !*error;
}

GPtrArray *pool_take_lines(struct subject *subject, bool *overflowed, GError **error)
{
    struct line_buffer *buffer = &subject->channel.output->lines;
    GPtrArray *lines = list_new();
    FOR_EACH_LINE (line, buffer)
        list_add(lines, line);
    if (buffer->overflowed && overflowed) {
        *overflowed = true;
    } else if (buffer->overflowed) {
        refuse(
            error,
            "a worker's answers are larger than the limit of %d MiB. Narrow the run with --only.",
            LINE_BUFFER_SIZE >> 20);
        g_clear_pointer(&lines, g_ptr_array_unref);
    }
    line_buffer_clear(buffer);
    return lines;
}

GPtrArray *pool_ask(struct subject *subject, const struct request *request, const GPtrArray *lines,
                    bool *overflowed, GError **error)
{
    struct pool_job job = {.request = *request, .lines = lines, .workers = 1};
    return pool_run(subject, &job, error) ? pool_take_lines(subject, overflowed, error) : NULL;
}
