test_worker_SOURCES += \
	tests/suite.c tests/suite.h

test_driver_SOURCES += \
	tests/fixture.c tests/fixture.h tests/suite.c tests/suite.h

EXTRA_DIST += \
	tests/formats tests/fuzz/run tests/report/page.js tests/subjects
