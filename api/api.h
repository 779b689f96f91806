/* Turns headers and duet.json into the model of an API. Code outside api/ includes only this. */
#ifndef DUET_API_API_H
#define DUET_API_API_H

#include "api/clang_flags.h"
#include "api/config.h"
#include "api/describe.h"
#include "api/header_set.h"
#include "api/language.h"
#include "api/read.h"
#include "api/record/log.h"
#include "api/record/wrappers.h"
#include "api/spelling.h"

#endif
