/* Settings that outlast a run. Use them after runner_open. */
#ifndef DUET_RUNNER_SETTINGS_H
#define DUET_RUNNER_SETTINGS_H

#include "model/history.h"
#include "model/outcome_rows.h"
#include "model/schedule.h"

/* The factor multiplies the bounds that end a run, so it never changes the path of one. It starts
 * as 1. */
void runner_set_budget_factor(unsigned factor);
unsigned runner_budget_factor(void);

/* Gives the inputs other values, until it is called with an empty set. */
void runner_vary_inputs(struct variation variation);

/* Makes the schedule's sites the only plain accesses that are scheduling points. With NULL, none
 * is one. */
void runner_use_sites(const struct schedule *schedule);

/* Forgets which spin loops have proved endless. */
void runner_forget_spins(void);

/* Stops presuming that a loop which has been endless will be so again. */
void runner_distrust_spins(void);

/* Stops exploring the fault at a place in the code; and says whether that has been done. */
void runner_avoid_fault(uintptr_t pc);
bool runner_avoids_fault(uintptr_t pc);

/* Returns the set without FAULT_ALLOCATION if that is avoided at each place that has offered it
 * since runner_forget_offers, in executions that were searched for races. */
unsigned runner_useful_faults(unsigned faults);
void runner_forget_offers(void);

/* From now on, each call also writes its result as text, at its index in the test. The runner
 * borrows `texts` until it is given NULL. */
void runner_describe_results(char (*texts)[RESULT_TEXT_SIZE]);

/* The same, in the fuller text of a cell. */
void runner_describe_cells(char (*cells)[CELL_TEXT_SIZE]);

/* Unless `start` is 0, those texts tell new pointers apart, and show a long string from its byte
 * number `start` on, which counts from 1. */
void runner_describe_in_detail(size_t start);

/* `reached` gets each basic block once for each call whose coverage is recorded. */
typedef void (*block_watcher)(void *context, uintptr_t pc);
void runner_watch_blocks(block_watcher reached, void *context);

#endif
