#include "runner/runtime.h"

#include "runner/calls/coverage.h"
#include "runner/fiber/engine.h"
#include "runner/memory/journal.h"
#include "runner/os/cycles.h"
#include "runner/os/signals.h"

/* It has no initialiser, which would put its megabytes of tables in the executable. */
struct runtime runtime;

#define CHECK(name, offset, member)                                                                \
    _Static_assert(offsetof(struct runtime, member) == (offset), #name);
HOOK_LAYOUT(CHECK)

void runtime_start(const struct api *api, struct facts *facts)
{
    static const struct test no_test;
    runtime.subject.api = api;
    runtime.subject.facts = facts;
    runtime.subject.test = &no_test;
    runtime.execution.ending = &runtime.engine.ending;
    runtime.execution.schedule = &runtime.engine.schedule;
    cpu_detect(&runtime.cpu);
    translate_reserve();
    signals_start();
    journal_start();
    heap_start();
    trace_start();
    races_start();
    coverage_record(NULL);
    coverage_begin_run();
    engine_start();
    cycles_start();
}
