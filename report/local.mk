libdriver_a_SOURCES += \
	report/mutants.c report/mutants.h \
	report/checks.c report/checks.h report/comparison.c report/comparison.h \
	report/duet_support.h report/html.c report/html.h report/json.c report/json.h \
	report/pairs.c report/pairs.h report/plot.c report/plot.h report/report.h \
	report/reproducer.c report/reproducer.h report/sarif.c report/sarif.h report/statistics.c \
	report/statistics.h report/terminal.c report/terminal.h report/text.c report/text.h

test_driver_SOURCES += \
	tests/report/forms.c tests/report/statistics.c

EXTRA_DIST += \
	report/mutants.css \
	report/page.css report/page.js

# Files that are built into the driver.
report/libdriver_a-mutants.$(OBJEXT): report/mutants.css
report/libdriver_a-html.$(OBJEXT): report/page.css report/page.js
report/libdriver_a-reproducer.$(OBJEXT): report/duet_support.h
