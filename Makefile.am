AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -DSOURCE_DIR='"$(abs_srcdir)"' -DHELPER_DIR='"$(pkglibexecdir)"'
AM_CFLAGS = -std=c11 -Wall -Wextra -Wconversion -fvisibility=hidden -fPIE

bin_PROGRAMS = duet
pkglibexec_PROGRAMS = duet-worker duet-first.so
noinst_LIBRARIES = libmodel.a libdriver.a libworker.a

libmodel_a_SOURCES =

# The driver never loads the subject.
DRIVER_FLAGS = $(AM_CFLAGS) $(DRIVER_CFLAGS) $(CLANG_CFLAGS) $(SANITIZE)
DRIVER_LINK = libdriver.a libmodel.a $(DRIVER_LIBS) $(CLANG_LIBS) -lm
libdriver_a_CFLAGS = $(DRIVER_FLAGS)
libdriver_a_SOURCES =
duet_CFLAGS = $(DRIVER_FLAGS)
duet_LDADD = $(DRIVER_LINK)
duet_SOURCES = cli/main.c

# The worker shares its process with the subject, and exports only the hooks. Its address is fixed
# because the state of the models is in its statics.
libworker_a_CFLAGS = $(AM_CFLAGS) $(WORKER_CFLAGS) -fno-plt -fexceptions -march=x86-64-v2
libworker_a_SOURCES =
# libgcc comes before libunwind, so that the subject's exceptions use its unwinder.
WORKER_LINK = libworker.a libmodel.a -lgcc_s $(WORKER_LIBS)
duet_worker_SOURCES = worker/main.c
duet_worker_LDFLAGS = -pie -rdynamic -Wl,-z,now,-u,__tsan_atomic8_load,-Ttext-segment=0x0b0000000000
duet_worker_LDADD = $(WORKER_LINK)

duet_first_so_SOURCES = runner/loader/first.c
duet_first_so_CFLAGS = $(AM_CFLAGS) -fPIC
duet_first_so_LDFLAGS = -shared -Wl,-z,initfirst

EXTRA_DIST = .clang-format .clang-tidy CHANGELOG.md quickstart bench debian docs targets

dist_doc_DATA = README.md CHANGELOG.md \
	docs/architecture.md docs/ci.md docs/configuration.md docs/findings.md docs/limits.md docs/mutants.md \
	docs/oracle.md docs/performance.md docs/programs.md docs/proof.md docs/report.png docs/system.md docs/tutorial.md \
	docs/weak-memory.md

man1_MANS = duet.1 duet-api.1 duet-bench.1 duet-explain.1 duet-fix.1 duet-init.1 duet-list.1 duet-mark.1 \
	duet-merge.1 duet-mutate.1 duet-record.1 duet-reduce.1 duet-replay.1 duet-run.1 duet-show.1 duet-test.1 duet-verify.1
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
test_worker_SOURCES =

test_driver_CFLAGS = $(DRIVER_FLAGS) $(CUNIT_CFLAGS) -DBUILD_DIR='"$(abs_builddir)"'
test_driver_LDADD = libdriver.a libworker.a $(DRIVER_LINK) $(CUNIT_LIBS)
test_driver_SOURCES =

EXTRA_PROGRAMS = fuzz-readers
fuzz_readers_CFLAGS = $(DRIVER_FLAGS)
fuzz_readers_LDFLAGS = -fsanitize=fuzzer
fuzz_readers_LDADD = $(DRIVER_LINK)
fuzz_readers_SOURCES = tests/fuzz/readers.c

# Each folder lists its own sources and tests.
include base/local.mk
include model/local.mk
include protocol/local.mk
include api/local.mk
include compile/local.mk
include gen/local.mk
include runner/local.mk
include oracle/local.mk
include search/local.mk
include worker/local.mk
include cluster/local.mk
include report/local.mk
include driver/local.mk
include fix/local.mk
include cli/local.mk
include tests/local.mk
