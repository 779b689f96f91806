#include "runner/loader/libc.h"

#include <stdbool.h>
#include <string.h>

/* Lists of names with a space after each. A name that ends in '*' is a prefix. */

static const char harmless[] =
    "mem* str* wcs* wmem* __mem* __str* __stp* __wcs* __wmem* stpcpy stpncpy rawmemchr bcmp bcopy "
    "bzero explicit_bzero __explicit_bzero_chk index rindex ffs* basename __xpg_* dirname "
    "is* to* __ctype_* __isoc99_sscanf __isoc99_vsscanf __isoc23_s* sscanf vsscanf ato* abs labs "
    "llabs div ldiv lldiv imax* qsort qsort_r bsearch lfind rand_r erand48 nrand48 jrand48 "
    "random_r drand48_r lrand48_r srand48_r hton* ntoh* inet_pton inet_ntop inet_aton inet_addr "
    "frexp* ldexp* modf* copysign* scalbn* finite* __isnan* __isinf* __signbit* __finite* "
    "mb* wc* btowc __wc* __mb* nl_langinfo localeconv gettext dgettext dcgettext dcngettext "
    "snprintf vsnprintf sprintf vsprintf __snprintf_chk __vsnprintf_chk __sprintf_chk "
    "__vsprintf_chk difftime mktime timegm gmtime* localtime* asctime* ctime* tzset clock_getres "
    "getenv secure_getenv getauxval getpagesize getuid geteuid getgid getegid getresuid getresgid "
    "getppid uname gethostname getrlimit* sysinfo sched_get* __sched_cpucount sigemptyset "
    "sigfillset sigaddset sigdelset sigismember __libc_current_sigrt* __fdelt_chk gnu_get_* "
    "__errno_location __h_errno_location __stack_chk_fail __cxa_finalize setjmp _setjmp "
    "__sigsetjmp longjmp _longjmp siglongjmp __longjmp_chk backtrace dladdr dlerror "
    "pthread_equal thrd_equal pthread_attr_* pthread_mutexattr_* pthread_condattr_* "
    "pthread_rwlockattr_* pthread_barrierattr_* pthread_getname_np pthread_getschedparam "
    "pthread_getaffinity_np pthread_mutex_consistent "
    /* Output: a stream other than stdout and stderr takes an effect to open. */
    "printf vprintf fprintf vfprintf __printf_chk __vprintf_chk __fprintf_chk __vfprintf_chk puts "
    "fputs fputs_unlocked putchar putc fputc putc_unlocked fwrite fwrite_unlocked fflush perror "
    "warn warnx fileno ferror feof clearerr fputc_unlocked putchar_unlocked fflush_unlocked ";

/* These look harmless by the prefixes above. */
static const char effects[] = "memfd_create isatty ";

static const char queries[] = "access faccessat ";

static const char unsupported[] =
    "pthread_* __pthread_* sem_* sigwait* sigtimedwait sigsuspend pause alarm setitimer timer_* "
    "timerfd_* aio_* mq_* makecontext swapcontext setcontext dlopen dlmopen mremap sbrk brk ";

static const char refused[] =
    "fork _Fork vfork clone daemon system popen exec* fexecve posix_spawn posix_spawnp kill killpg "
    "tgkill sigqueue ";

static bool listed(const char *list, const char *name)
{
    size_t name_length = strlen(name);
    for (const char *end; (end = strchr(list, ' ')); list = end + 1) {
        bool prefix = end[-1] == '*';
        size_t length = (size_t)(end - list) - prefix;
        if ((prefix ? name_length >= length : name_length == length) &&
            memcmp(list, name, length) == 0)
            return true;
    }
    return false;
}

enum libc_class libc_classify(const char *name)
{
    if (listed(harmless, name) && !listed(effects, name))
        return LIBC_HARMLESS;
    if (listed(queries, name))
        return LIBC_QUERY;
    if (listed(unsupported, name))
        return LIBC_UNSUPPORTED;
    return listed(refused, name) ? LIBC_REFUSED : LIBC_EFFECT;
}
