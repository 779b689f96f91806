libdriver_a_SOURCES += \
	api/api.h api/assembly.c api/assembly.h api/build.c api/build.h api/config.c \
	api/config.h api/contract.c api/describe.c api/flags.c api/headers.c api/locks.c \
	api/nodes.c api/objects.c api/params.c api/read.c api/reader.h api/recipe.c api/recipe.h \
	api/recorder.c api/recorder.h api/roles.c api/selection.c api/stubs.c api/types.c \
	api/words.c api/words.h

test_driver_SOURCES += \
	tests/api/inference.c

EXTRA_DIST += \
	api/recorder.in.c api/stubs.in.c

# Files that are built into the driver.
api/libdriver_a-stubs.$(OBJEXT): model/stubs.h api/stubs.in.c
api/libdriver_a-recorder.$(OBJEXT): api/recorder.in.c
