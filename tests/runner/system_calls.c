/* Random sequences of system calls must give the same results and errors in the models as in the
 * real kernel. DUET_SEQUENCES sets how many run. */
#include "base/hash.h"
#include "tests/runner/rig.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SEQUENCES = 300, STEPS = 80, SLOTS = 6, BUFFER = 48, CLOSED = 900, OPEN_DIRECTORIES = 8 };

enum family { FILES, STREAMS, FAMILIES };

struct sequence {
    uint64_t random;
    int directory, slots[SLOTS];
    struct answer {
        long number, result;
        uint64_t data;
    } answers[STEPS], *answer;
};

static struct sequence *now;
static uint64_t seed;
static char root[] = "/tmp/duet-system-calls-XXXXXX";

static long below(size_t bound)
{
    now->random = hash_mix(now->random, 1);
    return (long)(now->random % bound);
}

#define ONE_OF(type, ...) ((type[]){__VA_ARGS__})[below(LENGTH(((type[]){__VA_ARGS__})))]
#define FLAG(flag, odds) (below(odds) ? 0 : (flag))

static long call(long number, const long arguments[5])
{
    long result = LIBC(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
                                arguments[4], 0L);
    *now->answer = (struct answer){number, result < 0 ? -errno : result, 0};
    return now->answer->result;
}

#define CALL(name, ...) call(SYS_##name, (const long[5]){__VA_ARGS__})

static void note(const void *bytes, size_t size)
{
    now->answer->data = hash_bytes(now->answer->data, bytes, size);
}

static long any_path(void)
{
    return (long)ONE_OF(const char *, "a", "a", "b", "b", "d", "d", "d/a", "d/e", "d/e/a", "l",
                        "l/a", "a/", "d/../b", "./a");
}

/* The numbers of descriptors differ, so they are no part of the answer. */
static void keep(int *slot, long descriptor)
{
    if (descriptor < 0)
        return;
    LIBC(syscall)(SYS_close, (long)*slot);
    *slot = (int)descriptor;
    now->answer->result = 0;
}

static void keep_pair(int *slot, long result, const int pair[2])
{
    if (result < 0)
        return;
    keep(slot, pair[0]);
    keep(&now->slots[(slot - now->slots + 1) % SLOTS], pair[1]);
}

static void note_status(long result, const struct stat *status)
{
    if (result < 0)
        return;
    note(&status->st_mode, sizeof status->st_mode);
    if (S_ISREG(status->st_mode) || S_ISLNK(status->st_mode)) {
        note(&status->st_size, sizeof status->st_size);
        note(&status->st_nlink, sizeof status->st_nlink);
    }
}

static bool is_directory(int descriptor)
{
    struct stat status;
    return CALL(fstat, descriptor, (long)&status) == 0 && S_ISDIR(status.st_mode);
}

static void step_on_names(void)
{
    long at = now->directory, path = any_path();
    struct stat status;
    char target[BUFFER] = "";
    switch (below(8)) {
    case 0:
        CALL(mkdirat, at, path, S_IRWXU);
        break;
    case 1:
        CALL(unlinkat, at, path, FLAG(AT_REMOVEDIR, 2));
        break;
    case 2:
        CALL(renameat, at, path, at, any_path());
        break;
    case 3:
        CALL(linkat, at, path, at, any_path());
        break;
    case 4:
        CALL(symlinkat, (long)ONE_OF(const char *, "a", "d", "l", "none"), at, (long)"l");
        break;
    case 5:
        CALL(readlinkat, at, path, (long)target, sizeof target);
        note(target, sizeof target);
        break;
    case 6:
        CALL(faccessat, at, path, ONE_OF(long, F_OK, X_OK));
        break;
    default:
        note_status(CALL(newfstatat, at, path, (long)&status, FLAG(AT_SYMLINK_NOFOLLOW, 2)),
                    &status);
    }
}

static void step_on_files(int *slot, char *buffer, long size)
{
    struct stat status;
    struct flock lock = {ONE_OF(short, F_RDLCK, F_WRLCK, F_UNLCK), SEEK_SET, below(8), below(4), 0};
    long flags = ONE_OF(long, O_RDONLY, O_WRONLY, O_RDWR, O_RDWR);
    flags |= ONE_OF(long, 0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_DIRECTORY, O_NOFOLLOW);
    flags |= ONE_OF(long, 0, 0, O_TRUNC, O_APPEND);
    long choice = below(14), offset = below(BUFFER) - 2;
    if (choice < 3)
        keep(slot, CALL(openat, now->directory, any_path(), flags, S_IRUSR | S_IWUSR));
    else if (choice == 3)
        CALL(pread64, *slot, (long)buffer, size, offset);
    else if (choice == 4)
        CALL(pwrite64, *slot, (long)buffer, size, offset);
    else if (choice == 5 && !is_directory(*slot))
        CALL(lseek, *slot, offset, ONE_OF(long, SEEK_SET, SEEK_CUR, SEEK_END));
    else if (choice == 6)
        CALL(ftruncate, *slot, offset);
    else if (choice == 7)
        note_status(CALL(fstat, *slot, (long)&status), &status);
    else if (choice == 8)
        CALL(flock, *slot, ONE_OF(long, LOCK_SH, LOCK_EX, LOCK_UN) | LOCK_NB);
    else if (choice == 9)
        CALL(fcntl, *slot, ONE_OF(long, F_SETLK, F_OFD_SETLK), (long)&lock);
    else
        step_on_names();
}

