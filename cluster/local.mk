libdriver_a_SOURCES += \
	cluster/annotated_trace.c cluster/annotated_trace.h cluster/cause.c cluster/cause.h \
	cluster/cluster.h cluster/debuginfo.c cluster/debuginfo.h cluster/demangle.c \
	cluster/demangle.h cluster/explanation.c cluster/explanation.h cluster/fields.c \
	cluster/fields.h cluster/findings.c cluster/findings.h cluster/gaps.c cluster/gaps.h \
	cluster/join.c cluster/join.h cluster/lines.c cluster/lines.h cluster/pairs.c \
	cluster/pairs.h cluster/run.c cluster/run.h cluster/steps.c cluster/steps.h \
	cluster/unguarded.c cluster/unguarded.h \
	cluster/verdicts.c cluster/verdicts.h

test_driver_SOURCES += \
	tests/cluster/causes.c tests/cluster/demangle.c tests/cluster/runs.c
