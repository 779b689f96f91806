/* The rest is the same for every finding. The threads take turns, and the processor's trap flag
 * stops them after each instruction. objdump finds the instructions of a line. */
#undef _GNU_SOURCE
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { TURNS = sizeof turns / sizeof *turns, TRAP_FLAG = 0x100, LONGEST_INSTRUCTION = 15 };
enum {
    MAX_RANGES = 64,
    MAX_BYTES = 4096,
    MAX_STEPS = 200000,
    LAST_STEPS = 5000,
    MAX_DELAY = 32,
    NAP = 100,
    PATIENCE = 40
};

/* Calls the function of that name which this file hides. */
#define NEXT(function)                                                                             \
    ({                                                                                             \
        static void *_Atomic next;                                                                 \
        if (!next)                                                                                 \
            next = dlsym(RTLD_NEXT, #function);                                                    \
        (__typeof__(&(function)))(void *)next;                                                     \
    })

/* The machine code at which a turn ends. */
static struct stop {
    struct range {
        uintptr_t start, size;
    } ranges[MAX_RANGES];
    unsigned range_count, bytes;
    unsigned skipped;        /* the bytes at its start that this round passes over */
    unsigned delay, overdue; /* the steps that it takes after that, as into a function of libc */
    unsigned executions[MAX_BYTES]; /* of the instruction at each byte */
} stops[TURNS];

struct start {
    void *(*routine)(void *);
    void *argument;
    int thread;
};

extern pthread_barrier_t starting_line;
static unsigned round_number;
static _Atomic int turn = -1;  /* the index of the present one */
static _Atomic unsigned steps; /* that it has taken */
static _Atomic int test_threads = -1, library_threads, at_the_line, faults;
static __thread int self, locks_held;
static __thread unsigned seed;

static void add_range(struct stop *stop, uintptr_t start, uintptr_t size)
{
    if (stop->range_count == MAX_RANGES || size > MAX_BYTES - stop->bytes)
        return;
    stop->ranges[stop->range_count++] = (struct range){start, size};
    stop->bytes += (unsigned)size;
}

/* A row has a file, a line and an address. Its code ends at the address of the next. */
static void read_line_table(const struct link_map *module)
{
    char row[1024], previous[1024] = "", expected[1024];
    uintptr_t start = 0;
    if (*module->l_name)
        setenv("MODULE", module->l_name, 1);
    FILE *table =
        popen("objdump -w --dwarf=decodedline \"${MODULE:-/proc/$PPID/exe}\" 2>/dev/null", "r");
    while (table && fgets(row, sizeof row, table)) {
        const char *address = strstr(row, "  0x");
        uintptr_t end = address ? strtoul(address, NULL, 0) : start;
        for (int i = 0; i < TURNS && end > start; i++) {
            size_t length = turns[i].line ? (size_t)sprintf(expected, "%s ", turns[i].file) : 0;
            if (length && strncmp(previous, expected, length) == 0 &&
                strtoul(previous + length, NULL, 10) == turns[i].line)
                add_range(&stops[i], module->l_addr + start, end - start);
        }
        if (address)
            memcpy(previous, row, sizeof row), start = end;
    }
    if (table)
        pclose(table);
    unsetenv("MODULE");
}

static int is_placed(void)
{
    for (int i = 0; i < TURNS; i++)
        if (turns[i].line && !stops[i].bytes)
            return 0;
    return 1;
}

static void find_stops(void)
{
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
        if (!is_placed() && (!*module->l_name || strchr(module->l_name, '/')))
            read_line_table(module);
        for (int i = 0; i < TURNS; i++)
            if (turns[i].offset && strcmp(basename(module->l_name), turns[i].file) == 0)
                add_range(&stops[i], module->l_addr + turns[i].offset - LONGEST_INSTRUCTION,
                          LONGEST_INSTRUCTION);
    }
    for (int i = 0; i < TURNS; i++)
        if (turns[i].file && !stops[i].bytes)
            fprintf(stderr, "objdump shows no code for %s:%u, so that preemption is not forced\n",
                    turns[i].file, turns[i].line);
}

/* The first round stops at the start of each line. Later ones try the places within it too. */
static void start_round(void)
{
    unsigned state = ++round_number * 2654435761U;
    for (struct stop *stop = stops; stop < stops + TURNS && round_number > 1; stop++) {
        stop->skipped =
            stop->bytes && rand_r(&state) % 3 ? (unsigned)rand_r(&state) % stop->bytes : 0;
        stop->delay = rand_r(&state) % 3 ? 0 : (unsigned)rand_r(&state) % MAX_DELAY;
    }
}

