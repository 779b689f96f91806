duet_worker_SOURCES += \
	worker/advice.c worker/advice.h worker/mutate.c worker/mutate.h \
	worker/compose.c worker/compose.h worker/cover.c worker/cover.h worker/enumerate.c \
	worker/enumerate.h worker/items.c worker/items.h worker/record_trace.c \
	worker/record_trace.h worker/outcomes.c worker/outcomes.h worker/repair.c worker/repair.h worker/replay.c worker/replay.h \
	worker/search.c worker/search.h worker/shrink.c worker/shrink.h worker/transcribe.c \
	worker/transcribe.h
