libdriver_a_SOURCES += \
	cli/api.c cli/bench.c cli/collect.c cli/collect.h cli/commands.h cli/differ.c \
	cli/differ.h cli/explain.c cli/history.c cli/history.h cli/init.c cli/list.c cli/mark.c \
	cli/merge.c cli/options.c cli/options.h cli/output.c cli/output.h cli/record.c \
	cli/reduce.c cli/replay.c cli/run.c cli/saved.c cli/saved.h cli/search.c cli/search.h \
	cli/session.c cli/session.h cli/show.c cli/stored.c cli/stored.h cli/verify.c \
	cli/workers.c cli/workers.h

test_driver_SOURCES += \
	tests/cli/cases.c tests/cli/debian.c tests/cli/determinism.c tests/cli/docs.c \
	tests/cli/faults.c tests/cli/findings.c tests/cli/input.c tests/cli/proof.c \
	tests/cli/safety.c tests/cli/shards.c tests/cli/triage.c

EXTRA_DIST += \
	cli/completion.bash tests/cli/ring-queue.expected