static int reaches(int index, uintptr_t pc)
{
    struct stop *stop = &stops[index];
    uintptr_t before = 0;
    for (const struct range *range = stop->ranges; range < stop->ranges + stop->range_count;
         before += range++->size)
        if (pc - range->start < range->size)
            return ++stop->executions[before + pc - range->start] >= turns[index].count &&
                   before + pc - range->start >= stop->skipped;
    return 0;
}

static int has_turn(void)
{
    int now = turn;
    return now >= 0 && now < TURNS && turns[now].thread == self;
}

static void end_turn(int index)
{
    if (__atomic_compare_exchange_n((int *)&turn, &index, index + 1, 0, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST))
        steps = 0;
}

static void nap(long microseconds)
{
    syscall(SYS_nanosleep, &(struct timespec){0, microseconds * 1000}, NULL);
}

/* Steps are slow, so a long turn that has no stop goes on without them. */
static int runs_free(int index)
{
    return index >= 0 && index < TURNS && !turns[index].file && steps > LAST_STEPS;
}

/* A thread that takes no step for a while is blocked or gone, and so its turn is over. */
static void await_turn(void)
{
    for (unsigned naps = 0; turn < TURNS && !has_turn();) {
        int seen = turn;
        unsigned seen_steps = steps;
        nap(NAP);
        naps = seen >= 0 && seen == turn && seen_steps == steps ? naps + 1 : 0;
        if (naps > (unsigned)PATIENCE << (runs_free(seen) ? 5 : round_number % 3))
            end_turn(seen);
    }
}

static void *fail_allocation(void)
{
    errno = ENOMEM;
    return NULL;
}

static int wake_spuriously(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    (void)condition;
    pthread_mutex_unlock(mutex);
    if (has_turn() && rand_r(&seed) % 2)
        end_turn(turn);
    return pthread_mutex_lock(mutex);
}

static int time_out(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    wake_spuriously(condition, mutex);
    return ETIMEDOUT;
}

/* Returns the function that stands in for the one at `pc` when it meets a fault, or else `pc`. */
static greg_t faulty(greg_t pc)
{
    if (FAILED_ALLOCATION &&
        (pc == (greg_t)malloc || pc == (greg_t)calloc || pc == (greg_t)realloc))
        return (greg_t)fail_allocation;
    if (TIMEOUT && pc == (greg_t)pthread_cond_timedwait)
        return (greg_t)time_out;
    if (SPURIOUS_WAKEUP &&
        (pc == (greg_t)pthread_cond_wait || pc == (greg_t)pthread_cond_timedwait))
        return (greg_t)wake_spuriously;
    return pc;
}

/* AddressSanitizer does not see what libc does to a lock or condition that has been freed, but it
 * sees this. */
static void touch(const volatile void *object)
{
    (void)*(const volatile char *)object;
}

static void take_step(greg_t *registers)
{
    greg_t *pc = &registers[REG_RIP];
    await_turn();
    int now = turn;
    for (int i = now; i < TURNS; i++)
        if (turns[i].thread == self && (reaches(i, (uintptr_t)*pc) || stops[i].overdue) && i == now)
            stops[i].overdue++;
    if (has_turn() && (stops[now].overdue > stops[now].delay || steps > MAX_STEPS)) {
        end_turn(now);
        await_turn();
    }
    if (*pc == (greg_t)pthread_cond_signal || *pc == (greg_t)pthread_cond_broadcast)
        touch((void *)registers[REG_RDI]);
    if (faulty(*pc) != *pc && rand_r(&seed) % 2 && !faults++) /* duet too allows only one */
        *pc = faulty(*pc);
}

/* A trap that is blocked would end the process, and glibc blocks all signals as it starts a thread.
 */
static void keep_traps_unblocked(greg_t *registers)
{
    static __thread uint64_t mask;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    if (registers[REG_RAX] != SYS_rt_sigprocmask || code[0] != 0x0f ||
        code[1] != 0x05 /* syscall */ || registers[REG_RDI] == SIG_UNBLOCK || !registers[REG_RSI])
        return;
    mask = *(const uint64_t *)registers[REG_RSI] & ~((uint64_t)1 << (SIGTRAP - 1));
    registers[REG_RSI] = (greg_t)&mask;
}

/* The library's own threads are slow to wake, so that they still have the work that the last call
 * before the test's threads gave them. */
