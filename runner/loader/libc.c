#include "runner/loader/libc.h"

#include "base/memory.h"
#include "runner/fiber/engine.h"
#include "runner/fiber/tls.h"
#include "runner/loader/bind.h"
#include "runner/memory/snapshot.h"
#include "runner/os/kernel.h"

#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <resolv.h>
#include <stdio_ext.h>
#include <unistd.h>

/* Lists of names with a space after each. A name that ends in '*' is a prefix. */

/* These keep no state of the subject's, and several depend on their caller's frame or module. */
static const char shared[] =
    "__errno_location __stack_chk_fail __cxa_finalize setjmp _setjmp __sigsetjmp longjmp _longjmp "
    "siglongjmp __longjmp_chk backtrace dladdr dladdr1 dlerror dl_iterate_phdr _dl_find_object "
    "pthread_equal thrd_equal getpagesize abs labs llabs hton* ntoh* __fdelt_chk ";

static const char resolving[] = "getaddrinfo* getnameinfo gethostby* getnetby* res_* __res_* ";
static bool may_resolve;
static struct __res_state *resolvers; /* by thread */
static uintptr_t resolver_offset;     /* of the thread-local pointer to one */

/* These work on the subject's memory alone, although the next list has their prefix. */
static const char plain[] = "pthread_attr_* pthread_mutexattr_* pthread_condattr_* "
                            "pthread_rwlockattr_* pthread_barrierattr_* pthread_getconcurrency "
                            "pthread_getattr_default_np "
                            "pthread_getaffinity_np __pthread_cleanup_routine ";

static const char unsupported[] =
    "pthread_* __pthread_* sem_* sigwait* sigtimedwait alarm setitimer "
    "aio_* lio_* mq_* getaddrinfo_a makecontext swapcontext setcontext dlopen dlmopen dlclose "
    "sbrk brk ";

static const char refused[] =
    "fork _Fork vfork clone daemon system popen exec* fexecve posix_spawn posix_spawnp kill killpg "
    "sigqueue ";

/* With these, stdout and stderr may get a buffer or lead somewhere, and then they need their locks.
 */
static const char redirecting[] = "setvbuf setbuf setbuffer setlinebuf freopen* dup2 dup3 ";

/* libc calls these directly. The first would read the real clock with no system call. */
static const char *const replaced_names[] = {"clock_gettime", "abort", "memalign"};

enum { STREAMS = 2 };

static void *copy;
static bool may_redirect;
static uintptr_t replaced[LENGTH(replaced_names)];
static FILE *outputs[STREAMS];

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

bool libc_is_shared(const char *name)
{
    return listed(shared, name);
}

const char *libc_refusal(const char *name)
{
    if (listed(unsupported, name) && !listed(plain, name))
        return "duet does not model";
    return listed(refused, name) ? "the sandbox refuses" : NULL;
}

void libc_note_import(const char *name)
{
    may_redirect |= listed(redirecting, name);
    may_resolve |= listed(resolving, name);
}

void *libc_symbol(const char *name)
{
    return copy ? dlsym(copy, name) : NULL;
}

#define COPY_OF(name) ((__typeof__(&(name)))(uintptr_t)libc_symbol(#name))

/* Each thread that libc starts sets its pointers to the tables of <ctype.h>. No thread here is one
 * that the copy has started. */
static void start_threads(void)
{
    __typeof__(&uselocale) use_locale = COPY_OF(uselocale);
    uintptr_t running = tls_own();
    for (unsigned id = 0; id < MAX_THREADS; id++) {
        set_tls(&runtime.cpu, runtime.engine.threads[id].tls);
        use_locale(LC_GLOBAL_LOCALE);
    }
    set_tls(&runtime.cpu, running);
    tls_renew_image();
}

void libc_adopt(void *handle)
{
    copy = handle;
    for (size_t i = 0; i < LENGTH(replaced); i++)
        replaced[i] = (uintptr_t)libc_symbol(replaced_names[i]);
    outputs[0] = *COPY_OF(stdout);
    outputs[1] = *COPY_OF(stderr);
    runtime.libc.errno_offset = (uintptr_t)COPY_OF(__errno_location)() - tls_own();
    start_threads();
}

/* setenv writes to the array, so snapshots must cover it. The texts leave the stack, whose address
 * differs from one worker to the next. */
static void copy_environment(void)
{
    size_t count = 0, size = 0;
    for (; environ[count]; count++)
        size += strlen(environ[count]) + 1;
    char **array = memory_reserve_at(ENVIRONMENT_BASE, (count + 1) * sizeof *array + size);
    char *text = (char *)(array + count + 1);
    for (size_t i = 0; i < count; i++) {
        array[i] = text;
        text = stpcpy(text, environ[i]) + 1;
    }
    snapshot_cover((struct area){(uintptr_t)array, (uintptr_t)(array + count + 1)});
    *COPY_OF(environ) = array;
}

void libc_start_thread(unsigned id)
{
    if (resolvers)
        *(struct __res_state **)(runtime.engine.threads[id].tls + resolver_offset) = &resolvers[id];
}

/* libc gives each thread that it starts a resolver of its own. A large block costs only the pages
 * that are written. */
static void make_resolvers(void)
{
    resolver_offset = (uintptr_t)libc_symbol("__resp") - tls_own();
    resolvers = kernel_allocate(MAX(MAX_THREADS * sizeof *resolvers, (size_t)MAX_SMALL_BLOCK + 1));
    for (unsigned id = 1; id < MAX_THREADS; id++)
        libc_start_thread(id);
}

/* Output goes nowhere. With no buffer and no lock it changes no state, and orders no threads. */
void libc_start(void)
{
    if (!copy)
        return;
    copy_environment();
    if (may_resolve)
        make_resolvers();
    for (unsigned i = 0; i < STREAMS && !may_redirect; i++) {
        COPY_OF(setvbuf)(outputs[i], NULL, _IONBF, 0);
        COPY_OF(__fsetlocking)(outputs[i], FSETLOCKING_BYCALLER);
        COPY_OF(fputc)('\n', outputs[i]);
    }
}

uintptr_t libc_replacement(uintptr_t function)
{
    for (size_t i = 0; i < LENGTH(replaced); i++)
        if (replaced[i] == function)
            return (uintptr_t)bind_model(replaced_names[i]);
    return 0;
}

/* The functions of a stream follow its FILE. */
bool libc_is_idle_output(const void *pointer)
{
    uintptr_t address = (uintptr_t)pointer;
    for (unsigned i = 0; i < STREAMS && !may_redirect; i++)
        if (address - (uintptr_t)outputs[i] < sizeof(FILE) + sizeof(void *))
            return true;
    return false;
}

uintptr_t libc_place_inside(uintptr_t pc, uintptr_t address)
{
    const struct thread *self = runtime.engine.current;
    if ((uintptr_t)self->stack_top - address <= STACK_SIZE)
        return 0;
    if (address >= runtime.libc.constants.start && address < runtime.libc.data.end)
        return address < runtime.libc.data.start || libc_is_idle_output((const void *)address) ? 0
                                                                                               : pc;
    if (address - ENVIRONMENT_BASE < TOKENS_BASE - ENVIRONMENT_BASE)
        return pc;
    const struct block *block = heap_find(address);
    /* No snapshot has the locks of the dynamic linker, so no thread may stop while it holds one. */
    if (!block && modules_are_workers(address))
        return 0;
    return block && block->of_system && !block->is_file ? pc : self->libc_caller;
}
