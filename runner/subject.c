#include "runner/subject.h"

#include "base/memory.h"
#include "runner/calls/calls.h"
#include "runner/calls/coverage.h"
#include "runner/fiber/engine.h"
#include "runner/fiber/tls.h"
#include "runner/loader/binary.h"
#include "runner/loader/bind.h"
#include "runner/memory/snapshot.h"
#include "runner/os/sandbox.h"

#include <dlfcn.h>
#include <time.h>
#include <unistd.h>

enum { LOAD_BUDGET = 1 << 30, HOST_STACK = 16 << 20 };

static const char *subject_path;
static int (*hosted)(char **arguments);
static char **hosted_arguments;

/* The worker has a stack of its own making, whose size does not depend on ulimit -s. */
static void host(void)
{
    _exit(hosted(hosted_arguments));
}

_Noreturn void runner_main(int (*work)(char **arguments), char **arguments)
{
    layout_pin(arguments);
    memory_open_arena(ARENA_BASE);
    struct context main_context, host_context;
    hosted = work;
    hosted_arguments = arguments;
    context_start(&host_context, (char *)memory_reserve(HOST_STACK) + HOST_STACK, host);
    context_switch(&main_context, &host_context);
    __builtin_unreachable();
}

char *runner_spare_addresses(void)
{
    return (char *)(ARENA_BASE + ARENA_SIZE);
}

static void load(void)
{
    void *library = dlopen(subject_path, RTLD_NOW | RTLD_LOCAL);
    if (library)
        runtime.subject.stubs = dlsym(library, "duet_stubs");
    if (!runtime.subject.stubs) {
        const char *reason = dlerror(), *after_path = strstr(reason, "undefined symbol");
        engine_unmodelled("%s", after_path ? after_path : reason);
    }
    runtime.weak.has_sync_builtins = dlsym(library, DUET_SYNC_MARK);
}

static void set_up(void)
{
    for (uint32_t i = 0; i < runtime.subject.api->function_count; i++)
        if (runtime.subject.api->functions[i].role == ROLE_SETUP)
            runtime.subject.stubs->functions[i].call(NULL);
    engine_await_idle();
}

/* Runs `body` on thread 0. When it does not return, this writes `error` and returns false. */
static bool run_stage(void (*body)(void), const char *what, char error[MESSAGE_SIZE])
{
    const struct ending *ending = &runtime.engine.ending;
    coverage_begin_run();
    engine_run_alone(body, LOAD_BUDGET);
    if (result_passed(ending->result) && !has_bit(runtime.engine.unfinished, 0))
        return true;
    bool has_message =
        result_failed(ending->result) || result_has_reason(ending->result, REASON_UNMODELLED);
    snprintf(error, MESSAGE_SIZE, "%s: %.150s", what,
             has_message ? ending->message : "does not return");
    return false;
}

bool runner_open(const struct api *api, struct facts *facts, const char *path,
                 char error[MESSAGE_SIZE])
{
    subject_path = path;
    runtime_start(api, facts);
    modules_note_own();
    sandbox_enter();
    if (!run_stage(load, "cannot load the subject", error))
        return false;
    calls_start();
    tls_cover();
    if (!run_stage(set_up, "the setup function", error))
        return false;
    binary_start(runtime.subject.stubs);
    runtime.engine.switches_tls = bind_needs_tls() || tls_area(0, 0).start;
    snapshot_take(LEVEL_ROOT);
    return true;
}

bool runner_defines(uint32_t function)
{
    return !function_is_declared(&runtime.subject.api->functions[function]) ||
           runtime.subject.stubs->functions[function].address;
}

const char *runner_module_path(unsigned module)
{
    return module < runtime.module_count ? runtime.modules[module].path : NULL;
}

code_address runner_locate(uintptr_t pc)
{
    return modules_encode(pc);
}

uint64_t runner_constant(uint32_t index)
{
    return runtime.subject.stubs->constants[index]();
}

double runner_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

uint64_t runner_cost(void)
{
    return runtime.engine.cost;
}
