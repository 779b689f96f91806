/* The oracle judges one execution of a test. Its rule is linearizability, with the library as its
 * own specification (Line-Up; Burckhardt, Dern, Musuvathi and Tan, PLDI 2010):
 *
 *     An execution passes if some serial order of the same calls, which keeps each thread's order
 *     and real time, gives the same results, leaves the same calls blocked, and leaves a state
 *     that no observer calls can tell from the execution's.
 *
 * A crash, an error on the heap, a deadlock, a misused lock and a data race fail with no
 * comparison.
 * Every exception to these two statements is a named rule in the table of rules.c.
 *
 * The oracle runs nothing and reads no global. It gets serial outcomes from a struct
 * serial_source. */
#ifndef DUET_ORACLE_ORACLE_H
#define DUET_ORACLE_ORACLE_H

#include "oracle/inputs.h"
#include "oracle/judge.h"
#include "oracle/observers.h"
#include "oracle/orders.h"
#include "oracle/rules.h"
#include "oracle/source.h"

#endif
