#include "driver/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_RESTARTS = 200,   /* of a search, beyond those that the functions account for */
    MAX_FALSE_STARTS = 3, /* deaths in a row before any work */
    OPEN_DIRECTORIES = 16,
    LOG_EXCERPT = 1500
};

#define TICK_SECONDS 0.2
#define GRACE_SECONDS 5.0     /* for a worker to notice that the search is over */
#define ITEM_SECONDS 60.0     /* for loading, or for one failure or input line */
#define STALL_SECONDS 3.0     /* in one call or execution, when the time is over */
#define INTERRUPT_SECONDS 0.4 /* from an interrupt to the end of a job */
#define INTERRUPT_REPLAYS 1.2 /* and to the end of all replays */
#define ECHO_SECONDS 0.5      /* timeout(1) signals both a process and its group */

/* What a search leaves for shrinking and confirming one failure: a time, and that of some tests. */
#define SECONDS_PER_FAILURE 0.01
#define TESTS_PER_FAILURE 100

static double interrupt_time; /* 0 until the user interrupts */

/* What the driver knows of one worker. */
struct watch {
    pid_t pid;                 /* 0 when it is not running */
    int item;                  /* the one that it was last seen on */
    double item_time;          /* when it was first seen on that item */
    uint64_t first_work, work; /* see work_done: when it started, and when it was last seen */
    double work_time;          /* when that last changed */
    unsigned false_starts;
    enum { NOT_KILLED, KILLED_AT_END, KILLED_AS_STUCK } killed;
};

enum { FIRST_PROGRESS = 10, PROGRESS_PERIOD = 60 };

struct pool {
    struct subject *subject;
    const struct pool_job *job;
    struct watch watches[MAX_WORKERS];
    unsigned running, restarts;
    uint32_t earlier_failures;
    double start, stop_time;
    double last_progress; /* in seconds from the start */
};

static void note_signal(int signal)
{
    if (signal != SIGINT && signal != SIGTERM)
        return;
    if (interrupt_time == 0)
        interrupt_time = deadline_now();
    else if (deadline_now() > interrupt_time + ECHO_SECONDS)
        _exit(128 + signal);
}

/* A signal that comes between jobs is blocked, and waits here. */
bool pool_interrupted(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    if (interrupt_time == 0)
        note_signal(sigtimedwait(&signals, NULL, &(struct timespec){0, 0}));
    return interrupt_time > 0;
}

static struct worker_status *status_of(const struct pool *pool, uint32_t index)
{
    return &pool->subject->channel.workers[index]->status;
}

static bool is_search(const struct pool *pool)
{
    return pool->job->request.job == JOB_SEARCH;
}

/* Returns a count that grows with each call and each execution of a search. */
static uint64_t work_done(const struct pool *pool, uint32_t index)
{
    const struct statistics *statistics = &pool->subject->channel.workers[index]->statistics;
    uint64_t work = statistics->executions;
    for (uint32_t i = 0; i < pool->subject->api->function_count; i++)
        work += statistics->functions[i].calls;
    return work;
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
    worker->item = NO_ITEM;
    struct watch *watch = &pool->watches[index];
    *watch = (struct watch){.item = NO_ITEM,
                            .item_time = deadline_now(),
                            .first_work = work_done(pool, index),
                            .work = work_done(pool, index),
                            .work_time = deadline_now(),
                            .false_starts = watch->false_starts};
    int failure = spawn(&watch->pid, (char **)command->pdata, scratch,
                        pool->subject->channel.descriptor, gdb ? NULL : log_path);
    pool->running += !failure;
    return !failure || refuse(error, "cannot start %s in %s: %s", list_at(command, 0), scratch,
                              g_strerror(failure));
}