/* The order of the events is not specified. */
static void wait_for_events(int instance)
{
    struct epoll_event events[STEPS];
    long count = CALL(epoll_wait, instance, (long)events, STEPS, 0);
    for (long i = 0; i < count; i++)
        now->answer->data += hash_mix(events[i].events, events[i].data.u64);
}

static void step_on_streams(int *slot, char *buffer, long size)
{
    int pair[2], other = now->slots[below(SLOTS)], unread = 0;
    struct pollfd entry = {*slot, POLLIN | POLLOUT | POLLRDHUP, 0};
    struct epoll_event event = {ONE_OF(uint32_t, EPOLLIN, EPOLLOUT, EPOLLIN | EPOLLONESHOT),
                                {.u64 = (uint64_t)below(STEPS)}};
    switch (below(12)) {
    case 0:
        keep_pair(slot, CALL(pipe2, (long)pair, O_NONBLOCK), pair);
        break;
    case 1:
        keep_pair(slot, CALL(socketpair, AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, (long)pair),
                  pair);
        break;
    case 2:
        keep(slot, CALL(eventfd2, below(3), EFD_NONBLOCK | FLAG(EFD_SEMAPHORE, 2)));
        break;
    case 3:
        keep(slot, CALL(epoll_create1, 0));
        break;
    case 4:
    case 5:
        CALL(epoll_ctl, *slot,
             ONE_OF(long, EPOLL_CTL_ADD, EPOLL_CTL_ADD, EPOLL_CTL_MOD, EPOLL_CTL_DEL), other,
             (long)&event);
        break;
    case 6:
        wait_for_events(*slot);
        break;
    case 7:
        CALL(shutdown, *slot, below(3));
        break;
    case 8:
        CALL(recvfrom, *slot, (long)buffer, size + 1, FLAG(MSG_PEEK, 2));
        break;
    case 9:
        /* Kernels differ in the error that an instance of epoll gives. */
        now->answer->result = CALL(ioctl, *slot, FIONREAD, (long)&unread) < 0;
        note(&unread, sizeof unread);
        break;
    default:
        CALL(poll, (long)&entry, 1, 0);
        note(&entry.revents, sizeof entry.revents);
    }
}

static void step(void)
{
    int *slot = &now->slots[below(SLOTS)];
    long size = ONE_OF(long, 1, 5, 8, 8, 8, BUFFER), choice = below(16);
    char buffer[BUFFER] = {(char)below(100), [sizeof(uint64_t)] = 'x'};
    if (choice < 2)
        CALL(read, *slot, (long)buffer, size);
    else if (choice < 5)
        CALL(write, *slot, (long)buffer, size);
    else if (choice == 5)
        keep(slot, below(2) ? CLOSED : CALL(dup, now->slots[below(SLOTS)]));
    else if (choice == 6)
        CALL(fcntl, *slot, ONE_OF(long, F_GETFL, F_GETFD));
    else if (seed % FAMILIES == FILES)
        step_on_files(slot, buffer, size);
    else
        step_on_streams(slot, buffer, size);
    note(buffer, sizeof buffer);
}

static void run_sequence(void)
{
    char path[sizeof root + sizeof "/work"];
    snprintf(path, sizeof path, "%s/work", root);
    LIBC(syscall)(SYS_mkdir, path, (long)S_IRWXU);
    *now = (struct sequence){.random = seed};
    now->directory = (int)LIBC(syscall)(SYS_open, path, (long)O_RDONLY);
    for (unsigned i = 0; i < SLOTS; i++)
        now->slots[i] = CLOSED;
    for (now->answer = now->answers; now->answer < now->answers + STEPS; now->answer++)
        step();
    for (unsigned i = 0; i < SLOTS; i++)
        LIBC(syscall)(SYS_close, (long)now->slots[i]);
    LIBC(syscall)(SYS_close, (long)now->directory);
}

static int remove_inside(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type;
    return place->level ? remove(path) : 0;
}

TEST(system_calls_answer_as_the_kernel_does)
{
    static struct sequence modelled, real;
    static const struct scenario scenario = {.prepare = run_sequence};
    const char *wanted = getenv("DUET_SEQUENCES");
    uint64_t count = wanted ? strtoull(wanted, NULL, 10) : SEQUENCES, successes = 0;
    CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(root));
    for (seed = 0; seed < count; seed++) {
        now = &modelled;
        rig_load_scenario(&scenario);
        now = &real;
        rig_is_real = true;
        run_sequence();
        rig_is_real = false;
        nftw(root, remove_inside, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
        unsigned same = 0;
        for (; same < STEPS &&
               !memcmp(&real.answers[same], &modelled.answers[same], sizeof real.answers[same]);
             same++)
            successes += real.answers[same].result > 0;
        const struct answer *expected = &real.answers[same % STEPS],
                            *actual = &modelled.answers[same % STEPS];
        EXPECT(same == STEPS, "seed %lu, step %u: system call %ld gives %ld, not %ld%s", seed, same,
               expected->number, actual->result, expected->result,
               actual->data == expected->data ? "" : ", and other data");
    }
    CU_ASSERT(successes > count * STEPS / 20);
    rmdir(root);
}
