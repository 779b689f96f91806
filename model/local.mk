libmodel_a_SOURCES += \
	model/guards.h model/sharing.c model/sharing.h \
	model/api.h model/event.h model/facts.h model/failure.h model/history.c \
	model/history.h model/hook_layout.h model/memory_model.c model/memory_model.h model/outcome.h \
	model/repair.h model/result.c model/result.h model/schedule.c model/schedule.h \
	model/argument.h model/outcome_rows.h model/mutation.h model/strengthening.h \
	model/strings.c model/strings.h model/stubs.h model/test.c model/test.h \
	model/test_parse.c model/test_parse.h model/test_print.c model/test_print.h model/trace.h

test_driver_SOURCES += tests/model/text.c
