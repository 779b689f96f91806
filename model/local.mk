libmodel_a_SOURCES += \
	model/api.h model/board.h model/event.h model/facts.h model/narrative.h model/outcome.c \
	model/outcome.h model/schedule.c model/schedule.h model/sheet.h model/strings.c \
	model/strings.h model/stubs.h model/test.c model/test.h model/test_parse.c \
	model/test_print.c

test_driver_SOURCES += \
	tests/model/text.c
