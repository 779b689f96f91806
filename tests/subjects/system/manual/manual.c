#define _GNU_SOURCE
#include "manual.h"

#include <arpa/inet.h>
#include <assert.h>
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <pwd.h>
#include <regex.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

struct job {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    int ends[2], cleaned;
    atomic_int word, other;
};

static void clean_up(void *argument)
{
    struct job *job = argument;
    job->cleaned++;
    assert(pthread_mutex_unlock(&job->mutex) == 0);
}

static void *wait_for_ever(void *argument)
{
    struct job *job = argument;
    pthread_mutex_lock(&job->mutex);
    pthread_cleanup_push(clean_up, job);
    for (char byte;;)
        if (job->ends[0])
            assert(read(job->ends[0], &byte, 1) < 0);
        else
            pthread_cond_wait(&job->condition, &job->mutex);
    pthread_cleanup_pop(0);
}

static int cancel(struct job *job)
{
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, wait_for_ever, job);
    assert(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    assert(result == PTHREAD_CANCELED && job->cleaned == 1);
    return 1;
}

int cancel_a_wait(void)
{
    return cancel(&(struct job){.mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP});
}

int cancel_a_read(void)
{
    struct job job = {.mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP};
    char byte;
    assert(pipe(job.ends) == 0 && cancel(&job));
    assert(close(job.ends[1]) == 0 && read(job.ends[0], &byte, 1) == 0);
    return close(job.ends[0]) == 0;
}

static _Thread_local struct job *own_job;

static void wake_reader(int number)
{
    assert(number == SIGUSR1 && write(own_job->ends[1], "x", 1) == 1);
}

static void *read_one(void *argument)
{
    sigset_t none;
    char byte = 0;
    own_job = argument;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    while (read(own_job->ends[0], &byte, 1) < 0)
        assert(errno == EINTR);
    return byte == 'x' ? argument : NULL;
}

static int signal_thread(int number, void *(*routine)(void *), struct job *job)
{
    pthread_t thread;
    sigset_t set, old;
    void *result;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, &old);
    pthread_create(&thread, NULL, routine, job);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    assert(pthread_kill(thread, number) == 0 && pthread_join(thread, &result) == 0);
    return result == job;
}

int interrupt_a_read(void)
{
    struct job job;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = wake_reader}, NULL);
    assert(pipe(job.ends) == 0 && signal_thread(SIGUSR1, read_one, &job));
    return close(job.ends[0]) == 0 && close(job.ends[1]) == 0;
}

static void *take_signal(void *argument)
{
    sigset_t set;
    int number;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    return sigwait(&set, &number) == 0 && number == SIGUSR2 ? argument : NULL;
}

int wait_for_a_signal(void)
{
    assert(signal_thread(SIGUSR2, take_signal, &(struct job){0}));
    return 1;
}

static int open_on_loopback(int type, struct sockaddr_in *address)
{
    int opened = socket(AF_INET, type, 0);
    *address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    assert(bind(opened, (void *)address, sizeof *address) == 0);
    assert(getsockname(opened, (void *)address, &(socklen_t){sizeof *address}) == 0);
    return opened;
}

static void *answer(void *listener)
{
    int server = accept(*(int *)listener, NULL, NULL);
    assert(send(server, "hello", 5, 0) == 5 && close(server) == 0);
    return NULL;
}

int talk_over_loopback(void)
{
    struct sockaddr_in address;
    int listener = open_on_loopback(SOCK_STREAM, &address), client = socket(AF_INET, SOCK_STREAM, 0);
    char text[8] = "";
    pthread_t thread;
    assert(listen(listener, 1) == 0);
    pthread_create(&thread, NULL, answer, &listener);
    assert(connect(client, (void *)&address, sizeof address) == 0);
    assert(recv(client, text, sizeof text, MSG_WAITALL) == 5 && strcmp(text, "hello") == 0);
    pthread_join(thread, NULL);
    return close(client) == 0 && close(listener) == 0;
}

int send_a_datagram(void)
{
    struct sockaddr_in first, second, from;
    int sender = open_on_loopback(SOCK_DGRAM, &first), taker = open_on_loopback(SOCK_DGRAM, &second);
    char text[2];
    assert(sendto(sender, "abc", 3, 0, (void *)&second, sizeof second) == 3);
    assert(recvfrom(taker, text, 2, 0, (void *)&from, &(socklen_t){sizeof from}) == 2);
    assert(from.sin_port == first.sin_port && text[1] == 'b');
    assert(recv(taker, text, 2, MSG_DONTWAIT) < 0 && errno == EAGAIN);
    return close(sender) == 0 && close(taker) == 0;
}

