/* Link this with a threaded test to force preemptions on real threads, on x86-64 Linux.
 *
 * The threads take turns. In each process, a thread may give up its turn once or twice after a
 * random number of instructions, which the processor's trap flag counts. A thread that makes no
 * progress for a while, because it is blocked, loses its turn. Some waits on a condition end
 * spuriously, as POSIX allows. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

enum { TRAP_FLAG = 0x100, NAP = 50, PATIENCE = 20, LEAST_SCALE = 5, SCALES = 4, SPURIOUS_ODDS = 8 };

struct start {
    void *(*routine)(void *);
    void *argument;
};

static int (*next_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
static int (*next_wait)(pthread_barrier_t *);
static int (*next_cond_wait)(pthread_cond_t *, pthread_mutex_t *);
static void *_Atomic turn; /* the address of the running thread's `seed`, or NULL */
static _Atomic unsigned progress, threads;
static __thread unsigned seed;
static __thread int steps_left, preemptions_left, counts_libraries;

static void give_turn(void)
{
    if (turn == &seed)
        turn = NULL;
}

static void take_turn(void)
{
    unsigned seen = progress, naps = 0;
    void *nobody;
    do {
        usleep(NAP + (unsigned)rand_r(&seed) % (4 * NAP));
        naps = seen == progress ? naps + 1 : 0;
        seen = progress;
        nobody = NULL;
    } while (!__atomic_compare_exchange_n((void **)&turn, &nobody, &seed, 0, __ATOMIC_SEQ_CST,
                                          __ATOMIC_SEQ_CST) &&
             naps < PATIENCE);
    turn = &seed;
}

/* Short distances are more likely, since most calls are short. */
static int draw_distance(void)
{
    int scale = LEAST_SCALE + rand_r(&seed) % SCALES + 2 * counts_libraries;
    return 1 + rand_r(&seed) % (1 << scale);
}

/* Most threads count only the program's own instructions, and pass over those of shared libraries.
 */
static int counts(greg_t place)
{
    extern char __executable_start[], etext[];
    return counts_libraries || (place >= (greg_t)__executable_start && place < (greg_t)etext);
}

static void on_step(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs, *flags = &registers[REG_EFL];
    (void)signal, (void)info;
    progress++;
    if (preemptions_left && counts(registers[REG_RIP]) && !--steps_left) {
        preemptions_left--;
        steps_left = draw_distance();
        give_turn();
        usleep(8 * NAP);
        take_turn();
    }
    *flags = preemptions_left ? *flags | TRAP_FLAG : *flags & ~(greg_t)TRAP_FLAG;
}

static void begin(void)
{
    take_turn();
    counts_libraries = rand_r(&seed) % 4 == 0;
    preemptions_left = rand_r(&seed) % 3;
    steps_left = draw_distance();
    raise(SIGTRAP);
}

static void end(void)
{
    preemptions_left = 0;
    give_turn();
}

static void *run(void *given)
{
    struct start start = *(struct start *)given;
    void *result;
    free(given);
    seed = (unsigned)getpid() * 2654435761U + threads++ * 40503U;
    begin();
    result = start.routine(start.argument);
    end();
    return result;
}

/* The program starts again with its symbols bound, since binding one takes thousands of steps. */
__attribute__((constructor)) static void install(int count, char **words)
{
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (count && !getenv("LD_BIND_NOW") && setenv("LD_BIND_NOW", "1", 0) == 0)
        execv("/proc/self/exe", words);
    sigaction(SIGTRAP, &action, NULL);
    *(void **)&next_create = dlsym(RTLD_NEXT, "pthread_create");
    *(void **)&next_wait = dlsym(RTLD_NEXT, "pthread_barrier_wait");
    *(void **)&next_cond_wait = dlvsym(RTLD_NEXT, "pthread_cond_wait", "GLIBC_2.3.2");
}

/* glibc blocks all signals while it starts a thread, and a trap would then end the process. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    struct start *start = malloc(sizeof *start);
    end();
    if (!start)
        abort();
    *start = (struct start){routine, argument};
    return next_create(thread, attributes, run, start);
}

int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    int result;
    end();
    result = next_wait(barrier);
    begin();
    return result;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    if (!seed || rand_r(&seed) % SPURIOUS_ODDS)
        return next_cond_wait(condition, mutex);
    pthread_mutex_unlock(mutex);
    return pthread_mutex_lock(mutex);
}
