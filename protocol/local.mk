libmodel_a_SOURCES += \
	protocol/channel.c protocol/channel.h protocol/failure_log.c protocol/failure_log.h \
	protocol/feedback.h protocol/line_buffer.h protocol/protocol.h protocol/request.h \
	protocol/mutants.h protocol/statistics.h