static const char *describe_status(int status)
{
    if (!WIFSIGNALED(status))
        return intern_printf("exit status %d", WEXITSTATUS(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? intern_printf("SIG%s", name) : intern_printf("signal %d", WTERMSIG(status));
}

static const char *likely_cause(const struct pool *pool, uint32_t index, int status)
{
    struct rlimit limit;
    if (pool->watches[index].killed)
        return "It had not loaded the subject in time, so a constructor or \"setup\" may not "
               "return.";
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        return "The system sends that signal when memory runs out.";
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return "The limit on address space (ulimit -v) may be too low.";
    return status_of(pool, index)->loaded
               ? "It had loaded the subject, and not yet called it."
               : "It was loading the subject, which runs the constructors of its libraries.";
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
                "a worker ended as it started, with %s. %s%s%.*s%s", describe_status(status),
                likely_cause(pool, index, status), log && *log ? "\n" : "", LOG_EXCERPT,
                log ? g_strchomp(log) : "", rest);
    return false;
}

/* Returns the record whose replay the worker has not finished, or NULL. */
static struct failure_record *unfinished_record(const struct pool *pool, uint32_t index)
{
    struct failure_log *log = &pool->subject->channel.output->failures;
    uint32_t item = (uint32_t)status_of(pool, index)->item;
    if (pool->job->request.job != JOB_REPLAY || item >= failure_log_count(log))
        return NULL;
    struct failure_record *record = &log->records[item];
    return record->state == RECORD_TAKEN && result_has_reason(record->result, REASON_WORKER_DIED)
               ? record
               : NULL;
}

/* The worker may have died for a reason other than the failure that it was replaying, so the
 * failure gets one more try. After that its result stays unknown. */
static void retry_record(struct pool *pool, uint32_t index, int status)
{
    struct failure_record *record = unfinished_record(pool, index);
    if (!record)
        return;
    if (pool->watches[index].killed) {
        record_conclude(record, result_unknown(REASON_BUDGET),
                        "its replay took longer than the limit of %.0f seconds", ITEM_SECONDS);
    } else if (record->retried) {
        record_conclude(record, result_unknown(REASON_WORKER_DIED),
                        "two workers died in it, the second with %s", describe_status(status));
    } else {
        record->retried = true;
        record->state = RECORD_PENDING;
        pool->subject->channel.output->control.cursor = 0;
    }
}

static void note_loss(const struct pool *pool, uint32_t index, bool stalled, const char *reason)
{
    uint32_t function = (uint32_t)status_of(pool, index)->function;
    if (function < pool->subject->api->function_count)
        *APPEND(pool->subject->losses, struct worker_loss) =
            (struct worker_loss){function, stalled, reason};
}

/* A search that was still getting on has only lost its last test, as at any end of a budget. */
static void handle_cut(struct pool *pool, uint32_t index)
{
    struct failure_record *record = unfinished_record(pool, index);
    if (record)
        record->state = RECORD_PENDING;
    double now = deadline_now();
    if (is_search(pool) && interrupt_time == 0 &&
        now - pool->watches[index].work_time > fmin(STALL_SECONDS, (now - pool->start) / 2))
        note_loss(pool, index, true,
                  "was in a call or an execution that had not ended when the time ran out");
}

static bool is_false_start(const struct pool *pool, uint32_t index)
{
    const struct worker_status *worker = status_of(pool, index);
    return worker->function == NO_FUNCTION && worker->item == NO_ITEM &&
           work_done(pool, index) == pool->watches[index].first_work;
}

/* A worker that crashes is replaced, and the search loses only the test that it was running. A
 * given test is the whole search, so its worker is not replaced. */
static bool handle_crash(struct pool *pool, uint32_t index, int status, GError **error)
{
    struct job_control *control = &pool->subject->channel.output->control;
    struct worker_status *worker = status_of(pool, index);
    struct watch *watch = &pool->watches[index];
    worker->deaths++;
    watch->false_starts = is_false_start(pool, index) ? watch->false_starts + 1 : 0;
    if (watch->false_starts == MAX_FALSE_STARTS)
        return fail_to_load(pool, index, status, error);
    retry_record(pool, index, status);
    note_loss(pool, index, false,
              intern_printf("was in a call or a test in which a worker died, with %s",
                            describe_status(status)));
    if (worker->function != NO_FUNCTION)
        control->crashes[(uint32_t)worker->function % API_MAX_FUNCTIONS]++;
    if (control->stop || (is_search(pool) && pool->job->request.search.source == TESTS_GIVEN))
        return true;
    if (worker->item != NO_ITEM ||
        (is_search(pool) && pool->job->request.search.source == TESTS_SUITE) ||
        ++pool->restarts <= MAX_RESTARTS + MAX_CRASHES * pool->subject->api->function_count)
        return start_worker(pool, index, error);
    g_set_error(error, DUET_ERROR, STATUS_FAULT, "workers have died %u times, the last with %s",
                pool->restarts, describe_status(status));
    return false;
}

/* Each trial needs a worker that has learnt nothing. */
static bool has_trials_left(const struct pool *pool)
{
    const struct job_control *control = &pool->subject->channel.output->control;
    return pool->job->request.job == JOB_MUTATE && !control->stop &&
           control->cursor < pool->job->request.mutate.trials;
}

static bool handle_exit(struct pool *pool, uint32_t index, int status, GError **error)
{
    const struct worker_status *worker = status_of(pool, index);
    struct watch *watch = &pool->watches[index];
    bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    watch->pid = 0;
    pool->running--;
    remove_scratch(pool, index);
    if (*error || (pool->job->gdb && worker->loaded))
        return !*error;
    /* A mutant may run wild, and that ends only its own trial. */
    if (pool->job->request.job == JOB_MUTATE && worker->loaded)
        status_of(pool, index)->fault[0] = '\0';
    if (worker->fault[0]) {
        g_set_error(error, DUET_ERROR, STATUS_FAULT, "a worker cannot go on: %.*s", FATAL_SIZE,
                    worker->fault);
        return false;
    }
    if (worker->error[0])
        return fail_to_load(pool, index, status, error);
    if (status && (watch->killed == KILLED_AT_END || pool_interrupted())) {
        handle_cut(pool, index);
        return true;
    }
    if (!worker->loaded && (!killed || watch->killed))
        return fail_to_load(pool, index, status, error);
    /* A subject may end its worker with any status. */
    bool finished = !status && worker->function == NO_FUNCTION && !unfinished_record(pool, index);
    if (finished && has_trials_left(pool))
        return start_worker(pool, index, error);
    return finished || handle_crash(pool, index, status, error);
}

static void print_counts(const struct pool *pool)
{
    const struct channel *channel = &pool->subject->channel;
    uint64_t tests = 0, executions = 0;
    if (pool->job->request.job == JOB_MUTATE) {
        uint32_t trials = pool->job->request.mutate.trials;
        fprintf(stderr, "mutant %u of %u", MIN(channel->output->control.cursor, trials), trials);
        return;
    }
    for (uint32_t i = 0; i < pool->job->workers; i++) {
        tests += channel->workers[i]->statistics.tests;
        executions += channel->workers[i]->statistics.executions;
    }
    fprintf(stderr, "%" PRIu64 " tests, %" PRIu64 " executions, %u failures to confirm", tests,
            executions, failure_log_count(&channel->output->failures));
}

/* A log gets a line now and then: first after FIRST_PROGRESS seconds, and in the end one a minute.
 */
static void show_progress(struct pool *pool, bool terminal)
{
    double seconds = deadline_now() - pool->start;
    if (!terminal &&
        seconds < pool->last_progress + CLAMP(pool->last_progress, FIRST_PROGRESS, PROGRESS_PERIOD))
        return;
    pool->last_progress = seconds;
    fprintf(stderr, "%s%.0f s: ", terminal ? "\r\033[K" : "duet: ", seconds);
    print_counts(pool);
    fputs(terminal ? "" : "\n", stderr);
}

static double seconds_per_failure(const struct pool *pool)
{
    const struct statistics *statistics = &pool->subject->channel.workers[0]->statistics;
    return SECONDS_PER_FAILURE + TESTS_PER_FAILURE * statistics->cpu_seconds /
                                     (double)(statistics->tests + TESTS_PER_FAILURE);
}

/* Returns when the workers are asked to stop. Replays cannot be asked. */
static double stop_moment(const struct pool *pool)
{
    const struct pool_job *job = pool->job;
    if (job->request.job == JOB_REPLAY)
        return INFINITY;
    if (interrupt_time > 0)
        return interrupt_time;
    uint32_t failures =
        failure_log_count(&pool->subject->channel.output->failures) - pool->earlier_failures;
    return job->deadline.stop > 0
               ? job->deadline.stop - fmin(job->reserve, failures * seconds_per_failure(pool))
               : INFINITY;
}

/* Whether the job is needed to report what has been found. */
static bool outlasts_interrupt(const struct pool_job *job)
{
    return job->request.job == JOB_REPLAY || job->request.job == JOB_OUTCOMES;
}

/* Returns when the workers that are left are killed. */
static double end_moment(const struct pool *pool)
{
    const struct pool_job *job = pool->job;
    double end = job->deadline.end > 0 ? job->deadline.end : INFINITY;
    if (interrupt_time > 0)
        end = fmin(end, interrupt_time +
                            (outlasts_interrupt(job) ? INTERRUPT_REPLAYS : INTERRUPT_SECONDS));
    return is_search(pool) && pool->stop_time > 0 ? fmin(end, pool->stop_time + GRACE_SECONDS)
                                                  : end;
}

static bool is_stuck(struct pool *pool, uint32_t index)
{
    const struct worker_status *worker = status_of(pool, index);
    struct watch *watch = &pool->watches[index];
    if (worker->item != watch->item) {
        watch->item = worker->item;
        watch->item_time = deadline_now();
    }
    return !pool->job->gdb && !(is_search(pool) && worker->loaded) &&
           deadline_now() > watch->item_time + ITEM_SECONDS + pool->job->item_seconds;
}

static void watch_worker(struct pool *pool, uint32_t index, GError **error)
{
    struct watch *watch = &pool->watches[index];
    uint64_t work = work_done(pool, index);
    int status;
    watch->work_time = work != watch->work ? deadline_now() : watch->work_time;
    watch->work = work;
    if (waitpid(watch->pid, &status, WNOHANG) > 0) {
        handle_exit(pool, index, status, error);
    } else if (!watch->killed) {
        watch->killed = *error || deadline_now() >= end_moment(pool) ? KILLED_AT_END
                        : is_stuck(pool, index)                      ? KILLED_AS_STUCK
                                                                     : NOT_KILLED;
        if (watch->killed)
            kill(watch->pid, SIGKILL);
    }
}

static void await_signal(struct pool *pool, const sigset_t *signals)
{
    struct job_control *control = &pool->subject->channel.output->control;
    double left =
        fmin(control->stop ? INFINITY : stop_moment(pool), end_moment(pool)) - deadline_now();
    double wait = CLAMP(left, 0.001, TICK_SECONDS);
    int signal = sigtimedwait(signals, NULL, &(struct timespec){0, (long)(wait * 1e9)});
    if (!pool->job->gdb)
        note_signal(signal);
    if (deadline_now() >= stop_moment(pool))
        control->stop = true;
    if (control->stop && pool->stop_time == 0)
        pool->stop_time = deadline_now();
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
    input->request.memory = subject->memory;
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
    struct pool pool = {.subject = subject,
                        .job = job,
                        .earlier_failures = failure_log_count(&subject->channel.output->failures),
                        .start = deadline_now()};
    bool terminal = job->progress && isatty(STDERR_FILENO);
    sigset_t signals;
    take_signals(&signals);
    if ((pool_interrupted() && !outlasts_interrupt(job)) || pool.start >= end_moment(&pool))
        return true;
    for (uint32_t i = 0; i < job->workers && start_worker(&pool, i, error); i++)
        continue;
    while (pool.running) {
        await_signal(&pool, &signals);
        for (uint32_t i = 0; i < job->workers; i++)
            if (pool.watches[i].pid)
                watch_worker(&pool, i, error);
        if (job->progress)
            show_progress(&pool, terminal);
    }
    fputs(terminal ? "\r\033[K" : "", stderr);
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
                    struct deadline deadline, bool *overflowed, GError **error)
{
    struct pool_job job = {.request = *request,
                           .lines = lines,
                           .workers = 1,
                           .deadline = deadline_stopping_at(deadline, 1)};
    return pool_run(subject, &job, error) ? pool_take_lines(subject, overflowed, error) : NULL;
}
