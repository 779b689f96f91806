/* Builds a subject, runs jobs on a pool of workers, and makes a run of what they find. It never
 * loads the subject itself. Its functions take plain settings, and print nothing but progress. */
#ifndef DUET_DRIVER_DRIVER_H
#define DUET_DRIVER_DRIVER_H

#include "driver/bench.h"
#include "driver/collect.h"
#include "driver/confirm.h"
#include "driver/deadline.h"
#include "driver/directory.h"
#include "driver/failures.h"
#include "driver/history.h"
#include "driver/init.h"
#include "driver/merge.h"
#include "driver/mutants.h"
#include "driver/mutate.h"
#include "driver/pool.h"
#include "driver/recording.h"
#include "driver/run.h"
#include "driver/saved.h"
#include "driver/search.h"
#include "driver/stored.h"
#include "driver/subject.h"
#include "driver/trials.h"

#endif
