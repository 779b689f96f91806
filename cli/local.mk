libdriver_a_SOURCES += \
	cli/api.c cli/bench.c cli/command.h cli/explain.c cli/fix.c cli/init.c cli/list.c cli/mark.c \
	cli/merge.c cli/mutate.c cli/options.c cli/options.h cli/print.c cli/print.h cli/record.c cli/reduce.c \
	cli/replay.c cli/run.c cli/show.c cli/test.c cli/verify.c

test_driver_SOURCES += \
	tests/cli/cases.c tests/cli/debian.c tests/cli/determinism.c tests/cli/docs.c \
	tests/cli/faults.c tests/cli/fix.c tests/cli/findings.c tests/cli/formats.c tests/cli/input.c tests/cli/judging.c \
	tests/cli/programs.c tests/cli/proof.c tests/cli/safety.c tests/cli/shards.c tests/cli/triage.c \
	tests/cli/gaps.c tests/cli/patience.c tests/cli/verify.c tests/cli/weak.c tests/cli/system.c tests/cli/mutants.c

EXTRA_DIST += \
	cli/completion.bash tests/cli/ring-queue.expected
