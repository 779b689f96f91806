libmodel_a_SOURCES += \
	oracle/compare.c oracle/compare.h oracle/inputs.c oracle/inputs.h oracle/own_threads.c \
	oracle/own_threads.h oracle/judge.c oracle/judge.h oracle/linearize.c \
	oracle/linearize.h oracle/observers.c oracle/observers.h oracle/oracle.h oracle/orders.c \
	oracle/orders.h oracle/rules.c oracle/rules.h oracle/source.h \
	oracle/program.c oracle/program.h oracle/stale.c oracle/stale.h

test_worker_SOURCES += \
	tests/oracle/compare.c tests/oracle/histories.c tests/oracle/manual.c tests/oracle/queue.c tests/oracle/queue.h
