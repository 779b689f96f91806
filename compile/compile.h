/* Turns sources and flags into a subject that a worker can load. Code outside compile/ includes
 * only this. */
#ifndef DUET_COMPILE_COMPILE_H
#define DUET_COMPILE_COMPILE_H

#include "compile/build.h"
#include "compile/program.h"
#include "compile/recipe.h"
#include "compile/root.h"

#endif
