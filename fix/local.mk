libdriver_a_SOURCES += \
	fix/cover.c fix/cover.h fix/explain.c fix/explain.h fix/fix.h fix/old_tree.c \
	fix/old_tree.h fix/reduce.c fix/reduce.h fix/reference.c fix/reference.h fix/regions.c \
	fix/regions.h fix/sequences.c fix/sequences.h fix/verify.c fix/verify.h \
	fix/mend.c fix/mend.h fix/patched_tree.c fix/patched_tree.h \
	fix/patch/edits.c fix/patch/edits.h fix/patch/evidence.c fix/patch/evidence.h \
	fix/patch/locks.c fix/patch/locks.h fix/patch/orders.c fix/patch/proposal.c \
	fix/patch/proposal.h fix/patch/rewrites.c fix/patch/sections.c fix/patch/source.c \
	fix/patch/source.h
