/* Proposes calls and tests. It runs nothing: what runs have shown comes in as facts and scopes. */
#ifndef DUET_GEN_GEN_H
#define DUET_GEN_GEN_H

#include "gen/bound.h"
#include "gen/calls.h"
#include "gen/contract.h"
#include "gen/generator.h"
#include "gen/hypotheses.h"
#include "gen/observers.h"
#include "gen/smaller.h"
#include "gen/vary.h"

#endif
