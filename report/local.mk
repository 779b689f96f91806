libdriver_a_SOURCES += \
	report/mutants.c report/mutants.h \
	report/checks.c report/checks.h report/comparison.c report/comparison.h \
	report/html.c report/html.h report/html_finding.c report/html_finding.h \
	report/json.c report/json.h \
	report/pairs.c report/pairs.h report/plot.c report/plot.h report/report.h \
	report/reproducer/callbacks.c report/reproducer/callbacks.h report/reproducer/calls.c \
	report/reproducer/calls.h report/reproducer/draft.h report/reproducer/expectation.c \
	report/reproducer/expectation.h report/reproducer/heading.c report/reproducer/heading.h \
	report/reproducer/preempt.c report/reproducer/preempt.h \
	report/reproducer/reproducer.c report/reproducer/reproducer.h report/reproducer/terms.c \
	report/reproducer/terms.h \
	report/sarif.c report/sarif.h report/statistics.c \
	report/statistics.h report/terminal.c report/terminal.h report/text.c report/text.h

test_driver_SOURCES += \
	tests/report/forms.c tests/report/reproducers.c tests/report/statistics.c

EXTRA_DIST += \
	report/mutants.css \
	report/page.css report/page.js report/reproducer/main.in.c \
	report/reproducer/parallel.in.c report/reproducer/preempt.in.c

# Files that are built into the driver.
report/libdriver_a-mutants.$(OBJEXT): report/mutants.css
report/libdriver_a-html.$(OBJEXT): report/page.css report/page.js
report/reproducer/libdriver_a-reproducer.$(OBJEXT): report/reproducer/main.in.c
report/reproducer/libdriver_a-preempt.$(OBJEXT): report/reproducer/parallel.in.c report/reproducer/preempt.in.c
