libdriver_a_SOURCES += \
	cluster/cluster.h \
	cluster/annotated_trace.c cluster/annotated_trace.h \
	cluster/cause.c cluster/cause.h \
	cluster/conflicts.c cluster/conflicts.h \
	cluster/debuginfo.c cluster/debuginfo.h \
	cluster/demangle.c cluster/demangle.h \
	cluster/explanation.c cluster/explanation.h \
	cluster/fields.c cluster/fields.h \
	cluster/findings.c cluster/findings.h \
	cluster/gaps.c cluster/gaps.h \
	cluster/grouping.c cluster/grouping.h \
	cluster/join.c cluster/join.h \
	cluster/lines.c cluster/lines.h \
	cluster/locks.c cluster/locks.h \
	cluster/ordering.c cluster/ordering.h \
	cluster/pairs.c cluster/pairs.h \
	cluster/run.c cluster/run.h \
	cluster/steps.c cluster/steps.h cluster/turns.c cluster/turns.h \
	cluster/suspects.c cluster/suspects.h \
	cluster/unguarded.c cluster/unguarded.h \
	cluster/variables.c cluster/variables.h \
	cluster/verdicts.c cluster/verdicts.h \
	cluster/wakeups.c cluster/wakeups.h \
	cluster/windows.c cluster/windows.h

test_driver_SOURCES += \
	tests/cluster/causes.c tests/cluster/demangle.c tests/cluster/runs.c
