libworker_a_SOURCES += \
	search/baselines.c search/corpus.c search/corpus.h search/dissect.c search/explore.c \
	search/explore.h search/given.c search/given.h search/guided.c search/judge.c \
	search/judge.h search/lines.c search/lines.h search/narrate.c search/narrate.h \
	search/observe.c search/observe.h search/prefix.c search/prefix.h search/probe.c \
	search/probe.h search/repair.c search/repair.h search/replay.c search/seeds.c \
	search/serial.c search/serial.h search/shrink.c search/strategies.h search/trial.c \
	search/trial.h search/visit.c search/visit.h search/wide.c search/witness.h \
	search/worker.c search/worker.h
