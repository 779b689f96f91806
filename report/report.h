/* Writes a run in each form that people and programs read, and reads report.json back. It returns
 * text, and leaves the printing and the files to its callers. */
#ifndef DUET_REPORT_REPORT_H
#define DUET_REPORT_REPORT_H

#include "report/checks.h"
#include "report/comparison.h"
#include "report/html.h"
#include "report/json.h"
#include "report/mutants.h"
#include "report/plot.h"
#include "report/reproducer/reproducer.h"
#include "report/sarif.h"
#include "report/statistics.h"
#include "report/terminal.h"
#include "report/text.h"

#endif