int wait_for_a_timer(void)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    uint64_t count;
    fd_set set;
    assert(poll(&(struct pollfd){timer, POLLIN}, 1, 1) == 0);
    timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000000}}, NULL);
    FD_ZERO(&set);
    FD_SET(timer, &set);
    assert(select(timer + 1, &set, NULL, NULL, NULL) == 1);
    assert(read(timer, &count, sizeof count) == sizeof count && count == 1);
    return close(timer) == 0;
}

int wait_for_an_edge(void)
{
    int ends[2], poller = epoll_create1(0);
    struct epoll_event event = {EPOLLIN | EPOLLET};
    assert(pipe(ends) == 0 && epoll_ctl(poller, EPOLL_CTL_ADD, ends[0], &event) == 0);
    for (int round = 0; round < 2; round++) {
        assert(write(ends[1], "x", 1) == 1 && epoll_wait(poller, &event, 1, -1) == 1);
        assert(epoll_wait(poller, &event, 1, 0) == 0);
    }
    return close(ends[0]) == 0 && close(ends[1]) == 0 && close(poller) == 0;
}

int map_a_file(void)
{
    FILE *file = tmpfile();
    char byte;
    assert(file && fputs("abc", file) >= 0 && fflush(file) == 0);
    char *shared = mmap(NULL, 3, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
    char *own = mmap(NULL, 3, PROT_READ | PROT_WRITE, MAP_PRIVATE, fileno(file), 0);
    assert(shared != MAP_FAILED || errno == ENOMEM);
    if (own != MAP_FAILED) {
        own[0] = 'y';
        assert(own[2] == 'c' && munmap(own, 3) == 0);
    }
    shared[1] = 'x';
    assert(pread(fileno(file), &byte, 1, 1) == 1 && byte == 'x' && shared[0] == 'a');
    assert(pwrite(fileno(file), "z", 1, 2) == 1 && shared[2] == 'z');
    return munmap(shared, 3) == 0 && fclose(file) == 0;
}

int reserve_and_commit(void)
{
    size_t size = (size_t)16 << 30, page = 4096;
    char *range = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED)
        return 1;
    char *middle = range + size / 2;
    assert(mprotect(middle, page, PROT_READ | PROT_WRITE) == 0 && ++middle[7] == 1);
    assert(madvise(middle, page, MADV_DONTNEED) == 0 && ++middle[7] == 1);
    assert(munmap(range, size / 2) == 0 && middle[7] == 1 && munmap(middle, size / 2) == 0);
    char *large = calloc(1, 1 << 29);
    if (large)
        assert(++large[1 << 28] == 1);
    char *larger = large ? realloc(large, 1 << 30) : NULL;
    assert(!larger || larger[1 << 28] == 1);
    free(larger ? larger : large);
    return 1;
}

int list_a_directory(void)
{
    char name[] = "listXXXXXX", path[32];
    int count = 0;
    assert(mkdtemp(name));
    snprintf(path, sizeof path, "%s/file", name);
    assert(close(creat(path, 0600)) == 0 && rmdir(name) < 0 && errno == ENOTEMPTY);
    DIR *directory = opendir(name);
    for (struct dirent *entry; (entry = readdir(directory));)
        count += entry->d_name[0] == '.' ? 1 : strcmp(entry->d_name, "file") == 0 ? 10 : 100;
    assert(count == 12 && closedir(directory) == 0);
    return unlink(path) == 0 && rmdir(name) == 0;
}

int print_and_scan(void)
{
    FILE *file = tmpfile();
    double real;
    char word[8];
    flockfile(file);
    fprintf(file, "%.2f %s\n", 1.5, "word");
    funlockfile(file);
    rewind(file);
    assert(fscanf(file, "%lf %7s", &real, word) == 2 && real == 1.5 && toupper(word[0]) == 'W');
    return fclose(file) == 0;
}

static void *wait_on_word(void *argument)
{
    struct job *job = argument;
    while (!job->word)
        syscall(SYS_futex, &job->word, FUTEX_WAIT_PRIVATE, 0, NULL);
    return NULL;
}

