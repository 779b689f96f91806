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
	runner/memory/pages.c runner/memory/pages.h \
	runner/memory/snapshot.c runner/memory/snapshot.h runner/memory/string.c \
	runner/memory/walk.c runner/memory/walk.h \
	runner/calls/constants.c runner/calls/constants.h runner/mutation/flow.c runner/mutation/flow.h \
	runner/mutants.h runner/mutation/locks.c runner/mutation/mutation.c \
	runner/mutation/mutation.h runner/mutation/survey.c runner/mutation/survey.h \
	runner/mutation/unreached.c runner/threads/rwlock.h runner/threads/spinlock.h \
	runner/x86_64/scan.c runner/x86_64/scan.h \
	runner/os/countdown.c runner/os/countdown.h runner/os/timer.c runner/threads/attributes.c \
	runner/threads/attributes.h \
	runner/os/clock.c runner/os/descriptor.c \
	runner/os/process.c runner/os/random.c runner/os/sandbox.c \
	runner/os/sandbox.h runner/os/signals.c runner/os/signals.h runner/os/stream.c \
	runner/os/cycles.c runner/os/cycles.h runner/x86_64/counter.c runner/x86_64/counter.h \
	runner/excerpt.c runner/excerpt.h runner/fiber/expiry.c runner/fiber/expiry.h \
	runner/memory/sparse.c runner/memory/sparse.h runner/memory/string_operation.h \
	runner/memory/wide_string.c runner/os/descriptor.h runner/os/device.c runner/os/device.h \
	runner/os/directory.c runner/os/epoll.c runner/os/epoll.h runner/os/eventfd.c \
	runner/os/file.c runner/os/file.h runner/os/file_lock.c runner/os/file_lock.h \
	runner/os/kernel.c runner/os/kernel.h runner/os/machine.c runner/os/mapping.c \
	runner/os/mapping.h runner/os/node.c runner/os/node.h runner/os/path.c runner/os/path.h \
	runner/os/pipe.c runner/os/pipe.h runner/os/poll.c runner/os/poll.h \
	runner/os/real_file.c runner/os/real_file.h runner/os/socket.c runner/os/socket.h \
	runner/os/socket_address.c runner/os/socket_address.h runner/os/socket_transfer.c \
	runner/os/system_call.c runner/os/system_call.h runner/os/timerfd.c runner/os/transfer.c \
	runner/os/transfer.h \
	runner/loader/exceptions.h runner/threads/cancel.c runner/threads/cleanup.c \
	runner/threads/interrupt.c runner/threads/interrupt.h runner/threads/signal.c \
	runner/program/flaw.h runner/program/frames.c runner/program/frames.h \
	runner/program/program.c runner/program/program.h runner/program/uninitialised.c \
	runner/program/uninitialised.h \
	runner/race/accesses.c runner/race/accesses.h runner/race/happens_before.c \
	runner/race/happens_before.h runner/race/state.h runner/race/suspects.c runner/race/suspects.h \
	runner/race/clock.h runner/race/races.c runner/race/races.h runner/race/sites.c \
	runner/race/sites.h \
	runner/schedule/dependence.c runner/schedule/dependence.h runner/schedule/dpor.c \
	runner/schedule/dpor.h runner/schedule/random.c runner/schedule/random.h \
	runner/schedule/replay.c runner/schedule/replay.h runner/schedule/scheduler.h \
	runner/schedule/archive.c runner/schedule/archive.h \
	runner/schedule/sampler.c runner/schedule/sampler.h \
	runner/threads/barrier.c runner/threads/c11.c runner/threads/condition.c \
	runner/threads/condition.h runner/threads/futex.c \
	runner/threads/key.c runner/threads/key.h runner/threads/mutex.c runner/threads/mutex.h \
	runner/threads/once.c runner/threads/once.h runner/threads/rwlock.c \
	runner/threads/semaphore.c runner/threads/spinlock.c runner/threads/thread.c \
	runner/threads/thread.h runner/threads/wait.c runner/threads/wait.h \
	runner/weak/axioms.c runner/weak/axioms.h runner/weak/graph.c runner/weak/graph.h \
	runner/weak/strengthen.c runner/weak/strengthen.h runner/weak/weak.c runner/weak/weak.h \
	runner/x86_64/access.h runner/x86_64/arch.h runner/x86_64/cpu.c runner/x86_64/cpu.h \
	runner/x86_64/emit.c runner/x86_64/emit.h runner/x86_64/instrument.c \
	runner/x86_64/instrument.h runner/x86_64/glue.c runner/x86_64/glue.h runner/x86_64/layout.c runner/x86_64/layout.h \
	runner/x86_64/syscalls.h runner/x86_64/translate.c runner/x86_64/translate.h

test_worker_SOURCES += \
	tests/runner/archive.c tests/runner/limits.c \
	tests/runner/litmus.c tests/runner/litmus.h tests/runner/litmus_axioms.c \
	tests/runner/litmus_buffers.c tests/runner/weak.c \
	tests/runner/models.c tests/runner/programs.c tests/runner/programs.h tests/runner/races.c \
	tests/runner/reduction.c tests/runner/rig.c tests/runner/rig.h tests/runner/system_calls.c
