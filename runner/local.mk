libworker_a_SOURCES += \
	runner/execute.c runner/execute.h runner/execution.c runner/execution.h runner/record.c \
	runner/record.h runner/runner.h runner/runtime.c runner/runtime.h runner/sequential.c \
	runner/sequential.h runner/settings.c runner/settings.h runner/state.c runner/state.h \
	runner/subject.c runner/subject.h \
	runner/calls/callbacks.c runner/calls/callbacks.h runner/calls/calls.c \
	runner/calls/calls.h runner/calls/coverage.c runner/calls/coverage.h \
	runner/calls/new_code.c runner/calls/new_code.h \
	runner/calls/conduct.c runner/calls/conduct.h runner/calls/turns.c runner/calls/turns.h \
	runner/os/inputs.c runner/os/inputs.h runner/calls/results.c runner/calls/results.h runner/calls/tokens.h \
	runner/fiber/engine.c runner/fiber/engine.h runner/fiber/fiber.h runner/fiber/model.h \
	runner/fiber/queue.c runner/fiber/queue.h runner/fiber/spin.c runner/fiber/spin.h \
	runner/fiber/stack.c runner/fiber/stack.h runner/fiber/tls.c runner/fiber/tls.h \
	runner/fiber/trace.c runner/fiber/trace.h \
	runner/loader/binary.c runner/loader/binary.h runner/loader/bind.c runner/loader/bind.h \
	runner/loader/binding.h runner/loader/libc.c runner/loader/libc.h runner/loader/modules.c \
	runner/loader/modules.h runner/loader/annotations.c runner/loader/annotations.h \
	runner/threads/openmp.c \
	runner/loader/exceptions.c runner/threads/thread_local.c runner/threads/thread_local.h \
	runner/memory/allocation.c runner/memory/allocation.h runner/memory/area.h \
	runner/memory/atomics.c runner/memory/heap.c runner/memory/heap.h runner/memory/hooks.c \
	runner/memory/hooks.h runner/memory/journal.c runner/memory/journal.h \
	runner/memory/snapshot.c runner/memory/snapshot.h runner/memory/string.c \
	runner/memory/walk.c runner/memory/walk.h \
	runner/os/clock.c runner/os/descriptor.c runner/os/effects.c runner/os/effects.h \
	runner/os/process.c runner/os/random.c runner/os/random.h runner/os/sandbox.c \
	runner/os/sandbox.h runner/os/signals.c runner/os/signals.h runner/os/stream.c \
	runner/os/cycles.c runner/os/cycles.h runner/x86_64/counter.c runner/x86_64/counter.h \
	runner/excerpt.c runner/excerpt.h runner/fiber/expiry.c runner/fiber/expiry.h \
	runner/race/accesses.c runner/race/accesses.h \
	runner/race/clock.h runner/race/races.c runner/race/races.h runner/race/sites.c \
	runner/race/sites.h \
	runner/schedule/dependence.c runner/schedule/dependence.h runner/schedule/dpor.c \
	runner/schedule/dpor.h runner/schedule/random.c runner/schedule/random.h \
	runner/schedule/replay.c runner/schedule/replay.h runner/schedule/scheduler.h \
	runner/threads/barrier.c runner/threads/c11.c runner/threads/condition.c \
	runner/threads/condition.h runner/threads/futex.c runner/threads/futex.h \
	runner/threads/key.c runner/threads/key.h runner/threads/mutex.c runner/threads/mutex.h \
	runner/threads/once.c runner/threads/once.h runner/threads/rwlock.c \
	runner/threads/semaphore.c runner/threads/spinlock.c runner/threads/thread.c \
	runner/threads/thread.h runner/threads/wait.c runner/threads/wait.h \
	runner/weak/axioms.c runner/weak/axioms.h runner/weak/graph.c runner/weak/graph.h \
	runner/weak/strengthen.c runner/weak/strengthen.h runner/weak/weak.c runner/weak/weak.h \
	runner/x86_64/access.h runner/x86_64/arch.h runner/x86_64/cpu.c runner/x86_64/cpu.h \
	runner/x86_64/glue.c runner/x86_64/glue.h runner/x86_64/layout.c runner/x86_64/layout.h \
	runner/x86_64/syscalls.h runner/x86_64/translate.c runner/x86_64/translate.h

test_worker_SOURCES += \
	tests/runner/limits.c \
	tests/runner/litmus.c tests/runner/litmus.h tests/runner/litmus_axioms.c \
	tests/runner/litmus_buffers.c tests/runner/weak.c \
	tests/runner/models.c tests/runner/programs.c tests/runner/programs.h tests/runner/races.c \
	tests/runner/reduction.c tests/runner/rig.c tests/runner/rig.h
