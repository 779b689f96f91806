/* The runner runs one test under one schedule. Other folders include only this header.
 *
 * The hooks that the subject calls have no argument that could name a runner, so there is one
 * subject in a process and these functions take no handle. */
#ifndef DUET_RUNNER_RUNNER_H
#define DUET_RUNNER_RUNNER_H

#include "runner/calls/constants.h"
#include "runner/calls/new_code.h"
#include "runner/execute.h"
#include "runner/mutants.h"
#include "runner/record.h"
#include "runner/schedule/dpor.h"
#include "runner/schedule/random.h"
#include "runner/schedule/replay.h"
#include "runner/schedule/sampler.h"
#include "runner/sequential.h"
#include "runner/settings.h"
#include "runner/state.h"
#include "runner/subject.h"
#include "runner/weak/strengthen.h"

#endif
