/* Leads from a finding to a proven fix: it explains the finding, compares a subject with a
 * reference, verifies a patch, and picks a regression suite. Its functions take plain settings, and
 * print nothing. */
#ifndef DUET_FIX_FIX_H
#define DUET_FIX_FIX_H

#include "fix/explain.h"
#include "fix/mend.h"
#include "fix/reduce.h"
#include "fix/reference.h"
#include "fix/verify.h"

#endif
