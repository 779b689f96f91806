/* Prints findings and runs on standard output. */
#ifndef DUET_CLI_PRINT_H
#define DUET_CLI_PRINT_H

#include "cli/options.h"
#include "report/report.h"

/* Returns the style for this terminal and these options, which it borrows from. */
struct style print_style(const struct options *options);

void print_finding(const struct finding *finding, const struct style *style);

/* Says that a stored finding no longer fails. */
void print_gone(const struct finding *finding);

/* Prints the findings that need reading, a list of the others, and the summary; or TAP, if the
 * options ask for it. It frees `run`, and returns its exit status. `run` may be NULL after an
 * error. */
enum status print_run(struct run *run, const struct options *options);

/* Prints the survivors and the score, and unrefs the mutants. They may be NULL after an error. */
void print_mutants(struct mutant_results results, const struct options *options, GError **error);

#endif
