libworker_a_SOURCES += \
	oracle/blocking.c oracle/oracle.h oracle/orders.c oracle/results.c

test_worker_SOURCES += \
	tests/oracle/oracle.c