int requeue_a_waiter(void)
{
    struct job job = {0};
    pthread_t thread;
    pthread_create(&thread, NULL, wait_on_word, &job);
    job.word = 1;
    long moved = syscall(SYS_futex, &job.word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 1L, &job.other, 1);
    assert(syscall(SYS_futex, &job.other, FUTEX_WAKE_OP_PRIVATE, 1, 1L, &job.word,
                   FUTEX_OP(FUTEX_OP_ADD, 2, FUTEX_OP_CMP_EQ, 0)) == moved);
    return pthread_join(thread, NULL) == 0 && job.word == 3;
}

int ask_libc(void)
{
    struct passwd user, *found;
    struct tm date;
    char text[1024];
    regex_t pattern;
    errno = 0;
    assert(strtol("99999999999999999999", NULL, 10) && errno == ERANGE);
    assert(getpwuid_r(0, &user, text, sizeof text, &found) == 0 && found);
    assert(localtime_r(&(time_t){86400 * 400}, &date) && strftime(text, sizeof text, "%Y", &date));
    assert(strcmp(text, "1971") == 0 && getenv("PATH") && !getenv("NO SUCH VARIABLE"));
    assert(regcomp(&pattern, "^a+b$", REG_EXTENDED) == 0 && !regexec(&pattern, "aab", 0, NULL, 0));
    regfree(&pattern);
    char **names = backtrace_symbols(&(void *){ask_libc}, 1);
    assert(names && *names);
    free(names);
    return 1;
}

static void *ask(void *result)
{
    char text[16];
    assert(snprintf(text, sizeof text, "%.1f", atof(" 2.5")) == 3 && isdigit(text[2]));
    assert(toupper(text[1]) == '.' && strerror(ENOENT)[0] == 'N' && ask_libc());
    return result;
}

int ask_libc_on_a_new_thread(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, ask, NULL) == 0 && pthread_join(thread, NULL) == 0;
}

static void count_cleanup(void *argument)
{
    ((struct job *)argument)->cleaned++;
}

/* Neither the loop nor the lock is a cancellation point. */
static void *wait_for_the_mutex(void *argument)
{
    struct job *job = argument;
    pthread_cleanup_push(count_cleanup, job);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (int i = 0; i < 3; i++)
        job->word++;
    pthread_mutex_lock(&job->mutex);
    pthread_cleanup_pop(0);
    return NULL;
}

int cancel_at_once(void)
{
    struct job job = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    pthread_t thread;
    void *result;
    pthread_mutex_lock(&job.mutex);
    assert(pthread_create(&thread, NULL, wait_for_the_mutex, &job) == 0);
    assert(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    pthread_mutex_unlock(&job.mutex);
    assert(result == PTHREAD_CANCELED && job.cleaned == 1);
    return 1;
}

static void *look_at_itself(void *unused)
{
    struct sched_param parameters = {1};
    pthread_attr_t attributes;
    char *stack;
    size_t size;
    int policy;
    assert(pthread_setschedparam(pthread_self(), SCHED_BATCH, &parameters) == EINVAL);
    assert(pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0}) == 0);
    assert(pthread_getschedparam(pthread_self(), &policy, &parameters) == 0);
    assert(policy == SCHED_BATCH && parameters.sched_priority == 0);
    assert(pthread_getattr_np(pthread_self(), &attributes) == 0);
    assert(pthread_attr_getstack(&attributes, (void **)&stack, &size) == 0);
    assert((char *)&policy > stack && (char *)&policy < stack + size);
    pthread_attr_destroy(&attributes);
    return unused;
}

int read_back_scheduling(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, look_at_itself, NULL) == 0 &&
           pthread_join(thread, NULL) == 0;
}

static void post(union sigval value)
{
    sem_post(value.sival_ptr);
}

int notify_by_a_thread(void)
{
    sem_t expired;
    timer_t timer;
    struct itimerspec setting = {.it_value = {0, 1000000}};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = &expired};
    event.sigev_notify_function = post;
    sem_init(&expired, 0, 0);
    assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    assert(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, -1}}, NULL) == -1);
    assert(errno == EINVAL && timer_settime(timer, 0, &setting, NULL) == 0);
    assert(sem_wait(&expired) == 0 && timer_gettime(timer, &setting) == 0);
    assert(!setting.it_value.tv_sec && !setting.it_value.tv_nsec);
    return timer_delete(timer) == 0;
}

