/* Turns the traces of failures into causes, findings and ids, and keeps the verdicts on findings.
 * It runs nothing, and knows nothing of workers. */
#ifndef DUET_CLUSTER_CLUSTER_H
#define DUET_CLUSTER_CLUSTER_H

#include "cluster/annotated_trace.h"
#include "cluster/cause.h"
#include "cluster/debuginfo.h"
#include "cluster/findings.h"
#include "cluster/gaps.h"
#include "cluster/join.h"
#include "cluster/lines.h"
#include "cluster/locks.h"
#include "cluster/pairs.h"
#include "cluster/run.h"
#include "cluster/steps.h"
#include "cluster/turns.h"
#include "cluster/unguarded.h"
#include "cluster/verdicts.h"

#endif
