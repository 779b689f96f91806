libdriver_a_SOURCES += \
	cluster/advice.c cluster/advice.h cluster/cause.c cluster/cluster.c cluster/cluster.h \
	cluster/cover.c cluster/cover.h cluster/debuginfo.c cluster/debuginfo.h cluster/fields.c \
	cluster/join.c cluster/join.h cluster/lines.c cluster/lines.h cluster/run.c \
	cluster/run.h cluster/steps.c cluster/story.c cluster/story.h cluster/telling.c \
	cluster/verdicts.c cluster/verdicts.h

EXTRA_DIST += \
	cluster/loss-table.txt

# Files that are built into the driver.
cluster/libdriver_a-cover.$(OBJEXT): cluster/loss-table.txt