static long on_word(struct job *job, int operation)
{
    return syscall(SYS_futex, &job->word, operation | FUTEX_PRIVATE_FLAG, 0, NULL, NULL, 0);
}

static void *inherit_the_word(void *argument)
{
    struct job *job = argument;
    assert(on_word(job, FUTEX_UNLOCK_PI) == -1 && errno == EPERM);
    assert(on_word(job, FUTEX_LOCK_PI) == 0 && (job->word & FUTEX_TID_MASK) == gettid());
    assert(job->other == 1 && on_word(job, FUTEX_UNLOCK_PI) == 0);
    return NULL;
}

int hand_over_a_futex(void)
{
    struct job job = {0};
    pthread_t thread;
    assert(on_word(&job, FUTEX_TRYLOCK_PI) == 0 && job.word == gettid());
    assert(on_word(&job, FUTEX_LOCK_PI) == -1 && errno == EDEADLK);
    assert(pthread_create(&thread, NULL, inherit_the_word, &job) == 0);
    job.other = 1;
    assert(on_word(&job, FUTEX_UNLOCK_PI) == 0 && pthread_join(thread, NULL) == 0);
    return job.word == 0;
}

int get_the_rarer_errors(void)
{
    int ends[2], poller = epoll_create1(0), datagrams = socket(AF_INET, SOCK_DGRAM, 0);
    struct sockaddr_in address = {AF_INET, htons(9), {htonl(INADDR_LOOPBACK)}};
    struct timeval span = {2, 1000000};
    socklen_t size = sizeof span;
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    assert(sendto(*ends, "a", 1, 0, (void *)&address, sizeof address) == -1 && errno == EISCONN);
    assert(setsockopt(*ends, SOL_SOCKET, SO_RCVTIMEO, &span, size) == -1 && errno == EDOM);
    assert(setsockopt(*ends, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){3, 0}, size) == 0);
    assert(getsockopt(*ends, SOL_SOCKET, SO_RCVTIMEO, &span, &size) == 0 && size == sizeof span);
    assert(span.tv_sec == 3 && span.tv_usec == 0);
    struct epoll_event event = {EPOLLIN | EPOLLEXCLUSIVE | EPOLLONESHOT};
    assert(epoll_ctl(poller, EPOLL_CTL_ADD, *ends, &event) == -1 && errno == EINVAL);
    event.events = EPOLLIN | EPOLLEXCLUSIVE;
    assert(epoll_ctl(poller, EPOLL_CTL_ADD, *ends, &event) == 0);
    event.events = EPOLLIN;
    assert(epoll_ctl(poller, EPOLL_CTL_MOD, *ends, &event) == -1 && errno == EINVAL);
    assert(connect(datagrams, (void *)&address, sizeof address) == 0);
    assert(connect(datagrams, &(struct sockaddr){AF_UNSPEC}, sizeof(struct sockaddr)) == 0);
    assert(getpeername(datagrams, (void *)&address, &size) == -1 && errno == ENOTCONN);
    return !close(ends[0]) && !close(ends[1]) && !close(poller) && !close(datagrams);
}

static void *abandon(void *mutex)
{
    pthread_mutex_lock(mutex);
    return NULL;
}

static void refuse_bad_waits(void)
{
    pthread_mutex_t mutex;
    pthread_mutexattr_t robust;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    pthread_t thread;
    sem_t count;
    struct timespec past = {0}, bad = {0, -1};
    sem_init(&count, 0, 1);
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&mutex, &robust);
    assert(pthread_create(&thread, NULL, abandon, &mutex) == 0 && pthread_join(thread, NULL) == 0);
    assert(pthread_mutex_consistent(&mutex) == EINVAL);
    assert(pthread_mutex_clocklock(&mutex, CLOCK_BOOTTIME, &past) == EINVAL);
    assert(pthread_mutex_lock(&mutex) == EOWNERDEAD && pthread_mutex_consistent(&mutex) == 0);
    assert(pthread_cond_clockwait(&condition, &mutex, CLOCK_BOOTTIME, &past) == EINVAL);
    pthread_mutex_unlock(&mutex);
    assert(pthread_rwlock_clockrdlock(&lock, CLOCK_BOOTTIME, &past) == EINVAL);
    assert(pthread_rwlock_timedwrlock(&lock, &bad) == EINVAL);
    assert(sem_clockwait(&count, CLOCK_BOOTTIME, &past) == -1 && errno == EINVAL);
    assert(clock_nanosleep(CLOCK_THREAD_CPUTIME_ID, 0, &past, NULL) == EINVAL);
}

