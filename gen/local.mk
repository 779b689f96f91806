libworker_a_SOURCES += \
	gen/hypotheses.c gen/hypotheses.h gen/ownership.c gen/ownership.h \
	gen/bound.c gen/bound.h \
	gen/calls.c gen/calls.h gen/contract.c gen/contract.h gen/gen.h gen/generator.c \
	gen/generator.h gen/observers.c gen/observers.h gen/smaller.c gen/smaller.h gen/values.c \
	gen/values.h gen/vary.c gen/vary.h

test_worker_SOURCES += tests/gen/proposals.c tests/gen/store.c tests/gen/store.h
