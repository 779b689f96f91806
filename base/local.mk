libmodel_a_SOURCES += \
	base/bits.h base/edit_distance.c base/edit_distance.h base/fatal.c base/fatal.h \
	base/hash.h base/hyperloglog.h base/memory.c base/memory.h base/rng.h base/table.c \
	base/table.h

libdriver_a_SOURCES += \
	base/file.c base/file.h base/json.c base/json.h base/support.c base/support.h
