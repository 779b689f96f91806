/* What the subject can ask about the machine and its user, and the settings that change nothing in
 * memory. Sources: sched_setaffinity(2), getcpu(2), getrlimit(2), sysinfo(2), getrusage(2),
 * prctl(2). */
#include "runner/os/descriptor.h"
#include "runner/threads/attributes.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { TICKS_IN_SECOND = 100 };

static long model_getaffinity(pid_t thread, size_t size, void *set)
{
    (void)thread;
    uint64_t processors = (1 << PROCESSORS) - 1;
    if (!size || size % sizeof processors)
        return -EINVAL;
    kernel_put(set, &processors, sizeof processors);
    return sizeof processors;
}

static long model_getcpu(unsigned *processor, unsigned *node)
{
    if (processor)
        kernel_put(processor, &(unsigned){runtime.log.thread % PROCESSORS}, sizeof *processor);
    if (node)
        kernel_put(node, &(unsigned){0}, sizeof *node);
    return 0;
}

static long model_getrlimit(int resource, struct rlimit *limit)
{
    rlim_t value = resource == RLIMIT_NOFILE  ? MAX_DESCRIPTORS
                   : resource == RLIMIT_STACK ? STACK_SIZE
                                              : RLIM_INFINITY;
    if (resource < 0 || resource >= RLIM_NLIMITS)
        return -EINVAL;
    if (limit)
        kernel_put(limit, &(struct rlimit){value, value}, sizeof *limit);
    return 0;
}

static long model_prlimit(pid_t process, int resource, const void *wanted, struct rlimit *limit)
{
    (void)process, (void)wanted;
    return model_getrlimit(resource, limit);
}

static long model_sysinfo(struct sysinfo *result)
{
    static const struct sysinfo machine = {
        .totalram = MEMORY_BYTES, .freeram = FREE_BYTES, .procs = 1, .mem_unit = 1};
    kernel_put(result, &machine, sizeof machine);
    return 0;
}

static long model_getrusage(int who, struct rusage *usage)
{
    (void)who;
    static const struct rusage none;
    kernel_put(usage, &none, sizeof none);
    return 0;
}

static long model_times(struct tms *usage)
{
    if (usage)
        kernel_put(usage, &(struct tms){0}, sizeof *usage);
    return time_now() / (NANOSECONDS / TICKS_IN_SECOND);
}

static long model_uname(struct utsname *result)
{
    static struct utsname names;
    if (!names.sysname[0])
        uname(&names);
    kernel_put(result, &names, sizeof names);
    return 0;
}

static long model_getparam(pid_t thread, struct sched_param *parameters)
{
    (void)thread;
    kernel_put(parameters, &(struct sched_param){0}, sizeof *parameters);
    return 0;
}

static long model_getpriority(void)
{
    return PRIO_MAX; /* the kernel's way to say a niceness of 0 */
}

/* Models of the calls that give the real, the effective and the saved id. */
#define IDS(id)                                                                                    \
    static long model_get##id(void)                                                                \
    {                                                                                              \
        return get##id();                                                                          \
    }                                                                                              \
    static long model_getres##id(unsigned *real, unsigned *effective, unsigned *saved)             \
    {                                                                                              \
        kernel_put(real, &(unsigned){get##id()}, sizeof *real);                                    \
        kernel_put(effective, real, sizeof *real);                                                 \
        kernel_put(saved, real, sizeof *real);                                                     \
        return 0;                                                                                  \
    }

IDS(uid)
IDS(gid)

static long model_highest_priority(int policy)
{
    return sched_get_priority_max(policy) < 0 ? -EINVAL : sched_get_priority_max(policy);
}

static long model_lowest_priority(int policy)
{
    return sched_get_priority_min(policy) < 0 ? -EINVAL : sched_get_priority_min(policy);
}

static long model_prctl(int option, char *name)
{
    if (option == PR_GET_NAME)
        kernel_put(name, attributes_own_name(), THREAD_NAME_SIZE);
    if (option == PR_SET_NAME) {
        char given[THREAD_NAME_SIZE] = "";
        kernel_get(given, name, strnlen(name, sizeof given - 1));
        memcpy(attributes_own_name(), given, sizeof given);
    }
    return 0;
}

static long model_nothing(void)
{
    return 0;
}

/* Libraries expect that a kernel may lack these, so they get no note. */
static long model_absent(void)
{
    return -ENOSYS;
}

const struct system_binding machine_calls[] = {
    LOCAL_CALL(sched_getaffinity, model_getaffinity),
    LOCAL_CALL(getcpu, model_getcpu),
    LOCAL_CALL(getrlimit, model_getrlimit),
    LOCAL_CALL(prlimit64, model_prlimit),
    LOCAL_CALL(sysinfo, model_sysinfo),
    LOCAL_CALL(getrusage, model_getrusage),
    LOCAL_CALL(times, model_times),
    LOCAL_CALL(uname, model_uname),
    LOCAL_CALL(sched_getparam, model_getparam),
    LOCAL_CALL(getpriority, model_getpriority),
    LOCAL_CALL(getuid, model_getuid),
    LOCAL_CALL(geteuid, model_getuid),
    LOCAL_CALL(getresuid, model_getresuid),
    LOCAL_CALL(getgid, model_getgid),
    LOCAL_CALL(getegid, model_getgid),
    LOCAL_CALL(getresgid, model_getresgid),
    LOCAL_CALL(sched_get_priority_max, model_highest_priority),
    LOCAL_CALL(sched_get_priority_min, model_lowest_priority),
    LOCAL_CALL(sched_getscheduler, model_nothing),
    LOCAL_CALL(sched_setscheduler, model_nothing),
    LOCAL_CALL(sched_setparam, model_nothing),
    LOCAL_CALL(sched_setaffinity, model_nothing),
    LOCAL_CALL(setpriority, model_nothing),
    LOCAL_CALL(setrlimit, model_nothing),
    LOCAL_CALL(getgroups, model_nothing),
    LOCAL_CALL(mlock, model_nothing),
    LOCAL_CALL(munlock, model_nothing),
    LOCAL_CALL(mlockall, model_nothing),
    LOCAL_CALL(munlockall, model_nothing),
    LOCAL_CALL(msync, model_nothing),
    LOCAL_CALL(sync, model_nothing),
    LOCAL_CALL(prctl, model_prctl),
    LOCAL_CALL(membarrier, model_absent),
    LOCAL_CALL(rseq, model_absent),
    LOCAL_CALL(sched_getattr, model_absent),
    LOCAL_CALL(sched_setattr, model_absent),
    {0},
};
