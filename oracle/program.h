/* Judges an execution of a program. Its own assertions say what is right, so it has no serial
 * orders to be compared with, and no way of using it is a misuse. */
#ifndef DUET_ORACLE_PROGRAM_H
#define DUET_ORACLE_PROGRAM_H

#include "oracle/source.h"

struct result program_judge(const struct oracle *oracle, const struct recording *seen);

#endif
