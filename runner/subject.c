#include "runner/subject.h"

#include "base/memory.h"
#include "runner/calls/calls.h"
#include "runner/calls/coverage.h"
#include "runner/fiber/engine.h"
#include "runner/fiber/tls.h"
#include "runner/loader/binary.h"
#include "runner/loader/bind.h"
#include "runner/memory/snapshot.h"
#include "runner/os/effects.h"
#include "runner/os/sandbox.h"

#include <dlfcn.h>
#include <stdio_ext.h>

enum { LOAD_BUDGET = 1 << 30 };

static const char *subject_path;

_Noreturn void runner_main(int (*work)(char **arguments), char **arguments)
{
    layout_pin(arguments);
    effects_share_statics();
    memory_open_arena(ARENA_BASE);
    effects_host(work, arguments);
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
    /* A crash inside printf must not leave the stream locked. */
    __fsetlocking(stdout, FSETLOCKING_BYCALLER);
    __fsetlocking(stderr, FSETLOCKING_BYCALLER);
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
    effects_enable();
    snapshot_take(LEVEL_ROOT);
    return true;
}

bool runner_defines(uint32_t function)
{
    return runtime.subject.api->functions[function].role == ROLE_STORAGE ||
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
    return effects_cpu_seconds();
}

uint64_t runner_cost(void)
{
    return runtime.engine.cost;
}
