AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -DSOURCE_DIR='"$(abs_srcdir)"' -DHELPER_DIR='"$(pkglibexecdir)"'
AM_CFLAGS = -std=c11 -Wall -Wextra -Wconversion -fvisibility=hidden -fPIE

bin_PROGRAMS = duet
pkglibexec_PROGRAMS = duet-worker duet-first.so
noinst_LIBRARIES = libmodel.a libdriver.a libworker.a

libmodel_a_SOURCES = \
	base/bits.h base/census.h base/fatal.c base/fatal.h base/hash.h base/likeness.c \
	base/likeness.h base/memory.c base/memory.h base/rng.h base/table.c base/table.h \
	model/api.h model/board.h model/event.h model/facts.h model/narrative.h model/outcome.c \
	model/outcome.h model/schedule.c model/schedule.h model/sheet.h model/strings.c \
	model/strings.h model/stubs.h model/test.c model/test.h model/test_parse.c \
	model/test_print.c

# The driver never loads the subject.
DRIVER_FLAGS = $(AM_CFLAGS) $(DRIVER_CFLAGS) $(CLANG_CFLAGS) $(SANITIZE)
DRIVER_LINK = libdriver.a libmodel.a $(DRIVER_LIBS) $(CLANG_LIBS) -lm
libdriver_a_CFLAGS = $(DRIVER_FLAGS)
libdriver_a_SOURCES = \
	api/api.h api/assembly.c api/assembly.h api/build.c api/build.h api/config.c \
	api/config.h api/contract.c api/describe.c api/flags.c api/headers.c api/locks.c \
	api/nodes.c api/objects.c api/params.c api/read.c api/reader.h api/recipe.c api/recipe.h \
	api/recorder.c api/recorder.h api/roles.c api/selection.c api/stubs.c api/types.c \
	api/words.c api/words.h base/file.c base/file.h base/json.c base/json.h base/support.c \
	base/support.h cli/api.c cli/bench.c cli/collect.c cli/collect.h cli/commands.h \
	cli/differ.c cli/differ.h cli/explain.c cli/history.c cli/history.h cli/init.c \
	cli/list.c cli/mark.c cli/merge.c cli/options.c cli/options.h cli/output.c cli/output.h \
	cli/record.c cli/reduce.c cli/replay.c cli/run.c cli/saved.c cli/saved.h cli/search.c \
	cli/search.h cli/session.c cli/session.h cli/show.c cli/stored.c cli/stored.h \
	cli/verify.c cli/workers.c cli/workers.h cluster/advice.c cluster/advice.h \
	cluster/cause.c cluster/cluster.c cluster/cluster.h cluster/cover.c cluster/cover.h \
	cluster/debuginfo.c cluster/debuginfo.h cluster/fields.c cluster/join.c cluster/join.h \
	cluster/lines.c cluster/lines.h cluster/run.c cluster/run.h cluster/steps.c \
	cluster/story.c cluster/story.h cluster/telling.c cluster/verdicts.c cluster/verdicts.h \
	report/checks.c report/comparison.c report/comparison.h report/duet_support.h \
	report/html.c report/json.c report/plot.c report/report.h report/reproducer.c \
	report/reproducer.h report/sarif.c report/statistics.c report/statistics.h \
	report/terminal.c report/text.c report/text.h
duet_CFLAGS = $(DRIVER_FLAGS)
duet_LDADD = $(DRIVER_LINK)
duet_SOURCES = cli/main.c

# The worker shares its process with the subject, and exports only the hooks. Its address is fixed
# because the state of the models is in its statics.
libworker_a_CFLAGS = $(AM_CFLAGS) $(WORKER_CFLAGS) -fno-plt
libworker_a_SOURCES = \
	gen/calls.c gen/contract.c gen/gen.h gen/observers.c gen/smaller.c gen/values.c \
	gen/values.h oracle/blocking.c oracle/oracle.h oracle/orders.c oracle/results.c \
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
	runner/x86_64/translate.c runner/x86_64/translate.h search/baselines.c search/corpus.c \
	search/corpus.h search/dissect.c search/explore.c search/explore.h search/given.c \
	search/given.h search/guided.c search/judge.c search/judge.h search/lines.c \
	search/lines.h search/narrate.c search/narrate.h search/observe.c search/observe.h \
	search/prefix.c search/prefix.h search/probe.c search/probe.h search/repair.c \
	search/repair.h search/replay.c search/seeds.c search/serial.c search/serial.h \
	search/shrink.c search/strategies.h search/trial.c search/trial.h search/visit.c \
	search/visit.h search/wide.c search/witness.h search/worker.c search/worker.h
