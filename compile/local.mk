libdriver_a_SOURCES += \
	compile/argv.c compile/argv.h compile/assembly.c compile/assembly.h compile/build.c \
	compile/fill_frames.c compile/fill_frames.h \
	compile/build.h compile/cache.c compile/cache.h compile/compile.h compile/compiler.c \
	compile/compiler.h compile/database.c compile/database.h compile/flags.c compile/flags.h \
	compile/include_path.c compile/include_path.h compile/input.c compile/input.h \
	compile/job.c compile/job.h compile/libraries.c compile/libraries.h compile/link.c \
	compile/link.h compile/mention.c compile/mention.h compile/paths.c compile/paths.h \
	compile/program.c compile/program.h compile/recipe.c compile/recipe.h compile/resolve.c \
	compile/resolve.h compile/rewrite.c compile/rewrite.h compile/root.c compile/root.h \
	compile/stubs.c compile/stubs.h compile/symbols.c compile/symbols.h compile/unit.c \
	compile/unit.h compile/entry.c compile/entry.h compile/inline_hooks.c compile/inline_hooks.h \
	compile/private_slots.c compile/private_slots.h

test_driver_SOURCES += \
	tests/compile/cache.c tests/compile/flags.c tests/compile/linking.c \
	tests/compile/private_slots.c \
	tests/compile/runtimes.c tests/compile/subject.c tests/compile/subject.h

EXTRA_DIST += \
	compile/hooks.in.s compile/entry.in.c compile/streams.in.c compile/stubs.in.c

# Files that are built into the driver.
compile/libdriver_a-link.$(OBJEXT): compile/streams.in.c
compile/libdriver_a-stubs.$(OBJEXT): model/stubs.h compile/stubs.in.c
compile/libdriver_a-entry.$(OBJEXT): model/stubs.h compile/entry.in.c
compile/libdriver_a-inline_hooks.$(OBJEXT): compile/hooks.in.s
