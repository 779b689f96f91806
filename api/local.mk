libdriver_a_SOURCES += \
	api/infer/attributes.c api/infer/attributes.h api/infer/callbacks.c api/infer/callbacks.h \
	api/infer/comments.c api/infer/comments.h api/infer/corrections.c api/infer/corrections.h \
	api/infer/evidence.c api/infer/evidence.h api/infer/handles.c api/infer/handles.h \
	api/infer/enablers.c api/infer/enablers.h api/infer/ownership.c api/infer/ownership.h \
	api/infer/bases.c api/infer/bases.h api/infer/callers.c api/infer/callers.h \
	api/infer/descriptors.c api/infer/descriptors.h api/infer/samples.c api/infer/samples.h \
	api/api.h api/clang_flags.c api/clang_flags.h api/config.c api/config.h api/describe.c \
	api/describe.h api/header_set.c api/header_set.h api/infer/contract.c \
	api/infer/contract.h api/infer/fields.c api/infer/fields.h api/infer/flags.c api/infer/flags.h api/infer/locks.c \
	api/infer/locks.h api/infer/nodes.c api/infer/nodes.h api/infer/objects.c \
	api/infer/objects.h api/infer/params.c api/infer/params.h api/infer/reachability.c \
	api/infer/reachability.h api/infer/reader.c api/infer/reader.h api/infer/roles.c \
	api/infer/roles.h api/infer/selection.c api/infer/selection.h api/infer/types.c \
	api/infer/types.h api/infer/words.c api/infer/words.h api/language.c api/language.h \
	api/parse/clang.c api/parse/clang.h api/parse/headers.c api/parse/headers.h api/read.c \
	api/read.h api/record/log.c api/record/log.h api/record/wrappers.c api/record/wrappers.h \
	api/spelling.c api/spelling.h

test_driver_SOURCES += \
	tests/api/arguments.c tests/api/evidence.c tests/api/inference.c tests/api/shapes.c

EXTRA_DIST += \
	api/built_ins.in.c api/record/wrappers.in.c

# Files that are built into the driver.
api/record/libdriver_a-wrappers.$(OBJEXT): api/record/wrappers.in.c
api/libdriver_a-spelling.$(OBJEXT): api/built_ins.in.c
