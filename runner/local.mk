libworker_a_SOURCES += \
	runner/atomics.c runner/binary.c runner/binary.h runner/bind.c runner/bind.h \
	runner/callbacks.c runner/callbacks.h runner/calls.c runner/calls.h runner/clock.h \
	runner/coverage.c runner/coverage.h runner/dependence.c runner/dependence.h \
	runner/effects.c runner/effects.h runner/engine.c runner/engine.h runner/execute.c \
	runner/explorer.c runner/heap.c runner/heap.h runner/hooks.c runner/hooks.h \
	runner/journal.c runner/journal.h runner/libc.c runner/libc.h runner/models/allocation.c \
	runner/models/barrier.c runner/models/c11.c runner/models/clock.c \
	runner/models/condition.c runner/models/descriptor.c runner/models/futex.c \
	runner/models/gate.c runner/models/key.c runner/models/models.h runner/models/mutex.c \
	runner/models/once.c runner/models/process.c runner/models/random.c \
	runner/models/rwlock.c runner/models/semaphore.c runner/models/spinlock.c \
	runner/models/stream.c runner/models/string.c runner/models/thread.c runner/modules.c \
	runner/modules.h runner/queue.c runner/queue.h runner/races.c runner/races.h \
	runner/replayer.c runner/results.c runner/results.h runner/runner.c runner/runner.h \
	runner/sampler.c runner/sandbox.c runner/sandbox.h runner/scheduler.h runner/signals.c \
	runner/signals.h runner/sites.c runner/sites.h runner/snapshot.c runner/snapshot.h \
	runner/spin.c runner/spin.h runner/stack.c runner/stack.h runner/state.c runner/state.h \
	runner/tls.c runner/tls.h runner/tokens.h runner/trace.c runner/trace.h \
	runner/x86_64/cpu.c runner/x86_64/cpu.h runner/x86_64/glue.c runner/x86_64/glue.h \
	runner/x86_64/translate.c runner/x86_64/translate.h

test_worker_SOURCES += \
	tests/runner/models.c tests/runner/programs.c tests/runner/programs.h \
	tests/runner/races.c tests/runner/reduction.c tests/runner/rig.c tests/runner/rig.h