static void on_step(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    int saved_errno = errno;
    (void)signal, (void)info;
    registers[REG_EFL] &= ~TRAP_FLAG;
    if (!self)
        return;
    if (++steps % 1024 == 1) /* the test's time limit is not for steps, which are slow */
        alarm(5);
    if (test_threads >= 0)
        take_step(registers);
    else if (registers[REG_RCX] == registers[REG_RIP]) /* a system call has just returned */
        nap(1000);
    if (turn < TURNS && !(has_turn() && runs_free(turn))) {
        keep_traps_unblocked(registers);
        registers[REG_EFL] |= TRAP_FLAG;
    }
    errno = saved_errno;
}

/* The program starts again with its symbols bound, since binding one takes thousands of steps. */
__attribute__((constructor)) static void install(int count, char **words)
{
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (count && !getenv("LD_BIND_NOW") && setenv("LD_BIND_NOW", "1", 0) == 0)
        execv("/proc/self/exe", words);
    find_stops();
    sigaction(SIGTRAP, &action, NULL);
    pthread_atfork(start_round, NULL, NULL);
}

static void fail(const char *misuse)
{
    fprintf(stderr, "thread %d %s\n", self, misuse);
    _exit(1);
}

static int start_stepping(void)
{
    sigset_t trap;
    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    pthread_sigmask(SIG_UNBLOCK, &trap, NULL);
    return raise(SIGTRAP);
}

static void *run(void *given)
{
    struct start start = *(struct start *)given;
    free(given);
    self = start.thread;
    seed = round_number * 2654435761U + (unsigned)self * 40503U;
    if (self >= BACKGROUND)
        start_stepping();
    void *result = start.routine(start.argument);
    if (KEPT_LOCK && self < BACKGROUND && locks_held > 0)
        fail("ends with a lock held");
    int now = turn;
    self = 0;
    if (now >= 0 && now < TURNS && turns[now].thread == start.thread)
        end_turn(now);
    return result;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    struct start *start = aligned_alloc(sizeof(void *), sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct start){
        routine, argument,
        !self && test_threads >= 0 && turn < 0 ? ++test_threads : BACKGROUND + library_threads++};
    return NEXT(pthread_create)(thread, attributes, run, start);
}

int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes,
                         unsigned count)
{
    if (barrier == &starting_line) {
        at_the_line = -(int)count;
        test_threads = 0;
    }
    return NEXT(pthread_barrier_init)(barrier, attributes, count);
}

int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    if (barrier != &starting_line)
        return NEXT(pthread_barrier_wait)(barrier);
    if (!++at_the_line)
        end_turn(-1);
    return start_stepping();
}

/* The test sleeps to let the other threads come to rest. */
int usleep(useconds_t microseconds)
{
    if (!self && test_threads >= 0)
        await_turn();
    for (int tries = 0;; tries++) {
        unsigned seen = steps;
        int result = NEXT(usleep)(microseconds);
        if (self || seen == steps || tries == PATIENCE)
            return result;
    }
}

static int counted(int error, int change)
{
    locks_held += error ? 0 : change;
    if (STRAY_UNLOCK && locks_held < 0)
        fail("unlocks a lock that it does not hold");
    return error;
}

#define COUNT(function, type, change)                                                              \
    int function(__typeof__(type) *lock)                                                           \
    {                                                                                              \
        touch(lock);                                                                               \
        return counted(NEXT(function)(lock), change);                                              \
    }

COUNT(pthread_mutex_lock, pthread_mutex_t, 1)
COUNT(pthread_mutex_trylock, pthread_mutex_t, 1)
COUNT(pthread_mutex_unlock, pthread_mutex_t, -1)
COUNT(pthread_rwlock_rdlock, pthread_rwlock_t, 1)
COUNT(pthread_rwlock_tryrdlock, pthread_rwlock_t, 1)
COUNT(pthread_rwlock_wrlock, pthread_rwlock_t, 1)
COUNT(pthread_rwlock_trywrlock, pthread_rwlock_t, 1)
COUNT(pthread_rwlock_unlock, pthread_rwlock_t, -1)
COUNT(pthread_spin_lock, pthread_spinlock_t, 1)
COUNT(pthread_spin_trylock, pthread_spinlock_t, 1)
COUNT(pthread_spin_unlock, pthread_spinlock_t, -1)

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    return counted(NEXT(pthread_mutex_timedlock)(mutex, deadline), 1);
}

/* A library may take another path on a machine with few processors. */
long sysconf(int name)
{
    return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? PROCESSORS
                                                                        : NEXT(sysconf)(name);
}
