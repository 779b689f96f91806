libworker_a_SOURCES += \
	gen/calls.c gen/contract.c gen/gen.h gen/observers.c gen/smaller.c gen/values.c \
	gen/values.h
