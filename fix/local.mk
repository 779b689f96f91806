libdriver_a_SOURCES += \
	fix/cover.c fix/cover.h fix/explain.c fix/explain.h fix/fix.h fix/old_tree.c \
	fix/old_tree.h fix/reduce.c fix/reduce.h fix/reference.c fix/reference.h fix/regions.c \
	fix/regions.h fix/verify.c fix/verify.h
