libworker_a_SOURCES += \
	search/effort.c search/effort.h search/footprint.c search/footprint.h \
	search/prospects.c search/prospects.h search/offers.c search/offers.h \
	search/shares.c search/shares.h \
	search/adoption.c search/adoption.h search/teardown.c search/teardown.h \
	search/pace.c search/pace.h search/guards.c search/guards.h search/sweep.c search/sweep.h \
	search/baselines.c search/baselines.h search/budget.c search/budget.h search/check.c \
	search/check.h search/code_log.c search/code_log.h \
	search/context.c search/context.h search/corpus.c search/corpus.h \
	search/progress.c search/progress.h search/exchange.c search/exchange.h \
	search/expand.c search/expand.h search/exploration.c search/exploration.h \
	search/failure_sink.c search/failure_sink.h search/given.c search/given.h \
	search/guided.c search/guided.h search/judge.c search/judge.h search/observers.c \
	search/observers.h search/pairs.c search/pairs.h search/prefix.c search/prefix.h \
	search/probe.c search/probe.h search/recording.c search/recording.h search/search.h \
	search/brackets.c search/brackets.h search/recipes.c search/recipes.h \
	search/runaways.c search/runaways.h search/seeds.c search/seeds.h search/serial.c search/serial.h search/strategy.c \
	search/strategy.h search/supply.c search/supply.h search/wide.c search/wide.h

test_worker_SOURCES += tests/search/judge_rig.c tests/search/judge_rig.h tests/search/prospects.c \
    tests/search/search.c
