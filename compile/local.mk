libdriver_a_SOURCES += \
	compile/assembly.c compile/assembly.h compile/build.c compile/build.h compile/cache.c \
	compile/cache.h compile/compile.h compile/compiler.c compile/compiler.h \
	compile/program.c compile/program.h compile/recipe.c compile/recipe.h compile/stubs.c \
	compile/stubs.h

EXTRA_DIST += \
	compile/stubs.in.c

# Files that are built into the driver.
compile/libdriver_a-stubs.$(OBJEXT): model/stubs.h compile/stubs.in.c