WORKER_LINK = libworker.a libmodel.a $(WORKER_LIBS)
duet_worker_SOURCES = search/main.c
duet_worker_LDFLAGS = -pie -rdynamic -Wl,-z,now,-u,__tsan_atomic8_load,-Ttext-segment=0x0b0000000000
duet_worker_LDADD = $(WORKER_LINK)

duet_first_so_SOURCES = runner/first.c
duet_first_so_CFLAGS = $(AM_CFLAGS) -fPIC
duet_first_so_LDFLAGS = -shared -Wl,-z,initfirst

# Files that are built into the driver.
api/libdriver_a-stubs.$(OBJEXT): model/stubs.h api/stubs.in.c
api/libdriver_a-recorder.$(OBJEXT): api/recorder.in.c
cluster/libdriver_a-cover.$(OBJEXT): cluster/loss-table.txt
report/libdriver_a-html.$(OBJEXT): report/page.css report/page.js
report/libdriver_a-reproducer.$(OBJEXT): report/duet_support.h

EXTRA_DIST = .clang-format .clang-tidy CHANGELOG.md quickstart bench debian docs targets \
	api/recorder.in.c api/stubs.in.c cli/completion.bash cluster/loss-table.txt report/page.css \
	report/page.js tests/cli/ring-queue.expected tests/formats tests/fuzz/run tests/subjects

dist_doc_DATA = README.md \
	docs/architecture.md docs/ci.md docs/configuration.md docs/findings.md docs/limits.md \
	docs/performance.md docs/proof.md docs/report.png docs/tutorial.md

man1_MANS = duet.1 duet-api.1 duet-bench.1 duet-explain.1 duet-init.1 duet-list.1 duet-mark.1 \
	duet-merge.1 duet-record.1 duet-reduce.1 duet-replay.1 duet-run.1 duet-show.1 duet-verify.1
CLEANFILES = $(man1_MANS) completions/duet

$(man1_MANS): duet$(EXEEXT)
	$(AM_V_GEN)command="./$$(basename $@ .1 | tr - ' ')"; \
	$(HELP2MAN) --no-info --version-string=$(VERSION) --output=$@ "$$command" \
		--name="$$($$command --help | grep -m 1 '^[A-Z][a-z]*[ ,]')" && \
	sed -i "s/^\.TH [^ ]*/.TH $$(basename $@ .1 | tr a-z A-Z)/; /^\.SH NAME/{n; s/^duet \([a-z]\)/duet-\1/}" $@

completiondir = $(datadir)/bash-completion/completions
completion_DATA = completions/duet
completions/duet: cli/completion.bash
	$(AM_V_GEN)$(MKDIR_P) completions && cp -f $(srcdir)/cli/completion.bash $@

check_PROGRAMS = test-worker test-driver
TESTS = $(check_PROGRAMS)

test_worker_CFLAGS = $(AM_CFLAGS) $(CUNIT_CFLAGS)
test_worker_LDADD = $(WORKER_LINK) $(CUNIT_LIBS)
test_worker_SOURCES = \
	tests/oracle/oracle.c tests/runner/models.c tests/runner/programs.c \
	tests/runner/programs.h tests/runner/races.c tests/runner/reduction.c tests/runner/rig.c \
	tests/runner/rig.h tests/suite.c tests/suite.h

test_driver_CFLAGS = $(DRIVER_FLAGS) $(CUNIT_CFLAGS) -DBUILD_DIR='"$(abs_builddir)"'
test_driver_LDADD = libdriver.a libworker.a $(DRIVER_LINK) $(CUNIT_LIBS)
test_driver_SOURCES = \
	tests/api/inference.c tests/cli/cases.c tests/cli/debian.c tests/cli/determinism.c \
	tests/cli/docs.c tests/cli/faults.c tests/cli/findings.c tests/cli/input.c \
	tests/cli/proof.c tests/cli/safety.c tests/cli/shards.c tests/cli/triage.c \
	tests/fixture.c tests/fixture.h tests/model/text.c tests/report/forms.c \
	tests/report/statistics.c tests/suite.c tests/suite.h

EXTRA_PROGRAMS = fuzz-readers
fuzz_readers_CFLAGS = $(DRIVER_FLAGS)
fuzz_readers_LDFLAGS = -fsanitize=fuzzer
fuzz_readers_LDADD = $(DRIVER_LINK)
fuzz_readers_SOURCES = tests/fuzz/readers.c
