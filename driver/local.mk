libdriver_a_SOURCES += \
	driver/bench.c driver/bench.h driver/collect.c driver/collect.h driver/confirm.c \
	driver/confirm.h driver/deadline.c driver/deadline.h driver/directory.c driver/directory.h \
	driver/driver.h driver/excuses.c driver/excuses.h driver/failures.c driver/failures.h \
	driver/history.c driver/history.h driver/init.c driver/init.h driver/merge.c \
	driver/merge.h driver/obstacles.c driver/obstacles.h driver/pool.c driver/pool.h \
	driver/mutants.c driver/mutants.h driver/mutate.c driver/mutate.h driver/trials.c driver/trials.h \
	driver/recording.c driver/recording.h driver/reproducers.c driver/reproducers.h driver/run.c driver/run.h driver/saved.c \
	driver/saved.h driver/search.c driver/search.h driver/search_gaps.c driver/search_gaps.h \
	driver/searched.c driver/searched.h driver/stored.c driver/stored.h driver/subject.c \
	driver/subject.h

test_driver_SOURCES += \
	tests/driver/deadline.c tests/driver/limits.c