int refuse_bad_arguments(void)
{
    int ends[2], file = memfd_create("file", 0);
    char bytes[257];
    struct timezone zone = {.tz_minuteswest = 9999};
    refuse_bad_waits();
    assert(gettimeofday(&(struct timeval){0}, &zone) == 0 && zone.tz_minuteswest != 9999);
    assert(getentropy(bytes, sizeof bytes) == -1 && errno == EIO);
    assert(open(".", O_TMPFILE | O_RDONLY, 0600) == -1 && errno == EINVAL);
    assert(pipe(ends) == 0 && posix_fadvise(*ends, 0, 0, POSIX_FADV_NORMAL) == ESPIPE);
    assert(futimens(file, (struct timespec[]){{0}, {0, -1}}) == -1 && errno == EINVAL);
    assert(fcntl(file, F_OFD_SETLK, &(struct flock){F_WRLCK, .l_pid = 1}) == -1 && errno == EINVAL);
    char *pages = mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages != MAP_FAILED) {
        assert(munmap(pages, 4096) == 0 && mprotect(pages, 4096, PROT_READ) == -1);
        assert(errno == ENOMEM && munmap(pages + 4096, 4096) == 0);
    }
    return !close(ends[0]) && !close(ends[1]) && !close(file);
}

int name_a_thread(void)
{
    char name[16] = "", again[16] = "";
    assert(prctl(PR_SET_NAME, "a name that is too long") == 0 && prctl(PR_GET_NAME, name) == 0);
    assert(pthread_getname_np(pthread_self(), again, sizeof again) == 0);
    assert(strcmp(name, "a name that is ") == 0 && strcmp(name, again) == 0);
    return 1;
}

static void *flush_when_cancelled(void *file)
{
    pthread_cancel(pthread_self());
    fsync(*(int *)file);
    return NULL;
}

int cancel_a_flush(void)
{
    int file = memfd_create("file", 0);
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, flush_when_cancelled, &file);
    assert(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    return close(file) == 0;
}

static void do_nothing(int number)
{
    (void)number;
}

static void *wait_until_interrupted(void *argument)
{
    struct job *job = argument;
    while (on_word(job, FUTEX_WAIT) == 0)
        continue;
    assert(errno == EINTR);
    job->other = 1;
    return NULL;
}

/* A signal that comes before the wait does not end it, so there may have to be several. */
int interrupt_a_futex(void)
{
    struct job job = {0};
    pthread_t thread;
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    pthread_create(&thread, NULL, wait_until_interrupted, &job);
    while (!job.other) {
        pthread_kill(thread, SIGHUP);
        usleep(1000);
    }
    return pthread_join(thread, NULL) == 0;
}

static void *sleep_and_take_signal(void *argument)
{
    sigset_t set;
    int number;
    assert(usleep(1000) == 0);
    sigemptyset(&set);
    sigaddset(&set, SIGWINCH);
    assert(sigwait(&set, &number) == 0 && number == SIGWINCH);
    return argument;
}

/* Both signals are ignored by default, but the second is blocked. */
int ignore_a_signal(void)
{
    pthread_t thread;
    sigset_t set, old;
    sigemptyset(&set);
    sigaddset(&set, SIGWINCH);
    pthread_sigmask(SIG_BLOCK, &set, &old);
    pthread_create(&thread, NULL, sleep_and_take_signal, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    assert(pthread_kill(thread, SIGURG) == 0 && pthread_kill(thread, SIGWINCH) == 0);
    return pthread_join(thread, NULL) == 0;
}

#ifdef NATIVE
int main(void)
{
    return !(cancel_a_wait() && cancel_a_read() && interrupt_a_read() && wait_for_a_signal() &&
             talk_over_loopback() && send_a_datagram() && wait_for_a_timer() && wait_for_an_edge() &&
             map_a_file() && reserve_and_commit() && list_a_directory() && print_and_scan() &&
             requeue_a_waiter() && cancel_at_once() && read_back_scheduling() &&
             notify_by_a_thread() && hand_over_a_futex() && get_the_rarer_errors() &&
             refuse_bad_arguments() && name_a_thread() && cancel_a_flush() &&
             interrupt_a_futex() && ignore_a_signal() &&
             ask_libc() && ask_libc_on_a_new_thread());
}
#endif
